// A way to sort, ours or a peer's.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "workload.h"

namespace bench {

struct Output {
  Bytes keys, positions;
};

// One routine, with the workload on its device and its scratch allocated.
class Trial {
 public:
  virtual ~Trial() = default;

  // Not timed: restores the input where the routine overwrites it.
  virtual void reset() {}

  // Timed: sorts in ascending order and waits.
  virtual void run() = 0;

  virtual void fetch(Output& output) = 0;
  virtual std::optional<int64_t> scratch_bytes() { return {}; }

  // Runs once more, and says where the time went.
  virtual std::string profile() { return ""; }
};

struct Routine {
  std::string name;
  std::function<std::unique_ptr<Trial>()> prepare;
};

struct Contender {
  std::string name, description;

  // All that can do the job, of which the fastest counts.
  std::function<std::vector<Routine>(const Workload&)> routines;
};

template <class T, class... Arguments>
Routine routine(const std::string& name, const Workload& workload, Arguments... arguments) {
  return {name, [&workload, arguments...] { return std::make_unique<T>(workload, arguments...); }};
}

// `tuning` is added to SORTCL_TUNING.
Contender sortcl_contender(int device, const std::string& tuning, bool in_place);

// These are empty where the peer cannot run on the named device.
std::optional<Contender> cub_contender(const std::string& device_name);
std::optional<Contender> boost_contender(const std::string& device_name);

Contender std_contender();

}  // namespace bench
