// Checks a sort's output against its input, with no reference sort.
#pragma once

#include "contender.h"

namespace bench {

// Keys alone must be in order and have the input's checksum. With `exact`, zeros and NaNs must also
// keep their input order, which peers do not promise. With positions, the checksum is of pairs,
// and they must rise among equal keys, which makes them the one stable permutation.
bool is_sorted_output(const Workload& workload, const Output& output, bool exact);

}  // namespace bench
