// Weak and strong scaling of the global sort. It runs on the first 1, 2, 4 ... of the ranks that it
// is started with, verifies each result, and prints the time of each phase.
#include <sched.h>
#include <sortcl/mpi.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <array>
#include <cstdio>
#include <iostream>

#include "harness.h"
#include "workload.h"

namespace bench {
namespace {

struct ScalingOptions {
  std::string device = "host";
  std::vector<std::string> studies{"weak", "strong"};
  std::string keys = "uniform";
  int64_t share = 1 << 24;
  int bits = 32;
  int least_ranks = 1;
  int repeats = 5;
  bool values = false;
};

struct Group {
  explicit Group(MPI_Comm communicator) : comm(communicator) {
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
  }

  uint64_t sum(uint64_t number) const {
    MPI_Allreduce(MPI_IN_PLACE, &number, 1, MPI_UINT64_T, MPI_SUM, comm);
    return number;
  }

  MPI_Comm comm;
  int rank = 0, size = 0;
};

struct Timing {
  double total;
  std::array<double, 4> phases;
  uint64_t bytes_sent;
};

template <class Key>
class GlobalSort {
 public:
  GlobalSort(const ScalingOptions& options, const SharedContext& context, const Group& group,
             int64_t total)
      : options_(options),
        group_(group),
        total_(total),
        step_(UINT64_MAX / uint64_t(total)),
        first_(total * group.rank / group.size),
        count_(total * (group.rank + 1) / group.size - first_),
        reversed_(options.keys == "reversed"),
        equal_(options.keys == "all-equal") {
    std::vector<Key> keys(count_);
    std::vector<uint32_t> positions(options.values ? count_ : 0);
    for (int64_t i = 0; i < count_; ++i) keys[i] = key_at(first_ + i);
    for (size_t i = 0; i < positions.size(); ++i) positions[i] = uint32_t(first_ + i);
    keys_ = make_array(context, keys.data(), count_, 1,
                       key_type("u" + std::to_string(options.bits)).id);
    values_ = make_array(context, positions.data(), int64_t(positions.size()), 1, SCL_U32);
  }

  // The median run. The first allocates, and is not counted.
  Timing measure() {
    std::vector<Timing> runs;
    for (int run = 0; run <= options_.repeats; ++run) runs.push_back(sort_once());
    std::sort(runs.begin() + 1, runs.end(),
              [](const Timing& a, const Timing& b) { return a.total < b.total; });
    if (!is_right()) throw std::runtime_error("the sort gave a wrong result");
    return runs[1 + options_.repeats / 2];
  }

 private:
  Key key_at(int64_t position) const {
    if (equal_) return 7;
    if (!reversed_) return Key(mix(position));
    return Key(step_ * uint64_t(total_ - 1 - position) >> (64 - 8 * sizeof(Key)));
  }

  Timing sort_once() {
    sorted_ = moved_ = nullptr;
    scl_array sorted = nullptr;
    scl_array moved = nullptr;
    Timing timing{};
    MPI_Barrier(group_.comm);
    timing.total = seconds_of([&] {
      check(options_.values ? scl_mpi_sort_by_key(&sorted, &moved, keys_.get(), values_.get(),
                                                  SCL_ASCENDING, 0, group_.comm)
                            : scl_mpi_sort(&sorted, keys_.get(), SCL_ASCENDING, 0, group_.comm));
    });
    sorted_ = {sorted, scl_array_release};
    moved_ = {moved, scl_array_release};
    for (size_t phase = 0; phase < timing.phases.size(); ++phase) {
      uint64_t nanoseconds = 0;
      check(scl_mpi_last_cost(&nanoseconds, scl_mpi_counter(phase)));
      timing.phases[phase] = double(nanoseconds) / 1e9;
    }
    check(scl_mpi_last_cost(&timing.bytes_sent, SCL_MPI_BYTES_SENT));
    timing.bytes_sent = group_.sum(timing.bytes_sent);
    return timing;
  }

  // Each rank has its even share, which reading checks. The keys rise, within ranks and across
  // them, and have the input's checksum. Positions point at their keys and rise among equal ones.
  bool is_right() const {
    std::vector<Key> keys(count_);
    std::vector<uint32_t> positions(options_.values ? count_ : 0);
    check(scl_array_read(keys.data(), keys.size() * sizeof(Key), sorted_.get()));
    if (options_.values) check(scl_array_read(positions.data(), 4 * count_, moved_.get()));
    using Item = std::array<uint64_t, 2>;
    const auto item_at = [&](int64_t i) {
      return Item{keys[i], uint64_t(options_.values ? positions[i] : first_ + i)};
    };
    std::vector<Item> lasts(group_.size);
    MPI_Allgather(item_at(count_ - 1).data(), 2, MPI_UINT64_T, lasts.data(), 2, MPI_UINT64_T,
                  group_.comm);
    uint64_t faults = group_.rank > 0 && !(lasts[group_.rank - 1] < item_at(0)) ? 1 : 0;
    uint64_t checksum = 0;
    for (int64_t i = 0; i < count_; ++i) {
      checksum += mix(keys[i]) - mix(key_at(first_ + i));
      const bool rises = i == 0 || item_at(i - 1) < item_at(i);
      faults += rises && (!options_.values || key_at(positions[i]) == keys[i]) ? 0 : 1;
    }
    return group_.sum(faults) == 0 && group_.sum(checksum) == 0;
  }

  const ScalingOptions& options_;
  const Group& group_;
  const int64_t total_;
  const uint64_t step_;
  const int64_t first_, count_;
  const bool reversed_, equal_;
  SharedArray keys_, values_, sorted_, moved_;
};

// A rank that waits in MPI_Barrier spins, and would slow those that are being timed.
void sleep_until_all_arrive() {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(MPI_COMM_WORLD, &request);
  for (int arrived = 0; arrived == 0; usleep(2000)) MPI_Test(&request, &arrived, MPI_STATUS_IGNORE);
}

void run_study(const ScalingOptions& options, const SharedContext& context, bool weak) {
  const Group world(MPI_COMM_WORLD);
  if (world.rank == 0) {
    std::printf("\n%s scaling, %s %d-bit keys%s, verified; times in ms\n", weak ? "Weak" : "Strong",
                options.keys.c_str(), options.bits, options.values ? " with values" : "");
    std::printf("%5s %11s %9s %9s %9s %9s %9s %10s %10s %9s\n", "ranks", "keys", "total", "local",
                "split", "exchange", "merge", "over local", "efficiency", "crossings");
  }
  double first_rate = 0;
  for (int ranks = options.least_ranks; ranks <= world.size;
       ranks = ranks < world.size ? std::min(2 * ranks, world.size) : ranks + 1) {
    const int64_t total = (weak ? ranks : world.size) * options.share;
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, world.rank < ranks ? 0 : MPI_UNDEFINED, world.rank, &comm);
    Timing timing{};
    if (comm != MPI_COMM_NULL) {
      with_bits(options.bits / 8, [&](auto key) {
        timing = GlobalSort<decltype(key)>(options, context, Group(comm), total).measure();
      });
      MPI_Comm_free(&comm);
      check(scl_context_trim(context.get()));
    }
    sleep_until_all_arrive();
    if (world.rank != 0) continue;

    const double rate = double(total) / ranks / timing.total;
    if (ranks == options.least_ranks) first_rate = rate;
    const int64_t bytes = total * (options.bits / 8 + (options.values ? 4 : 0));
    const double crossings = double(timing.bytes_sent) / double(bytes);
    std::printf("%5d %11lld %9.1f", ranks, static_cast<long long>(total), 1e3 * timing.total);
    for (const double phase : timing.phases) std::printf(" %9.2f", 1e3 * phase);
    std::printf(" %10.2f %10.2f %9.3f\n", timing.total / timing.phases[0], rate / first_rate,
                crossings);
    std::fflush(stdout);
    if (crossings > 1) throw std::runtime_error("an element was sent more than once");
  }
}

int run_scaling(int argc, char** argv) {
  CLI::App app("Measures the global sort on ever more of the ranks that mpirun starts.");
  app.option_defaults()->always_capture_default();
  ScalingOptions options;
  const Group world(MPI_COMM_WORLD);
  app.add_option("--device", options.device, "Each rank's: an index, gpu, cpu, host or a name");
  app.add_option("--studies", options.studies, "weak keeps a rank's keys, and strong the total")
      ->delimiter(',')
      ->check(CLI::IsMember({"weak", "strong"}));
  app.add_option("--keys", options.keys, "The data")
      ->check(CLI::IsMember({"uniform", "all-equal", "reversed"}));
  app.add_option("--share", options.share, "A rank's keys when all ranks take part")
      ->check(CLI::Range(int64_t{1}, int64_t{1} << 36));
  app.add_option("--bits", options.bits, "Key width")->check(CLI::IsMember({8, 16, 32, 64}));
  app.add_option("--least-ranks", options.least_ranks, "Where to start")
      ->check(CLI::Range(1, world.size));
  app.add_option("--repeats", options.repeats, "Timed runs")->check(CLI::PositiveNumber);
  app.add_flag("--values", options.values, "Move a u32 with each key");
  CLI11_PARSE(app, argc, argv);
  if (options.values && world.size * options.share > int64_t{1} << 32) {
    throw std::runtime_error("--values holds positions, so there can be at most 2^32 keys");
  }
  const SharedContext context = context_on(options.device);
  int device = 0;
  cpu_set_t cpus{};
  check(scl_context_device(&device, context.get()));
  sched_getaffinity(0, sizeof cpus, &cpus);
  if (world.rank == 0) {
    std::printf("Rank 0 of %d runs on %s, and may use %d CPUs\n", world.size,
                device_text(device, SCL_DEVICE_NAME).c_str(), CPU_COUNT(&cpus));
  }
  for (const std::string& study : options.studies) run_study(options, context, study == "weak");
  return 0;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  const int result = bench::run_scaling(argc, argv);
  MPI_Finalize();
  return result;
} catch (const std::exception& error) {
  std::cerr << "sort-cl-bench-scaling: " << error.what() << std::endl;
  return MPI_Abort(MPI_COMM_WORLD, 2);
}
