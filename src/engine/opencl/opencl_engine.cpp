#include <algorithm>
#include <random>

#include "core/integers.h"
#include "engine/opencl/primitives.h"

namespace scl {
namespace opencl {

const char* type_of_size(int64_t bytes) {
  constexpr const char* kNames[] = {"uchar", "ushort", "uint", "ulong", "ulong2"};
  return kNames[floor_log2(bytes)];
}

Defines key_defines(const KeyLines& keys) {
  return Defines()
      .with("Key", type_of_size(keys.key_bytes))
      .with("FLOAT_KEYS", keys.order.is_float());
}

Defines sort_defines(const SortJob& job) {
  return key_defines(job)
      .with("PAYLOAD", int(job.payload))
      .with("Value", type_of_size(job.value_bytes));
}

uint32_t fresh_seed() {
  thread_local std::minstd_rand generator{std::random_device()()};
  return uint32_t(generator());
}

Span duplicate(Context& context, const Span& span, int64_t elements, int64_t element_bytes) {
  Span copy{context.pool().allocate(elements * element_bytes)};
  context.queue().copy(copy.storage, 0, span.storage, span.offset * element_bytes,
                       elements * element_bytes);
  return copy;
}

int64_t local_overhead(const Tuning& tuning, int64_t threads) {
  return 256 + (tuning.ptx != 0 ? 0 : 5 * std::min(threads, tuning.largest_group));
}

int64_t most_items(const Tuning& tuning) {
  return std::max<int64_t>(32 * floor_pow2(tuning.largest_group), 256);
}

}  // namespace opencl

namespace {

class OpenClEngine final : public Engine {
 public:
  explicit OpenClEngine(Context& context) : context_(context) {}

  void copy(const Array& to, const Array& from) override { opencl::copy(context_, to, from); }

  void sort(const SortJob& job) override {
    if (opencl::suits_bitonic_sort(context_, job)) {
      opencl::bitonic_sort(context_, job, job.length);
    } else if (const auto plan = opencl::plan_partition_sort(context_, job)) {
      opencl::partition_sort(context_, job, *plan);
    } else {
      opencl::radix_sort(context_, job);
    }
  }

  bool select(const SelectJob& job) override { return opencl::select(context_, *this, job); }

  void take_windows(const SelectJob& job, const Span& sorted_positions) override {
    opencl::take_windows(context_, job, sorted_positions);
  }

  void place_quantiles(const QuantileJob& job) override {
    if (!has_f64()) return make_host_engine(context_)->place_quantiles(job);
    opencl::place_quantiles(context_, job);
  }

  void interpolate(const QuantileJob& job) override {
    if (!has_f64()) return make_host_engine(context_)->interpolate(job);
    opencl::interpolate(context_, job);
  }

 private:
  bool has_f64() const { return context_.tuning().f64 != 0; }

  Context& context_;
};

}  // namespace

std::unique_ptr<Engine> make_opencl_engine(Context& context) {
  return std::make_unique<OpenClEngine>(context);
}

}  // namespace scl
