#include <algorithm>

#include "core/integers.h"
#include "engine/opencl/primitives.h"

namespace scl {
namespace opencl {

const char* type_of_size(int64_t bytes) {
  constexpr const char* kNames[] = {"uchar", "ushort", "uint", "ulong", "ulong2"};
  return kNames[floor_log2(bytes)];
}

Defines sort_defines(const SortJob& job) {
  return Defines()
      .with("Key", type_of_size(job.key_bytes))
      .with("FLOAT_KEYS", job.order.is_float())
      .with("PAYLOAD", int(job.payload))
      .with("Value", type_of_size(job.value_bytes));
}

Span duplicate(Context& context, const Span& span, int64_t elements, int64_t element_bytes) {
  Span copy{context.pool().allocate(elements * element_bytes)};
  context.queue().handle().enqueueCopyBuffer(span.storage->block.buffer, copy.storage->block.buffer,
                                             size_t(span.offset * element_bytes), 0,
                                             size_t(elements * element_bytes));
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
      opencl::bitonic_sort(context_, job);
    } else if (const auto plan = opencl::plan_partition_sort(context_, job)) {
      opencl::partition_sort(context_, job, *plan);
    } else {
      opencl::radix_sort(context_, job);
    }
  }

 private:
  Context& context_;
};

}  // namespace

std::unique_ptr<Engine> make_opencl_engine(Context& context) {
  return std::make_unique<OpenClEngine>(context);
}

}  // namespace scl
