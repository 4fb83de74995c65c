// Copies between any two layouts of one shape. A group takes a tile of the first two dims.
//   Element    any type of the right size
//   TILE       the elements in a tile
//   TRANSPOSE  the source runs along dim 1 and the target along dim 0, so tiles turn on chip
#include "common/common.cl"
#include "shared/move.h"

#define FOR_EACH_ITEM(i) UNROLL for (uint j = 0, i = THREAD; j < TILE / THREADS; ++j, i += THREADS)

KERNEL copy(SPAN(Element, to), SPAN(const Element, from), CopyTiles shape, long first_tile) {
  OPEN(to);
  OPEN(from);
  const int log_width = shape.log_width, log_height = shape.log_height;

  ulong rest = first_tile + GROUP;
  long corner[2];
  UNROLL for (int d = 0; d < COPY_DIMS; ++d) {
    if (d >= shape.ndims) SKIP_THE_REST;
    const int log_step = d == 0 ? log_width : d == 1 ? log_height : 0;
    const ulong steps = ((shape.dims[d] - 1) >> log_step) + 1;
    const ulong outer = rest < steps ? 0 : rest / steps;
    const long index = (rest - outer * steps) << log_step;
    rest = outer;
    if (d < 2) corner[d] = index;
    to += index * shape.to_strides[d];
    from += index * shape.from_strides[d];
  }
  const uint width = min(shape.dims[0] - corner[0], 1L << log_width);
  const uint height = min(shape.dims[1] - corner[1], 1L << log_height);

#if TRANSPOSE
  // An odd pitch keeps both the rows and the columns of a tile in different banks.
  local Element tile[TILE + TILE / 2];
  const uint pitch = (1 << log_height) + 1;
  FOR_EACH_ITEM (i) {
    const uint x = i >> log_height, y = i & ((1 << log_height) - 1);
    if (x < width && y < height) {
      tile[x * pitch + y] = from[x * shape.from_strides[0] + y * shape.from_strides[1]];
    }
  }
  LOCAL_BARRIER();
#endif

  Element held[TILE / THREADS];
  FOR_EACH_ITEM (i) {
    const uint x = i & ((1 << log_width) - 1), y = i >> log_width;
    if (x >= width || y >= height) continue;
#if TRANSPOSE
    held[j] = tile[x * pitch + y];
#else
    held[j] = from[x * shape.from_strides[0] + y * shape.from_strides[1]];
#endif
  }
  FOR_EACH_ITEM (i) {
    const uint x = i & ((1 << log_width) - 1), y = i >> log_width;
    if (x < width && y < height) to[x * shape.to_strides[0] + y * shape.to_strides[1]] = held[j];
  }
}
