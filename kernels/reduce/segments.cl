// Reduces segments of dense lines. The pyramid has the total of every whole PYRAMID_FAN elements,
// then of every whole PYRAMID_FAN of those, and so on. So a segment of any length is two short
// stretches of each level, and no logical subgroup has much more to do than another.
#include "reduce/folds.cl"

KERNEL reduce_segments(RESULT_PARAMETERS, const global Total* pyramid, SPAN(const uchar, in),
                       SPAN(const uchar, weights), INDICES(offsets), ReduceParams job,
                       long segments, long length, long lines, uint log_width) {
  local Total shared[THREADS];
  const uint lane = THREAD % (1 << log_width);
  const long task = GLOBAL_THREAD >> log_width, origin = task / segments * length;
  const bool exists = task < segments * lines;
  const Line all = {in, weights, in_offset, weights_offset, 0, 1, 1, 1};

  long begin = 0, end = 0, size = length * lines;
  if (exists) {
    begin = origin + min(INDEX_AT(offsets, task % segments), (ulong)length);
    end = origin + min(INDEX_AT(offsets, task % segments + 1), (ulong)length);
  }
  Total total = no_total(job);
  for (bool is_base = true; begin < end; is_base = false) {
    const long inner_begin = CEIL_DIV(begin, PYRAMID_FAN),
               inner_end = max(end / PYRAMID_FAN, inner_begin);
    NO_UNROLL for (uint side = 0; side < 2; ++side) {
      const long first = lane + (side == 0 ? begin : inner_end * PYRAMID_FAN);
      const long last = side == 0 ? min(inner_begin * PYRAMID_FAN, end) : end;
      if (is_base) {
        total = merge(job, total, total_of_elements(job, all, first, last, log_width));
      } else {
        total = merge(job, total, total_of_totals(job, pyramid, first, last, log_width));
      }
    }
    if (!is_base) pyramid += size;
    size /= PYRAMID_FAN;
    begin = inner_begin;
    end = inner_end;
  }
  total = total_of_lanes(job, shared, total, lane, 1 << log_width, 1);
  if (exists && lane == 0) deliver(job, RESULTS, task, total, origin, length);
}
