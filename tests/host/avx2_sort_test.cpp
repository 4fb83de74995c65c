// The library takes this sort only on Zen 4, so here it is called directly.
#include "engine/host/avx2_sort.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace test {
namespace {

TEST(Avx2Sort, SortsOnlyItsWords) {
  if (!__builtin_cpu_supports("avx2")) GTEST_SKIP() << "this CPU has no AVX2";
  std::mt19937 random(1);
  for (const size_t count : {40, 63, 128, 129, 257, 1000, 100003}) {
    for (const uint32_t mask : {0xFFFFFFFFU, 0x80008000U, 0x1U, 0xFU}) {
      // The words start at an odd place, between two that must stay.
      std::vector<uint32_t> words(count + 2);
      for (uint32_t& word : words) word = random() & mask;
      std::vector<uint32_t> expected = words;
      std::sort(expected.begin() + 1, expected.end() - 1);
      scl::host::sort_with_avx2(words.data() + 1, count);
      EXPECT_EQ(words, expected) << count << " words under the mask " << mask;
    }
  }
}

}  // namespace
}  // namespace test
