// The devices of this process, their facts, and how one is chosen.
#pragma once

#include <string>
#include <vector>

#include "runtime/opencl.h"

namespace scl {

struct Device {
  int index = 0;
  scl_device_kind kind = SCL_DEVICE_HOST;
  cl::Device handle;  // null for the host
  std::string name, vendor, platform, driver;
  int64_t compute_units = 1;
  int64_t clock_mhz = 0;
  int64_t memory_bytes = 0;
  int64_t largest_buffer_bytes = 0;
  int64_t local_bytes = 0;
  int64_t largest_group = 0;
  bool has_f64 = true;
  bool shares_host_memory = true;
  int nvidia_generation = 0;  // the major compute capability; 0 for other vendors
};

// The OpenCL devices that can compile and run kernels, then the host.
const std::vector<Device>& devices();

// `source` names where the selector came from, for the error.
const Device& find_device(const std::string& selector, const char* source);

const Device& default_device();

// OpenCL runtimes hang in a child forked after they started, so such a child is refused.
bool opencl_is_usable();
void require_usable_opencl();

}  // namespace scl
