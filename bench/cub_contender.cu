// CUB's device-wide sorts, on the CUDA device with the name of ours.
#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cuda/std/functional>

#include "contender.h"
#include "cuda_buffer.h"

namespace bench {
namespace {

enum class Method { kRadix, kRadixOverwriting, kMerge };

template <class Key>
class CubTrial final : public Trial {
 public:
  CubTrial(const Workload& workload, Method method)
      : method_(method),
        count_(uint32_t(workload.count())),
        pairs_(workload.payload != Payload::kNone),
        fresh_keys_(workload.keys),
        fresh_values_(pairs_ ? workload.positions() : Bytes()),
        keys_{CudaBuffer(fresh_keys_.size()), CudaBuffer(fresh_keys_.size())},
        values_{CudaBuffer(fresh_values_.size()), CudaBuffer(fresh_values_.size())} {
    size_t bytes = 0;
    check_cuda(sort(nullptr, bytes));
    scratch_ = CudaBuffer(int64_t(bytes));
  }

  void reset() override {
    keys_[0].copy_from(fresh_keys_);
    values_[0].copy_from(fresh_values_);
    check_cuda(cudaDeviceSynchronize());
  }

  void run() override {
    auto bytes = size_t(scratch_.size());
    check_cuda(sort(scratch_.data<void>(), bytes));
    check_cuda(cudaDeviceSynchronize());
  }

  void fetch(Output& output) override {
    keys_[result_].copy_to(output.keys);
    values_[result_].copy_to(output.positions);
  }

 private:
  cudaError_t sort(void* scratch, size_t& bytes) {
    using cub::DeviceMergeSort;
    using cub::DeviceRadixSort;
    Key* const in = keys_[0].template data<Key>();
    Key* const out = keys_[1].template data<Key>();
    uint32_t* const values_in = values_[0].template data<uint32_t>();
    uint32_t* const values_out = values_[1].template data<uint32_t>();
    if (method_ == Method::kMerge) {
      const cuda::std::less<Key> less;
      result_ = 0;
      return pairs_ ? DeviceMergeSort::StableSortPairs(scratch, bytes, in, values_in, count_, less)
                    : DeviceMergeSort::StableSortKeys(scratch, bytes, in, count_, less);
    }
    if (method_ == Method::kRadix) {
      result_ = 1;
      return pairs_ ? DeviceRadixSort::SortPairs(scratch, bytes, in, out, values_in, values_out,
                                                 count_)
                    : DeviceRadixSort::SortKeys(scratch, bytes, in, out, count_);
    }
    cub::DoubleBuffer<Key> keys(in, out);
    cub::DoubleBuffer<uint32_t> values(values_in, values_out);
    const cudaError_t status =
        pairs_ ? DeviceRadixSort::SortPairs(scratch, bytes, keys, values, count_)
               : DeviceRadixSort::SortKeys(scratch, bytes, keys, count_);
    result_ = keys.selector;
    return status;
  }

  Method method_;
  uint32_t count_;
  bool pairs_;
  CudaBuffer fresh_keys_, fresh_values_;
  CudaBuffer keys_[2], values_[2], scratch_;
  int result_ = 0;
};

std::vector<Routine> cub_routines(const Workload& workload) {
  std::vector<Routine> routines;
  if (workload.is_batch() || workload.count() > UINT32_MAX) return routines;
  with_wide_number(*workload.type, [&](auto zero) {
    using T = CubTrial<decltype(zero)>;
    routines = {routine<T>("radix", workload, Method::kRadix),
                routine<T>("radix, double buffer", workload, Method::kRadixOverwriting),
                routine<T>("merge", workload, Method::kMerge)};
  });
  return routines;
}

}  // namespace

std::optional<Contender> cub_contender(const std::string& device_name) {
  if (!use_cuda_device(device_name)) return {};
  const std::string version = std::to_string(CUB_MAJOR_VERSION) + "." +
                              std::to_string(CUB_MINOR_VERSION) + "." +
                              std::to_string(CUB_SUBMINOR_VERSION);
  return Contender{"CUB", version, cub_routines};
}

}  // namespace bench
