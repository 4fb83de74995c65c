// The arguments of the reductions.
#pragma once

#include "shared/key_order.h"

BEGIN_SHARED

// Each level of the pyramid for segments has the total of every so many entries of the level below.
SHARED_CONSTANT(LOG_PYRAMID_FAN, 6);
SHARED_CONSTANT(PYRAMID_FAN, 1 << LOG_PYRAMID_FAN);

SHARED_STRUCT(SegmentWalk) {
  s64 segments, length, lines;
  u32 log_leaf, unused;  // the elements in an entry of the pyramid's lowest level
};
CHECK_SIZE(SegmentWalk, 32);

SHARED_STRUCT(ReduceParams) {
  KeyOrder order;  // with the wanted extreme first
  float ddof_high, ddof_low;
  s32 in_type, weight_type, out_type, statistic, skips_nan, unused;
};
CHECK_SIZE(ReduceParams, 64);

// A scan keeps the total of each tile, then of every 2^LOG_SCAN_FAN of those, and so on.
SHARED_CONSTANT(LOG_SCAN_FAN, 5);
SHARED_CONSTANT(SCAN_LEVELS, 4);

SHARED_STRUCT(ScanParams) {
  s64 length, lines;
  u32 tiles, totals;  // of a line
  u32 is_exclusive, unused;
};
CHECK_SIZE(ScanParams, 32);

// In the sums of runs, one of so many threads adds up the totals of them all.
SHARED_CONSTANT(RUN_SUM_BLOCK, 16);

SHARED_STRUCT(Axis) { s64 size, in_stride, weight_stride, index_stride; };
CHECK_SIZE(Axis, 32);

SHARED_CONSTANT(AXES_ACROSS, 7);

// The lines of a view and of its weights. If they are parts of one whole, index strides count
// column-major positions in it. Otherwise those across count results, and the one along is 1.
SHARED_STRUCT(LineWalk) {
  Axis along;
  Axis across[AXES_ACROSS];  // the closest first
  s64 lines;
  s32 axes, is_whole;
};
CHECK_SIZE(LineWalk, 272);

// Maps threads to lines. Each chunk of a line is taken by one logical subgroup.
SHARED_STRUCT(LineMapping) {
  s64 chunk, chunks;
  u32 log_width;  // of a logical subgroup
  u32 is_across;  // adjacent threads take adjacent lines, not adjacent elements
};
CHECK_SIZE(LineMapping, 24);

END_SHARED
