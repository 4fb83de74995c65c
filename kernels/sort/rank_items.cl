// Ranks all of a thread's items of a tile, stably within its subgroup.
//   TILE  the items of the whole group
#pragma once

#include "sort/subgroup_rank.cl"

// Puts each item's rank in the high half of its digit. The rest is as in rank_in_subgroup.
INLINE void rank_items(local ushort* counts, local uint* lanes, uint* digit, uint digits) {
#if USE_PTX
  if (is_scattered(digit[0])) {
    UNROLL for (uint j = 0; j < TILE / THREADS; ++j) {
      digit[j] += rank_scattered(counts, digit[j]) << 16;
      KEEP_PACKED(digit[j]);
    }
    return;
  }
#endif
  UNROLL_BARRIERS for (uint j = 0; j < TILE / THREADS; ++j) {
    digit[j] += rank_in_subgroup(counts, lanes, digit[j], digits) << 16;
    KEEP_PACKED(digit[j]);
  }
}
