// The sort for narrow keys alone.
#include <gmock/gmock.h>

#include "support/setups.h"
#include "support/sort_checks.h"

namespace test {
namespace {

const Setup kCounting{"counting", Setup::kKernels, "rank_keys=0,short_line=0,counting_from=0"};

// Small groups make short chunks, and little local memory makes many windows.
const Setup kCountingInPieces{
    "counting_in_pieces", Setup::kKernels,
    kCounting.tuning + ",counting_threads=32,counting_groups=64,local_bytes=16384"};

class CountingSort : public SetupTest {};

TEST_P(CountingSort, IsTaken) {
  const Data keys = generate(SCL_U16, {1000}, Fill::kUniformBits);
  EXPECT_THAT(context().log_of([&] { check_sort(context(), keys); }),
              testing::HasSubstr("path: counting"));
}

// Odd lengths start each line at another place in a pack.
TEST_P(CountingSort, EveryNarrowType) {
  size_t turn = 0;
  const std::vector<Fill> fills = all_fills();
  for (const scl_dtype type : {SCL_B8, SCL_U8, SCL_S8, SCL_U16, SCL_S16, SCL_F16, SCL_BF16}) {
    for (const Dims& dims : {Dims{1}, Dims{7, 5}, Dims{4096}, Dims{4099, 3}, Dims{140001}}) {
      for (const Fill fill : {fills[++turn % fills.size()], Fill::kExtremes}) {
        check_sort(context(), generate(type, dims, fill, turn),
                   {0, turn % 2 == 0 ? SCL_ASCENDING : SCL_DESCENDING},
                   turn % 3 == 0 ? Placement::kInPlace : Placement::kNew);
      }
    }
  }
}

TEST_P(CountingSort, KeepsZerosAndNansInOrder) {
  for (const Ordering& ordering : {Ordering{0, SCL_ASCENDING}, Ordering{0, SCL_DESCENDING},
                                   Ordering{0, SCL_DESCENDING, SCL_NAN_LAST}}) {
    for (const Fill fill : {Fill::kSprinkled, Fill::kUniformBits}) {
      check_sort(context(), generate(SCL_F16, {140001, 2}, fill), ordering, Placement::kInPlace);
    }
  }
}

// Only the second line has a negative zero, and only the starts of the lines have NaNs.
TEST_P(CountingSort, RebuildsZerosThatAreAllPositive) {
  Data keys = generate(SCL_F16, {70001, 2}, Fill::kUniformBits);
  for (int64_t i = 0; i < keys.size(); ++i) {
    const bool may_be_nan = i % 70001 < 900;
    keys.set_bits(i, i % 2 == 0 ? 0 : (keys.bits(i) | 1) & (may_be_nan ? 0xFFFF : 0xBFFF));
  }
  keys.set_bits(130000, 0x8000);
  for (const scl_order order : {SCL_ASCENDING, SCL_DESCENDING}) {
    check_sort(context(), keys, {0, order}, Placement::kInPlace);
  }
}

RUN_ON(CountingSort, kCounting, kCountingInPieces);

}  // namespace
}  // namespace test
