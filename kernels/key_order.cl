// The twin of src/core/key_order.h, which explains codes.
//   Key         the unsigned type that holds a key's bits
//   FLOAT_KEYS  whether those bits are a float's
#pragma once

#include "common.cl"

typedef struct {
  ulong flip, infinity, nan_code;
} KeyOrder;

#define KEY_BITS (8 * (uint)sizeof(Key))
#define KEY_SIGN ((Key)((Key)1 << (KEY_BITS - 1)))
#define ZERO_CODE KEY_SIGN

INLINE Key encode(KeyOrder order, Key key) {
  const Key flipped = key ^ (Key)order.flip;
  if (!FLOAT_KEYS) return flipped;
  const Key magnitude = key & (Key)~KEY_SIGN;
  const Key code = flipped & KEY_SIGN ? ZERO_CODE - magnitude : ZERO_CODE + magnitude;
  return magnitude > (Key)order.infinity ? (Key)order.nan_code : code;
}

INLINE bool is_nan(KeyOrder order, Key key) {
  return FLOAT_KEYS && (Key)(key & ~KEY_SIGN) > (Key)order.infinity;
}

INLINE Key quiet_nan(KeyOrder order) { return order.infinity | order.infinity >> 1; }

INLINE bool is_ambiguous(KeyOrder order, Key code) {
  return FLOAT_KEYS && (code == ZERO_CODE || code == (Key)order.nan_code);
}

// The code is not ambiguous.
INLINE Key decode(KeyOrder order, Key code) {
  if (!FLOAT_KEYS) return code ^ (Key)order.flip;
  return (code & KEY_SIGN ? code ^ KEY_SIGN : (Key)-code) ^ (Key)order.flip;
}
