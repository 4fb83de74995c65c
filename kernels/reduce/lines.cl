// Reduces the lines of any view. A crew of threads takes a chunk of a line.
#include "reduce/folds.cl"

// The twin of src/core/line_walk.h.
typedef struct {
  long size, in_stride, weight_stride, index_stride;
} Axis;

typedef struct {
  Axis along, across[7];
  long lines;
  int axes, is_whole;
} Walk;

typedef struct {
  long chunk, chunks;
  uint log_width;  // of a crew
  uint is_across;  // adjacent threads take adjacent lines, not adjacent elements
} Crews;

// The input is `earlier` totals if there are any, in dense lines. The output is the `later` totals,
// with those of a line together, or else the results.
KERNEL reduce_lines(RESULT_PARAMETERS, SPAN(Total, later), SPAN(const Total, earlier),
                    SPAN(const uchar, in), SPAN(const uchar, weights), Job job, Walk walk,
                    Crews crews) {
  local Total shared[THREADS];
  const uint width = 1 << crews.log_width, height = THREADS >> crews.log_width;
  const uint lane = crews.is_across ? THREAD / height : THREAD % width;
  const uint block = GROUP / (uint)crews.chunks, chunk = GROUP % (uint)crews.chunks;
  const long number = (long)block * height + (crews.is_across ? THREAD % height : THREAD / width);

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
  UNROLL for (int a = 0; a < 7; ++a) {
    if (a >= walk.axes) break;
    const Axis axis = walk.across[a];
    const ulong outer = a + 1 == walk.axes ? 0 : rest / axis.size;
    const long coordinate = rest - outer * axis.size;
    rest = outer;
    line.in_offset += coordinate * axis.in_stride;
    line.weights_offset += coordinate * axis.weight_stride;
    index += coordinate * axis.index_stride;
  }
  if (walk.is_whole) line.position = index;

  const long first = chunk * crews.chunk;
  const long end = number < walk.lines ? min(first + crews.chunk, walk.along.size) : 0;
  Total total;
  if (earlier) {
    total = total_of_totals(job, earlier + earlier_offset + line.in_offset, first + lane, end,
                            crews.log_width);
  } else {
    total = total_of_elements(job, line, first + lane, end, crews.log_width);
  }
  total = total_of_crew(job, shared, total, lane, width, crews.is_across ? height : 1);
  if (lane != 0 || number >= walk.lines) return;
  if (later) {
    later[later_offset + (walk.is_whole ? number : index) * crews.chunks + chunk] = total;
  } else {
    deliver(job, RESULTS, index, total, 0, 0);
  }
}
