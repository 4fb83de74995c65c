// Top-k and the k-th element are parts of the sort, on every path.
#include <gmock/gmock.h>

#include <climits>
#include <cmath>

#include "support/oracle.h"
#include "support/setups.h"

namespace test {
namespace {

using testing::HasSubstr;
using testing::Not;

// One input, sorted once by the oracle.
class Ranked {
 public:
  Ranked(scl_context context, const Data& keys, const Ordering& ordering = {})
      : keys_(keys),
        ordering_(ordering),
        in_(context, keys),
        positions_(sorted_positions(keys, ordering,
                                    (ordering.flags & SCL_INDEX_64) != 0 ? SCL_S64 : SCL_U32)) {}

  void check_top(int64_t k) const { check(scl_topk, k, 0, std::min(k, keys_.dims[ordering_.dim])); }
  void check_kth(int64_t k) const { check(scl_kth, k, k, 1); }

 private:
  void check(decltype(scl_topk) select, int64_t k, int64_t first, int64_t count) const {
    SCOPED_TRACE(testing::Message() << count << " from " << first << " of " << keys_.describe()
                                    << ", dim " << ordering_.dim << ", order " << ordering_.order);
    Array values;
    Array indices;
    ok(select(values.out(), indices.out(), in_, k, ordering_.dim, ordering_.order,
              ordering_.flags));
    const Data expected = slice_along(positions_, ordering_.dim, first, count);
    EXPECT_TRUE(same(indices.read(), expected));
    EXPECT_TRUE(same(values.read(), take_along(keys_, expected, ordering_.dim)));
  }

  Data keys_;
  Ordering ordering_;
  Array in_;
  Data positions_;
};

class Select : public SetupTest {
 protected:
  // The fills include periodic, sorted and heavily tied input, which mislead a careless sample.
  void check_type(scl_dtype type) const {
    const Ordering orderings[] = {
        {0, SCL_DESCENDING}, {0, SCL_ASCENDING}, {0, SCL_DESCENDING, SCL_NAN_LAST}};
    const bool takes_all = is_thorough(GetParam()) || type == SCL_F32;
    size_t turn = 0;
    for (const int64_t length : {1999, takes_all ? 60013 : 9002}) {
      for (const Fill fill : all_fills()) {
        if (!takes_all && (int(fill) + length + type) % 3 != 0) continue;
        SCOPED_TRACE(testing::Message() << "fill " << int(fill));
        const Ranked ranked(context(), generate(type, {length}, fill), orderings[turn++ % 3]);
        for (const int64_t k : {1, 50, 257}) ranked.check_top(k);
        for (const int64_t k : {int64_t{1}, length / 2, length - 1}) ranked.check_kth(k);
      }
      ++turn;
    }
  }
};

TEST_P(Select, F32) { check_type(SCL_F32); }

class SelectTypes : public Select {};

TEST_P(SelectTypes, F64) { check_type(SCL_F64); }

TEST_P(SelectTypes, Halves) {
  for (const scl_dtype type : {SCL_F16, SCL_BF16}) check_type(type);
}

TEST_P(SelectTypes, Integers) {
  for (const scl_dtype type :
       {SCL_B8, SCL_U8, SCL_S8, SCL_U16, SCL_S16, SCL_U32, SCL_S32, SCL_U64, SCL_S64}) {
    check_type(type);
  }
}

// Up to 65536 keys, one of 8 or 16 bits shares 32 with its position.
TEST_P(SelectTypes, AroundTheNarrowWord) {
  for (const scl_dtype type : {SCL_S8, SCL_BF16}) {
    for (const int64_t length : {65536, 65537}) {
      for (const Fill fill : {Fill::kAllEqual, Fill::kExtremes, Fill::kNormal}) {
        const Ranked ranked(context(), generate(type, {length, 2}, fill), {0, SCL_DESCENDING});
        ranked.check_top(200);
        ranked.check_kth(length - 1);
        if (length > 65536) ranked.check_top(12000);
      }
    }
  }
}

RUN_ON_EACH(SelectTypes, select_paths());

TEST_P(Select, AnyK) {
  const Ranked ranked(context(), generate(SCL_F32, {20000, 2}, Fill::kSprinkled),
                      {0, SCL_DESCENDING});
  for (const int64_t k : {0, 15, 16, 17, 127, 128, 129, 256, 257, 625, 626, 2048, 2049, 2051, 5000,
                          5001, 19999, 20000, 20001}) {
    ranked.check_top(k);
  }
  ranked.check_top(INT64_MAX);
  for (const int64_t k : {0, 3, 700, 19000}) ranked.check_kth(k);
}

TEST_P(Select, AnyLength) {
  for (const int64_t boundary : {2, 16, 32, 64, 128, 256, 512, 4096, 8192, 65536, 262144}) {
    for (int64_t length = boundary - 1; length <= boundary + 1; ++length) {
      const Ranked ranked(context(),
                          generate(SCL_F32, {length, boundary <= 512 ? 37 : 1}, Fill::kSprinkled));
      for (const int64_t k : {1, 8, 33}) ranked.check_top(k);
      ranked.check_kth(length / 2);
    }
  }
}

TEST_P(Select, LongLines) {
  for (const Fill fill : {Fill::kSprinkled, Fill::kPeriodic, Fill::kSorted, Fill::kAllEqual}) {
    const Ranked ranked(context(), generate(SCL_F32, {1200007}, fill), {0, SCL_DESCENDING});
    for (const int64_t k : {100, 2100, 40000}) ranked.check_top(k);
    ranked.check_kth(600000);
  }
}

TEST_P(Select, AlongEveryDim) {
  for (int dim = 0; dim < 4; ++dim) {
    Dims dims{2, 3, 2, 2};
    dims[dim] = 9000;
    const Ranked ranked(context(), generate(SCL_F32, dims, Fill::kSixteenValues),
                        {dim, SCL_DESCENDING});
    for (const int64_t k : {257, 2051, 9000}) ranked.check_top(k);
    ranked.check_kth(4000);
  }
}

TEST_P(Select, ManyLines) {
  Ranked(context(), generate(SCL_F32, {9, 70000}, Fill::kNormal)).check_top(2);
  const Ranked ranked(context(), generate(SCL_F32, {1500, 300}, Fill::kNormal));
  ranked.check_top(20);
  ranked.check_kth(750);
}

TEST_P(Select, WideIndices) {
  const Ranked ranked(context(), generate(SCL_F32, {9000}, Fill::kZipf),
                      {0, SCL_ASCENDING, SCL_INDEX_64 | SCL_UNSTABLE});
  for (const int64_t k : {10, 2200}) ranked.check_top(k);
}

TEST_P(Select, PaddingNeverPassesForData) {
  for (const int64_t length : {5, 700, 70001}) {
    Ranked(context(), from_numbers(SCL_F32, std::vector<long double>(length, -INFINITY)),
           {0, SCL_DESCENDING})
        .check_top(4);
    Ranked(context(), from_numbers(SCL_U32, std::vector<long double>(length, UINT_MAX)))
        .check_top(4);
  }
}

TEST_P(Select, EveryColumnGetsItsOwnIndices) {
  const Data keys = from_numbers(SCL_F32, {1, 5, 3, 4, 2, 9, 8, 7, 6, 10, 0, 0, 1, 1, 0}, {5, 3});
  Array values;
  Array indices;
  ok(scl_topk(values.out(), indices.out(), Array(context(), keys), 2, 0, SCL_DESCENDING, 0));
  EXPECT_TRUE(same(values.read(), from_numbers(SCL_F32, {5, 4, 10, 9, 1, 1}, {2, 3})));
  EXPECT_TRUE(same(indices.read(), from_numbers(SCL_U32, {1, 3, 4, 0, 2, 3}, {2, 3})));
}

TEST_P(Select, UnsortedGivesTheSameWinners) {
  const Data keys = generate(SCL_F32, {30000, 2}, Fill::kZipf);
  const auto ordered = [](const Data& data) {
    return take_along(data, sorted_positions(data, {}), 0);
  };
  for (const int64_t k : {40, 3000}) {
    Array values;
    Array indices;
    ok(scl_topk(values.out(), indices.out(), Array(context(), keys), k, 0, SCL_ASCENDING,
                SCL_UNSORTED));
    EXPECT_TRUE(
        same(ordered(indices.read()), ordered(slice_along(sorted_positions(keys, {}), 0, 0, k))));
    EXPECT_TRUE(same(values.read(), take_along(keys, indices.read(), 0)));
  }
}

TEST_P(Select, ViewsAndSingleOutputs) {
  const Data base = generate(SCL_F32, {30000}, Fill::kSprinkled);
  const Array storage(context(), base);
  const Data blank = generate(SCL_F32, {500}, Fill::kAllEqual);
  for (const Dims& strides : {Dims{1, 5000}, Dims{-2, 1}, Dims{0, 1}, Dims{3, 0}}) {
    const Array view = storage.view(10001, {5000, 2}, strides);
    const Data keys = gather_view(base, 10001, {5000, 2}, strides);
    const Data expected = slice_along(sorted_positions(keys, {}), 0, 0, 30);
    for (const Dims& out_strides : {Dims{1, 30}, Dims{-3, 100}}) {
      const Array target(context(), blank);
      Array values = target.view(101, {30, 2}, out_strides);
      ok(scl_topk(values.out(), nullptr, view, 30, 0, SCL_ASCENDING, SCL_INTO));
      EXPECT_TRUE(same(target.read(),
                       scatter_view(blank, 101, out_strides, take_along(keys, expected, 0))));
    }
    Array indices;
    ok(scl_topk(nullptr, indices.out(), view, 30, 0, SCL_ASCENDING, 0));
    EXPECT_TRUE(same(indices.read(), expected));
  }
  EXPECT_TRUE(same(storage.read(), base));
}

TEST_P(Select, AllOfALineInPlace) {
  const Data keys = generate(SCL_F32, {3000}, Fill::kSprinkled);
  Array array(context(), keys);
  ok(scl_topk(array.out(), nullptr, array, 5000, 0, SCL_ASCENDING, SCL_INTO));
  EXPECT_TRUE(same(array.read(), take_along(keys, sorted_positions(keys, {}), 0)));
}

TEST_P(Select, KthOfAWholeArray) {
  const Data base = generate(SCL_F32, {6000}, Fill::kExtremes);
  Data flat = gather_view(base, 0, {60, 100}, {100, 1});
  flat.dims = {6000, 1};
  const Array transposed = Array(context(), base).view(0, {60, 100}, {100, 1});
  for (const scl_flags flags : {0U, SCL_SKIP_NAN}) {
    const Data positions =
        sorted_positions(flat, {0, SCL_DESCENDING, flags != 0 ? SCL_NAN_LAST : 0});
    for (const int64_t k : {0, 2500, 5999}) {
      Array value;
      Array index;
      ok(scl_kth(value.out(), index.out(), transposed, k, SCL_ALL_DIMS, SCL_DESCENDING, flags));
      EXPECT_TRUE(same(index.read(), slice_along(positions, 0, k, 1)));
      EXPECT_TRUE(same(value.read(), take_along(flat, slice_along(positions, 0, k, 1), 0)));
    }
  }
}

TEST_P(Select, EmptyArrays) {
  Ranked(context(), Data(SCL_F32, {0, 3})).check_top(2);
  Ranked(context(), Data(SCL_F32, {3, 0})).check_top(2);
  Ranked(context(), Data(SCL_F32, {3, 0})).check_kth(2);
}

RUN_ON_EACH(Select, select_paths());

class SelectVariants : public SetupTest {};

TEST_P(SelectVariants, SelectAllTheSame) {
  const Ranked ranked(context(), generate(SCL_F32, {300001, 2}, Fill::kSprinkled));
  for (const int64_t k : {7, 3000}) ranked.check_top(k);
  ranked.check_kth(150000);
}

// On a CPU, the default is portable too.
RUN_ON(SelectVariants, kHostWide, kGroupsOf1, has_gpu() ? kPortable : kHost);

std::string log_of_top(const Setup& setup, int64_t length, int64_t k, int repeats = 1) {
  const Context context(setup);
  const Ranked ranked(context, generate(SCL_F32, {length}, Fill::kNormal));
  return context.log_of([&] {
    for (int i = 0; i < repeats; ++i) ranked.check_top(k);
  });
}

TEST(SelectPaths, AreTaken) {
  REQUIRE_ENGINE(Setup::kKernels);
  EXPECT_THAT(log_of_top(kMappedHost, 10000, 10), HasSubstr("host filter"));
  const test::Setup others{"others", Setup::kKernels, "by_blocks=0"};
  EXPECT_THAT(log_of_top(kKernels, 100000, 10), HasSubstr("path: blocks"));
  EXPECT_THAT(log_of_top(kNestedBlocks, 10000, 10), HasSubstr("blocks, nested"));
  EXPECT_THAT(log_of_top(kSampledBlocks, 10000, 100), HasSubstr("blocks, with a sample"));
  EXPECT_THAT(log_of_top(others, 256, 8), HasSubstr("path: bitonic"));
  EXPECT_THAT(log_of_top(others, 10000, 10), HasSubstr("select, 0 rounds\n"));
  EXPECT_THAT(log_of_top(others, 1000000, 10), HasSubstr("select, 1 rounds\n"));
  EXPECT_THAT(log_of_top(kRounds, 60013, 50), HasSubstr("kernel filter"));
  EXPECT_THAT(log_of_top(kRounds, 60013, 257), HasSubstr("a sort of the winners"));
  EXPECT_THAT(log_of_top(kRounds, 60013, 257), Not(HasSubstr("path: sample sort")));
  EXPECT_THAT(log_of_top(kRounds, 60013, 1000), HasSubstr("path: sample sort"));
  EXPECT_THAT(log_of_top(kRounds, 1999, 600), HasSubstr("take_windows"));
  EXPECT_THAT(log_of_top(kMisled, 60013, 100, 60), HasSubstr("misleading samples"));
}

}  // namespace
}  // namespace test
