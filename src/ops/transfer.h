// Copies between arrays and dense host data.
#pragma once

#include "runtime/array.h"

namespace scl {

void read_array(void* data, const Array& array);
void write_array(const Array& array, const void* data);

}  // namespace scl
