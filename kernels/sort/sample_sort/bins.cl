// How both bucket sorts sort. Counting words into bins on a ramp leaves them nearly sorted, and two
// small networks do the rest. Where that turns out not to be enough, a merge sort runs.
//   SLOTS and BINS are multiples of 4 * THREADS. An odd multiple is best for BINS, as threads
//   then scan their bins in different banks.
#pragma once

#include "common/group.cl"
#include "common/merge.cl"

#define ITEMS (SLOTS / THREADS)
#define OWN_QUADS (BINS / 4 / THREADS)

// A subgroup takes blocks of four words to a thread, and within one nothing branches.
#define BLOCK (4 * SUBGROUP_SIZE)
#define FIRST_ITEM (SUBGROUP * BLOCK + LANE)
#define STEP(j) ((j) / 4 * 4 * THREADS + (j) % 4 * SUBGROUP_SIZE)
#define FOR_EACH_BLOCK(first, size)          \
  UNROLL for (uint first = 0; first < ITEMS; \
              first += 4) if ((int)(STEP(first) + BLOCK) <= (int)((size)-SUBGROUP * BLOCK))
#define FOR_EACH_ITEM(j, first) UNROLL for (uint j = first; j < first + 4; ++j)

typedef union {
  uint4 quads[BINS / 4];
  uint counts[BINS];
} Bins;

INLINE void clear_bins(local Bins* bins) {
  UNROLL for (uint k = 0; k < OWN_QUADS; ++k) bins->quads[k * THREADS + THREAD] = 0;
}

// Turns the bins' counts into their first slots. If it `finds_crowd`, it raises `crowd` to the
// greatest count, but for that of the last bin.
INLINE void scan_bins(local Bins* bins, local Scan* scan, bool finds_crowd, local uint* crowd) {
  local uint4* own = bins->quads + THREAD * OWN_QUADS;
  uint sum = 0, most = 0, total;
  UNROLL for (uint k = 0; k < OWN_QUADS; ++k) {
    const uint4 counts = own[k];
    sum += counts.x + counts.y + counts.z + counts.w;
    const uint last = k == OWN_QUADS - 1 && THREAD == THREADS - 1 ? 0 : counts.w;
    most = max(max(most, last), max(max(counts.x, counts.y), counts.z));
  }
  if (finds_crowd) group_max(crowd, most);
  uint first = group_exclusive_sum(scan, sum, &total);
  UNROLL for (uint k = 0; k < OWN_QUADS; ++k) {
    const uint4 counts = own[k];
    uint4 firsts = first;
    firsts.y = firsts.x + counts.x;
    firsts.z = firsts.y + counts.y;
    firsts.w = firsts.z + counts.z;
    first = firsts.w + counts.w;
    own[k] = firsts;
  }
  LOCAL_BARRIER();
}

// Whether a thread finds disorder between two half runs, at every so many slots.
INLINE bool finds_disorder(const local Slots* slots, uint size, uint spacing) {
  bool has_found = false;
  FOR_GROUP (r, CEIL_DIV(sub_sat(size, (uint)RUN / 2), spacing)) {
    const uint i = r * spacing + RUN / 2;
    has_found |= slots->words[PADDED(i)] < slots->words[PADDED(i - 1)];
  }
  return has_found;
}

// Sorts words that are each within half a run of their place. For any others it sets `disorder`,
// which starts as 0.
INLINE void sort_nearly_sorted(local Slots* slots, local uint* disorder, uint size) {
  sort_runs(slots, size, LOG_RUN);
  merge_half_runs(slots, size, RUN / 2, false);
  // Disorder can only remain in the middle of a run.
  if (finds_disorder(slots, size, RUN)) atomic_or(disorder, 1);
  LOCAL_BARRIER();
}

// Sets out[i] to an expression of `word`, which is slot i. The skew aligns the subgroups' stores
// with the cache lines.
#define STORE_SLOTS(Type, out, slots, size, skew, expression)                                    \
  NO_UNROLL for (uint first = (THREAD - (skew)) % THREADS; first < size; first += 4 * THREADS) { \
    global Type* from_first = out;                                                               \
    ADVANCE(from_first, first);                                                                  \
    UNROLL for (uint step = 0; step < 4 * THREADS; step += THREADS) {                            \
      if (first + step >= size) continue;                                                        \
      const int at = step % 32 == 0 ? PADDED(first) + PADDED(step) : PADDED(first + step);       \
      const Word word = (slots).words[at];                                                       \
      from_first[step] = expression;                                                             \
    }                                                                                            \
  }
