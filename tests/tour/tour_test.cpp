// Runs each stop of the tour, and shows that together they run every kernel.
#include "tour/tour.h"

#include <gmock/gmock.h>

#include <array>
#include <filesystem>
#include <fstream>

namespace test {

std::vector<Data> Visit::run(const std::vector<Data>& inputs, const Call& call) const {
  std::vector<Array> arrays;
  std::vector<scl_array> in;
  in.reserve(inputs.size());
  for (const Data& input : inputs) in.push_back(arrays.emplace_back(context, input));
  std::array<scl_array, 4> out{};
  ok(call(out.data(), in.data()));
  std::vector<Data> results;
  for (scl_array handle : out) {
    Array owned;
    *owned.out() = handle;
    if (handle != nullptr) results.push_back(owned.read());
  }
  for (const Array& array : arrays) results.push_back(array.read());
  return results;
}

void Visit::compare(const std::vector<Data>& inputs, const Call& call) const {
  const Context host(kHost);
  const std::vector<Data> expected = Visit{host, is_small}.run(inputs, call);
  const std::vector<Data> actual = run(inputs, call);
  ASSERT_EQ(actual.size(), expected.size());
  for (size_t i = 0; i < actual.size(); ++i) {
    EXPECT_TRUE(same(actual[i], expected[i])) << "array " << i << " for " << inputs[0].describe();
  }
}

void PrintTo(const Stop& stop, std::ostream* out) { *out << stop.name; }

namespace {

std::vector<Stop> all_stops() {
  std::vector<Stop> stops = sort_stops();
  for (const Stop& stop : other_stops()) stops.push_back(stop);
  for (const Stop& stop : table_stops()) stops.push_back(stop);
  return stops;
}

// Returns the log. The pool is emptied after each call, so that no scratch holds an earlier call's
// data, which would hide a read of what was never written.
std::string visit_stop(const Stop& stop, bool is_small) {
  // The rank sort would take every small input.
  const std::string tuning = "rank_keys=0," + stop.forcing + "," + (is_small ? stop.shrinking : "");
  struct Listener {
    Context context;
    std::string log;
  } listener{Context({"", Setup::kKernels, tuning}), ""};
  const auto hear = [](const char* line, void* user) {
    auto& [context, log] = *static_cast<Listener*>(user);
    log.append(line).append("\n");
    scl_context_trim(context);
  };
  ok(scl_context_set_log(listener.context, hear, &listener));
  stop.make_calls({listener.context, is_small});
  EXPECT_EQ(listener.context.memory(SCL_MEMORY_IN_USE), 0U);
  EXPECT_THAT(listener.log, testing::HasSubstr("\nkernel "));
  // The answers would be right, and say nothing of the kernels.
  const size_t fallback = listener.log.find("the host engine takes over");
  EXPECT_EQ(fallback, std::string::npos)
      << listener.log.substr(fallback, listener.log.find('\n', fallback) - fallback);
  return listener.log;
}

const std::string& log_of_small_visit(const Stop& stop) {
  static auto* const logs = new std::map<std::string, std::string>;
  if (logs->count(stop.name) == 0) logs->emplace(stop.name, visit_stop(stop, true));
  return logs->at(stop.name);
}

class Tour : public testing::TestWithParam<Stop> {
  void SetUp() override { REQUIRE_ENGINE(Setup::kKernels); }
};

TEST_P(Tour, Small) {
  const std::string& log = log_of_small_visit(GetParam());
  for (const std::string& words : GetParam().logs) {
    EXPECT_NE(log.find(words), std::string::npos) << "the log lacks \"" << words << '"';
  }
}

TEST_P(Tour, Large) { visit_stop(GetParam(), false); }

INSTANTIATE_TEST_SUITE_P(, Tour, testing::ValuesIn(all_stops()),
                         [](const auto& tested) { return tested.param.name + "_stop"; });

// The files that declare each kernel.
std::map<std::string, std::vector<std::string>> kernels_in_source() {
  namespace fs = std::filesystem;
  // The suite may have been carried to another checkout.
  const fs::path folder = fs::exists(SORTCL_KERNELS_DIR) ? SORTCL_KERNELS_DIR : "kernels";
  std::map<std::string, std::vector<std::string>> kernels;
  for (const fs::path entry : fs::recursive_directory_iterator(folder)) {
    std::ifstream file(entry);
    for (std::string line; entry.extension() == ".cl" && std::getline(file, line);) {
      if (line.rfind("KERNEL ", 0) != 0) continue;
      kernels[line.substr(7, line.find('(') - 7)].push_back(entry.lexically_relative(folder));
    }
  }
  return kernels;
}

// Where files share a kernel's name, only a stop that used just one of them counts for it.
TEST(Tours, RunEveryKernel) {
  REQUIRE_ENGINE(Setup::kKernels);
  auto kernels = kernels_in_source();
  ASSERT_FALSE(kernels.empty());
  const char* platform = nullptr;
  ok(scl_device_text(&platform, device_for(Setup::kKernels).value(), SCL_DEVICE_PLATFORM));
  if (platform != std::string("NVIDIA CUDA")) kernels.erase("probe_local");

  for (const auto& [kernel, files] : kernels) {
    std::vector<std::string> unused = files;
    for (const Stop& stop : all_stops()) {
      const std::string& log = log_of_small_visit(stop);
      if (log.find("kernel " + kernel + ":") == std::string::npos) continue;
      std::vector<std::string> used;
      for (const std::string& file : files) {
        if (files.size() == 1 || log.find(" " + file) != std::string::npos) used.push_back(file);
      }
      if (used.size() != 1) continue;
      unused.erase(std::remove(unused.begin(), unused.end(), used[0]), unused.end());
    }
    EXPECT_THAT(unused, testing::IsEmpty()) << kernel << " never ran";
  }
}

}  // namespace
}  // namespace test
