// Sorts a long line that is a few sorted runs, such as the parts that other ranks have sent, by a
// k-way merge.
#pragma once

#include "engine/host/workers.h"

namespace scl::host {

// For keys of 4 or 8 bytes. It returns false, with the input as it was, for any other line, for one
// in place, and for one whose payload is its positions.
bool merge_runs(const Line& line, const KeyOrder& order, const Workers& workers);

}  // namespace scl::host
