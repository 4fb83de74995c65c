// The primitives of the kernel engine, and what they share.
#pragma once

#include <vector>

#include "core/integers.h"
#include "engine/engine.h"
#include "shared/threads.h"

namespace scl::kernels {

constexpr int64_t kSubgroupSize = shared::FULL_SUBGROUP;  // at most; see subgroup_size()
constexpr int64_t kPlainThreads = 256;                    // for kernels that are not worth tuning

// The most elements for kernels whose places are 32 bits, with room to step past the end.
constexpr int64_t kMostIn32Bits = (int64_t{1} << 32) - (1 << 20);

class KernelEngine final : public Engine {
 public:
  explicit KernelEngine(Context& context) : context_(context) {}

  void copy(const Array& to, const Array& from) override;
  void prepare_copy(const Array& to, const Array& from) override;
  void sort(const SortJob& job) override;
  bool sort_segments(const SortJob& job, bool is_trusted) override;
  Sorted sort_packed_pairs(const PackedPairSortJob& job) override;
  void sort_table(const TableSortJob& job) override;
  std::optional<int64_t> find_bad_view(const TableColumn& column, int64_t rows) override;
  bool select(const SelectJob& job) override;
  void select_ragged(const RaggedSelectJob& job) override;
  void sample(const SamplingJob& job) override;
  void take_windows(const SelectJob& job, const Span& sorted_positions) override;
  bool select_segments(const SegmentSelectJob& job) override;
  void take_segment_windows(const SegmentSelectJob& job) override;
  void place_quantiles(const QuantileJob& job) override;
  void interpolate(const QuantileJob& job) override;
  void search(const SearchJob& job) override;
  void find_key_bounds(const BoundsJob& job) override;
  void prepare_key_bounds(const KeyRows& keys) override;
  void merge(const MergeJob& job) override;
  HeadFlags flag_heads(const HeadFlagJob& job) override;
  int64_t count_heads(const HeadFlags& flags) override;
  void compact(const HeadFlags& flags, const CompactJob& job) override;
  std::optional<int64_t> find_bad_index(const IndexCheck& check) override;
  void compare(const CompareJob& job) override;
  void cast(const CastJob& job) override;
  void bring_within(const WithinJob& job) override;
  void gather(const GatherJob& job) override;
  bool gather_and_check(const GatherJob& job, int64_t count) override;
  void combine_indices(const CombineJob& job) override;
  bool pack(const PackJob& job) override;
  void unpack(const UnpackJob& job) override;
  void unpack_bits(const UnpackBitsJob& job) override;
  void write_ranks(const RankJob& job) override;
  void reduce(const ReduceJob& job) override;
  void reduce_segments(const RowReduceJob& job) override;
  bool sum_runs(const HeadFlags& heads, const CompactJob& keys, const Reducing& job) override;
  void prefix_sum(const PrefixJob& job) override;
  bool prefix_sum_across(const PrefixJob& job, int64_t inner) override;
  void find_nearest(const NearestJob& job) override;

 private:
  Context& context_;
};

inline shared::KeyFormat format_of(const Column& column) { return {column.order, column.bytes, 0}; }

// For a kernel that uses FOR_EACH_ELEMENT of indices.cl.
inline int64_t element_groups(const Program& program, int64_t count) {
  return ceil_div(count, shared::ELEMENTS_PER_THREAD * program.threads);
}

inline int64_t groups_to_fill(const Context& context) { return 8 * context.device().compute_units; }

template <class T>
constexpr int64_t kBytesOf = sizeof(T);

// Reads the first `count` elements of scratch. It waits.
template <class T>
std::vector<T> read_back(Context& context, const Storage& storage, int64_t count) {
  std::vector<T> data(static_cast<size_t>(count));
  context.queue().read(data.data(), storage, 0, count * kBytesOf<T>);
  return data;
}

// The local memory that so many words take, with the gaps that PADDED of common.cl leaves.
constexpr int64_t padded_bytes(int64_t words, int64_t word_bytes) {
  return words * word_bytes * (shared::BANK_ROW_BYTES + word_bytes) / shared::BANK_ROW_BYTES;
}

// How many words of up to 8 bytes fit in so much local memory, with those gaps.
constexpr int64_t padded_words_in(int64_t bytes, int64_t word_bytes) {
  return bytes * shared::BANK_ROW_BYTES / (shared::BANK_ROW_BYTES + kBytesOf<uint64_t>) /
         word_bytes;
}

// An unsigned OpenCL C type of 1, 2, 4, 8 or 16 bytes.
const char* type_of_size(int64_t bytes);

// The macros of key_order.cl, and with them those of payload.h. `must_know` compiles in whether
// keys are floats, whatever the tuning.
Defines key_defines(const Context& context, const KeyRows& keys, bool must_know = false);
Defines sort_defines(const Context& context, const SortJob& job);

// A seed for sampling that no input can be built against.
uint32_t fresh_seed();

// The same bytes in scratch.
Span duplicate(Context& context, const Span& span, int64_t elements, int64_t element_bytes);

// SUBGROUP_SIZE of subgroup.cl, in a group of so many threads.
int64_t subgroup_size(const Tuning& tuning, int64_t threads);

// The local memory that rank_in_subgroup needs beside its counts, for each subgroup and digit.
int64_t lane_table_bytes(const Context& context);

// The largest power of two, up to 16 bytes, in which records can move between these elements.
int widest_unit(Context& context, const Span& to, const Span& from, int element_bytes,
                int64_t record);

inline int gather_unit(Context& context, const GatherJob& job) {
  return widest_unit(context, job.to, job.from, job.element_bytes,
                     job.is_per_element ? 1 : job.inner);
}

// The same place, counted in such units.
inline Span in_units(const Span& span, int element_bytes, int unit) {
  return {span.storage, span.offset * element_bytes / unit};
}

// The argument for COUNT of device_count.cl. Without a count, its format is 0.
inline Indices count_argument(const KeyRows& keys) {
  return keys.is_counted() ? keys.device_count : Indices({}, 0);
}

// Kernels keep this much local memory for the scans and flags that their plans do not count.
int64_t local_overhead(const Tuning& tuning, int64_t threads);

// The most items that a group should hold: beyond 32 a thread they no longer fit in registers.
int64_t most_items(const Tuning& tuning);

}  // namespace scl::kernels
