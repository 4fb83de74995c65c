// Keys whose type is known only when the kernel runs.
#pragma once

#include "indices.cl"

// The twin of Coding in src/engine/opencl/primitives.h. It begins as a KeyOrder does.
typedef struct {
  ulong flip, infinity, nan_code;
  int bytes, unused;
} Coding;

// As encode in key_order.cl.
INLINE ulong code_at(const global uchar* keys, Coding coding, long i) {
  const ulong key = load_integer(keys, coding.bytes, i), flipped = key ^ coding.flip;
  if (coding.infinity == 0) return flipped;
  const ulong sign = 1UL << (8 * coding.bytes - 1), magnitude = key & ~sign;
  const ulong code = flipped & sign ? sign - magnitude : sign + magnitude;
  return magnitude > coding.infinity ? coding.nan_code : code;
}
