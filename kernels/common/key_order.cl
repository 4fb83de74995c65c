// Converts keys to and from their ordered bits, exactly as src/core/key_order.h does.
//   Key         the unsigned type that holds a key's bits
//   FLOAT_KEYS  1 if those bits are a float's, 0 if not, or -1 to leave that to the order
//   BIT_RANGE   whether the order of integers may ignore some of their bits
#pragma once

#include "common/common.cl"
#include "shared/key_order.h"

#define KEY_BITS (8 * (uint)sizeof(Key))
#define KEY_SIGN ((Key)((Key)1 << (KEY_BITS - 1)))
#define ORDERED_ZERO KEY_SIGN

#define IS_FLOAT(order) (FLOAT_KEYS < 0 ? (order).infinity != 0 : FLOAT_KEYS)

INLINE Key encode(KeyOrder order, Key key) {
  const Key flipped = key ^ (Key)order.flip;
  if (!IS_FLOAT(order)) return BIT_RANGE ? flipped & ~(Key)order.ignored : flipped;
  const Key magnitude = key & (Key)~KEY_SIGN;
  const Key ordered = flipped & KEY_SIGN ? ORDERED_ZERO - magnitude : ORDERED_ZERO + magnitude;
  return magnitude > (Key)order.infinity ? (Key)order.ordered_nan : ordered;
}

INLINE bool is_nan(KeyOrder order, Key key) {
  return IS_FLOAT(order) && (Key)(key & ~KEY_SIGN) > (Key)order.infinity;
}

INLINE Key quiet_nan(KeyOrder order) { return order.infinity | order.infinity >> 1; }

INLINE bool is_ambiguous(KeyOrder order, Key ordered) {
  if (BIT_RANGE && order.ignored != 0) return true;
  return IS_FLOAT(order) && (ordered == ORDERED_ZERO || ordered == (Key)order.ordered_nan);
}

// The ordered bits must not be ambiguous.
INLINE Key decode(KeyOrder order, Key ordered) {
  if (!IS_FLOAT(order)) return ordered ^ (Key)order.flip;
  return (ordered & KEY_SIGN ? ordered ^ KEY_SIGN : (Key)-ordered) ^ (Key)order.flip;
}
