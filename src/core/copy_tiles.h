// Cuts a copy between two layouts of one shape into tiles that both sides touch in long runs.
#pragma once

#include "core/integers.h"
#include "core/layout.h"

namespace scl {

// Tiles span dims 0 and 1. kernels/copy.cl takes this by value.
struct CopyTiles {
  CopyTiles(const Layout& to, const Layout& from, int log_tile);

  int64_t step(int dim) const { return int64_t{1} << (dim < 2 ? log_steps[dim] : 0); }
  int64_t count(int dim) const { return ceil_div(dims[dim], step(dim)); }
  int64_t total() const;

  Extents dims{}, to_strides{}, from_strides{};
  int32_t ndims = 0;  // at least 2, and otherwise as few as can be
  int32_t log_steps[2] = {};
  int32_t transposes = 0;  // the target runs along dim 0, but the source along dim 1
};

}  // namespace scl
