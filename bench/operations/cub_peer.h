// What the CUB peers share.
#pragma once

#include <cuda_runtime.h>

inline int finish(cudaError_t status) {
  return status != cudaSuccess ? status : cudaDeviceSynchronize();
}
