// Sorts a line with a payload on the calling thread. Each key becomes a word that has the key's
// position in its low bits, so any unstable sort of the words gives the stable order.
#pragma once

#include <cstring>

#include "engine/host/line.h"
#include "engine/host/word_sort.h"

namespace scl::host {

// The words, and a copy of an array that is in place.
inline int64_t pair_sort_bytes(const SortJob& job, int64_t length) {
  return length * (int64_t{sizeof(uint64_t)} + std::max(job.key_bytes, job.value_bytes));
}

struct PositionWords {
  uint64_t* words;
  int64_t count;
  int position_bits;

  uint64_t mask() const { return (uint64_t{1} << position_bits) - 1; }
  int64_t operator()(int64_t i) const { return int64_t(words[i] & mask()); }
};

// Above its position, a word holds the top bits of a key's distance from the least key, in ordered
// bits. This returns whether those are all of the distance's bits.
template <class Key, bool kFloat, class PositionAt>
FOR_EACH_VECTOR_WIDTH bool fill_words(PositionWords order, PositionAt position_at, const Key* keys,
                                      KeyCodec<Key, kFloat> codec) {
  Key least = 0;
  int dropped = 0;
  if (8 * int{sizeof(Key)} + order.position_bits > 64) {
    Key greatest = least = codec.encode(keys[position_at(0)]);
    for (int64_t i = 0; i < order.count; ++i) {
      const Key ordered = codec.encode(keys[position_at(i)]);
      least = std::min(least, ordered);
      greatest = std::max(greatest, ordered);
    }
    dropped = std::max(0, order.position_bits - __builtin_clzll(uint64_t(greatest - least) | 1));
  }
  for (int64_t i = 0; i < order.count; ++i) {
    const int64_t position = position_at(i);
    const uint64_t distance = Key(codec.encode(keys[position]) - least);
    order.words[i] = distance >> dropped << order.position_bits | uint64_t(position);
  }
  return dropped == 0;
}

// Keys that their words do not part are sorted again, in their own narrower range.
template <class Key, bool kFloat, class PositionAt>
void sort_positions(PositionWords order, PositionAt position_at, const Key* keys,
                    KeyCodec<Key, kFloat> codec, EarlyStop* stop) {
  const bool are_exact = fill_words(order, position_at, keys, codec);
  sort_words(order.words, order.count, stop);
  if (are_exact || EarlyStop::is_due(stop)) return;
  const auto tie = [mask = order.mask()](uint64_t a, uint64_t b) { return (a ^ b) <= mask; };
  for (int64_t end = 0; end < order.count;) {
    const int64_t first =
        std::adjacent_find(order.words + end, order.words + order.count, tie) - order.words;
    if (first == order.count) return;
    end = first;
    const uint64_t limit = order.words[first] | order.mask();
    while (end < order.count && order.words[end] <= limit) ++end;
    const PositionWords ties{order.words + first, end - first, order.position_bits};
    sort_positions(ties, ties, keys, codec, stop);
  }
}

inline void gather_in_order(PositionWords order, const std::byte* from, std::byte* to, int bytes) {
  if (from == to) {
    void* copy = std::memcpy(order.words + order.count, from, size_t(order.count * bytes));
    from = static_cast<const std::byte*>(copy);
  }
  const auto gather = [](auto element_at, auto* out, PositionWords positions) {
    for (int64_t i = 0; i < positions.count; ++i) out[i] = element_at(positions(i));
  };
  with_array(from, to, bytes, gather, order);
}

template <class Key, bool kFloat>
void sort_pairs(const Line& line, KeyCodec<Key, kFloat> codec, std::byte* scratch,
                EarlyStop* stop = nullptr) {
  const PositionWords order{reinterpret_cast<uint64_t*>(scratch), line.length,
                            ceil_log2(line.length)};
  const auto in_input_order = [](int64_t i) { return i; };
  sort_positions(order, in_input_order, line.from.keys_as<Key>(), codec, stop);
  if (EarlyStop::is_due(stop)) return;
  gather_in_order(order, line.from.keys, line.to.keys, line.to.key_bytes);
  gather_in_order(order, line.from.values, line.to.values, line.to.value_bytes);
}

}  // namespace scl::host
