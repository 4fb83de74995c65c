// Converting an array to another type. The arguments have been checked.
#pragma once

#include "runtime/array.h"

namespace scl {

void cast_array(const Array& out, const Array& in);

}  // namespace scl
