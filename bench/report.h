// The results, as a table that grows while the benchmark runs and as JSON.
#pragma once

#include <map>
#include <nlohmann/json.hpp>

#include "contender.h"

namespace bench {

struct Measurement {
  std::string contender, routine;
  double microseconds = 0;
  bool verified = false;
  std::optional<int64_t> scratch_bytes;
  std::string profile;
};

class Report {
 public:
  Report(const std::string& command, int device, const std::vector<Contender>& peers);

  // Rows of one `group` share a mean.
  void add(const std::string& group, const Workload& workload, const Measurement& ours,
           const std::vector<Measurement>& peers);

  void print_means();
  const nlohmann::ordered_json& json() const { return json_; }

 private:
  struct Series {
    std::string group, contender, peer;
    std::vector<double> ratios;
  };

  Series& series(const std::string& group, const std::string& contender, const std::string& peer);

  double copy_rate_;
  std::vector<std::string> peer_names_;
  std::vector<Series> series_;
  nlohmann::ordered_json json_;
};

}  // namespace bench
