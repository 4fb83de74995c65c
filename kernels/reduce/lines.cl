// Reduces the lines of any view. A logical subgroup takes one chunk of a line.
#include "reduce/folds.cl"

// The input is `earlier` totals if there are any, in dense lines. The output is the `later` totals,
// with those of a line together, or else the results.
KERNEL reduce_lines(RESULT_PARAMETERS, SPAN(Total, later), SPAN(const Total, earlier),
                    SPAN(const uchar, in), SPAN(const uchar, weights), ReduceParams job,
                    LineWalk walk, LineMapping mapping) {
  local Total shared[THREADS];
  const uint width = 1 << mapping.log_width, height = THREADS >> mapping.log_width;
  const uint lane = mapping.is_across ? THREAD / height : THREAD % width;
  const uint block = GROUP / (uint)mapping.chunks, chunk = GROUP % (uint)mapping.chunks;
  const long number = (long)block * height + (mapping.is_across ? THREAD % height : THREAD / width);

  Line line = {in,
               weights,
               in_offset,
               weights_offset,
               0,
               walk.along.in_stride,
               walk.along.weight_stride,
               walk.along.index_stride};
  long index = 0;
  ulong rest = number;
  UNROLL for (int a = 0; a < AXES_ACROSS; ++a) {
    if (a >= walk.axes) SKIP_THE_REST;
    const Axis axis = walk.across[a];
    const ulong outer = a + 1 == walk.axes ? 0 : rest / axis.size;
    const long coordinate = rest - outer * axis.size;
    rest = outer;
    line.in_offset += coordinate * axis.in_stride;
    line.weights_offset += coordinate * axis.weight_stride;
    index += coordinate * axis.index_stride;
  }
  if (walk.is_whole) line.position = index;

  const long first = chunk * mapping.chunk;
  const long end = number < walk.lines ? min(first + mapping.chunk, walk.along.size) : 0;
  Total total;
  if (earlier) {
    total = total_of_totals(job, earlier + earlier_offset + line.in_offset, first + lane, end,
                            mapping.log_width);
  } else {
    total = total_of_elements(job, line, first + lane, end, mapping.log_width);
  }
  total = total_of_lanes(job, shared, total, lane, width, mapping.is_across ? height : 1);
  if (lane != 0 || number >= walk.lines) return;
  if (later) {
    later[later_offset + (walk.is_whole ? number : index) * mapping.chunks + chunk] = total;
  } else {
    deliver(job, RESULTS, index, total, 0, 0);
  }
}
