// Picking elements by indices. The arguments have been checked, except for the indices' values.
#pragma once

#include "runtime/array.h"

namespace scl {

// What is done about indices outside the line.
enum class IndexRule { kRefused, kTrusted, kWrapped, kClipped };

// Unless they `pick_slices`, the indices broadcast to the shape of `out`, as `in` does but for
// `dim`.
void gather_along(int dim, const Array& out, const Array& in, const Array& indices,
                  bool pick_slices, IndexRule rule);

}  // namespace scl
