// CUB's device-wide sorts behind one signature. They take minutes to compile, so they depend on
// nothing else in the benchmark.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>
#include <string>

namespace bench {

enum class CubMethod { kRadix, kRadixOverwriting, kMerge };

// The input is in the first of each two buffers. Without values, those are null.
struct CubCall {
  CubMethod method;
  uint32_t count;
  void* keys[2];
  uint32_t* values[2];
  void* scratch = nullptr;  // null to ask for its size
  size_t scratch_bytes = 0;
  int result = 0;  // which buffers hold the output
};

using CubSort = cudaError_t (*)(CubCall& call);

// Null if it is not built for the type. Keys of 8 and 16 bits have no merge sort.
CubSort cub_sort_for(const std::string& type);

std::string cub_version();

}  // namespace bench
