#include "report.h"

#include <sys/utsname.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <functional>
#include <random>
#include <sstream>

namespace {

struct Output {
  std::string text;
  bool has_succeeded = false;
};

Output run_tour(const std::string& options) {
  Output output;
  // The path goes through the environment, so that the shell has nothing to interpret.
  FILE* pipe =
      popen(("exec \"$SORTCL_TOUR\" " + options + " 2>&1").c_str(), "r");  // NOLINT(cert-env33-c)
  if (pipe == nullptr) return output;
  for (int c = std::fgetc(pipe); c != EOF; c = std::fgetc(pipe)) output.text += char(c);
  output.has_succeeded = pclose(pipe) == 0;
  return output;
}

// Each stop has a process of its own, as a faulty driver may crash.
bool print_tour(const std::filesystem::path& program) {
  constexpr size_t kMostPrinted = 2000;
  std::printf("\nThe kernel tour (it compiles every kernel, which may take minutes)\n");
  setenv("SORTCL_TOUR", (program.parent_path() / "sortcl-tour").c_str(), 1);
  setenv("SORTCL_TEST_ALL_ENGINES", "1", 1);
  const Output list = run_tour("--gtest_list_tests --gtest_filter='Tour.Small/*'");
  if (!list.has_succeeded) {
    std::printf("   NOT RUN: it needs sortcl-tour, which is built with the tests. %s",
                list.text.c_str());
    return false;
  }
  bool passed = true;
  std::istringstream words(list.text);
  for (std::string word; words >> word;) {
    if (word.rfind("Small/", 0) != 0) continue;
    const std::string stop = word.substr(word.find('/') + 1);
    std::printf("   %-28s", stop.c_str());
    std::fflush(stdout);
    const Output visit = run_tour("--gtest_brief=1 --gtest_filter='Tour.*/" + stop + "'");
    std::printf("%s\n", visit.has_succeeded ? "ok" : "FAILED");
    if (!visit.has_succeeded) std::printf("%s\n", visit.text.substr(0, kMostPrinted).c_str());
    passed = passed && visit.has_succeeded;
  }
  return passed;
}

using Operation = std::function<sortcl::Array(const sortcl::Array&)>;

template <class Result>
struct Timed {
  double milliseconds;
  std::vector<Result> result;
};

// The least of a few runs, after one that compiles.
template <class Result, class Key>
Timed<Result> time_on(const sortcl::Context& context, const std::vector<Key>& keys,
                      const sortcl::Dims& dims, const Operation& operation) {
  const sortcl::Array in(keys, dims, context);
  Timed<Result> timed{1e30, operation(in).read<Result>()};
  for (int run = 0; run < 3; ++run) {
    const auto start = std::chrono::steady_clock::now();
    operation(in);
    context.sync();
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    timed.milliseconds = std::min(timed.milliseconds, time.count());
  }
  return timed;
}

class Benchmark {
 public:
  explicit Benchmark(const sortcl::Device& device) : device_(device.index), host_("host") {
    while (count_ > kLine && count_ * 64 > device.largest_array_bytes) count_ /= 2;
  }

  bool print() {
    std::printf("\nBenchmark on %lld random keys, in milliseconds\n   %-28s%10s%10s\n",
                static_cast<long long>(count_), "", "device", "host");
    const auto sort = [](const sortcl::Array& in) { return sortcl::sort(in); };
    const auto argsort = [](const sortcl::Array& in) { return sortcl::argsort(in); };
    const auto topk = [](const sortcl::Array& in) { return sortcl::topk(in, 100)[1]; };
    row<uint32_t, uint32_t>("sort u32", count_, sort);
    row<uint64_t, uint64_t>("sort u64", count_, sort);
    row<uint32_t, float>("sort f32 with indices", count_, argsort);
    row<float, float>("sort f32, lines of 1024", kLine, sort);
    row<uint32_t, float>("top-100 of f32", count_, topk);
    return passed_;
  }

 private:
  static constexpr int64_t kLine = 1024;

  template <class Result, class Key>
  void row(const char* name, int64_t length, const Operation& operation) {
    std::vector<Key> keys(static_cast<size_t>(count_));
    std::mt19937_64 random;
    for (Key& key : keys) key = Key(random());
    const sortcl::Dims dims{length, count_ / length};
    const Timed<Result> own = time_on<Result>(device_, keys, dims, operation);
    const Timed<Result> host = time_on<Result>(host_, keys, dims, operation);
    const bool is_right = own.result == host.result;
    std::printf("   %-28s%10.3f%10.3f%s\n", name, own.milliseconds, host.milliseconds,
                is_right ? "" : "  WRONG");
    std::fflush(stdout);
    passed_ = passed_ && is_right;
  }

  sortcl::Context device_, host_;
  int64_t count_ = 1 << 24;
  bool passed_ = true;
};

}  // namespace

bool print_report(const sortcl::Device& device, const std::string& program) {
  utsname system{};
  uname(&system);
  std::printf("\nSystem: %s %s on %s\nVendor: %s\n", system.sysname, system.release, system.machine,
              device.vendor.c_str());
  const bool has_kernels = device.kind != SCL_DEVICE_HOST;
  const bool toured = !has_kernels || print_tour(program);
  const bool timed = Benchmark(device).print();
  std::printf(
      "\n%s Please send all of this output to the project's issue tracker, with that of\n"
      "`clinfo --raw` if you have it.\n",
      toured && timed ? "Every answer was right." : "Something went wrong above.");
  return toured && timed;
}
