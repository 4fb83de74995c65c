// Arrays of integers whose type is known only when the kernel runs. That saves compiling a kernel
// for each type.
#pragma once

#include "common/common.cl"

// A parameter for the host's Indices: a Span, and the bytes of an element, negated if it is signed.
#define INDICES(name) SPAN(uchar, name), int name##_format
#define INDEX_AT(name, i) load_integer(name, name##_format, name##_offset + GUARDED(i))
#define SET_INDEX(name, i, value) store_integer(name, name##_format, name##_offset + (i), value)

// A negative integer comes out above 2^63.
INLINE ulong load_integer(const global uchar* data, int format, long i) {
  switch (format) {
    case 4: return ((const global uint*)data)[i];
    case -4: return ((const global int*)data)[i];
    case 2: return ((const global ushort*)data)[i];
    case -2: return ((const global short*)data)[i];
    case 1: return data[i];
    case -1: return (char)data[i];
    default: return ((const global ulong*)data)[i];
  }
}

INLINE void store_integer(global uchar* data, int format, long i, ulong value) {
  switch (abs(format)) {
    case 4: ((global uint*)data)[i] = value; break;
    case 2: ((global ushort*)data)[i] = value; break;
    case 1: data[i] = value; break;
    default: ((global ulong*)data)[i] = value;
  }
}

// Reads wait for each other where a switch parts them. So a statement that should keep many in
// flight runs in this, which compiles it once more for the usual formats.
#define FOR_USUAL_FORMATS(are_usual, assume, statement) \
  if (!ON_CPU && (are_usual)) {                         \
    assume;                                             \
    statement;                                          \
  } else {                                              \
    statement;                                          \
  }

// For kernels that take each of `count` elements alone, a few to a thread.
#define FIRST_ELEMENT ((long)GROUP * (ELEMENTS_PER_THREAD * THREADS) + THREAD)
#define FOR_EACH_ELEMENT(i, count)                                    \
  UNROLL for (long k = 0, i = FIRST_ELEMENT; k < ELEMENTS_PER_THREAD; \
              ++k, i += THREADS) if (i < (count))
// For reads, which with no branch around them go out together.
#define FOR_EACH_CLAMPED(i, count)                                                    \
  UNROLL for (long k = 0, i = min(FIRST_ELEMENT, (count)-1); k < ELEMENTS_PER_THREAD; \
              ++k, i = min(i + THREADS, (count)-1))
