// CUB's running sums, compaction, runs, merge and sums by key. Counts are written on the device.
#include <cub/device/device_merge.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_run_length_encode.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <cuda/std/functional>

#include "cub_call.h"
#include "key_types.h"

extern "C" int cub_scan(CubCall* call, const char* type, const void* in, void* out, int64_t count) {
  cudaError_t status = cudaErrorNotSupported;
  with_wide_key(type, [&](auto zero) {
    using Term = decltype(zero);
    status = cub::DeviceScan::InclusiveSum(call->scratch, call->bytes, static_cast<const Term*>(in),
                                           static_cast<Term*>(out), uint32_t(count), call->stream);
  });
  return status;
}

extern "C" int cub_select(CubCall* call, const bool* flags, const float* in, float* out,
                          int32_t* chosen, int64_t count) {
  return cub::DeviceSelect::Flagged(call->scratch, call->bytes, in, flags, out, chosen,
                                    int32_t(count), call->stream);
}

extern "C" int cub_runs(CubCall* call, const int32_t* in, int32_t* values, int64_t* lengths,
                        int32_t* runs, int64_t count) {
  return cub::DeviceRunLengthEncode::Encode(call->scratch, call->bytes, in, values, lengths, runs,
                                            int32_t(count), call->stream);
}

// Both lines have `count` keys. Without values, their pointers are null.
extern "C" int cub_merge(CubCall* call, const int32_t* a, const int32_t* b, int32_t* out,
                         const int32_t* a_values, const int32_t* b_values, int32_t* values_out,
                         int64_t count) {
  const cuda::std::less<int32_t> less;
  const auto length = int32_t(count);
  return a_values == nullptr
             ? cub::DeviceMerge::MergeKeys(call->scratch, call->bytes, a, length, b, length, out,
                                           less, call->stream)
             : cub::DeviceMerge::MergePairs(call->scratch, call->bytes, a, a_values, length, b,
                                            b_values, length, out, values_out, less, call->stream);
}

extern "C" int cub_sums_by_key(CubCall* call, const int32_t* keys, const float* values,
                               int32_t* keys_out, float* sums, int32_t* runs, int64_t count) {
  return cub::DeviceReduce::ReduceByKey(call->scratch, call->bytes, keys, keys_out, values, sums,
                                        runs, cuda::std::plus<float>(), int32_t(count),
                                        call->stream);
}
