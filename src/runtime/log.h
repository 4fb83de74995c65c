// Gathers the lines of one call for the caller's log function.
#pragma once

#include <string>
#include <vector>

#include "backend/backend.h"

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

  // Logging waits for the device, which a call that is being captured cannot.
  void set_paused(bool is_paused) { is_paused_ = is_paused; }

  // A dry run takes no path and launches nothing, but it does compile.
  void set_dry_run(bool is_dry) { is_dry_ = is_dry; }

  bool enabled() const { return listens() && !is_dry_; }

  template <class... Parts>
  void note(const Parts&... parts) {
    if (enabled()) entries_.push_back({concat(parts...), {}});
  }

  // For what happens in a dry run too.
  void note_event(std::string line) {
    if (listens()) entries_.push_back({std::move(line), {}});
  }

  void time_kernel(const char* name, std::unique_ptr<Event> launch) {
    if (enabled()) entries_.push_back({concat("kernel ", name), std::move(launch)});
  }

  void discard() { entries_.clear(); }

  // Waits for the kernels that it times.
  Batch take() {
    Batch batch{function_, user_, {}};
    for (Entry& entry : entries_) {
      if (entry.event != nullptr) entry.text += duration(*entry.event);
      batch.lines.push_back(std::move(entry.text));
    }
    discard();
    return batch;
  }

 private:
  struct Entry {
    std::string text;
    std::unique_ptr<Event> event;
  };

  bool listens() const { return function_ != nullptr && !is_paused_; }

  static std::string duration(Event& event) {
    const std::optional<int64_t> nanoseconds = event.nanoseconds();
    if (!nanoseconds) return ": not timed, as the queue was made without profiling";
    return concat(": ", (*nanoseconds + 500) / 1000, " us");
  }

  scl_log_function function_ = nullptr;
  void* user_ = nullptr;
  bool is_paused_ = false, is_dry_ = false;
  std::vector<Entry> entries_;
};

}  // namespace scl
