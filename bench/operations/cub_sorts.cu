// CUB's segmented and packed-key sorts, with the customs of cub_peer.cu.
#include <cstdint>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_segmented_radix_sort.cuh>
#include <cub/device/device_segmented_sort.cuh>

#include "cub_peer.h"

namespace {

constexpr int kThreads = 256;

__global__ void pack(uint64_t* keys, const uint32_t* rows, const uint32_t* columns, int bits,
                     uint32_t count) {
  const uint32_t i = blockIdx.x * kThreads + threadIdx.x;
  if (i < count) keys[i] = uint64_t{rows[i]} << bits | columns[i];
}

__global__ void unpack(uint32_t* rows, uint32_t* columns, const uint64_t* keys, int bits,
                       uint32_t count) {
  const uint32_t i = blockIdx.x * kThreads + threadIdx.x;
  if (i >= count) return;
  rows[i] = uint32_t(keys[i] >> bits);
  columns[i] = uint32_t(keys[i]) & ((1U << bits) - 1);
}

}  // namespace

// With u32 keys alone, DeviceSegmentedSort's stable and unstable sorts are one routine.
extern "C" int cub_segmented_sort(void* scratch, size_t* bytes, const uint32_t* in, uint32_t* out,
                                  const int* offsets, int count, int segments, int by_radix) {
  return finish(by_radix != 0 ? cub::DeviceSegmentedRadixSort::SortKeys(
                                    scratch, *bytes, in, out, count, segments, offsets, offsets + 1)
                              : cub::DeviceSegmentedSort::SortKeys(scratch, *bytes, in, out, count,
                                                                   segments, offsets, offsets + 1));
}

extern "C" int cub_segmented_pairs(void* scratch, size_t* bytes, const float* in, float* out,
                                   const uint32_t* values_in, uint32_t* values_out,
                                   const int* offsets, int count, int segments, int by_radix) {
  return finish(by_radix != 0 ? cub::DeviceSegmentedRadixSort::SortPairs(
                                    scratch, *bytes, in, out, values_in, values_out, count,
                                    segments, offsets, offsets + 1)
                              : cub::DeviceSegmentedSort::StableSortPairs(
                                    scratch, *bytes, in, out, values_in, values_out, count,
                                    segments, offsets, offsets + 1));
}

// Sorts a square matrix of 2^bits rows. `keys` has room for two words an entry. The values end in
// `values` or, if the number of passes is odd, in `spare_values`.
extern "C" int cub_coo_sort(void* scratch, size_t* bytes, uint32_t* rows, uint32_t* columns,
                            float* values, float* spare_values, uint64_t* keys, int count,
                            int bits) {
  const int blocks = (count + kThreads - 1) / kThreads;
  cub::DoubleBuffer<uint64_t> key_buffers(keys, keys + count);
  cub::DoubleBuffer<float> value_buffers(values, spare_values);
  if (scratch != nullptr) pack<<<blocks, kThreads>>>(keys, rows, columns, bits, count);
  const cudaError_t status = cub::DeviceRadixSort::SortPairs(scratch, *bytes, key_buffers,
                                                             value_buffers, count, 0, 2 * bits);
  if (scratch != nullptr)
    unpack<<<blocks, kThreads>>>(rows, columns, key_buffers.Current(), bits, count);
  return finish(status);
}
