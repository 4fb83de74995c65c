// What the engines sort.
#pragma once

#include "core/key_order.h"
#include "engine/jobs/rows.h"
#include "shared/payload.h"

namespace scl {

enum class Payload {
  kNone = PAYLOAD_NONE,
  kPositions = PAYLOAD_POSITIONS,
  kValues = PAYLOAD_VALUES
};

// Rows of keys. Neither their length nor the number of lines is 0.
struct KeyRows : Rows {
  KeyOrder order{};
  int key_bytes = 0;
  Span keys{};
};

// A stable sort of each row. An output is either the input that it replaces, or apart from every
// other span.
struct SortJob : KeyRows {
  Span keys_out{};

  Payload payload = Payload::kNone;
  int value_bytes = 0;
  Span values{};  // only with Payload::kValues
  Span values_out{};

  bool is_range_told = false;  // the caller has said which bits count, be that all of them

  // Whether it could pay to look for keys that use few of their bits. Keys alone need no such look,
  // as the sample sort drops those that repeat.
  bool may_have_few_bits() const {
    return lines == 1 && payload != Payload::kNone && key_bytes >= 4 && !is_range_told;
  }

  SortJob with_rows(const Rows& other) const {
    SortJob job = *this;
    static_cast<Rows&>(job) = other;
    return job;
  }

  bool is_in_place() const {
    return keys == keys_out || (payload == Payload::kValues && values == values_out);
  }
};

// Sorts one line by two arrays of 4-byte indices, which pack into 8-byte keys with `low_bits` for
// the second. `keys` and `keys_out` are the first.
struct PackedPairSortJob : SortJob {
  Span lows{}, lows_out{};
  uint32_t low_bits = 0, greatest_high = 0, greatest_low = 0;
  bool checks = false;  // that no index is above its greatest, before it writes; and then it waits
};

enum class Sorted { kYes, kNoSuchPath, kIndexTooLarge };

}  // namespace scl
