// Comparing with a bound runs on every key, so it avoids exact ordered bits and positions. A key
// becomes "loose bits" in three instructions, and the bound a limit on those.
#pragma once

#include "common/key_order.cl"

// Loose bits rise as ordered bits do, but may differ between equal keys. For an integer the two are
// the same. A float's bits are made to rise, and rotated so that the NaNs of both signs are at one
// end.
INLINE Key loose_numbers(KeyOrder order) { return 2 * (Key)order.infinity + 2; }
INLINE Key first_loose_number(KeyOrder order) {
  return order.ordered_nan == 0 ? -loose_numbers(order) : 0;
}

INLINE Key loose_bits_of(KeyOrder order, Key key) {
  if (!IS_FLOAT(order)) return encode(order, key);
  const Key flips = order.flip != 0 ? (Key)~KEY_SIGN : KEY_SIGN;
  const Key rising = key ^ (key & KEY_SIGN ? (Key)~KEY_SIGN : 0) ^ flips;
  return rising + first_loose_number(order) - (Key)(KEY_SIGN - 1 - order.infinity);
}

INLINE Key ordered_from_loose(KeyOrder order, Key loose) {
  if (!IS_FLOAT(order)) return loose;
  const Key number = loose - first_loose_number(order), infinity = order.infinity;
  if (number >= loose_numbers(order)) return order.ordered_nan;
  return ORDERED_ZERO - infinity + number - (number > infinity);  // -0 and +0 count apart
}

// The loose bits of all keys whose ordered bits are at most some value.
typedef struct {
  Key greatest;
  uint mask;  // 0 if there is none
} Limit;

INLINE Limit limit_for(KeyOrder order, Key ordered) {
  Limit limit = {ordered, ~0u};
  if (!IS_FLOAT(order) || ordered == (Key)-1) return limit;
  const Key below_numbers = ORDERED_ZERO - (Key)order.infinity - 1;
  const Key number = clamp(ordered, below_numbers, (Key)(ORDERED_ZERO + (Key)order.infinity));
  const Key numbers = number - below_numbers + (number >= ORDERED_ZERO);  // -0 and +0 count apart
  limit.greatest = first_loose_number(order) + numbers - 1;
  limit.mask = order.ordered_nan != 0 && numbers == 0 ? 0 : ~0u;
  return limit;
}

// The items that come before some key at some position. They are all the lesser keys, and the equal
// keys that are earlier.
typedef struct {
  Limit with_ties, without_ties;
  long position;
} Cut;

INLINE Cut cut_before(KeyOrder order, Key ordered, long position) {
  Cut cut = {limit_for(order, ordered), limit_for(order, ordered - 1), position};
  if (ordered == 0) cut.without_ties.mask = 0;
  return cut;
}
