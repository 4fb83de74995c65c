#include "engine/kernels/primitives.h"

#include <algorithm>
#include <random>

namespace scl::kernels {

const char* type_of_size(int64_t bytes) {
  constexpr const char* kNames[] = {"uchar", "ushort", "uint", "ulong", "ulong2"};
  return kNames[floor_log2(bytes)];
}

Defines key_defines(const Context& context, const KeyRows& keys, bool must_know) {
  const bool knows = must_know || context.tuning().specialises != 0;
  return Defines()
      .with("Key", type_of_size(keys.key_bytes))
      .with("FLOAT_KEYS", knows ? int(keys.order.is_float()) : -1)
      .with("BIT_RANGE", !knows || keys.order.has_bit_range());
}

Defines sort_defines(const Context& context, const SortJob& job) {
  return key_defines(context, job)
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

int64_t subgroup_size(const Tuning& tuning, int64_t threads) {
  return std::min({threads, kSubgroupSize, tuning.subgroups != 0 ? tuning.subgroups : threads});
}

int64_t lane_table_bytes(const Context& context) {
  const bool has_ballot = context.tuning().subgroups != 0 && context.device().subgroups.has_ballot;
  return has_ballot ? 0 : kBytesOf<uint32_t>;
}

int widest_unit(Context& context, const Span& to, const Span& from, int element_bytes,
                int64_t record) {
  if (record == 1) return element_bytes;
  const auto place = [&](const Span& span) {
    return reinterpret_cast<uintptr_t>(context.queue().buffer_of(span.storage).address) |
           uintptr_t(span.offset * element_bytes);
  };
  const uintptr_t all = place(to) | place(from) | uintptr_t(record * element_bytes) | 16;
  return std::max(1 << __builtin_ctzll(all), element_bytes);
}

int64_t local_overhead(const Tuning& tuning, int64_t threads) {
  constexpr int64_t kFlagBytes = 288;
  // The portable scan has a uint for each thread, and a little more for each subgroup.
  constexpr int64_t kScanBytesPerThread = kBytesOf<uint32_t> + 1;
  return kFlagBytes +
         (tuning.ptx != 0 ? 0 : kScanBytesPerThread * std::min(threads, tuning.largest_group));
}

int64_t most_items(const Tuning& tuning) {
  return std::max<int64_t>(32 * floor_pow2(tuning.largest_group), 256);
}

}  // namespace scl::kernels
