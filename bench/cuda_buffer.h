// CUDA memory for the peers that need it.
#pragma once

#include <cuda_runtime.h>

#include <stdexcept>

#include "workload.h"

namespace bench {

inline void check_cuda(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

inline bool use_cuda_device(const std::string& name) {
  int count = 0;
  if (cudaGetDeviceCount(&count) != cudaSuccess) return false;
  for (int device = 0; device < count; ++device) {
    cudaDeviceProp properties{};
    check_cuda(cudaGetDeviceProperties(&properties, device));
    if (name == properties.name) return cudaSetDevice(device) == cudaSuccess;
  }
  return false;
}

class CudaBuffer {
 public:
  explicit CudaBuffer(int64_t size = 0) : size_(size) {
    void* data = nullptr;
    check_cuda(cudaMalloc(&data, size_t(size)));
    data_.reset(data, cudaFree);
  }

  explicit CudaBuffer(const Bytes& bytes) : CudaBuffer(bytes.size()) {
    check_cuda(cudaMemcpy(data_.get(), bytes.data(), size_t(size_), cudaMemcpyHostToDevice));
  }

  int64_t size() const { return size_; }

  template <class T>
  T* data() const {
    return static_cast<T*>(data_.get());
  }

  void copy_from(const CudaBuffer& other) const {
    check_cuda(cudaMemcpy(data_.get(), other.data_.get(), size_t(size_), cudaMemcpyDeviceToDevice));
  }

  void copy_to(const Bytes& bytes) const {
    check_cuda(cudaMemcpy(bytes.data(), data_.get(), size_t(size_), cudaMemcpyDeviceToHost));
  }

 private:
  int64_t size_;
  std::shared_ptr<void> data_;
};

}  // namespace bench
