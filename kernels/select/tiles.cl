// Reads a tile of keys, and compares it with a bound.
//   ITEMS  how many a thread tests at once, at most 32
#pragma once

#include "select/loose_bits.cl"

#define TEST_TILE (THREADS * ITEMS)

// A bit for each of a thread's items that lies within `distance` of its first.
INLINE uint items_within(long distance) {
  return (1UL << CEIL_DIV((uint)clamp(distance, 0L, (long)TEST_TILE), THREADS)) - 1;
}

INLINE uint loose_up_to(const Key* loose, Limit limit) {
  uint bits = 0;
  UNROLL for (uint j = 0; j < ITEMS; ++j) {
    if (loose[j] <= limit.greatest) bits |= 1u << j;
  }
  return bits & limit.mask;
}

// Only the tile that holds the cut's position needs both limits.
INLINE uint loose_before(const Key* loose, Cut cut, uint start) {
  const bool has_ties = cut.position > start;
  uint bits = loose_up_to(loose, has_ties ? cut.with_ties : cut.without_ties);
  if (has_ties && cut.position < (long)start + TEST_TILE) {
    bits &= items_within(cut.position - start - THREAD) | loose_up_to(loose, cut.without_ties);
  }
  return bits;
}

// Reads this thread's keys of the tile at `start`, and returns a bit for each that is before `end`.
// Bit j is for the key at start + j * THREADS + THREAD. The other keys become `filler`.
INLINE uint read_tile(Key* keys, const global Key* line, uint start, uint end, Key filler) {
  ADVANCE(line, start + THREAD);
  if (end - start >= TEST_TILE) {
    UNROLL for (uint j = 0; j < ITEMS; ++j) keys[j] = line[j * THREADS];
    return ~0u;
  }
  const uint held = items_within((long)(end - start) - THREAD);
  UNROLL for (uint j = 0; j < ITEMS; ++j) keys[j] = held >> j & 1 ? line[j * THREADS] : filler;
  return held;
}
