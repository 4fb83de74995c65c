// Sorts the same data with sort-cl and its peers, verifies every output and prints the ratios.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <chrono>
#include <cstring>
#include <fstream>
#include <iostream>

#include "report.h"
#include "sortcl_api.h"
#include "verify.h"

namespace bench {
namespace {

struct Options {
  std::string device;
  std::vector<int> log_sizes{24};
  std::vector<int> bits{32, 64};
  std::vector<std::string> distributions = kDistributions;
  std::vector<std::string> payloads{"none"};
  std::vector<int64_t> lines{0};
  std::vector<std::string> peers{"cub", "boost", "std"};
  std::vector<std::string> tunings{""};
  std::string input, type, weights, json;
  int repeats = 11;
  bool in_place = false;
  bool profile = false;
};

const std::map<std::string, Payload> kPayloads = {
    {"none", Payload::kNone}, {"indices", Payload::kIndices}, {"values", Payload::kValues}};

void declare(CLI::App& app, Options& options) {
  const auto list = [&](const char* name, auto& values, const char* help) {
    return app.add_option(name, values, help)->delimiter(',')->capture_default_str();
  };
  app.add_option("--device", options.device, "An index, gpu, cpu, host or part of a name");
  list("--log-sizes", options.log_sizes, "log2 of the number of keys")->check(CLI::Range(0, 36));
  list("--bits", options.bits, "Key widths")->check(CLI::IsMember({8, 16, 32, 64}));
  list("--distributions", options.distributions, "Generated data")
      ->check(CLI::IsMember(kDistributions));
  list("--payloads", options.payloads, "What moves with the keys")->check(CLI::IsMember(kPayloads));
  list("--lines", options.lines, "Line lengths; 0 is one line")->check(CLI::NonNegativeNumber);
  list("--peers", options.peers, "Peers to run, where they are found")
      ->check(CLI::IsMember({"cub", "boost", "std", "none"}));
  app.add_option("--tuning", options.tunings, "Values of SORTCL_TUNING, each measured in turn");
  auto* input =
      app.add_option("--input", options.input, "A raw file of keys, instead of generated data");
  auto* type = app.add_option("--type", options.type, "The type of its keys, such as f32 or u64");
  input->check(CLI::ExistingFile)->needs(type);
  type->needs(input);
  app.add_option("--weights", options.weights, "A raw f32 file, as one more distribution")
      ->check(CLI::ExistingFile)
      ->excludes(input);
  app.add_option("--json", options.json, "Also write the results to this file");
  app.add_option("--repeats", options.repeats, "Timed runs, or fewer once they have taken a second")
      ->check(CLI::PositiveNumber)
      ->capture_default_str();
  app.add_flag("--in-place", options.in_place, "Have sort-cl overwrite its keys");
  app.add_flag("--profile", options.profile, "Print the time of each kernel");
}

std::vector<Contender> find_peers(const Options& options, [[maybe_unused]] int device) {
  std::vector<Contender> peers;
  for (const std::string& name : options.peers) {
    std::optional<Contender> peer;
    if (name == "std") peer = std_contender();
#if BENCH_HAVE_CUB
    if (name == "cub") peer = cub_contender(device_text(device, SCL_DEVICE_NAME));
#endif
#if BENCH_HAVE_BOOST
    if (name == "boost") peer = boost_contender(device_text(device, SCL_DEVICE_NAME));
#endif
    if (peer) peers.push_back(*peer);
  }
  return peers;
}

// The first run compiles and allocates, and is not counted.
double median_microseconds(Trial& trial, int repeats) {
  std::vector<double> times;
  double total = 0;
  for (int run = 0; run <= repeats && (run <= 3 || total < 1e6); ++run) {
    trial.reset();
    const auto start = std::chrono::steady_clock::now();
    trial.run();
    const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
    if (run > 0) total += times.emplace_back(time.count());
  }
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

class Benchmark {
 public:
  Benchmark(const Options& options, int device, const std::string& command)
      : options_(options), peers_(find_peers(options, device)), report_(command, device, peers_) {
    for (const std::string& tuning : options.tunings) {
      ours_.push_back(sortcl_contender(device, tuning, options.in_place));
    }
  }

  // With every line length and payload.
  void run(const std::string& group, Workload workload) {
    Output output{Bytes(workload.keys.size()), Bytes()};
    for (const int64_t line : options_.lines) {
      workload.length = line == 0 ? workload.count() : line;
      if (workload.count() % workload.length != 0) {
        throw std::runtime_error("--lines " + std::to_string(line) + " does not divide the " +
                                 std::to_string(workload.count()) + " keys of " + workload.name);
      }
      // Peers have no sort with indices but that with values, which is measured once for both.
      std::map<bool, std::vector<Measurement>> peers;
      for (const std::string& payload : options_.payloads) {
        workload.payload = kPayloads.at(payload);
        const bool pairs = workload.payload != Payload::kNone;
        output.positions = Bytes(pairs ? 4 * workload.count() : 0);
        if (peers.count(pairs) == 0) peers[pairs] = measure_peers(workload, output);
        std::string name = group;
        if (pairs) name += " with " + payload;
        if (line != 0) name += " in lines of " + std::to_string(line);
        for (const Contender& contender : ours_) {
          const Measurement ours = fastest(contender, workload, output, true).value();
          all_right_ = all_right_ && ours.verified;
          report_.add(name, workload, ours, peers[pairs]);
        }
      }
    }
  }

  int finish() {
    report_.print_means();
    if (!options_.json.empty() &&
        !(std::ofstream(options_.json) << report_.json().dump(1) << std::endl)) {
      throw std::runtime_error(options_.json + " cannot be written");
    }
    if (!all_right_) std::cerr << "sort-cl gave a wrong result\n";
    return all_right_ ? 0 : 1;
  }

 private:
  std::vector<Measurement> measure_peers(const Workload& workload, Output& output) const {
    std::vector<Measurement> measured;
    for (const Contender& peer : peers_) {
      if (const auto best = fastest(peer, workload, output, false)) measured.push_back(*best);
    }
    return measured;
  }

  // The fastest routine with a right result, or else the slowest.
  std::optional<Measurement> fastest(const Contender& contender, const Workload& workload,
                                     Output& output, bool is_ours) const {
    std::multimap<double, std::pair<std::string, std::unique_ptr<Trial>>> by_time;
    for (const Routine& routine : contender.routines(workload)) {
      std::unique_ptr<Trial> trial = routine.prepare();
      const double time = median_microseconds(*trial, options_.repeats);
      by_time.emplace(time, std::pair(routine.name, std::move(trial)));
    }
    std::optional<Measurement> best;
    for (const auto& [time, named] : by_time) {
      Trial& trial = *named.second;
      if (by_time.size() > 1) {  // routines may share their buffers
        trial.reset();
        trial.run();
      }
      trial.fetch(output);
      const bool verified = is_sorted_output(workload, output, is_ours);
      best = {contender.name, named.first,           time,
              verified,       trial.scratch_bytes(), options_.profile ? trial.profile() : ""};
      if (verified) break;
    }
    return best;
  }

  const Options& options_;
  std::vector<Contender> peers_, ours_;
  Report report_;
  bool all_right_ = true;
};

int run(const Options& options, const std::string& command) {
  int device = 0;
  check(scl_device_find(&device, options.device.c_str()));
  if (!options.input.empty()) {
    Workload workload = read_raw_file(options.input, key_type(options.type));
    Benchmark benchmark(options, device, command);
    benchmark.run(options.type, std::move(workload));
    return benchmark.finish();
  }
  std::optional<Workload> weights;
  if (!options.weights.empty()) weights = read_raw_file(options.weights, key_type("f32"));
  Benchmark benchmark(options, device, command);
  for (const int log_size : options.log_sizes) {
    for (const int bits : options.bits) {
      const std::string group =
          "2^" + std::to_string(log_size) + " " + std::to_string(bits) + "-bit keys";
      for (const std::string& distribution : options.distributions) {
        benchmark.run(group, generate(distribution, bits, int64_t{1} << log_size));
      }
      if (weights) benchmark.run(group, convert_weights(*weights, bits));
    }
  }
  return benchmark.finish();
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  CLI::App app("Compares sort-cl with the peers on this machine.");
  bench::Options options;
  bench::declare(app, options);
  CLI11_PARSE(app, argc, argv);
  std::string command = "sort-cl-bench";
  for (int i = 1; i < argc; ++i) command += std::string(" ") + argv[i];
  return bench::run(options, command);
} catch (const std::exception& error) {
  std::cerr << "sort-cl-bench: " << error.what() << '\n';
  return 2;
}
