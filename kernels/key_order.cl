// The twin of src/core/key_order.h, which explains codes.
//   Key         the unsigned type that holds a key's bits
//   FLOAT_KEYS  1 if those bits are a float's, 0 if not, or -1 to leave that to the order
#pragma once

#include "common.cl"

typedef struct {
  ulong flip, infinity, nan_code;
} KeyOrder;

#define KEY_BITS (8 * (uint)sizeof(Key))
#define KEY_SIGN ((Key)((Key)1 << (KEY_BITS - 1)))
#define ZERO_CODE KEY_SIGN

#define IS_FLOAT(order) (FLOAT_KEYS < 0 ? (order).infinity != 0 : FLOAT_KEYS)

INLINE Key encode(KeyOrder order, Key key) {
  const Key flipped = key ^ (Key)order.flip;
  if (!IS_FLOAT(order)) return flipped;
  const Key magnitude = key & (Key)~KEY_SIGN;
  const Key code = flipped & KEY_SIGN ? ZERO_CODE - magnitude : ZERO_CODE + magnitude;
  return magnitude > (Key)order.infinity ? (Key)order.nan_code : code;
}

INLINE bool is_nan(KeyOrder order, Key key) {
  return IS_FLOAT(order) && (Key)(key & ~KEY_SIGN) > (Key)order.infinity;
}

INLINE Key quiet_nan(KeyOrder order) { return order.infinity | order.infinity >> 1; }

INLINE bool is_ambiguous(KeyOrder order, Key code) {
  return IS_FLOAT(order) && (code == ZERO_CODE || code == (Key)order.nan_code);
}

// The code is not ambiguous.
INLINE Key decode(KeyOrder order, Key code) {
  if (!IS_FLOAT(order)) return code ^ (Key)order.flip;
  return (code & KEY_SIGN ? code ^ KEY_SIGN : (Key)-code) ^ (Key)order.flip;
}
