// Ranks items stably by a digit, within a subgroup. Every thread of the group makes each call.
#pragma once

#include "common/group.cl"

// How many items with this digit the subgroup has met in earlier calls and in lower lanes. `counts`
// and `lanes` are the subgroup's own, with an entry for each digit, and start as 0. `lanes` ends as
// 0, and is not used where there are ballots.
INLINE uint rank_in_subgroup(local ushort* counts, local uint* lanes, uint digit, uint digits) {
#if HAS_BALLOT
  uint peers = ALL_LANES;
  UNROLL_BARRIERS for (uint bit = 1; bit < digits; bit *= 2) peers &=
      subgroup_agreeing(digit & bit);
#else
  atomic_or(&lanes[digit], 1u << LANE);
  SUBGROUP_BARRIER();
  const uint peers = lanes[digit];
#endif
  const uint earlier = counts[digit];
  const uint lower = popcount(peers & ((1u << LANE) - 1));
  SUBGROUP_BARRIER();
  if (lower == 0) {
    counts[digit] = earlier + popcount(peers);
    if (!HAS_BALLOT) lanes[digit] = 0;
  }
  SUBGROUP_BARRIER();
  return earlier + lower;
}

#if USE_PTX
// The same in fewer instructions, but slow if many lanes share a digit. `counts` is aligned to 4.
INLINE uint rank_scattered(local ushort* counts, uint digit) {
  const uint earlier = counts[digit];
  SUBGROUP_BARRIER();
  atomic_add((local uint*)counts + digit / 2, 1 << digit % 2 * 16);
  SUBGROUP_BARRIER();
  // A match takes a turn for each distinct value, so lanes that are alone all give the same one.
  const bool is_alone = counts[digit] == earlier + 1;
  uint peers;
  __asm__ volatile("match.any.sync.b32 %0, %1, -1;" : "=r"(peers) : "r"(is_alone ? ~0u : digit));
  return earlier + (is_alone ? 0 : popcount(peers & ((1u << LANE) - 1)));
}

// Whether a row of the subgroup's digits suits that.
INLINE bool is_scattered(uint digit) {
  uint peers;
  __asm__ volatile("match.any.sync.b32 %0, %1, -1;" : "=r"(peers) : "r"(digit));
  return subgroup_sum(popcount(peers)) < 2 * SUBGROUP_SIZE;
}
#endif

// Turns the counts, in a row of `digits` for each subgroup, into the place of each subgroup's first
// item with each digit. Only the first `used` digits occur. A thread takes adjacent digits, and
// returns where they end.
INLINE uint place_subgroups(local ushort* counts, uint digits, uint used, local Scan* scan) {
  const uint own = CEIL_DIV(digits, THREADS);
  local ushort* column = counts + THREAD * own;
  uint sum = 0, total;
  UNROLL for (uint k = 0; k < own; ++k) {
    if (THREAD * own + k >= used) break;
    UNROLL for (uint subgroup = 0; subgroup < SUBGROUPS; ++subgroup) sum +=
        column[subgroup * digits + k];
  }
  uint place = group_exclusive_sum(scan, sum, &total);
  UNROLL for (uint k = 0; k < own; ++k) {
    if (THREAD * own + k >= used) break;
    UNROLL for (uint subgroup = 0; subgroup < SUBGROUPS; ++subgroup) {
      const uint count = column[subgroup * digits + k];
      column[subgroup * digits + k] = place;
      place += count;
    }
  }
  return place;
}
