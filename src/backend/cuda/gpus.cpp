#include "backend/cuda/gpus.h"

namespace scl::cuda {
namespace {

enum Attribute {
  kMostThreadsPerBlock = 1,
  kSharedBytesPerBlock = 8,
  kClockKilohertz = 13,
  kMultiprocessors = 16,
  kIsIntegrated = 18,
  kMajorCapability = 75,
  kMinorCapability = 76
};

int handle_of_gpu(int ordinal) {
  int handle = 0;
  driver().device(&handle, ordinal);
  return handle;
}

}  // namespace

int gpu_count() {
  require_usable_drivers();
  int count = 0;
  driver().device_count(&count);
  return count;
}

Device describe_gpu(int ordinal) {
  const Driver& cuda = driver();
  const int handle = handle_of_gpu(ordinal);
  const auto attribute = [&](Attribute which) {
    int value = 0;
    cuda.device_attribute(&value, which, handle);
    return value;
  };
  std::array<char, 256> name{};
  size_t bytes = 0;
  int version = 0;
  cuda.device_name(name.data(), int(name.size()) - 1, handle);
  cuda.device_memory(&bytes, handle);
  cuda.version(&version);

  Device device;
  device.kind = SCL_DEVICE_GPU;
  device.cuda_ordinal = ordinal;
  cuda.device_uuid(device.uuid.data(), handle);
  device.name = name.data();
  device.vendor = "NVIDIA Corporation";
  device.nvidia_generation = attribute(kMajorCapability);
  device.nvidia_minor = attribute(kMinorCapability);
  device.platform = concat("CUDA sm_", device.nvidia_generation, device.nvidia_minor);
  device.driver = concat(version);
  device.compute_units = attribute(kMultiprocessors);
  device.clock_mhz = attribute(kClockKilohertz) / 1000;
  device.memory_bytes = device.largest_buffer_bytes = int64_t(bytes);
  device.local_bytes = attribute(kSharedBytesPerBlock);
  device.largest_group = attribute(kMostThreadsPerBlock);
  device.shares_host_memory = attribute(kIsIntegrated) != 0;
  return device;
}

CUcontext primary_context(int ordinal) {
  CUcontext context = nullptr;
  driver().retain_primary_context(&context, handle_of_gpu(ordinal));
  return context;
}

}  // namespace scl::cuda
