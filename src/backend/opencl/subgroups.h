// Finds out which of the vendors' subgroup functions a device has.
#pragma once

#include "backend/opencl/clhpp.h"

namespace scl::opencl {

// Of `device`, only the names are needed.
Subgroups subgroups_of(const cl::Device& handle, const Device& device);

}  // namespace scl::opencl
