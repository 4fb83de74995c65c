// Stands device memory in for wrapped host memory, which kernels cannot reach, for one call. It
// knows whether the call works in place, so it also says when the call may be cancelled.
#pragma once

#include <vector>

#include "core/cancel.h"
#include "ops/reached.h"

namespace scl {

class Staging {
 public:
  // Uploads what the wrapped ones among `inputs` reach. Their storage is then on the device.
  // These, and the outputs below, must outlive it.
  explicit Staging(const std::vector<Array>& inputs);

  // What the call should write in place of `output`. `is_input` says that it is one of the inputs.
  Array stand_in(const Array& output, bool is_input);

  // The same for one of the inputs, which then keeps its elements to the end, so that the call may
  // be cancelled. It gives nothing if there is no room.
  std::optional<Array> stand_apart(const Array& output);

  // Downloads the outputs, and waits for that.
  void finish();

 private:
  // Takes the stand-ins away again, however the call ends.
  struct DropStandIns {
    void operator()(Queue* queue) const { queue->drop_stand_ins(); }
  };
  struct Download {
    Array wrapped, device;
  };

  Reached reached_;
  std::unique_ptr<Queue, DropStandIns> queue_;
  std::map<Storage, Storage> uploads_;
  std::vector<Download> downloads_;
  std::optional<Cancellable> cancellable_;
  bool writes_input_ = false;  // itself, and not a copy
};

}  // namespace scl
