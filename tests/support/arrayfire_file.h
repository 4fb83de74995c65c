// Reads the expected results that ArrayFire publishes, from $SORTCL_TEST_DATA/arrayfire.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <stdexcept>

#include "support/data.h"

namespace test {

#define REQUIRE_TEST_DATA()                         \
  if (std::getenv("SORTCL_TEST_DATA") == nullptr) { \
    GTEST_SKIP() << "SORTCL_TEST_DATA is not set";  \
  }

// The file holds numbers: the count of inputs, four dims for each, the count of results, each
// result's size, then the inputs and the results.
struct ArrayFireFile {
  explicit ArrayFireFile(const std::string& name) {
    const auto path = std::filesystem::path(std::getenv("SORTCL_TEST_DATA")) / "arrayfire" / name;
    std::ifstream file(path);
    const auto next = [&] {
      double value = 0;
      if (!(file >> value)) throw std::runtime_error(path.string() + " is missing or cut short");
      return value;
    };
    shapes.resize(size_t(next()));
    for (Dims& dims : shapes) {
      for (int d = 0; d < 4; ++d) dims.push_back(int64_t(next()));
      inputs.emplace_back(dims[0] * dims[1] * dims[2] * dims[3]);
    }
    results.resize(size_t(next()));
    for (std::vector<double>& result : results) result.resize(size_t(next()));
    for (auto* lists : {&inputs, &results}) {
      for (std::vector<double>& list : *lists) std::generate(list.begin(), list.end(), next);
    }
  }

  std::vector<Dims> shapes;
  std::vector<std::vector<double>> inputs, results;
};

}  // namespace test
