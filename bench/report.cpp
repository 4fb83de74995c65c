#include "report.h"

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "copy_rate.h"
#include "sortcl_api.h"

namespace bench {
namespace {

nlohmann::ordered_json to_json(const Measurement& measured) {
  nlohmann::ordered_json entry = {{"name", measured.contender},
                                  {"microseconds", measured.microseconds},
                                  {"verified", measured.verified}};
  if (!measured.routine.empty()) entry["routine"] = measured.routine;
  if (measured.scratch_bytes) entry["scratch_bytes"] = *measured.scratch_bytes;
  if (!measured.profile.empty()) entry["profile"] = measured.profile;
  return entry;
}

}  // namespace

Report::Report(const std::string& command, int device, const std::vector<Contender>& peers)
    : copy_rate_(copy_rate(device)) {
  const std::string name = device_text(device, SCL_DEVICE_NAME);
  const std::string driver = device_text(device, SCL_DEVICE_DRIVER);
  json_ = {{"command", command}, {"device", name}, {"driver", driver}, {"version", scl_version()}};
  std::printf("%s, driver %s\n", name.c_str(), driver.c_str());
  for (const Contender& peer : peers) {
    std::printf("Peer: %s (%s)\n", peer.name.c_str(), peer.description.c_str());
    json_["peers"][peer.name] = peer.description;
    peer_names_.push_back(peer.name);
  }
  json_["copy_bytes_per_microsecond"] = copy_rate_;
  std::printf(
      "A copy reads and writes %.0f GB/s. The limit is the time to read the input and "
      "write the output at that rate.\n",
      copy_rate_ / 1000);
  std::printf("Times are medians in microseconds. A ratio is the peer's time over ours.\n\n");
  std::printf("%-12s %-4s %11s %11s %10s %8s %8s", "data", "type", "keys", "line", "sort-cl",
              "of limit", "scratch");
  for (const std::string& peer : peer_names_) std::printf(" %14s %7s", peer.c_str(), "ratio");
  std::printf("\n");
}

void Report::add(const std::string& group, const Workload& workload, const Measurement& ours,
                 const std::vector<Measurement>& peers) {
  const int64_t data_bytes =
      workload.keys.size() + (workload.payload == Payload::kNone ? 0 : 4 * workload.count());
  const double scratch = double(ours.scratch_bytes.value_or(0)) / double(data_bytes);
  const int64_t read_bytes =
      workload.payload == Payload::kValues ? data_bytes : workload.keys.size();
  const double share = double(read_bytes + data_bytes) / copy_rate_ / ours.microseconds;
  nlohmann::ordered_json row = {
      {"group", group},           {"data", workload.name},   {"type", workload.type->name},
      {"keys", workload.count()}, {"line", workload.length}, {"ours", to_json(ours)},
      {"scratch_ratio", scratch}, {"share_of_limit", share}};
  std::printf("%-12s %-4s %11lld %11lld %10.1f %7.0f%% %7.2fx", workload.name.c_str(),
              workload.type->name, (long long)workload.count(), (long long)workload.length,
              ours.microseconds, 100 * share, scratch);
  for (const std::string& name : peer_names_) {
    const auto peer = std::find_if(peers.begin(), peers.end(),
                                   [&](const Measurement& m) { return m.contender == name; });
    if (peer == peers.end()) {
      std::printf(" %14s %7s", "-", "-");
      continue;
    }
    nlohmann::ordered_json& entry = row["peers"].emplace_back(to_json(*peer));
    if (!peer->verified) {
      std::printf(" %14s %7s", "misordered", "-");
      continue;
    }
    const double ratio = peer->microseconds / ours.microseconds;
    entry["ratio"] = ratio;
    series(group, ours.contender, name).ratios.push_back(ratio);
    std::printf(" %14.1f %6.2fx", peer->microseconds, ratio);
  }
  std::printf("%s%s\n", ours.verified ? "" : "  WRONG",
              ours.contender == "sort-cl" ? "" : ("  " + ours.contender).c_str());
  if (!ours.profile.empty()) std::printf("    %s\n", ours.profile.c_str());
  std::fflush(stdout);
  json_["rows"].push_back(row);
}

Report::Series& Report::series(const std::string& group, const std::string& contender,
                               const std::string& peer) {
  for (Series& known : series_) {
    if (known.group == group && known.contender == contender && known.peer == peer) return known;
  }
  return series_.emplace_back(Series{group, contender, peer, {}});
}

void Report::print_means() {
  std::printf("\n");
  for (const Series& series : series_) {
    double logs = 0;
    for (const double ratio : series.ratios) logs += std::log(ratio);
    const double mean = std::exp(logs / double(series.ratios.size()));
    const double worst = *std::min_element(series.ratios.begin(), series.ratios.end());
    std::printf("%s, %s against %s: geometric mean %.2fx, worst %.2fx, of %zu\n",
                series.group.c_str(), series.contender.c_str(), series.peer.c_str(), mean, worst,
                series.ratios.size());
    json_["means"].push_back({{"group", series.group},
                              {"name", series.contender},
                              {"peer", series.peer},
                              {"mean", mean},
                              {"worst", worst}});
  }
}

}  // namespace bench
