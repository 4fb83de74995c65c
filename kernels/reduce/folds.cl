// Totals of stretches and of threads, in an order that depends only on the sizes.
//   LONG_LINES     whether whole groups are likely to read adjacent elements
//   WHOLE_BATCHES  whether a second copy of the loop is worth compiling
#pragma once

#include "reduce/totals.cl"

// The total of a line's elements from `first` up to `end`, 2^log_step apart.
INLINE Total total_of_elements(ReduceParams job, Line line, long first, long end, uint log_step) {
  const long step = 1L << log_step, start = first;
  Total total = no_total(job);
#define TAKE_BATCH(step, held)                                                         \
  Element batch[BATCH];                                                                \
  read_batch(batch, job, line, first, step, held);                                     \
  total = take(job, total, batch, BATCH, line.position + first * line.position_stride, \
               (step)*line.position_stride)

  // The largest reductions come here, where every read is at a constant distance from the first.
  if (LONG_LINES && step == THREADS && line.in_stride == 1 && line.weight_stride == 1) {
    line.in_stride = line.weight_stride = 1;
    for (; first + (BATCH - 1) * THREADS < end; first += BATCH * THREADS) {
      TAKE_BATCH(THREADS, BATCH);
    }
  }
  // A whole batch needs no test for each element.
  for (; WHOLE_BATCHES && first + (BATCH - 1) * step < end; first += BATCH * step) {
    TAKE_BATCH(step, BATCH);
  }
  for (; first < end; first += BATCH * step) {
    TAKE_BATCH(step, min(((end - first - 1) >> log_step) + 1, (long)BATCH));
  }
#if CAN_SPOIL
  if (is_spoiled(job, total)) {
    total = no_total(job);
    NO_UNROLL for (first = start; first < end && !is_settled(job, total); first += step) {
      Element batch[BATCH];
      read_batch(batch, job, line, first, step, 1);
      total = merge(job, total,
                    total_of_one(job, batch[0], line.position + first * line.position_stride));
    }
  }
#endif
  return total;
}

INLINE Total total_of_totals(ReduceParams job, const global Total* totals, long first, long end,
                             uint log_step) {
  Total total = no_total(job);
  for (; first < end; first += 4L << log_step) {
    Total next[4];
    FOR_EACH_IN (k, 4) next[k] = totals[min(first + (k << log_step), end - 1)];
    FOR_EACH_IN (k, 4) {
      if (first + (k << log_step) < end) total = merge(job, total, next[k]);
    }
  }
  return total;
}

// Gives lane 0 of each logical subgroup the total of its `width` threads, which are `spacing`
// apart.
INLINE Total total_of_lanes(ReduceParams job, local Total* shared, Total total, uint lane,
                            uint width, uint spacing) {
  do {
    if (width > 1 && lane >= width / 2 && lane < width) shared[THREAD] = total;
    LOCAL_BARRIER();
    width /= 2;
    if (lane < width) total = merge(job, total, shared[THREAD + width * spacing]);
  } while (width > 1);
  return total;
}
