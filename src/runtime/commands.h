// Follows the commands of a context. OpenCL need report one that fails as it runs only in its
// event: clFinish and later commands may well succeed. Use it within Context::run.
#pragma once

#include <deque>

#include "runtime/device.h"

namespace scl {

class Commands {
 public:
  // NVIDIA's driver fails every later wait, so there the events would only cost time.
  explicit Commands(const Device& device) : keeps_events_(device.nvidia_generation == 0) {}

  // Calls `enqueue` with the event to pass on, which may be null unless the caller `wants` it.
  template <class Enqueue>
  cl::Event watch(const Enqueue& enqueue, bool wants = false) {
    cl::Event event;
    enqueue(keeps_events_ || wants ? &event : nullptr);
    if (keeps_events_) keep(event);
    return event;
  }

  // Call it after a wait. It reports a fault once.
  void check();

  // Notes that the device or the host has been let at some array's elements.
  void note_access() { ++accesses_; }
  uint64_t accesses() const { return accesses_; }

 private:
  void keep(const cl::Event& event);
  void drop_ended();

  const bool keeps_events_;
  std::deque<cl::Event> running_;
  cl_int fault_ = CL_SUCCESS;
  uint64_t accesses_ = 0;
};

}  // namespace scl
