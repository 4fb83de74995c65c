// Merges sorted stretches of slots. Each thread finds by bisection where a run of the result comes
// from, and merges it in registers. A level costs the same at any length, unlike the bitonic
// network's, and runs that are already in place cost almost nothing.
#pragma once

#include "slots.cl"

#define OWN_RUNS CEIL_DIV(SLOTS / RUN, THREADS)

INLINE Item item_before(const local Slots* slots, uint i, uint end) {
  return choose(i < end, load_item(slots, PADDED(min(i, end - 1))), greatest_item());
}

// Gives `run` the items from `first` on of the merge of [begin, left_end) with [middle, end).
INLINE void merge_run(Item* run, const local Slots* slots, uint first, uint begin, uint left_end,
                      uint middle, uint end) {
  // a + b stays `sum`: the two sides' next items.
  const uint sum = first + middle;
  uint a = max(begin, sub_sat(sum, end)), a_most = min(first, left_end);
  while (a < a_most) {
    const uint probe = (a + a_most) / 2;
    const bool is_late =
        precedes(load_item(slots, PADDED(sum - 1 - probe)), load_item(slots, PADDED(probe)));
    a_most = is_late ? probe : a_most;
    a = is_late ? a : probe + 1;
  }
  uint b = sum - a;
  Item left = item_before(slots, a, left_end), right = item_before(slots, b, end);
  UNROLL for (int j = 0; j < RUN; ++j) {
    const bool takes_right = precedes(right, left);
    run[j] = choose(takes_right, right, left);
    if (j == RUN - 1) break;
    a += !takes_right;
    b += takes_right;
    const Item next = item_before(slots, takes_right ? b : a, takes_right ? end : left_end);
    left = choose(takes_right, left, next);
    right = choose(takes_right, next, right);
  }
}

// Merges sorted stretches of 2^from slots until they are 2^to long. Only the least 2^kept of each
// are wanted, and the rest become rubbish. Where there is a level to merge, `from` and `kept` are
// at least LOG_RUN. The slots are padded as sort_runs asks. It ends with a barrier.
INLINE void merge_levels(local Slots* slots, uint size, uint from, uint to, uint kept) {
  const uint padded_size = CEIL_DIV(size, RUN) * RUN;
  uint level = from;
  do {
    const uint side = 1 << min(level, kept),
               log_runs = sub_sat(min(level + 1, kept), (uint)LOG_RUN);
    Item runs[OWN_RUNS][RUN];
    uint target[OWN_RUNS];  // or SLOTS for a run that stays
    UNROLL for (uint k = 0; k < OWN_RUNS; ++k) {
      const uint r = k * THREADS + THREAD;
      const uint begin = r >> log_runs << (level + 1), middle = begin + (1 << level);
      const uint first = begin + r % (1 << log_runs) * RUN;
      UNROLL for (int j = 0; j < RUN; ++j) runs[k][j] = greatest_item();
      target[k] = SLOTS;
      if (level < to && first < size && middle < size &&
          precedes(load_item(slots, PADDED(max(first, middle))),
                   load_item(slots, PADDED(min(first + RUN, middle) - 1)))) {
        target[k] = first;
        merge_run(runs[k], slots, first, begin, begin + side, middle,
                  min(middle + side, padded_size));
      }
    }
    LOCAL_BARRIER();
    UNROLL for (uint k = 0; k < OWN_RUNS; ++k) {
      if (target[k] == SLOTS) continue;
      const int at = PADDED(target[k]);
      UNROLL for (int j = 0; j < RUN; ++j) store_item(slots, at + j, runs[k][j]);
    }
    LOCAL_BARRIER();
  } while (++level < to);
}

// Sorts the first `size` slots, padded as sort_runs asks. A barrier must come before it.
INLINE void merge_sort(local Slots* slots, uint size) {
  sort_runs(slots, size, LOG_RUN);
  merge_levels(slots, size, LOG_RUN, ceil_log2(size), 31);
}
