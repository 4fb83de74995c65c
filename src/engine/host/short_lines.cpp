#include "engine/host/short_lines.h"

#include <cstring>

#include "engine/host/integers.h"
#include "engine/host/key_loops.h"

namespace scl::host {
namespace {

constexpr int64_t kBatchLines = ShortLines::kBatch;
constexpr int64_t kBatchKeys = kBatchLines * ShortLines::kLongest;
using Network = std::vector<ShortLines::Comparator>;

// Dealing four quarters out by turns, twice, puts the sixteen lines side by side.
template <class Word>
UP_TO_512_BITS void interleave(Word* __restrict to, const Word* __restrict from, int64_t quarter) {
  for (int64_t i = 0; i < quarter; ++i) {
    for (int64_t part = 0; part < 4; ++part) to[4 * i + part] = from[part * quarter + i];
  }
}

template <class Word>
UP_TO_512_BITS void deinterleave(Word* __restrict to, const Word* __restrict from,
                                 int64_t quarter) {
  for (int64_t i = 0; i < quarter; ++i) {
    for (int64_t part = 0; part < 4; ++part) to[part * quarter + i] = from[4 * i + part];
  }
}

template <class Word>
void order_lanes(Word* __restrict low, Word* __restrict high) {
#pragma GCC unroll 1
  for (int64_t l = 0; l < kBatchLines; ++l) {
    const Word a = low[l];
    const Word b = high[l];
    low[l] = a < b ? a : b;
    high[l] = a < b ? b : a;
  }
}

template <class Word>
UP_TO_512_BITS void run_network(Word* words, int64_t length, const Network& network) {
  static_assert(kBatchLines == 4 * 4);
  alignas(64) Word spare[kBatchKeys];
  interleave(spare, words, 4 * length);
  interleave(words, spare, 4 * length);
  for (const ShortLines::Comparator comparator : network) {
    order_lanes(words + comparator.low, words + comparator.high);
  }
  deinterleave(spare, words, 4 * length);
  deinterleave(words, spare, 4 * length);
}

// Returns whether every key can be decoded again.
template <class Word, class Key, bool kFloat>
FOR_EACH_VECTOR_WIDTH bool encode_batch(Word* __restrict words, const Key* keys, int64_t count,
                                        KeyCodec<Key, kFloat> codec) {
  Key is_lost = 0;
  for (int64_t i = 0; i < count; ++i) {
    words[i] = codec.encode(keys[i]);
    if constexpr (kFloat) is_lost |= Key(keys[i] == codec.kSign) | Key(codec.is_nan(keys[i]));
  }
  return is_lost == 0;
}

template <class Word, class Key, bool kFloat>
FOR_EACH_VECTOR_WIDTH void decode_batch(Key* __restrict keys, const Word* words, int64_t count,
                                        KeyCodec<Key, kFloat> codec) {
  for (int64_t i = 0; i < count; ++i) {
    const Key is_kept = Key(0) - Key(!kFloat || Key(words[i]) != codec.kOrderedZero);
    keys[i] = codec.decode(Key(words[i])) & is_kept;
  }
}

// `words` have their positions in their lowest bytes. The arrays may be the same.
void gather_batch(const uint64_t* words, int64_t length, const std::byte* from, std::byte* to,
                  int bytes) {
  std::byte copy[ShortLines::kLongest * 16];
  const auto gather = [](auto element_at, auto* out, const uint64_t* order, int64_t count) {
    for (int64_t i = 0; i < count; ++i) out[i] = element_at(uint8_t(order[i]));
  };
  for (int64_t start = 0; start < kBatchLines * length; start += length) {
    const std::byte* line = from == nullptr ? nullptr : from + start * bytes;
    if (from == to) line = static_cast<std::byte*>(std::memcpy(copy, line, size_t(length * bytes)));
    with_array(line, to + start * bytes, bytes, gather, words + start, length);
  }
}

template <class Key, bool kFloat>
bool sort_batch(const Line& first, const Network& network, KeyCodec<Key, kFloat> codec) {
  using Word = std::conditional_t<sizeof(Key) == 8, uint64_t, uint32_t>;
  const int64_t length = first.length;
  alignas(64) Word words[kBatchKeys];
  const bool can_decode =
      encode_batch(words, first.from.keys_as<Key>(), kBatchLines * length, codec);
  if (!first.has_payload()) {
    if (!can_decode) return false;
    run_network(words, length, network);
    decode_batch(first.to.keys_as<Key>(), words, kBatchLines * length, codec);
  } else if constexpr (sizeof(Key) < 8) {
    alignas(64) uint64_t pairs[kBatchKeys];
    for (int64_t start = 0; start < kBatchLines * length; start += length) {
      for (int64_t i = 0; i < length; ++i)
        pairs[start + i] = uint64_t{words[start + i]} << 8 | uint64_t(i);
    }
    run_network(pairs, length, network);
    gather_batch(pairs, length, first.from.keys, first.to.keys, sizeof(Key));
    gather_batch(pairs, length, first.from.values, first.to.values, first.to.value_bytes);
  }
  return true;
}

// Keys alone that fill a vector's lanes take the bitonic network, which works in registers.
bool is_bitonic(const SortJob& job) {
  static_assert(kBatchLines == KeyLoops::kLines && ShortLines::kLongest == KeyLoops::kLongestLine);
  return job.key_bytes >= 4 && job.value_bytes == 0 && job.length >= KeyLoops::kShortestLine;
}

}  // namespace

// A word has no room for a position beside a key of 8 bytes. The lines must repay making a network.
bool ShortLines::suit(const SortJob& job) {
  const bool is_wide = job.key_bytes == 8 || job.value_bytes > 0;
  return job.length <= (is_wide ? kLongest / 2 : kLongest) && job.lines >= 2 * kBatch &&
         (job.key_bytes < 8 || job.value_bytes == 0);
}

// Batcher's merge exchange, which suits any length.
ShortLines::ShortLines(const SortJob& job) : job_(job) {
  const int64_t top = job.length < 2 || is_bitonic(job) ? 0 : floor_pow2(job.length - 1);
  for (int64_t bit = top; bit > 0; bit /= 2) {
    int64_t distance = bit;
    int64_t wanted = 0;
    for (int64_t span = top; span >= bit; span /= 2) {
      for (int64_t i = 0; i + distance < job.length; ++i) {
        if ((i & bit) == wanted)
          network_.push_back({uint16_t(i * kBatch), uint16_t((i + distance) * kBatch)});
      }
      distance = span - bit;
      wanted = bit;
    }
  }
}

bool ShortLines::sort(const Line& first) const {
  if (is_bitonic(job_)) {
    return KeyLoops::of(job_.key_bytes, job_.order)
        .sort_lines(first.to.keys, first.from.keys, job_.length, job_.order);
  }
  bool is_sorted = false;
  with_codec(job_.key_bytes, job_.order,
             [&](auto codec) { is_sorted = sort_batch(first, network_, codec); });
  return is_sorted;
}

}  // namespace scl::host
