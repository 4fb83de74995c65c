// CLHPP as this library uses it. Include this, never <CL/opencl.hpp>.
#pragma once

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>

#include "core/error.h"

namespace scl {

inline Error from_opencl(const cl::Error& error) {
  const bool memory =
      error.err() == CL_MEM_OBJECT_ALLOCATION_FAILURE || error.err() == CL_OUT_OF_HOST_MEMORY;
  return {memory ? SCL_ERR_NO_MEMORY : SCL_ERR_DEVICE,
          concat(error.what(), memory ? " ran out of memory" : " failed", " (OpenCL error ",
                 error.err(), ")")};
}

}  // namespace scl
