// CUB's device-wide sorts, on the CUDA device with the name of ours.
#include "contender.h"
#include "cub_calls.h"
#include "cuda_buffer.h"

namespace bench {
namespace {

// The methods share these.
struct CubBuffers {
  explicit CubBuffers(const Workload& workload)
      : fresh_keys(workload.keys),
        fresh_values(workload.payload != Payload::kNone ? workload.positions() : Bytes()),
        keys{CudaBuffer(fresh_keys.size()), CudaBuffer(fresh_keys.size())},
        values{CudaBuffer(fresh_values.size()), CudaBuffer(fresh_values.size())} {}

  CudaBuffer fresh_keys, fresh_values, keys[2], values[2];
};

class CubTrial final : public Trial {
 public:
  CubTrial(const Workload& workload, std::shared_ptr<CubBuffers> buffers, CubMethod method)
      : sort_(cub_sort_for(workload.type->name)),
        buffers_(std::move(buffers)),
        call_{method, uint32_t(workload.count()), {}, {}} {
    for (const int i : {0, 1}) {
      call_.keys[i] = buffers_->keys[i].data<void>();
      if (workload.payload != Payload::kNone)
        call_.values[i] = buffers_->values[i].data<uint32_t>();
    }
    check_cuda(sort_(call_));
    scratch_ = CudaBuffer(int64_t(call_.scratch_bytes));
    call_.scratch = scratch_.data<void>();
  }

  void reset() override {
    buffers_->keys[0].copy_from(buffers_->fresh_keys);
    buffers_->values[0].copy_from(buffers_->fresh_values);
    check_cuda(cudaDeviceSynchronize());
  }

  void run() override {
    check_cuda(sort_(call_));
    check_cuda(cudaDeviceSynchronize());
  }

  void fetch(Output& output) override {
    buffers_->keys[call_.result].copy_to(output.keys);
    buffers_->values[call_.result].copy_to(output.positions);
  }

 private:
  CubSort sort_;
  std::shared_ptr<CubBuffers> buffers_;
  CubCall call_;
  CudaBuffer scratch_;
};

std::vector<Routine> cub_routines(const Workload& workload) {
  if (workload.is_batch() || workload.count() > UINT32_MAX) return {};
  if (cub_sort_for(workload.type->name) == nullptr) return {};
  const auto buffers = std::make_shared<CubBuffers>(workload);
  std::vector routines{
      routine<CubTrial>("radix", workload, buffers, CubMethod::kRadix),
      routine<CubTrial>("radix, double buffer", workload, buffers, CubMethod::kRadixOverwriting)};
  if (workload.type->bytes >= 4) {
    routines.push_back(routine<CubTrial>("merge", workload, buffers, CubMethod::kMerge));
  }
  return routines;
}

}  // namespace

std::optional<Contender> cub_contender(const std::string& device_name) {
  if (!use_cuda_device(device_name)) return {};
  return Contender{"CUB", cub_version(), cub_routines};
}

}  // namespace bench
