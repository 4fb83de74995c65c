// The primitives of the host engine, and what they share.
#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <memory_resource>

#include "core/cancel.h"
#include "core/integers.h"
#include "core/parallel.h"
#include "engine/engine.h"

#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && \
    !defined(__SANITIZE_THREAD__)
#define FOR_EACH_VECTOR_WIDTH __attribute__((target_clones("avx2", "default")))
#else
#define FOR_EACH_VECTOR_WIDTH
#endif

// A third copy costs time to compile, so it is for the loops that AVX-512 makes much faster.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && \
    !defined(__SANITIZE_THREAD__) && !defined(__SANITIZE_ADDRESS__) && __GNUC__ >= 12
#define UP_TO_512_BITS __attribute__((target_clones("arch=x86-64-v4", "avx2", "default")))
#else
#define UP_TO_512_BITS FOR_EACH_VECTOR_WIDTH
#endif

namespace scl::host {

// Enough keys to be worth handing to a thread.
constexpr int64_t kGrain = 1 << 14;

// Gives the host pointers into storage, and keeps them valid while it lives. A buffer is mapped
// only once, as OpenCL forbids two writable maps of the same bytes.
class Mapper {
 public:
  explicit Mapper(Context& context) : context_(context) {}

  std::byte* map(const Span& span, int64_t element_bytes) {
    if (span.storage == nullptr || span.storage->bytes == 0) return nullptr;
    std::shared_ptr<std::byte>& data = mapped_[span.storage];
    if (data == nullptr) data = context_.queue().map(span.storage);
    return data.get() + span.offset * element_bytes;
  }

  template <class T>
  T* map(const Span& span) {
    return reinterpret_cast<T*>(map(span, sizeof(T)));
  }

  // Mapping a buffer takes as long as sorting thousands of keys. So for a little scratch the heap
  // stands in, and the pool's block only counts it against the limit.
  template <class T>
  T* scratch(int64_t count) {
    constexpr int64_t kMostFromHeap = 64 << 10;
    const Storage storage = context_.pool().allocate(count * int64_t{sizeof(T)});
    if (storage->bytes > 0 && storage->bytes <= kMostFromHeap && !storage->buffer->is_on_host) {
      mapped_[storage].reset(new std::byte[size_t(storage->bytes)],
                             std::default_delete<std::byte[]>());
    }
    return map<T>({storage});
  }

 private:
  Context& context_;
  // A small call would spend much of its time allocating these.
  std::array<std::byte, 512> first_nodes_;
  std::pmr::monotonic_buffer_resource nodes_{first_nodes_.data(), first_nodes_.size(),
                                             std::pmr::new_delete_resource()};
  std::pmr::map<Storage, std::shared_ptr<std::byte>> mapped_{&nodes_};
};

template <int kBytes>
struct Element {
  std::byte bytes[kBytes];
};

// Calls `use` with an Element of the given size: 1, 2, 4, 8 or 16.
template <class Use>
void with_element(int bytes, const Use& use) {
  switch (bytes) {
    case 1: return use(Element<1>());
    case 2: return use(Element<2>());
    case 4: return use(Element<4>());
    case 8: return use(Element<8>());
    default: return use(Element<16>());
  }
}

// Calls `use` with the KeyCodec for keys of this size and order.
template <class Use>
void with_codec(int key_bytes, const KeyOrder& order, const Use& use) {
  const auto with_key = [&](auto key) {
    using Key = decltype(key);
    order.is_float() ? use(KeyCodec<Key, true>(order)) : use(KeyCodec<Key, false>(order));
  };
  switch (key_bytes) {
    case 1: return use(KeyCodec<uint8_t, false>(order));
    case 2: return with_key(uint16_t());
    case 4: return with_key(uint32_t());
    default: return with_key(uint64_t());
  }
}

// Shares `lines` lines among `workers` threads, and calls work(line, worker) for each.
template <class Work>
void share_lines(int64_t lines, int64_t workers, const Work& work) {
  parallel_for(workers, [&](int64_t worker) {
    const int64_t end = lines * (worker + 1) / workers;
    const bool heeds = Cancellable::heeded() != nullptr;
    for (int64_t line = lines * worker / workers; line < end; ++line) {
      if (heeds) Cancellable::check();
      work(line, worker);
    }
  });
}

inline int64_t workers_for(const KeyRows& keys) {
  return std::min({thread_count(), keys.lines, ceil_div(keys.elements(), kGrain)});
}

class HostEngine final : public Engine {
 public:
  explicit HostEngine(Context& context) : context_(context) {}

  void copy(const Array& to, const Array& from) override;
  void sort(const SortJob& job) override;
  bool sort_segments(const SortJob& job, bool is_trusted) override;
  void sort_table(const TableSortJob& job) override;
  std::optional<int64_t> find_bad_view(const TableColumn& column, int64_t rows) override;
  bool select(const SelectJob& job) override;
  void select_ragged(const RaggedSelectJob& job) override;
  void sample(const SamplingJob& job) override;
  void take_windows(const SelectJob& job, const Span& sorted_positions) override;
  bool partition(const SelectJob& job) override;
  bool select_segments(const SegmentSelectJob& job) override;
  void take_segment_windows(const SegmentSelectJob& job) override;
  void place_quantiles(const QuantileJob& job) override;
  void interpolate(const QuantileJob& job) override;
  void search(const SearchJob& job) override;
  void find_key_bounds(const BoundsJob& job) override;
  bool count_keys(const BoundsJob& job) override;
  void merge(const MergeJob& job) override;
  HeadFlags flag_heads(const HeadFlagJob& job) override;
  int64_t count_heads(const HeadFlags& flags) override;
  void compact(const HeadFlags& flags, const CompactJob& job) override;
  std::optional<int64_t> find_bad_index(const IndexCheck& check) override;
  bool are_known_bits(const Span& bytes, int64_t count) override;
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
  void prefix_sum(const PrefixJob& job) override;
  bool prefix_sum_across(const PrefixJob& job, int64_t inner) override;
  void find_nearest(const NearestJob& job) override;

 private:
  Context& context_;
};

}  // namespace scl::host
