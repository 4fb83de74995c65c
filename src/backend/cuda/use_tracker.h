// Follows which stream or graph last used each block of the library's own memory, so that no two
// of them are ever given the same block at once.
//
// Each stream has one event, which is recorded at the end of every call that used such a block on
// it. The stream's handle is never used after the call, as the caller may then destroy it.
#pragma once

#include <map>

#include "backend/cuda/buffer.h"

namespace scl::cuda {

class UseTracker {
 public:
  explicit UseTracker(CUcontext context) : context_(context) {}

  // These enclose one call.
  void begin(CUstream stream);
  void end();

  bool is_capturing() const { return capture_.has_value(); }

  // Takes a block that no array holds for the present call, unless other work may still use it.
  bool claim(const CudaBuffer& buffer);

  // Call this before each command for its buffers. The command then follows their other uses.
  void use(const CudaBuffer& buffer);

 private:
  void keep_for_graph(std::shared_ptr<void> owner);
  const std::shared_ptr<CudaEvent>& end_of_call();

  CUcontext context_;
  CUstream stream_ = nullptr;
  std::optional<CapturedStream> capture_;
  CUgraph graph_ = nullptr;
  std::shared_ptr<CudaEvent> end_of_call_;               // null until the call needs it
  std::map<uint64_t, std::weak_ptr<CudaEvent>> events_;  // by stream id, which CUDA never reuses
};

}  // namespace scl::cuda
