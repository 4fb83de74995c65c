// Top-k of ragged rows, and the selection by blocks that also serves whole ones.
#include "support/checks.h"

namespace test {
namespace {

class Ragged : public SetupTest {
 protected:
  // Expects each line's part of its own stable sort. Starts and lengths may be absent.
  void check(const Data& keys, const Integers& starts, const Integers& lengths, int64_t k,
             const Ordering& ordering = {0, SCL_DESCENDING}) const {
    SCOPED_TRACE(testing::Message() << keys.describe() << ", k " << k);
    const int64_t length = keys.dims[0];
    const int64_t lines = keys.size() / length;
    Data values(keys.type, {k, lines});
    Data indices = from_integers(SCL_S64, Integers(k * lines, -1), {k, lines});
    const Data order = sorted_positions(keys, {0, ordering.order, ordering.flags & SCL_NAN_LAST});
    for (int64_t line = 0; line < lines; ++line) {
      const int64_t start = starts.empty() ? 0 : starts[line];
      for (int64_t i = 0, taken = 0; i < length && taken < k; ++i) {
        const auto position = int64_t(order.bits(line * length + i));
        if (position < start || (!lengths.empty() && position - start >= lengths[line])) continue;
        values.copy_element(line * k + taken, keys, line * length + position);
        indices.set_bits(line * k + taken++, position);
      }
    }

    const auto given = [&](const Integers& numbers, scl_dtype type) {
      return numbers.empty() ? Array() : awkward_view(context(), from_integers(type, numbers));
    };
    Array values_out;
    Array indices_out;
    ok(scl_topk_ragged(values_out.out(), indices_out.out(), Array(context(), keys),
                       given(starts, SCL_S32), given(lengths, SCL_S64), k, 0, ordering.order,
                       ordering.flags | SCL_INDEX_64));
    if ((ordering.flags & SCL_UNSORTED) == 0) {
      EXPECT_TRUE(same(indices_out.read(), indices));
      EXPECT_TRUE(same(values_out.read(), values));
      return;
    }
    const Data found = indices_out.read();
    for (int64_t i = 0; i < found.size(); ++i)
      ASSERT_EQ(found.number(i) < 0, indices.number(i) < 0);
    const Data own = sorted_positions(found, {});
    const Data wanted = sorted_positions(indices, {});
    EXPECT_TRUE(same(take_along(found, own, 0), take_along(indices, wanted, 0)));
    EXPECT_TRUE(same(take_along(values_out.read(), own, 0), take_along(values, wanted, 0)));
  }

  // The device's own sizes need longer lines to reach every path.
  int64_t scaled(int64_t size) const { return GetParam().name == kKernels.name ? 20 * size : size; }
};

TEST_P(Ragged, EveryKindOfKeysAndEveryK) {
  const int64_t length = scaled(5003);
  const Integers starts{0, 3, length - 40, 77, -5, length, 1000};
  const Integers lengths{length, scaled(2000), 500, 0, 30, 9, -1};
  for (const Fill fill : {Fill::kSprinkled, Fill::kSixteenValues, Fill::kAllEqual, Fill::kSorted,
                          Fill::kReversed, Fill::kPeriodic, Fill::kExtremes}) {
    for (const int64_t k : {int64_t{1}, int64_t{50}, scaled(68), scaled(400)}) {
      const Data keys = generate(SCL_F32, {length, 7}, fill, k);
      check(keys, starts, lengths, k);
      check(keys, starts, lengths, k, {0, SCL_ASCENDING, SCL_UNSORTED});
    }
  }
}

TEST_P(Ragged, OneLineIsSharedByManyGroups) {
  for (const Fill fill : {Fill::kSprinkled, Fill::kAllEqual, Fill::kSorted, Fill::kExtremes}) {
    const Data keys = generate(SCL_F32, {scaled(20011), 1}, fill);
    for (const int64_t k : {3, 100}) {
      check(keys, {}, {}, k, {0, SCL_DESCENDING, SCL_NAN_LAST});
      check(keys, {11}, {}, k);
      check(keys, {}, {60}, k, {0, SCL_DESCENDING, SCL_UNSORTED});
    }
  }
}

TEST_P(Ragged, ShortLinesAndOtherTypes) {
  for (const scl_dtype type : {SCL_F32, SCL_BF16, SCL_S64, SCL_U8}) {
    check(generate(type, {100, 3}, Fill::kSprinkled), {0, 90, 5}, {100, 100, 50}, 100);
    check(generate(type, {scaled(3000), 2}, Fill::kSprinkled), {}, {scaled(2900), 7}, 20);
    check(generate(type, {scaled(3000), 2}, Fill::kUniformBits), {9, 0}, {}, 20);
  }
}

TEST_P(Ragged, AlongAnotherDimAndWithHugeUnsignedArguments) {
  const Array keys(context(), from_integers(SCL_U32, {5, 1, 7, 2, 6, 3}, {2, 3}));
  const Array starts(context(), from_integers(SCL_U64, {1, -1}));
  const Array lengths(context(), from_integers(SCL_U64, {-1, -1}));
  Array indices;
  ok(scl_topk_ragged(nullptr, indices.out(), keys, starts, lengths, 9, 1, SCL_DESCENDING, 0));
  EXPECT_TRUE(same(indices.read(), from_integers(SCL_U32, {1, -1, 2, -1, -1, -1}, {2, 3})));
}

std::vector<test::Setup> ragged_setups() {
  return with_default_on_a_gpu({kHost, kMappedHost, kBlocks, kNestedBlocks, kSampledBlocks});
}

RUN_ON_EACH(Ragged, ragged_setups());

}  // namespace
}  // namespace test
