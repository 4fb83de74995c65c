// Vector loops over adjacent keys, in any order of any type.
#pragma once

#include <optional>

#include "core/key_order.h"
#include "engine/host/marks.h"

namespace scl::host {

struct RankBounds {
  uint64_t low = 0, high = UINT64_MAX;  // ordered bits, which count as between
};

struct MarkTally {
  int64_t below = 0, between = 0;
  bool has_last_nan = false;  // a NaN, where those come last
};

// Whether sorted keys may include zeros or NaNs, whose order a merge by vectors would not keep.
template <class Key, bool kFloat>
bool may_have_ambiguous(const Key* keys, int64_t count, KeyCodec<Key, kFloat> codec) {
  if (!kFloat || count == 0) return false;
  const Key last = keys[count - 1];
  return codec.is_nan(keys[0]) || codec.is_nan(last) ||
         (codec.encode(keys[0]) <= codec.kOrderedZero && codec.encode(last) >= codec.kOrderedZero);
}

struct KeyLoops {
  static constexpr int64_t kSearches = 128;
  static constexpr int64_t kLines = 16, kShortestLine = 16, kLongestLine = 256;

  static const KeyLoops& of(int bytes, const KeyOrder& order);

  // The bits of the key that comes first. It may give none: for few keys, for floats of 16 bits,
  // and where a zero or a NaN could matter.
  std::optional<uint64_t> (*first_key)(const std::byte* keys, int64_t count, const KeyOrder& order);

  // For each of `count` columns, whose rows are `stride` apart, the least ordered bits, and the
  // first key that has them or else the number of its row.
  void (*compete)(std::byte* least, std::byte* winners, const std::byte* keys, int64_t count,
                  int64_t rows, int64_t stride, bool gives_rows, const KeyOrder& order);

  // Moves each of kSearches places past the keys whose ordered bits are below its limit, among the
  // `length` keys from there. No place may reach 2^31.
  void (*bisect)(const std::byte* keys, int64_t length, const KeyOrder& order,
                 const std::byte* limits, int64_t* places);

  // Sets the flag of each key that descends from the one before it, or else of each that differs.
  void (*flag_steps)(uint8_t* flags, const std::byte* keys, int64_t count, bool descents,
                     const KeyOrder& order);

  // The first key from `begin`, which is above 0, that descends. Otherwise it is `end`.
  int64_t (*find_fall)(const std::byte* keys, int64_t begin, int64_t end, const KeyOrder& order);

  // Fills two bitmaps, of which `below` may be null.
  MarkTally (*mark)(MarkWord* between, MarkWord* below, const std::byte* keys, int64_t count,
                    RankBounds bounds, const KeyOrder& order);

  // The rest are for keys of 4 or 8 bytes, and keep no order among equal ones.

  // Merges two sorted runs that have no -0 and no NaN.
  void (*merge)(std::byte* out, const std::byte* first, int64_t first_count,
                const std::byte* second, int64_t second_count, const KeyOrder& order) = nullptr;

  // Sorts kLines adjacent lines. At a -0 or a NaN it returns false, having written whole lines or
  // nothing.
  bool (*sort_lines)(std::byte* to, const std::byte* from, int64_t length,
                     const KeyOrder& order) = nullptr;
};

}  // namespace scl::host
