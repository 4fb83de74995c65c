// CUDA's driver API, as far as this library uses it. It is loaded at run time, so building needs no
// toolkit, and the names and values here are those of the driver's ABI since CUDA 12.0.
#pragma once

#include <array>
#include <cstdint>

#include "backend/backend.h"

struct CUstream_st;

namespace scl::cuda {

using CUstream = CUstream_st*;
using CUcontext = struct CUctx_st*;
using CUevent = struct CUevent_st*;
using CUfunction = struct CUfunc_st*;
using CUgraph = struct CUgraph_st*;
using CUmodule = struct CUmod_st*;
using CUuserObject = struct CUuserObject_st*;

constexpr int kOutOfMemory = 2;

struct LaunchAttribute {
  int id;
  alignas(8) std::array<int, 16> value;
};

struct LaunchConfig {
  std::array<unsigned, 3> groups, threads;
  unsigned shared_bytes;
  CUstream stream;
  const LaunchAttribute* attributes;
  unsigned attribute_count;
};

// One function of the driver. Calling it throws if it fails; `unchecked` gives the result instead.
template <class... Parameters>
struct Entry {
  void operator()(Parameters... arguments) const { check(unchecked(arguments...)); }

  void check(int result) const {
    if (result != 0) throw DriverError{"CUDA", name, result, result == kOutOfMemory};
  }

  const char* name;
  int (*unchecked)(Parameters...);
};

class Driver {
  struct Symbol {
    template <class... Parameters>
    operator Entry<Parameters...>() const {
      return {name, reinterpret_cast<int (*)(Parameters...)>(address)};
    }

    const char* name;
    void* address;
  };

  Symbol find(const char* name) const;

  void* library_;

 public:
  explicit Driver(void* library) : library_(library) {}

  // Device memory is passed as a pointer, which is as wide as the driver's CUdeviceptr.
  const Entry<unsigned> init = find("cuInit");
  const Entry<int*> version = find("cuDriverGetVersion");
  const Entry<int*> device_count = find("cuDeviceGetCount");
  const Entry<int*, int> device = find("cuDeviceGet");
  const Entry<char*, int, int> device_name = find("cuDeviceGetName");
  const Entry<void*, int> device_uuid = find("cuDeviceGetUuid_v2");
  const Entry<size_t*, int> device_memory = find("cuDeviceTotalMem_v2");
  const Entry<int*, int, int> device_attribute = find("cuDeviceGetAttribute");

  const Entry<CUcontext*, int> retain_primary_context = find("cuDevicePrimaryCtxRetain");
  const Entry<CUcontext*> current_context = find("cuCtxGetCurrent");
  const Entry<CUcontext, uint64_t*> context_id = find("cuCtxGetId");
  const Entry<CUcontext> push_context = find("cuCtxPushCurrent_v2");
  const Entry<CUcontext*> pop_context = find("cuCtxPopCurrent_v2");

  const Entry<void**, size_t> allocate = find("cuMemAlloc_v2");
  const Entry<void*> free = find("cuMemFree_v2");
  const Entry<void**, size_t> allocate_pinned = find("cuMemAllocHost_v2");
  const Entry<void*> free_pinned = find("cuMemFreeHost");
  const Entry<unsigned, const int*, void**, const void*> pointer_attributes =
      find("cuPointerGetAttributes");
  const Entry<void*, const void*, size_t, CUstream> copy = find("cuMemcpyDtoDAsync_v2");
  const Entry<void*, const void*, size_t, CUstream> upload = find("cuMemcpyHtoDAsync_v2");
  const Entry<void*, const void*, size_t, CUstream> download = find("cuMemcpyDtoHAsync_v2");
  const Entry<void*, unsigned, size_t, CUstream> fill_words = find("cuMemsetD32Async");

  const Entry<CUmodule*, const void*, unsigned, const int*, const uintptr_t*> load_module =
      find("cuModuleLoadDataEx");
  const Entry<CUmodule> unload_module = find("cuModuleUnload");
  const Entry<CUfunction*, CUmodule, const char*> function = find("cuModuleGetFunction");
  const Entry<const LaunchConfig*, CUfunction, const void**, void**> launch =
      find("cuLaunchKernelEx");

  const Entry<CUstream*, unsigned> create_stream = find("cuStreamCreate");
  const Entry<CUstream> destroy_stream = find("cuStreamDestroy_v2");
  const Entry<CUstream> synchronize_stream = find("cuStreamSynchronize");
  const Entry<CUstream, uint64_t*> stream_id = find("cuStreamGetId");
  const Entry<CUstream, CUevent, unsigned> wait_for_event = find("cuStreamWaitEvent");

  const Entry<CUevent*, unsigned> create_event = find("cuEventCreate");
  const Entry<CUevent> destroy_event = find("cuEventDestroy_v2");
  const Entry<CUevent, CUstream> record_event = find("cuEventRecord");
  const Entry<CUevent> query_event = find("cuEventQuery");
  const Entry<CUevent> synchronize_event = find("cuEventSynchronize");
  const Entry<float*, CUevent, CUevent> elapsed_milliseconds = find("cuEventElapsedTime");

  const Entry<int*> exchange_capture_mode = find("cuThreadExchangeStreamCaptureMode");
  const Entry<CUstream, int*, uint64_t*, CUgraph*, void*, size_t*> capture_info =
      find("cuStreamGetCaptureInfo_v2");
  const Entry<CUuserObject*, void*, void (*)(void*), unsigned, unsigned> create_user_object =
      find("cuUserObjectCreate");
  const Entry<CUgraph, CUuserObject, unsigned, unsigned> retain_user_object =
      find("cuGraphRetainUserObject");
};

// Loads and starts the driver, or says with SCL_ERR_NOT_SUPPORTED why it cannot be.
const Driver& driver();

// While this lives, the thread works in a GPU's context. It may also allocate and free, which
// would otherwise spoil any graph that the process is capturing.
class ContextScope {
 public:
  explicit ContextScope(CUcontext context) noexcept;
  ~ContextScope();
  ContextScope(const ContextScope&) = delete;
  ContextScope& operator=(const ContextScope&) = delete;

 private:
  int capture_mode_;
  bool has_pushed_ = false;
};

}  // namespace scl::cuda
