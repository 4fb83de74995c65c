// An OpenCL layer that lets Oclgrind 21.10 track which bytes of a buffer have been written. At each
// store by the host, Oclgrind replaces a buffer's record by one of that store's size, and it passes
// a released buffer's record on to the next.
#include <vector>

#include "support/layer.h"

namespace layer {
namespace {

// Gives the buffer a record of its full size, in which all is written.
cl_int rewrite(cl_command_queue queue, cl_mem buffer, cl_int status) {
  if (status != CL_SUCCESS) return status;
  size_t size = 0;
  below.clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, nullptr);
  std::vector<char> bytes(size);
  below.clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, size, bytes.data(), 0, nullptr, nullptr);
  return below.clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, size, bytes.data(), 0, nullptr,
                                    nullptr);
}

template <class... Rest>
cl_int fill(cl_command_queue queue, cl_mem to, const void* pattern, size_t pattern_size, size_t at,
            size_t size, Rest... rest) {
  // With one byte, the library only wants a new buffer allocated.
  if (size == 1) return below.clEnqueueMarkerWithWaitList(queue, rest...);
  return rewrite(queue, to,
                 below.clEnqueueFillBuffer(queue, to, pattern, pattern_size, at, size, rest...));
}

template <class... Rest>
cl_int copy(cl_command_queue queue, cl_mem from, cl_mem to, Rest... rest) {
  return rewrite(queue, to, below.clEnqueueCopyBuffer(queue, from, to, rest...));
}

template <class... Rest>
cl_int write(cl_command_queue queue, cl_mem to, Rest... rest) {
  return rewrite(queue, to, below.clEnqueueWriteBuffer(queue, to, rest...));
}

cl_int keep(cl_mem /*buffer*/) { return CL_SUCCESS; }

}  // namespace

void replace_calls(cl_icd_dispatch& calls) {
  calls.clEnqueueFillBuffer = fill;
  calls.clEnqueueCopyBuffer = copy;
  calls.clEnqueueWriteBuffer = write;
  calls.clReleaseMemObject = keep;
}

}  // namespace layer
