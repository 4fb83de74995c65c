// The arguments of the selection by blocks.
#pragma once

#include "shared/key_order.h"
#include "shared/sort.h"

#ifdef __cplusplus
#include <cmath>
namespace scl::shared {
using std::sqrt;
}
#endif

BEGIN_SHARED

SHARED_STRUCT(BlockSelectParams) {
  KeyOrder order;
  u32 lines, length;
  u32 count;        // of a line's winners
  u32 most_blocks;  // in a line: a power of two, or 0 if lines are not cut into blocks
  u32 groups;       // that find the minima of a line
  u32 sorts;
  u32 seed, margin;  // of a sample
};
CHECK_SIZE(BlockSelectParams, 64);

// A count that one with this mean is very unlikely to reach. `margin` is in tenths of a deviation.
SHARED_FUNCTION float beyond_chance(float mean, u32 margin) {
  const float deviations = 0.1F * (float)margin;
  return mean + deviations * (sqrt(mean) + deviations / 6) + 1;
}

// Selection by histograms ends by comparing at most this many items with each other.
SHARED_CONSTANT(FEW_ITEMS, 64);
SHARED_CONSTANT(MOST_BINS, 1024);

END_SHARED
