#include "backend/opencl/subgroups.h"

#include <array>
#include <numeric>

namespace scl::opencl {
namespace {

// The headers hide these from OpenCL 1.2, or lack them.
constexpr cl_device_info kWavefrontWidthAmd = 0x4043;
constexpr cl_device_info kSubgroupSizesIntel = 0x4108;

// The sum of the numbers that a query gives, or 0 if the driver does not know it.
template <class Number>
int64_t sum_of_query(const cl::Device& handle, cl_device_info query) {
  std::array<Number, 16> numbers{};
  if (clGetDeviceInfo(handle(), query, sizeof numbers, numbers.data(), nullptr) != CL_SUCCESS) {
    return 0;
  }
  return int64_t(std::accumulate(numbers.begin(), numbers.end(), Number{0}));
}

}  // namespace

Subgroups subgroups_of(const cl::Device& handle, const Device& device) {
  const std::string extensions = ' ' + handle.getInfo<CL_DEVICE_EXTENSIONS>() + ' ';
  const auto has = [&](const char* name) {
    return extensions.find(concat(' ', name, ' ')) != std::string::npos;
  };
  Subgroups found;
  // AMD's own compiler is Clang wherever it names devices after their instruction sets.
  if (has("cl_amd_device_attribute_query") && device.name.rfind("gfx", 0) == 0) {
    found.api = Subgroups::Api::kAmd;
    found.widths = sum_of_query<cl_uint>(handle, kWavefrontWidthAmd);
    found.has_ballot = true;
    return found;
  }

  const std::string version = handle.getInfo<CL_DEVICE_VERSION>().substr(0, 10);
  if (version >= "OpenCL 2.1" && has("cl_khr_subgroup_shuffle")) {
    found.api = Subgroups::Api::kKhronos;
    found.has_ballot = has("cl_khr_subgroup_ballot");
    found.language = version >= "OpenCL 3.0" ? "CL3.0" : "CL2.0";
  } else if (has("cl_intel_subgroups")) {
    found.api = Subgroups::Api::kIntel;
  } else {
    return found;
  }

  // Mesa answers Intel's query too. PoCL does not, but takes any width that a kernel requires.
  found.can_choose = has("cl_intel_required_subgroup_size");
  found.widths = sum_of_query<size_t>(handle, kSubgroupSizesIntel);
  if (found.can_choose && found.widths == 0) found.widths = 8 + 16 + 32 + 64;
  return found;
}

}  // namespace scl::opencl
