// The twin of kernels/search/merge_path.cl. Each block of the result is cut from both lines by a
// search along its diagonal.
#include <algorithm>

#include "engine/host/key_loops.h"
#include "engine/host/primitives.h"

namespace scl::host {
namespace {

constexpr int64_t kMergeBlock = 4096;

// Fills a block of the result from two lines, given which of them each element comes from.
void interleave(std::byte* to, const std::byte* first, const std::byte* second, int bytes,
                const uint8_t* is_second, int64_t count) {
  with_element(bytes, [&](auto element) {
    using T = decltype(element);
    const auto* a = reinterpret_cast<const T*>(first);
    const auto* b = reinterpret_cast<const T*>(second);
    for (int64_t i = 0; i < count; ++i) {
      reinterpret_cast<T*>(to)[i] = *(is_second[i] != 0 ? b : a);
      a += 1 - is_second[i];
      b += is_second[i];
    }
  });
}

template <class Key, bool kFloat>
void merge_lines(Mapper& mapper, const MergeJob& job, KeyCodec<Key, kFloat> codec) {
  const Key* first = mapper.map<Key>(job.keys);
  const Key* second = mapper.map<Key>(job.other_keys);
  const auto mover = [&](const Span& to, const Span& a, const Span& b, int bytes) {
    return [bytes, target = mapper.map(to, bytes), from_a = mapper.map(a, bytes),
            from_b = mapper.map(b, bytes)](int64_t begin, int64_t cut, const uint8_t* is_second,
                                           int64_t count) {
      if (target == nullptr) return;
      interleave(target + begin * bytes, from_a + cut * bytes, from_b + (begin - cut) * bytes,
                 bytes, is_second, count);
    };
  };
  const auto move_keys = mover(job.keys_out, job.keys, job.other_keys, job.key_bytes);
  const auto move_values = mover(job.values_out, job.values, job.other_values, job.value_bytes);

  // How many of the result's first `count` come from the first line.
  const auto cut_at = [&](int64_t count) {
    int64_t cut = std::max<int64_t>(count - job.other_length, 0);
    for (int64_t high = std::min(count, job.length); cut < high;) {
      const int64_t middle = (cut + high) / 2;
      const bool is_taken = codec.encode(first[middle]) <= codec.encode(second[count - 1 - middle]);
      cut = is_taken ? middle + 1 : cut;
      high = is_taken ? high : middle;
    }
    return cut;
  };
  const auto merge = KeyLoops::of(sizeof(Key), job.order).merge;
  std::byte* keys_out = mapper.map(job.keys_out, job.key_bytes);
  const bool takes_vectors =
      merge != nullptr && keys_out != nullptr && job.values_out.storage == nullptr;

  parallel_ranges(job.length + job.other_length, kMergeBlock, [&](int64_t begin, int64_t end) {
    const int64_t cut = cut_at(begin);
    // The cuts of lines that are not sorted may be in any order.
    const int64_t of_first = takes_vectors ? cut_at(end) - cut : -1;
    const int64_t of_second = end - begin - of_first;
    if (of_first >= 0 && of_second >= 0 && !may_have_ambiguous(first + cut, of_first, codec) &&
        !may_have_ambiguous(second + (begin - cut), of_second, codec)) {
      return merge(keys_out + begin * job.key_bytes,
                   reinterpret_cast<const std::byte*>(first + cut), of_first,
                   reinterpret_cast<const std::byte*>(second + (begin - cut)), of_second,
                   job.order);
    }
    uint8_t is_second[kMergeBlock];
    const int64_t count = end - begin;
    int64_t i = 0;
    int64_t a = cut;
    for (int64_t b = begin - cut; i < count && a < job.length && b < job.other_length; ++i) {
      const int64_t takes_b = codec.encode(second[b]) < codec.encode(first[a]) ? 1 : 0;
      is_second[i] = uint8_t(takes_b);
      a += 1 - takes_b;
      b += takes_b;
    }
    std::fill(is_second + i, is_second + count, a == job.length ? 1 : 0);
    move_keys(begin, cut, is_second, count);
    move_values(begin, cut, is_second, count);
  });
}

}  // namespace

void HostEngine::merge(const MergeJob& job) {
  Mapper mapper(context_);
  with_codec(job.key_bytes, job.order, [&](auto codec) { merge_lines(mapper, job, codec); });
}

}  // namespace scl::host
