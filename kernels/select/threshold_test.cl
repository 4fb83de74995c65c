// Tests a tile of a source against both bounds.
#pragma once

#include "select/rounds.cl"
#include "select/tiles.cl"

typedef struct {
  Bounds bounds;
  Cut low, high;
  uint below, has_nan;  // what this thread has met
} ThresholdTest;

INLINE ThresholdTest make_test(SelectParams job, Bounds bounds) {
  const ThresholdTest test = {
      bounds, cut_before(job.order, ordered_of(bounds.low), position_of(bounds.low)),
      cut_before(job.order, ordered_of(bounds.high), position_of(bounds.high) + 1L), 0, 0};
  return test;
}

// Returns a bit for each of this thread's items, in the tile at `start`, that is within the bounds.
// Bit j is for the item at start + j * THREADS + THREAD.
INLINE uint test_tile(ThresholdTest* test, SelectParams job, Source source, uint start) {
  const bool is_whole = source.size - start >= TEST_TILE;
  const uint held = is_whole ? ~0u : items_within((long)(source.size - start) - THREAD);
  uint up_to_high = 0, below = 0;
  if (source.is_list) {
    UNROLL for (uint j = 0; j < ITEMS; ++j) {
      const uint i = min(start + j * THREADS + THREAD, source.size - 1);
      const Item item = listed_item(source.words, source.tags, i);
      if (!precedes(test->bounds.high, item)) up_to_high |= 1u << j;
      if (!PREFIX && precedes(item, test->bounds.low)) below |= 1u << j;
    }
  } else {
    Key loose[ITEMS];
    read_tile(loose, source.line, start, source.size, 0);
    Key greatest = 0;
    UNROLL for (uint j = 0; j < ITEMS; ++j) {
      loose[j] = loose_bits_of(job.order, loose[j]);
      greatest = max(greatest, loose[j]);
    }
    up_to_high = loose_before(loose, test->high, start);
    if (!PREFIX) below = loose_before(loose, test->low, start);
    // This matters only where NaNs are last.
    if (!PREFIX && IS_FLOAT(job.order)) test->has_nan |= greatest >= loose_numbers(job.order);
  }
  test->below += popcount(below & held);
  return up_to_high & ~below & held;
}

// Takes one of the hits out, and reads its item again, from the cache.
INLINE Item take_hit(uint* hits, SelectParams job, Source source, uint start) {
  const uint j = 31 - clz(*hits);
  *hits ^= 1u << j;
  return item_at(job, source, start + j * THREADS + THREAD);
}
