// Finds the devices of every OpenCL platform.
#include "backend/opencl/devices.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include "backend/opencl/subgroups.h"
#include "core/text.h"

namespace scl {
namespace {

constexpr const char* kNvidiaPlatform = "NVIDIA CUDA";

int mesa_version_of(const Device& device) {
  int year = 0;
  int release = 0;
  char dot = 0;
  std::istringstream(device.driver) >> year >> dot >> release;
  return device.platform == "rusticl" ? 100 * year + release : 0;
}

Device describe(const cl::Device& handle, const cl::Platform& platform) {
  Device device;
  const cl_device_type type = handle.getInfo<CL_DEVICE_TYPE>();
  device.kind = (type & CL_DEVICE_TYPE_GPU) != 0   ? SCL_DEVICE_GPU
                : (type & CL_DEVICE_TYPE_CPU) != 0 ? SCL_DEVICE_CPU
                                                   : SCL_DEVICE_ACCELERATOR;
  device.handle = std::make_shared<cl::Device>(handle);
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
  device.has_subnormals = (handle.getInfo<CL_DEVICE_SINGLE_FP_CONFIG>() & CL_FP_DENORM) != 0;
  device.vendor_id = handle.getInfo<CL_DEVICE_VENDOR_ID>();
  device.mesa_version = mesa_version_of(device);
  device.subgroups = opencl::subgroups_of(handle, device);
  cl_bool unified = CL_FALSE;
  handle.getInfo(CL_DEVICE_HOST_UNIFIED_MEMORY, &unified);
  device.shares_host_memory = unified == CL_TRUE || device.kind == SCL_DEVICE_CPU;
  // Other drivers offer the extension too, but only NVIDIA's own compiles PTX.
  if (device.platform == kNvidiaPlatform &&
      handle.getInfo<CL_DEVICE_EXTENSIONS>().find("cl_nv_device_attribute_query") !=
          std::string::npos) {
    cl_uint major = 0;
    handle.getInfo(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, &major);
    cl_uint minor = 0;
    handle.getInfo(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, &minor);
    device.nvidia_generation = int(major);
    device.nvidia_minor = int(minor);
    if (handle.getInfo<CL_DEVICE_EXTENSIONS>().find("cl_khr_device_uuid") != std::string::npos) {
      device.uuid = opencl::uuid_of(handle);
    }
  }
  return device;
}

// What the kernels need and the device lacks, or null. The embedded profile may lack the last
// three.
const char* lack_of(const cl::Device& handle) {
  if (handle.getInfo<CL_DEVICE_AVAILABLE>() != CL_TRUE)
    return "its driver says it is not available";
  if (handle.getInfo<CL_DEVICE_COMPILER_AVAILABLE>() != CL_TRUE) return "it has no compiler";
  if (handle.getInfo<CL_DEVICE_ENDIAN_LITTLE>() != CL_TRUE) return "it is big-endian";
  if (handle.getInfo<CL_DEVICE_OPENCL_C_VERSION>().substr(0, 12) < "OpenCL C 1.2") {
    return "its compiler is older than OpenCL C 1.2";
  }
  if (trimmed(handle.getInfo<CL_DEVICE_PROFILE>()) != "FULL_PROFILE" &&
      handle.getInfo<CL_DEVICE_EXTENSIONS>().find("cles_khr_int64") == std::string::npos) {
    return "it has no 64-bit integers";
  }
  if (handle.getInfo<CL_DEVICE_MAX_PARAMETER_SIZE>() < 1024) {
    return "its kernels take less than 1 KB of arguments";
  }
  if (handle.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>() < 16 << 10) {
    return "it has less than 16 KB of local memory";
  }
  return nullptr;
}

// One broken driver must not hide the others.
void add_devices(Discovery& found, const cl::Platform& platform) {
  std::string name = "An OpenCL platform";
  try {
    name = trimmed(platform.getInfo<CL_PLATFORM_NAME>());
    found.platforms.push_back(name);
    // An older driver has no clRetainDevice, which CLHPP would call.
    if (platform.getInfo<CL_PLATFORM_VERSION>().substr(0, 10) < "OpenCL 1.2") {
      found.problems += concat(name, ": the driver is older than OpenCL 1.2\n");
      return;
    }
    std::vector<cl::Device> handles;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &handles);
    for (const cl::Device& handle : handles) {
      if (const char* lack = lack_of(handle)) {
        found.problems += concat(trimmed(handle.getInfo<CL_DEVICE_NAME>()), ": ", lack, "\n");
      } else {
        found.devices.push_back(describe(handle, platform));
      }
    }
  } catch (const cl::Error& error) {
    if (error.err() == CL_DEVICE_NOT_FOUND) return;
    found.problems += concat(name, ": ", opencl::driver_error(error).as_error().what(), "\n");
  }
}

}  // namespace

cl::Platform opencl::load_nvidia_platform() {
  void* library = dlopen("libnvidia-opencl.so.1", RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) return {};
  // These two are what the loader itself asks of a driver.
  const auto find =
      reinterpret_cast<void* (*)(const char*)>(dlsym(library, "clGetExtensionFunctionAddress"));
  const auto list = reinterpret_cast<cl_int (*)(cl_uint, cl_platform_id*, cl_uint*)>(
      find != nullptr ? find("clIcdGetPlatformIDsKHR") : nullptr);
  cl_platform_id platform = nullptr;
  cl_uint count = 0;
  if (list == nullptr || list(1, &platform, &count) != CL_SUCCESS || count == 0) return {};
  return cl::Platform(platform);
}

Uuid opencl::uuid_of(const cl::Device& handle) {
  Uuid uuid{};
  clGetDeviceInfo(handle(), CL_DEVICE_UUID_KHR, uuid.size(), uuid.data(), nullptr);
  return uuid;
}

Discovery discover_devices() {
  note_drivers_started();
  std::vector<cl::Platform> platforms;
  try {
    cl::Platform::get(&platforms);
  } catch (const cl::Error&) {
    platforms.clear();  // the loader reports "no platform" as an error
  }
  Discovery found;
  for (const cl::Platform& platform : platforms) add_devices(found, platform);

  // OCL_ICD_VENDORS says which drivers the user wants.
  if (std::count(found.platforms.begin(), found.platforms.end(), kNvidiaPlatform) == 0 &&
      std::getenv("OCL_ICD_VENDORS") == nullptr) {
    const cl::Platform nvidia = opencl::load_nvidia_platform();
    if (nvidia() != nullptr) add_devices(found, nvidia);
  }
  return found;
}

}  // namespace scl
