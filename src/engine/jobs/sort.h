// What the engines sort.
#pragma once

#include "core/key_order.h"
#include "engine/jobs/indices.h"

namespace scl {

// The values of kernels/payload.cl.
enum class Payload { kNone = 0, kPositions = 1, kValues = 2 };

// `lines` adjacent lines of `length` keys, neither of them 0.
struct KeyLines {
  KeyOrder order;
  int key_bytes;
  int64_t length, lines;
  Span keys;

  int64_t elements() const { return length * lines; }
};

// A stable sort of each line. An output is either the input that it replaces, or apart from every
// other span.
struct SortJob : KeyLines {
  Span keys_out{};

  Payload payload = Payload::kNone;
  int value_bytes = 0;
  Span values{};  // only with Payload::kValues
  Span values_out{};

  bool is_in_place() const {
    return keys == keys_out || (payload == Payload::kValues && values == values_out);
  }
};

// Sorts the segments of one line, and copies the rest of it. It has no Payload::kPositions.
struct SegmentSortJob : SortJob {
  Indices offsets{};
  int64_t segments = 0;
  bool is_trusted = false;
};

// Sorts one line by two arrays of 4-byte indices, which pack into 8-byte keys with `low_bits` for
// the second. `keys` and `keys_out` are the first.
struct HalvesSortJob : SortJob {
  Span lows{}, lows_out{};
  uint32_t low_bits = 0, greatest_high = 0, greatest_low = 0;
  bool checks = false;  // that no index is above its greatest, before it writes; and then it waits
};

enum class Sorted { kYes, kNoSuchPath, kIndexTooLarge };

}  // namespace scl
