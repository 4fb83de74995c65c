// The arguments of the kernels that select from segments.
#pragma once

#include "shared/key_order.h"

BEGIN_SHARED

// In a segment up to this long, each key counts those that come before it.
SHARED_CONSTANT(SHORT_SEGMENT, 256);
SHARED_CONSTANT(SEGMENT_TILE, 4096);
SHARED_CONSTANT(SEGMENT_DIGIT_BITS, 8);

SHARED_STRUCT(SegmentWindows) {
  KeyFormat format;
  s64 length, segments;
  s64 windows, count;  // to a segment, and of a window's elements
};
CHECK_SIZE(SegmentWindows, 72);

// A long segment, and the state of the search in it. The wanted item lies between the low and the
// high one, each of which is ordered bits and a position in the segment.
SHARED_STRUCT(LongSegment) {
  s64 segment;
  u64 low, high;
  u32 low_position, high_position;
  u32 start, length;
  u32 rank;  // of the wanted item among those
  u32 is_done;
};
CHECK_SIZE(LongSegment, 48);

SHARED_STRUCT(SegmentTile) { u32 listed, first; };
CHECK_SIZE(SegmentTile, 8);

END_SHARED
