// Sums and extremes across a work-group.
#pragma once

#include "common/subgroup.cl"

// Every thread of the group calls each function here. Another barrier must come between two uses
// of one Scan.
#if HAS_SHUFFLE

typedef struct {
  uint subgroup_sums[SUBGROUPS];
} Scan;

INLINE uint group_exclusive_sum(local Scan* scan, uint x, uint* total) {
  const uint inclusive = subgroup_inclusive_sum(x);
  if (LANE == SUBGROUP_SIZE - 1) scan->subgroup_sums[SUBGROUP] = inclusive;
  LOCAL_BARRIER();
  uint sum = LANE < SUBGROUPS ? scan->subgroup_sums[LANE] : 0, before = 0;
  const uint first = sum;
  // Narrow subgroups may outnumber their lanes.
  UNROLL for (uint row = SUBGROUP_SIZE; row < SUBGROUPS; row += SUBGROUP_SIZE) {
    const uint later = scan->subgroup_sums[row + LANE];
    sum += later;
    before += row + LANE < SUBGROUP ? later : 0;
  }
  *total = subgroup_sum(sum);
  return subgroup_sum(before + (LANE < SUBGROUP ? first : 0)) + inclusive - x;
}

#define GROUP_FOLD(name, ptx, join, atomic, neutral) \
  INLINE void name(local uint* total, uint x) {      \
    SUBGROUP_FOLD(x, ptx, join);                     \
    if (LANE == 0 && x != neutral) atomic(total, x); \
  }

#else

typedef struct {
  uint sums[SUBGROUPS][SUBGROUP_SIZE + 1];  // a subgroup's values, then their total
} Scan;

INLINE uint group_exclusive_sum(local Scan* scan, uint x, uint* total) {
  scan->sums[SUBGROUP][LANE] = x;
  LOCAL_BARRIER();
  if (THREAD < SUBGROUPS) {
    uint sum = 0;
    UNROLL for (uint lane = 0; lane < SUBGROUP_SIZE; ++lane) {
      const uint value = scan->sums[THREAD][lane];
      scan->sums[THREAD][lane] = sum;
      sum += value;
    }
    scan->sums[THREAD][SUBGROUP_SIZE] = sum;
  }
  LOCAL_BARRIER();
  uint before = scan->sums[SUBGROUP][LANE], all = 0;
  UNROLL for (uint subgroup = 0; subgroup < SUBGROUPS; ++subgroup) {
    const uint sum = scan->sums[subgroup][SUBGROUP_SIZE];
    before += subgroup < SUBGROUP ? sum : 0;
    all += sum;
  }
  *total = all;
  return before;
}

#define GROUP_FOLD(name, ptx, join, atomic, neutral) \
  INLINE void name(local uint* total, uint x) {      \
    if (x != neutral) atomic(total, x);              \
  }

#endif

// Each folds every thread's `x` into `total`, which is ready after the next barrier.
GROUP_FOLD(group_add, "add.u32", JOIN_ADD, atomic_add, 0)
GROUP_FOLD(group_or, "or.b32", JOIN_OR, atomic_or, 0)
GROUP_FOLD(group_min, "min.u32", min, atomic_min, ~0u)
GROUP_FOLD(group_max, "max.u32", max, atomic_max, 0)
