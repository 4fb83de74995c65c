#include "copy_rate.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <sortcl/opencl.h>

#include <algorithm>
#include <chrono>
#include <cstring>

#include "sortcl_api.h"
#include "workload.h"

namespace bench {
namespace {

template <class Copy>
double best_rate(int64_t bytes, const Copy& copy) {
  double best = 0;
  for (int run = 0; run < 4; ++run) {
    const auto start = std::chrono::steady_clock::now();
    copy();
    const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
    best = std::max(best, 2 * double(bytes) / time.count());
  }
  return best;
}

double host_copy_rate() {
  constexpr int64_t kBytes = 128 << 20, kPiece = 1 << 20;
  const Bytes both(2 * kBytes);
  std::memset(both.data(), 1, kBytes);
  return best_rate(kBytes, [&] {
#pragma omp parallel for
    for (int64_t at = 0; at < kBytes; at += kPiece) {
      std::memcpy(both.data() + kBytes + at, both.data() + at, kPiece);
    }
  });
}

}  // namespace

double copy_rate(int device) {
  int64_t kind = 0;
  int64_t largest = 0;
  check(scl_device_number(&kind, device, SCL_DEVICE_KIND));
  check(scl_device_number(&largest, device, SCL_DEVICE_LARGEST_ARRAY_BYTES));
  if (kind == SCL_DEVICE_HOST || kind == SCL_DEVICE_CPU) return host_copy_rate();

  scl_context handle = nullptr;
  check(scl_context_create(&handle, device));
  const SharedContext context(handle, scl_context_release);
  const int64_t bytes = std::min(largest / 2, int64_t{1} << 31);
  const SharedArray both = make_array(context, nullptr, bytes, 2, SCL_U8);
  cl_command_queue queue = nullptr;
  cl_mem memory = nullptr;
  size_t offset = 0;
  check(scl_context_to_cl(&queue, handle));
  check(scl_array_to_cl(&memory, &offset, both.get()));
  const std::shared_ptr<void> owners[] = {{queue, clReleaseCommandQueue},
                                          {memory, clReleaseMemObject}};
  return best_rate(bytes, [&] {
    if (clEnqueueCopyBuffer(queue, memory, memory, offset, offset + size_t(bytes), size_t(bytes), 0,
                            nullptr, nullptr) != CL_SUCCESS ||
        clFinish(queue) != CL_SUCCESS) {
      throw std::runtime_error("the device could not copy its memory");
    }
  });
}

}  // namespace bench
