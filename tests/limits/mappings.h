// Maps buffers as a GPU with memory of its own does: through a copy of just the bytes that were
// asked for. Reading past its end faults, as does writing to one that was mapped for reading.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <map>
#include <mutex>

#include "support/layer.h"

namespace layer {

struct Mappings {
  struct Copy {
    void* pages;
    size_t page_bytes, offset, bytes;
    bool is_writable;
  };

  std::mutex mutex;
  std::map<void*, Copy> open;
  size_t totals[2] = {};  // read-only, then writable
};

// It is never destroyed, as a context may be.
inline Mappings& mappings() {
  static auto* const all = new Mappings;
  return *all;
}

inline size_t mapped_bytes(bool is_writable) {
  const std::lock_guard lock(mappings().mutex);
  return mappings().totals[is_writable ? 1 : 0];
}

inline void* map_copy(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags,
                      size_t offset, size_t bytes, cl_uint waits, const cl_event* wait_list,
                      cl_event* event, cl_int* status) {
  cl_mem_flags kind = 0;
  below.clGetMemObjectInfo(buffer, CL_MEM_FLAGS, sizeof kind, &kind, nullptr);
  if ((kind & (CL_MEM_ALLOC_HOST_PTR | CL_MEM_USE_HOST_PTR)) != 0) {
    return below.clEnqueueMapBuffer(queue, buffer, blocks, flags, offset, bytes, waits, wait_list,
                                    event, status);
  }
  const auto page = size_t(getpagesize());
  const size_t usable = (bytes + page - 1) / page * page;
  auto* const pages = static_cast<char*>(
      mmap(nullptr, usable + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  char* const data = pages + page + (usable - bytes) / 16 * 16;
  const bool is_writable = flags != CL_MAP_READ;
  mprotect(pages + page, usable, PROT_READ | PROT_WRITE);
  const cl_int result = below.clEnqueueReadBuffer(queue, buffer, CL_TRUE, offset, bytes, data,
                                                  waits, wait_list, event);
  if (status != nullptr) *status = result;
  if (!is_writable) mprotect(pages + page, usable, PROT_READ);

  const std::lock_guard lock(mappings().mutex);
  mappings().open[data] = {pages, usable + 2 * page, offset, bytes, is_writable};
  mappings().totals[is_writable ? 1 : 0] += bytes;
  return data;
}

inline cl_int unmap_copy(cl_command_queue queue, cl_mem buffer, void* data, cl_uint waits,
                         const cl_event* wait_list, cl_event* event) {
  const std::lock_guard lock(mappings().mutex);
  const auto found = mappings().open.extract(data);
  if (found.empty())
    return below.clEnqueueUnmapMemObject(queue, buffer, data, waits, wait_list, event);
  const Mappings::Copy& copy = found.mapped();
  const cl_int result = copy.is_writable
                            ? below.clEnqueueWriteBuffer(queue, buffer, CL_TRUE, copy.offset,
                                                         copy.bytes, data, waits, wait_list, event)
                            : below.clEnqueueMarkerWithWaitList(queue, waits, wait_list, event);
  munmap(copy.pages, copy.page_bytes);
  return result;
}

inline void map_through_copies(cl_icd_dispatch& calls) {
  calls.clEnqueueMapBuffer = map_copy;
  calls.clEnqueueUnmapMemObject = unmap_copy;
}

}  // namespace layer
