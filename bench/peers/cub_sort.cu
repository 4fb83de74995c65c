// CUB's three device-wide sorts.
#include <cuda_bf16.h>

#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cuda/std/functional>

#include "cub_call.h"
#include "key_types.h"

namespace {

enum Method : int64_t { kRadix, kDoubleBuffer, kMerge };

template <class Key>
cudaError_t sort(CubCall& call, int64_t method, Key* in, Key* out, uint32_t* values_in,
                 uint32_t* values_out, uint32_t count, int low, int high) {
  using cub::DeviceMergeSort;
  using cub::DeviceRadixSort;
  const bool pairs = values_in != nullptr;
  if (method == kRadix) {
    return pairs ? DeviceRadixSort::SortPairs(call.scratch, call.bytes, in, out, values_in,
                                              values_out, count, low, high, call.stream)
                 : DeviceRadixSort::SortKeys(call.scratch, call.bytes, in, out, count, low, high,
                                             call.stream);
  }
  if (method == kDoubleBuffer) {
    cub::DoubleBuffer<Key> keys(in, out);
    cub::DoubleBuffer<uint32_t> values(values_in, values_out);
    const cudaError_t status =
        pairs ? DeviceRadixSort::SortPairs(call.scratch, call.bytes, keys, values, count, low, high,
                                           call.stream)
              : DeviceRadixSort::SortKeys(call.scratch, call.bytes, keys, count, low, high,
                                          call.stream);
    call.swapped = keys.selector;
    return status;
  }
  if constexpr (sizeof(Key) >= 4) {
    // CUB's stable and unstable merge sorts are one routine, and the oracle checks the ties.
    const cuda::std::less<Key> less;
    return pairs ? DeviceMergeSort::SortPairsCopy(call.scratch, call.bytes, in, values_in, out,
                                                  values_out, count, less, call.stream)
                 : DeviceMergeSort::SortKeysCopy(call.scratch, call.bytes, in, out, count, less,
                                                 call.stream);
  }
  return cudaErrorNotSupported;
}

}  // namespace

// Without values, their pointers are null. The merge sort takes no bit range.
extern "C" int cub_sort(CubCall* call, const char* type, int64_t method, void* in, void* out,
                        uint32_t* values_in, uint32_t* values_out, int64_t count, int64_t low_bit,
                        int64_t high_bit) {
  cudaError_t status = cudaErrorNotSupported;
  const auto run = [&](auto zero) {
    using Key = decltype(zero);
    status = sort(*call, method, static_cast<Key*>(in), static_cast<Key*>(out), values_in,
                  values_out, uint32_t(count), int(low_bit), int(high_bit));
  };
  const std::string_view name = type;
  if (name == "u8") run(uint8_t());
  if (name == "s8") run(int8_t());
  if (name == "u16") run(uint16_t());
  if (name == "bf16") run(__nv_bfloat16());
  with_wide_key(name, run);
  return status;
}
