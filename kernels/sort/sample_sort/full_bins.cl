// Finishes a stable bucket whose bins were too full for sort_nearly_sorted, with more rounds of its
// second network. Keys alone gain nothing by that, and go straight to the merge sort.
#pragma once

#include "sort/sample_sort/bins.cl"

#define MOST_IN_A_BIN 256  // for more words, the merge sort is faster than the rounds
#define STILL_UNSORTED (1u << 31)

// Inline, it would make NVIDIA's compiler spill on the usual path too.
#if ALLOW_PTX
#define RARE_ON_NVIDIA RARE
#else
#define RARE_ON_NVIDIA INLINE
#endif

// The counts are the bins' ends, and `disorder` is 1.
RARE_ON_NVIDIA void sort_full_bins(local Slots* slots, const local Bins* bins, local uint* disorder,
                                   uint size) {
  uint crowd = 0;
  FOR_GROUP (b, BINS - 1)
    crowd = max(crowd, bins->counts[b] - (b == 0 ? 0 : bins->counts[sub_sat(b, 1u)]));
  LOCAL_BARRIER();
  group_max(disorder, crowd);
  LOCAL_BARRIER();
  crowd = *disorder;
  const uint mended = crowd <= MOST_IN_A_BIN ? size : 0,
             rounds = mended != 0 ? crowd / (RUN / 2) : 0;
  uint round = 0;
  do {
    merge_half_runs(slots, mended, round % 2 * (RUN / 2), true);
  } while (++round < rounds);
  if (finds_disorder(slots, mended, RUN / 2)) atomic_or(disorder, STILL_UNSORTED);
  LOCAL_BARRIER();
  const bool merges = mended == 0 || *disorder >= STILL_UNSORTED;
  if (ON_CPU || merges) merge_sort(slots, merges ? size : 0);
}
