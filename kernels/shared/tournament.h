// The arguments of the tournament, and its forecast of what a sample lets through.
#pragma once

#include "shared/key_order.h"

#ifdef __cplusplus
#include <cmath>
namespace scl::shared {
using std::sqrt;
}
#endif

BEGIN_SHARED

SHARED_STRUCT(TournamentRound) {
  KeyOrder order;
  u32 length, count;  // of a line, and of its winners
  u32 groups;         // that share a line
  u32 listed, share;  // the last round's winners of a line, or 0; and how many a group takes
  u32 seed, margin;
  u32 sorts;
};
CHECK_SIZE(TournamentRound, 64);

// Selection by histograms ends by comparing at most this many items with each other.
SHARED_CONSTANT(FEW_ITEMS, 64);
SHARED_CONSTANT(MOST_BINS, 1024);

// A count that one with this mean is very unlikely to reach. `margin` is in tenths of a deviation.
SHARED_FUNCTION float beyond_chance(float mean, u32 margin) {
  const float deviations = 0.1F * (float)margin;
  return mean + deviations * (sqrt(mean) + deviations / 6) + 1;
}

// The rank in a sample that very likely comes after the first `count` of `size` items.
SHARED_FUNCTION u32 rank_in_sample(u32 samples, u32 size, u32 count, u32 margin) {
  return (u32)beyond_chance((float)count * (float)samples / (float)size, margin);
}

// Whether the slots will very likely hold all that comes before that rank.
SHARED_FUNCTION bool sample_suffices(u32 samples, u32 size, u32 count, u32 margin, u32 slots) {
  const float rank = (float)rank_in_sample(samples, size, count, margin);
  return beyond_chance(rank, margin) * (float)size <= (float)slots * (float)samples;
}

END_SHARED
