// CUB's reductions and top-k, for the benchmark to call on PyTorch's memory. Each follows CUB's
// custom: with no scratch, it only says how much it needs. Each waits, and returns CUDA's status.
#include <cuda_bf16.h>

#include <cstdint>
#include <cub/device/device_reduce.cuh>

#include "cub_peer.h"

extern "C" int cub_version() { return CUB_VERSION; }

extern "C" int cub_sum(void* scratch, size_t* bytes, const float* in, float* out, uint32_t count) {
  return finish(cub::DeviceReduce::Sum(scratch, *bytes, in, out, count));
}

extern "C" int cub_min(void* scratch, size_t* bytes, const float* in, float* out, uint32_t count) {
  return finish(cub::DeviceReduce::Min(scratch, *bytes, in, out, count));
}

extern "C" int cub_argmax(void* scratch, size_t* bytes, const float* in, float* out, int64_t* index,
                          uint32_t count) {
  return finish(cub::DeviceReduce::ArgMax(scratch, *bytes, in, out, index, count));
}

#if __has_include(<cub/device/device_topk.cuh>) && CUB_VERSION >= 300200
#include <thrust/iterator/counting_iterator.h>

#include <cub/device/device_topk.cuh>

// Its winners are in no order, and ties are broken by chance.
extern "C" int cub_topk(void* scratch, size_t* bytes, const void* in, void* values,
                        uint32_t* indices, uint32_t count, uint32_t k, int key_bytes) {
  namespace execution = cuda::execution;
  const auto loosest = execution::require(execution::determinism::not_guaranteed,
                                          execution::output_ordering::unsorted);
  const auto run = [&](auto key) {
    using Key = decltype(key);
    return cub::DeviceTopK::MaxPairs(
        scratch, *bytes, static_cast<const Key*>(in), static_cast<Key*>(values),
        thrust::counting_iterator<uint32_t>(0), indices, count, k, loosest);
  };
  return finish(key_bytes == 4 ? run(float()) : run(__nv_bfloat16()));
}
#endif
