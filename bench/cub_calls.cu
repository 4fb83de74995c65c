#include <cuda_bf16.h>

#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cuda/std/functional>
#include <map>

#include "cub_calls.h"

namespace bench {
namespace {

template <class Key>
cudaError_t sort(CubCall& call) {
  using cub::DeviceMergeSort;
  using cub::DeviceRadixSort;
  void* const scratch = call.scratch;
  size_t& bytes = call.scratch_bytes;
  const uint32_t count = call.count;
  Key* const in = static_cast<Key*>(call.keys[0]);
  Key* const out = static_cast<Key*>(call.keys[1]);
  const auto [values_in, values_out] = call.values;
  const bool pairs = values_in != nullptr;
  if (call.method == CubMethod::kRadix) {
    call.result = 1;
    return pairs ? DeviceRadixSort::SortPairs(scratch, bytes, in, out, values_in, values_out, count)
                 : DeviceRadixSort::SortKeys(scratch, bytes, in, out, count);
  }
  if (call.method == CubMethod::kRadixOverwriting) {
    cub::DoubleBuffer<Key> keys(in, out);
    cub::DoubleBuffer<uint32_t> values(values_in, values_out);
    const cudaError_t status = pairs
                                   ? DeviceRadixSort::SortPairs(scratch, bytes, keys, values, count)
                                   : DeviceRadixSort::SortKeys(scratch, bytes, keys, count);
    call.result = keys.selector;
    return status;
  }
  if constexpr (sizeof(Key) >= 4) {
    const cuda::std::less<Key> less;
    call.result = 0;
    return pairs ? DeviceMergeSort::StableSortPairs(scratch, bytes, in, values_in, count, less)
                 : DeviceMergeSort::StableSortKeys(scratch, bytes, in, count, less);
  }
  return cudaErrorNotSupported;
}

}  // namespace

CubSort cub_sort_for(const std::string& type) {
  const std::map<std::string, CubSort> sorts = {
      {"u8", sort<uint8_t>},        {"s8", sort<int8_t>},   {"u16", sort<uint16_t>},
      {"u32", sort<uint32_t>},      {"s32", sort<int32_t>}, {"f32", sort<float>},
      {"u64", sort<uint64_t>},      {"s64", sort<int64_t>}, {"f64", sort<double>},
      {"bf16", sort<__nv_bfloat16>}};
  const auto found = sorts.find(type);
  return found != sorts.end() ? found->second : nullptr;
}

std::string cub_version() {
  return std::to_string(CUB_MAJOR_VERSION) + "." + std::to_string(CUB_MINOR_VERSION) + "." +
         std::to_string(CUB_SUBMINOR_VERSION);
}

}  // namespace bench
