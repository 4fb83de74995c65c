// Reduces segments of dense lines. The pyramid has the total of every whole leaf of 2^log_leaf
// elements, then of every whole PYRAMID_FAN of those, and so on. So a segment of any length is two
// short stretches of each level, and no logical subgroup has much more to do than another.
#include "reduce/folds.cl"

#define SEGMENT_PARAMETERS                                                               \
  SPAN(const uchar, in), SPAN(const uchar, weights), INDICES(offsets), ReduceParams job, \
      SegmentWalk walk
#define ALL_ELEMENTS ((Line){in, weights, in_offset, weights_offset, 0, 1, 1, 1})

// No segment uses a leaf that an offset cuts, so such a leaf is not read here. A logical subgroup
// takes one leaf.
KERNEL total_leaves(global Total* leaves, SEGMENT_PARAMETERS, uint log_width) {
  local Total shared[THREADS];
  const uint lane = THREAD % (1 << log_width);
  const long leaf = GLOBAL_THREAD >> log_width, first = leaf << walk.log_leaf;
  const bool exists = leaf < walk.length * walk.lines >> walk.log_leaf;
  const ulong begin = first % walk.length, end = begin + (1 << walk.log_leaf);

  bool is_used = exists && end <= walk.length;
  // The first probes assume even segments, and so usually end the search. The rest bisect.
  const float density = (float)walk.segments / walk.length;
  long low = 0, high = walk.segments + 1, probe = 0;
  ulong offset = 0;
  for (uint tries = 0; is_used && low < high; ++tries) {
    const long guess = probe + convert_long_sat(density * (long)((begin + end) / 2 - offset));
    probe = tries < 4 ? clamp(guess, low, high - 1) : (low + high) / 2;
    offset = min(INDEX_AT(offsets, probe), (ulong)walk.length);
    is_used = offset <= begin || offset >= end;
    low = offset <= begin ? probe + 1 : low;
    high = offset <= begin ? high : probe;
  }
  Total total = total_of_elements(job, ALL_ELEMENTS, first + lane,
                                  is_used ? first + (1 << walk.log_leaf) : 0, log_width);
  total = total_of_lanes(job, shared, total, lane, 1 << log_width, 1);
  if (exists && lane == 0) leaves[leaf] = total;
}

KERNEL reduce_segments(RESULT_PARAMETERS, const global Total* pyramid, SEGMENT_PARAMETERS,
                       uint log_width) {
  local Total shared[THREADS];
  const uint lane = THREAD % (1 << log_width);
  const long task = GLOBAL_THREAD >> log_width;
  const long line = task < walk.segments ? 0 : task / walk.segments;
  const long segment = task - line * walk.segments, origin = line * walk.length;
  const bool exists = line < walk.lines;

  long begin = 0, end = 0, size = walk.length * walk.lines;
  if (exists) {
    begin = origin + min(INDEX_AT(offsets, segment), (ulong)walk.length);
    end = origin + min(INDEX_AT(offsets, segment + 1), (ulong)walk.length);
  }
  Total total = no_total(job);
  for (bool is_base = true; begin < end; is_base = false) {
    const uint log_fan = is_base ? walk.log_leaf : LOG_PYRAMID_FAN;
    const long inner_begin = (begin + (1 << log_fan) - 1) >> log_fan, inner_end = end >> log_fan;
    const bool has_inner = inner_begin < inner_end;
    NO_UNROLL for (uint side = 0; side <= has_inner; ++side) {
      const long first = lane + (side == 0 ? begin : inner_end << log_fan);
      const long last = side == 0 && has_inner ? inner_begin << log_fan : end;
      if (is_base) {
        total = merge(job, total, total_of_elements(job, ALL_ELEMENTS, first, last, log_width));
      } else {
        total = merge(job, total, total_of_totals(job, pyramid, first, last, log_width));
      }
    }
    if (!is_base) pyramid += size;
    size >>= log_fan;
    begin = inner_begin;
    end = inner_end;
  }
  total = total_of_lanes(job, shared, total, lane, 1 << log_width, 1);
  if (exists && lane == 0) deliver(job, RESULTS, task, total, origin, walk.length);
}
