// Top-k by blocks, which launches kernels/select/find_minima.cl and block_select.cl.
#pragma once

#include "engine/kernels/primitives.h"

namespace scl::kernels {

// Returns false, having done nothing, where another path is the better one.
bool select_by_blocks(Context& context, const SelectJob& job);

}  // namespace scl::kernels
