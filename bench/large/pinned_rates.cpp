#include "pinned_rates.h"

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <algorithm>

#include "harness.h"

namespace bench {
namespace {

PinnedRates measure(const cl::Device& device, size_t bytes) {
  const cl::Context context(device);
  const cl::CommandQueue queue(context, device);
  const cl::Buffer buffer(context, CL_MEM_READ_WRITE, bytes);
  const cl::Buffer pinned(context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes);
  void* host = queue.enqueueMapBuffer(pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes);
  PinnedRates best{0, 0};
  for (int run = 0; run < 8; ++run) {
    const double up = seconds_of([&] {
      queue.enqueueWriteBuffer(buffer, CL_FALSE, 0, bytes, host);
      queue.finish();
    });
    const double down =
        seconds_of([&] { queue.enqueueReadBuffer(buffer, CL_TRUE, 0, bytes, host); });
    best = {std::max(best.up, double(bytes) / up), std::max(best.down, double(bytes) / down)};
  }
  queue.enqueueUnmapMemObject(pinned, host);
  queue.finish();
  return best;
}

}  // namespace

std::optional<PinnedRates> pinned_rates(const std::string& device_name, size_t bytes) {
  cl_uint count = 0;
  if (clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  for (const cl::Platform& platform : platforms) {
    std::vector<cl::Device> devices;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
    for (const cl::Device& device : devices) {
      if (device.getInfo<CL_DEVICE_NAME>().find(device_name) != std::string::npos) {
        return measure(device, bytes);
      }
    }
  }
  return {};
}

}  // namespace bench
