// The arguments of the selection by blocks.
#pragma once

#include "shared/key_order.h"
#include "shared/sort.h"

BEGIN_SHARED

SHARED_STRUCT(BlockSelectParams) {
  KeyOrder order;
  u32 lines, length;
  u32 count;        // of a line's winners
  u32 most_blocks;  // in a line: a power of two, or 0 if lines are not cut into blocks
  u32 groups;       // that find the minima of a line
  u32 sorts;
};
CHECK_SIZE(BlockSelectParams, 56);

// Selection by histograms ends by comparing at most this many items with each other.
SHARED_CONSTANT(FEW_ITEMS, 64);
SHARED_CONSTANT(MOST_BINS, 1024);

END_SHARED
