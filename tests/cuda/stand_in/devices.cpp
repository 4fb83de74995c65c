// The stand-in's GPUs, contexts and memory.
#include <sys/mman.h>

#include <cstdio>
#include <cstring>
#include <utility>

#include "model.h"

using namespace stand_in;

namespace {

template <class T>
int give(T* to, T value) {
  *to = value;
  return kSuccess;
}

int transfer(const char* name, void* to, const void* from, size_t bytes, Stream* handle,
             const std::vector<Access>& accesses) {
  return entry([&](Model& m) {
    // A graph would use the host's memory long after the call.
    if (accesses.size() == 1) m.forbid_in_capture(m.stream(handle), name);
    m.submit(m.stream(handle), {name, accesses, [=] { std::memmove(to, from, bytes); }});
  });
}

}  // namespace

extern "C" {

int cuInit(unsigned /*flags*/) { return kSuccess; }
int cuDriverGetVersion(int* version) { return give(version, 12000); }
int cuDeviceGetCount(int* count) { return give(count, kGpus); }
int cuDeviceGet(int* gpu, int ordinal) { return give(gpu, ordinal); }
int cuDeviceTotalMem_v2(size_t* bytes, int /*gpu*/) { return give(bytes, kMemoryBytes); }

int cuDeviceGetName(char* name, int room, int /*gpu*/) {
  std::snprintf(name, room, "Stand-in GPU");
  return kSuccess;
}

int cuDeviceGetUuid_v2(void* uuid, int gpu) {
  std::memset(uuid, gpu + 1, 16);
  return kSuccess;
}

// A capability of 7 keeps inline PTX out of the kernels.
int cuDeviceGetAttribute(int* value, int attribute, int /*gpu*/) {
  static const std::map<int, int> kValues{{1, 1024}, {8, 49152}, {13, 1000000}, {16, 2},
                                          {18, 0},   {75, 7},    {76, 5}};
  return kValues.count(attribute) != 0 ? give(value, kValues.at(attribute)) : kInvalidValue;
}

int cuDevicePrimaryCtxRetain(int** context, int gpu) {
  static int contexts[kGpus] = {0, 1};
  return give(context, &contexts[gpu]);
}

int cuCtxGetId(const int* context, uint64_t* id) { return give(id, uint64_t(*context)); }

int cuCtxGetCurrent(int** context) {
  return give(context, current_contexts().empty() ? nullptr : current_contexts().back());
}

int cuCtxPushCurrent_v2(int* context) {
  current_contexts().push_back(context);
  return kSuccess;
}

int cuCtxPopCurrent_v2(int** context) {
  return entry([&](Model& m) {
    m.current_gpu();
    *context = current_contexts().back();
    current_contexts().pop_back();
  });
}

int cuCtxSynchronize() {
  return entry([](Model& m) {
    for (const auto& [id, stream] : m.streams) {
      if (stream.gpu == m.current_gpu()) join(m.host, stream.clock);
    }
  });
}

int cuMemGetInfo_v2(size_t* free, size_t* total) {
  *total = kMemoryBytes;
  return entry([&](Model& m) { *free = kMemoryBytes - m.used_bytes[m.current_gpu()]; });
}

int cuMemAlloc_v2(void** data, size_t bytes) {
  return entry([&](Model& m) {
    m.forbid_in_any_capture("cuMemAlloc");
    const int gpu = m.current_gpu();
    if (bytes == 0) m.refuse(kInvalidValue, "cuMemAlloc is asked for nothing");
    if (bytes > kMemoryBytes - m.used_bytes[gpu]) throw Result(kOutOfMemory);
    // A spare byte keeps allocations from adjoining.
    *data = mmap(nullptr, bytes + 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (*data == MAP_FAILED) throw Result(kOutOfMemory);
    std::memset(*data, 0xA5, bytes);
    m.used_bytes[gpu] += bytes;
    m.allocations[static_cast<char*>(*data)] = {bytes, gpu, {}, {}};
  });
}

// The addresses stay taken, so that a later use of them is seen.
int cuMemFree_v2(char* data) {
  return entry([&](Model& m) {
    m.forbid_in_any_capture("cuMemFree");
    const auto freed = m.allocations.extract(data);
    if (!freed) m.refuse(kInvalidValue, "cuMemFree is given no allocation");
    join(m.host, freed.mapped().reads);
    join(m.host, freed.mapped().writes);
    m.used_bytes[freed.mapped().gpu] -= freed.mapped().bytes;
    madvise(data, freed.mapped().bytes, MADV_DONTNEED);
  });
}

int cuMemAllocHost_v2(char** data, size_t bytes) {
  return entry([&](Model& m) {
    m.forbid_in_any_capture("cuMemAllocHost");
    *data = new char[bytes];
  });
}

int cuMemFreeHost(const char* data) {
  delete[] data;
  return entry([](Model& m) { m.forbid_in_any_capture("cuMemFreeHost"); });
}

int cuPointerGetAttributes(unsigned count, const int* attributes, void** values,
                           const void* pointer) {
  return entry([&](Model& m) {
    const auto found = m.find(pointer);
    for (unsigned i = 0; i < count && found != m.allocations.end(); ++i) {
      if (attributes[i] == 2) *static_cast<unsigned*>(values[i]) = 2;  // on a device
      if (attributes[i] == 9) *static_cast<int*>(values[i]) = found->second.gpu;
      if (attributes[i] == 11) *static_cast<const void**>(values[i]) = found->first;
      if (attributes[i] == 12) *static_cast<size_t*>(values[i]) = found->second.bytes;
    }
  });
}

int cuMemcpyDtoDAsync_v2(void* to, const void* from, size_t bytes, Stream* stream) {
  return transfer("a copy", to, from, bytes, stream, {{from, bytes, false}, {to, bytes, true}});
}

int cuMemcpyHtoDAsync_v2(void* to, const void* from, size_t bytes, Stream* stream) {
  return transfer("an upload", to, from, bytes, stream, {{to, bytes, true}});
}

int cuMemcpyDtoHAsync_v2(void* to, const void* from, size_t bytes, Stream* stream) {
  return transfer("a download", to, from, bytes, stream, {{from, bytes, false}});
}

int cuMemsetD32Async(uint32_t* to, unsigned word, size_t count, Stream* stream) {
  return entry([&](Model& m) {
    m.submit(m.stream(stream),
             {"a fill", {{to, 4 * count, true}}, [=] { std::fill_n(to, count, word); }});
  });
}

}  // extern "C"
