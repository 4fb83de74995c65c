// The sort for few keys, with each number of passes.
#include <gmock/gmock.h>

#include "support/setups.h"
#include "support/sort_checks.h"

namespace test {
namespace {

// With small tiles, a line has one pass up to 64 keys, two up to 256, and three up to 1024. The
// others leave teams idle, and give each team several turns.
const Setup kSmallTiles{"rank", Setup::kKernels, "rank_keys=65536,rank_tile=64,rank_fan=4"};
const Setup kUsualTiles{"", Setup::kKernels, "rank_keys=65536"};
const Setup kWideFan{"", Setup::kKernels, "rank_keys=65536,rank_tile=64,rank_fan=256"};

class RankSort : public SetupTest {};

TEST_P(RankSort, EveryTypeAroundEachPass) {
  size_t turn = 0;
  const std::vector<Fill> fills = all_fills();
  for (const scl_dtype type : kKeyTypes) {
    for (const int64_t length : {1, 2, 31, 32, 33, 64, 65, 255, 256, 257, 1024, 1025, 5001}) {
      for (const Fill fill : {fills[++turn % fills.size()], Fill::kExtremes}) {
        check_all_sorts(context(), generate(type, {length, 1 + int64_t(turn % 3)}, fill, turn),
                        {0, turn % 2 == 0 ? SCL_ASCENDING : SCL_DESCENDING},
                        turn % 5 < 2 ? Placement::kInPlace : Placement::kNew);
      }
    }
  }
}

TEST_P(RankSort, WideValues) {
  check_sort_by_key(context(), generate(SCL_F32, {777, 2}, Fill::kSprinkled), SCL_C64);
}

RUN_ON(RankSort, kSmallTiles);

TEST(RankSortPasses, AreAsFewAsCanBe) {
  REQUIRE_ENGINE(Setup::kKernels);
  const auto check = [](const test::Setup& setup,
                        const std::vector<std::pair<int64_t, int>>& cases) {
    const Context context(setup);
    for (const auto& [length, passes] : cases) {
      const Data keys = generate(SCL_F32, {length}, Fill::kSprinkled);
      EXPECT_THAT(context.log_of([&] { check_sort(context, keys); }),
                  testing::HasSubstr("path: rank, " + std::to_string(passes) + " passes"));
    }
  };
  check(kSmallTiles, {{64, 1}, {65, 2}, {256, 2}, {257, 3}, {1025, 4}});
  check(kWideFan, {{3001, 2}});
  check(kUsualTiles, {{1024, 1}, {1025, 2}, {16384, 2}, {16385, 3}});
}

}  // namespace
}  // namespace test
