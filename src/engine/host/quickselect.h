// Partitions one line on one thread, by vector splits at sampled pivots.
#pragma once

#include "engine/host/primitives.h"

namespace scl::host {

// It takes only keys of 4 or 8 bytes with no positions, zeros or NaNs, as it keeps no order among
// equal ones. For any other job it does nothing and returns false.
bool partition_by_quickselect(Context& context, const SelectJob& job);

}  // namespace scl::host
