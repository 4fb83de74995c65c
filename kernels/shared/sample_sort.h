// The arguments and the workspace of the sample sort. The workspace is one buffer of uints, and
// every position in it counts uints.
#pragma once

#include "shared/key_order.h"

BEGIN_SHARED

// The workspace begins with these.
SHARED_STRUCT(Counters) {
  u32 fills, overflows, tiles;  // how many of each have been listed
  u32 is_refused;  // a part of a packed pair was above its greatest, so nothing is to be written
  u32 has_negative_zero;  // without one, the zeros are all alike and need not be set aside
};
CHECK_SIZE(Counters, 20);

// A rising map from words onto a number of equal cells, at most 2^13.
SHARED_STRUCT(Ramp) {
  u64 low;
  u32 shift, scale;
};
CHECK_SIZE(Ramp, 16);

// A stretch of keys that one level splits into buckets.
SHARED_STRUCT(Segment) {
  Ramp ramp;  // its low bound and `high` enclose the sample, not every word
  u64 high;
  u32 start, size;  // its place in the result
  u32 fan, method;
  u32 source_start, source_runs, source_run;  // the bucket of the level above that it is
  u32 unused;
};
CHECK_SIZE(Segment, 56);

// A listed tile, and the runs that it is gathered from.
SHARED_STRUCT(Tile) {
  u32 segment, index, size;
  u32 first_run, runs;  // in the tables of runs
  u32 source;           // of the first run's tile
};
CHECK_SIZE(Tile, 24);

// Asks for copies of a word to be written at the end.
SHARED_STRUCT(Fill) {
  u64 word;
  u32 start, size;
};
CHECK_SIZE(Fill, 16);

// A bucket that was too large for the bucket sort.
SHARED_STRUCT(Overflow) { u32 segment, bucket, start, size; };
CHECK_SIZE(Overflow, 16);

// Zeros and NaNs are each set aside. So each takes a splitter, and a place in `aside_starts`.
SHARED_CONSTANT(ASIDE_KINDS, 2);

// The shape of a level, and the positions of its tables in the workspace.
SHARED_STRUCT(Level) {
  u32 segments;    // a Segment each
  u32 splitters;   // for each bucket, its greatest word
  u32 equals;      // for each bucket, the dropped copies of that word; if STABLE, its position
  u32 runs;        // for each bucket and tile, where the one is in the other
  u32 run_starts;  // like the level above's `runs`: where in the segment each run begins
  u32 tiles;       // a Tile for each, in the order to split them
  u32 fan;
  u32 bucket_step, tile_step;  // the strides of `runs`
  u32 bucket_size;             // the mean to aim for
  u32 groups;                  // how many work-groups share a segment
  u32 is_ragged;               // a first level whose segments differ, so its tiles are listed
  u32 is_last;
};
CHECK_SIZE(Level, 52);

SHARED_STRUCT(SortParams) {
  KeyOrder order;
  u32 length;  // of a line
  u32 seed, oversampling;
  u32 fill_size;         // the most words in one Fill
  u32 fills, overflows;  // the positions of those lists
  u32 aside_starts;      // the position of a table: where each line's zeros and its NaNs go
  u32 low_bits, greatest_high, greatest_low;  // of a packed pair
  u32 ahead;                                  // how many tiles ahead a split prefetches
  u32 counted_bucket;  // the mean of the last level if the line has a count on the device, or else
                       // 0
  // Another sort takes a count below the first, and if the second is set, one above the length.
  u32 least_count, leaves_more;
};
CHECK_SIZE(SortParams, 88);

// A sample that all groups share. It has `step` words to a bucket, which is a multiple of 4, and at
// most 2^16 words in all.
SHARED_STRUCT(Sample) {
  u32 step, count;
  u32 words, positions;  // in the workspace
};
CHECK_SIZE(Sample, 16);

END_SHARED
