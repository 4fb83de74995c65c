#include "runtime/device.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <tuple>

#include "core/fork.h"
#include "core/parallel.h"
#include "runtime/environment.h"

namespace scl {
namespace {

std::atomic<uint32_t> opencl_fork_depth{0};

// Drivers pad their strings with spaces and NULs.
std::string trimmed(std::string text) {
  const std::string padding(" \t\0", 3);
  text.erase(text.find_last_not_of(padding) + 1);
  return text.erase(0, text.find_first_not_of(padding));
}

std::string lower_case(std::string text) {
  for (char& c : text) c = c >= 'A' && c <= 'Z' ? char(c - 'A' + 'a') : c;
  return text;
}

Device describe(const cl::Device& handle, const cl::Platform& platform) {
  Device device;
  const cl_device_type type = handle.getInfo<CL_DEVICE_TYPE>();
  device.kind = (type & CL_DEVICE_TYPE_GPU) != 0   ? SCL_DEVICE_GPU
                : (type & CL_DEVICE_TYPE_CPU) != 0 ? SCL_DEVICE_CPU
                                                   : SCL_DEVICE_ACCELERATOR;
  device.handle = handle;
  device.name = trimmed(handle.getInfo<CL_DEVICE_NAME>());
  device.vendor = trimmed(handle.getInfo<CL_DEVICE_VENDOR>());
  device.platform = trimmed(platform.getInfo<CL_PLATFORM_NAME>());
  device.driver = trimmed(handle.getInfo<CL_DRIVER_VERSION>());
  device.compute_units = std::max(handle.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>(), 1U);
  device.clock_mhz = handle.getInfo<CL_DEVICE_MAX_CLOCK_FREQUENCY>();
  device.memory_bytes = int64_t(handle.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>());
  device.largest_buffer_bytes = int64_t(handle.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>());
  device.local_bytes = int64_t(handle.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>());
  device.largest_group = int64_t(std::min(handle.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>(),
                                          handle.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>().at(0)));
  device.has_f64 = handle.getInfo<CL_DEVICE_EXTENSIONS>().find("cl_khr_fp64") != std::string::npos;
  cl_bool unified = CL_FALSE;
  handle.getInfo(CL_DEVICE_HOST_UNIFIED_MEMORY, &unified);
  device.shares_host_memory = unified == CL_TRUE || device.kind == SCL_DEVICE_CPU;
  // Other drivers offer the extension too, but only NVIDIA's own compiles PTX.
  if (device.platform == "NVIDIA CUDA" &&
      handle.getInfo<CL_DEVICE_EXTENSIONS>().find("cl_nv_device_attribute_query") !=
          std::string::npos) {
    cl_uint major = 0;
    handle.getInfo(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, &major);
    device.nvidia_generation = int(major);
  }
  return device;
}

// The embedded profile need not have these.
bool has_what_kernels_need(const cl::Device& handle) {
  const bool has_int64 =
      trimmed(handle.getInfo<CL_DEVICE_PROFILE>()) == "FULL_PROFILE" ||
      handle.getInfo<CL_DEVICE_EXTENSIONS>().find("cles_khr_int64") != std::string::npos;
  return has_int64 && handle.getInfo<CL_DEVICE_MAX_PARAMETER_SIZE>() >= 1024 &&
         handle.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>() >= 16 << 10;
}

bool is_suitable(const cl::Device& handle) {
  return has_what_kernels_need(handle) && handle.getInfo<CL_DEVICE_AVAILABLE>() == CL_TRUE &&
         handle.getInfo<CL_DEVICE_COMPILER_AVAILABLE>() == CL_TRUE &&
         handle.getInfo<CL_DEVICE_ENDIAN_LITTLE>() == CL_TRUE &&
         handle.getInfo<CL_DEVICE_OPENCL_C_VERSION>().substr(0, 12) >= "OpenCL C 1.2";
}

Device describe_host() {
  Device host;
  host.name = host.platform = "host";
  host.vendor = "sort-cl";
  host.driver = concat(SCL_VERSION_MAJOR, ".", SCL_VERSION_MINOR, ".", SCL_VERSION_PATCH);
  host.compute_units = thread_count();
  host.memory_bytes = host.largest_buffer_bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  return host;
}

std::vector<Device> list_devices() {
  opencl_fork_depth = fork_depth();
  std::vector<cl::Platform> platforms;
  try {
    cl::Platform::get(&platforms);
  } catch (const cl::Error&) {
    platforms.clear();  // the loader reports "no platform" as an error
  }
  std::vector<Device> found;
  for (const cl::Platform& platform : platforms) {
    try {
      // An older driver has no clRetainDevice, which CLHPP would call.
      if (platform.getInfo<CL_PLATFORM_VERSION>().substr(0, 10) < "OpenCL 1.2") continue;
      std::vector<cl::Device> handles;
      platform.getDevices(CL_DEVICE_TYPE_ALL, &handles);
      for (const cl::Device& handle : handles) {
        if (is_suitable(handle)) found.push_back(describe(handle, platform));
      }
    } catch (const cl::Error&) {
      continue;  // one broken driver must not hide the others
    }
  }
  found.push_back(describe_host());
  for (size_t i = 0; i < found.size(); ++i) found[i].index = int(i);
  return found;
}

// Compute units differ between vendors, so a GPU with its own memory always beats one without.
auto strength(const Device& device) {
  return std::tuple(device.kind == SCL_DEVICE_GPU, device.kind == SCL_DEVICE_CPU,
                    device.kind == SCL_DEVICE_HOST, !device.shares_host_memory,
                    device.compute_units * device.clock_mhz);
}

bool matches(const Device& device, const std::string& selector, bool is_index) {
  if (is_index) return selector == concat(device.index);
  if (selector == "gpu") return device.kind == SCL_DEVICE_GPU;
  if (selector == "cpu") return device.kind == SCL_DEVICE_CPU || device.kind == SCL_DEVICE_HOST;
  if (selector == "host") return device.kind == SCL_DEVICE_HOST;
  const std::string names = device.name + "\n" + device.vendor + "\n" + device.platform;
  return lower_case(names).find(selector) != std::string::npos;
}

}  // namespace

const std::vector<Device>& devices() {
  // Never destroyed: a driver may be gone by the time static destructors run.
  static MadeOnce<std::vector<Device>> list;
  return list.get(list_devices);
}

const Device& find_device(const std::string& selector, const char* source) {
  const std::string wanted = lower_case(trimmed(selector));
  // A longer number is part of a name, such as 4090.
  const bool is_index = !wanted.empty() && wanted.size() <= 2 &&
                        wanted.find_first_not_of("0123456789") == std::string::npos;
  const Device* best = nullptr;
  for (const Device& device : devices()) {
    if (!matches(device, wanted, is_index)) continue;
    if (best == nullptr || strength(device) > strength(*best)) best = &device;
  }
  if (best != nullptr) return *best;

  std::string known;
  for (const Device& device : devices()) {
    known += concat(known.empty() ? "" : ", ", device.index, ": ", device.name);
  }
  fail(SCL_ERR_ARGUMENT, source, " is \"", selector, "\", which matches no device (", known, ")");
}

const Device& default_device() {
  return find_device(environment("SORTCL_DEVICE").value_or(""), "SORTCL_DEVICE");
}

bool opencl_is_usable() { return opencl_fork_depth == fork_depth(); }

void require_usable_opencl() {
  if (!opencl_is_usable()) {
    fail(SCL_ERR_NOT_SUPPORTED,
         "this process was forked after OpenCL started; fork earlier, or use the host device");
  }
}

}  // namespace scl
