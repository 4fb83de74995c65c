// Gathers the lines of one call for the caller's log function.
#pragma once

#include <string>
#include <vector>

#include "runtime/opencl.h"

namespace scl {

class Log {
 public:
  // What a call has logged, ready to be handed over once the context is unlocked.
  struct Batch {
    scl_log_function function = nullptr;
    void* user = nullptr;
    std::vector<std::string> lines;

    void deliver() const {
      for (const std::string& line : lines) function(line.c_str(), user);
    }
  };

  void set(scl_log_function function, void* user) {
    function_ = function;
    user_ = user;
  }

  bool enabled() const { return function_ != nullptr; }

  template <class... Parts>
  void note(const Parts&... parts) {
    if (enabled()) entries_.push_back({concat(parts...), {}});
  }

  void time_kernel(const char* name, const cl::Event& launch) {
    if (enabled()) entries_.push_back({concat("kernel ", name), launch});
  }

  void discard() { entries_.clear(); }

  // Waits for the kernels that it times.
  Batch take() {
    Batch batch{function_, user_, {}};
    for (Entry& entry : entries_) {
      if (entry.event() != nullptr) {
        entry.event.wait();
        entry.text += duration(entry.event);
      }
      batch.lines.push_back(std::move(entry.text));
    }
    discard();
    return batch;
  }

 private:
  struct Entry {
    std::string text;
    cl::Event event;
  };

  static std::string duration(const cl::Event& event) {
    const cl::CommandQueue queue = event.getInfo<CL_EVENT_COMMAND_QUEUE>();
    if ((queue.getInfo<CL_QUEUE_PROPERTIES>() & CL_QUEUE_PROFILING_ENABLE) == 0) {
      return ": not timed, as the queue lacks CL_QUEUE_PROFILING_ENABLE";
    }
    const cl_ulong nanoseconds = event.getProfilingInfo<CL_PROFILING_COMMAND_END>() -
                                 event.getProfilingInfo<CL_PROFILING_COMMAND_START>();
    return concat(": ", (nanoseconds + 500) / 1000, " us");
  }

  scl_log_function function_ = nullptr;
  void* user_ = nullptr;
  std::vector<Entry> entries_;
};

}  // namespace scl
