// The facts of a device, and where the list of devices comes from.
#pragma once

#include <sortcl/sortcl.h>

#include <array>
#include <memory>
#include <string>
#include <vector>

namespace scl {

constexpr uint32_t kAmdVendorId = 0x1002, kIntelVendorId = 0x8086;

using Uuid = std::array<unsigned char, 16>;

// How kernels can work with the threads that a device runs together.
struct Subgroups {
  // The values are those of SUBGROUP_API in kernels/common/subgroup.cl.
  enum class Api { kNone, kKhronos, kIntel, kAmd };

  int64_t least_width() const { return widths & -widths; }

  Api api = Api::kNone;
  int64_t widths = 0;  // the sum of those that its compiler may choose, which are powers of two
  bool can_choose = false;  // a kernel may require one of them
  bool has_ballot = false;
  const char* language = "CL1.2";  // the version of OpenCL C that has the functions
};

struct Device {
  int index = 0;
  scl_device_kind kind = SCL_DEVICE_HOST;
  std::shared_ptr<const void> handle;  // the back end's own; null for the host
  std::string name, vendor, platform, driver;
  int64_t compute_units = 1;
  int64_t clock_mhz = 0;
  int64_t memory_bytes = 0;
  int64_t largest_buffer_bytes = 0;
  int64_t local_bytes = 0;
  int64_t largest_group = 0;
  bool has_f64 = true;
  bool has_subnormals = true;  // in f32 arithmetic
  bool shares_host_memory = true;
  Subgroups subgroups;
  uint32_t vendor_id = 0;
  int mesa_version = 0;       // such as 2601 for 26.1; 0 for other drivers
  int nvidia_generation = 0;  // the major compute capability; 0 for other vendors
  int nvidia_minor = 0;
  Uuid uuid{};            // by which OpenCL and CUDA both know an NVIDIA GPU
  int cuda_ordinal = -1;  // if it is reached through CUDA, and not OpenCL
};

struct Discovery {
  std::vector<Device> devices;  // those that can compile and run the kernels
  std::vector<std::string> platforms;
  std::string problems;  // a line for each other one, and for each driver that failed
};

// Starts the OpenCL drivers.
Discovery discover_devices();

// A driver hangs in a child that was forked after it started, so such a child is refused.
void note_drivers_started();
bool drivers_are_usable();
void require_usable_drivers();

}  // namespace scl
