// SORTCL_TEST_VECTORS names the best target that Highway may use, so that the suite can run the
// loops of an older CPU.
#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <cstdlib>
#include <map>
#include <string>

namespace {

class VectorTargets : public testing::Environment {
  void SetUp() override {
    const char* name = std::getenv("SORTCL_TEST_VECTORS");
    if (name == nullptr) return;
    const std::map<std::string, int64_t> targets{
        {"avx2", HWY_AVX2}, {"sse4", HWY_SSE4}, {"none", HWY_EMU128}};
    hwy::DisableTargets(targets.at(name) - 1);  // the lower bits are the better targets
  }
};

[[maybe_unused]] const auto* const kTargets = testing::AddGlobalTestEnvironment(new VectorTargets);

}  // namespace
