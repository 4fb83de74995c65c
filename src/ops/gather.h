// Picking elements by indices. The arguments have been checked, except for the indices' values.
#pragma once

#include "runtime/array.h"

namespace scl {

// Unless they `pick_slices`, the indices broadcast to the shape of `out`, as `in` does but for
// `dim`.
void gather_along(int dim, const Array& out, const Array& in, const Array& indices,
                  bool pick_slices, bool is_trusted);

}  // namespace scl
