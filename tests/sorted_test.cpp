// Search, bounds, merging, sets and the test for sortedness, against the standard library.
#include "support/checks.h"

namespace test {
namespace {

using testing::HasSubstr;

const std::vector<Ordering> kDirections = {
    {}, {0, SCL_DESCENDING}, {0, SCL_DESCENDING, SCL_NAN_LAST}};

std::vector<long double> numbers_of(const Data& data) {
  std::vector<long double> numbers;
  for (int64_t i = 0; i < data.size(); ++i) numbers.push_back(data.number(i));
  return numbers;
}

class SortedData : public SetupTest {
 protected:
  void check_search(const Data& sorted, const Data& queries, const Ordering& ordering = {}) const {
    SCOPED_TRACE(sorted.describe() + " and " + queries.describe());
    const auto less = [&](long double a, long double b) { return comes_before(a, b, ordering); };
    const std::vector<long double> keys = numbers_of(sorted);
    const int64_t length = sorted.dims[0];
    for (const scl_side side : {SCL_LOWER, SCL_UPPER}) {
      Data expected(side == SCL_LOWER ? SCL_U32 : SCL_S64, queries.dims);
      for (int64_t i = 0; i < queries.size(); ++i) {
        const auto first =
            keys.begin() + (sorted.size() == length ? 0 : i / queries.dims[0] * length);
        const auto found = side == SCL_LOWER
                               ? std::lower_bound(first, first + length, queries.number(i), less)
                               : std::upper_bound(first, first + length, queries.number(i), less);
        expected.set_bits(i, uint64_t(found - first));
      }
      Array positions;
      ok(scl_search_sorted(positions.out(), Array(context(), sorted), Array(context(), queries),
                           side, ordering.order,
                           ordering.flags | (side == SCL_LOWER ? 0 : SCL_INDEX_64)));
      EXPECT_TRUE(same(positions.read(), expected));
    }
  }

  void check_bounds(const Data& keys, int64_t key_count) const {
    const std::vector<long double> numbers = numbers_of(keys);
    Integers expected[3];
    for (int64_t key = 0; key < key_count; ++key) {
      const auto [lower, upper] = std::equal_range(numbers.begin(), numbers.end(), key);
      expected[0].push_back(lower - numbers.begin());
      expected[1].push_back(upper - numbers.begin());
      expected[2].push_back(upper - lower);
    }
    Array tables[3];
    ok(scl_key_bounds(tables[0].out(), tables[1].out(), tables[2].out(), Array(context(), keys),
                      key_count, 0));
    for (int t = 0; t < 3; ++t) {
      EXPECT_TRUE(same(tables[t].read(), from_integers(SCL_U32, expected[t]))) << keys.describe();
    }
  }

  void check_merge_and_sets(const Data& a, const Data& b, const Ordering& ordering) const {
    const Data both = joined(a, b);
    const auto less = [&](int64_t x, int64_t y) {
      return comes_before(both.number(x), both.number(y), ordering);
    };
    const auto equal = [&](int64_t x, int64_t y) {
      return are_equal_keys(both.number(x), both.number(y));
    };
    Integers left = iota(a.size());
    Integers right = iota(b.size(), a.size());
    Integers expected[3];
    std::merge(left.begin(), left.end(), right.begin(), right.end(), back_inserter(expected[0]),
               less);
    const Array in[2] = {awkward_view(context(), a), {context(), b}};
    Array out[4];
    ok(scl_merge(out[0].out(), out[3].out(), in[0], Array(context(), from_integers(SCL_U64, left)),
                 in[1], Array(context(), from_integers(SCL_U64, right)), ordering.order,
                 ordering.flags));
    EXPECT_TRUE(same(out[3].read(), from_integers(SCL_U64, expected[0])));

    left.erase(std::unique(left.begin(), left.end(), equal), left.end());
    right.erase(std::unique(right.begin(), right.end(), equal), right.end());
    std::set_union(left.begin(), left.end(), right.begin(), right.end(), back_inserter(expected[1]),
                   less);
    std::set_intersection(left.begin(), left.end(), right.begin(), right.end(),
                          back_inserter(expected[2]), less);
    ok(scl_set_union(out[1].out(), in[0], in[1], ordering.order, ordering.flags));
    ok(scl_set_intersection(out[2].out(), in[0], in[1], ordering.order, ordering.flags));
    for (int i = 0; i < 3; ++i) EXPECT_TRUE(same(out[i].read(), pick(both, expected[i]))) << i;
  }

  bool is_sorted(const Data& keys, const Ordering& ordering = {}) const {
    int sorted = -1;
    ok(scl_is_sorted(&sorted, Array(context(), keys), ordering.dim, ordering.order,
                     ordering.flags));
    return sorted == 1;
  }
};

TEST_P(SortedData, SearchEveryType) {
  size_t turn = 0;
  for (const scl_dtype type : kKeyTypes) {
    for (const Fill fill : {Fill::kSprinkled, Fill::kExtremes, Fill::kUniformBits}) {
      const Ordering& ordering = kDirections[++turn % 4 % 3];
      const Data sorted = sorted_copy(generate(type, {5003}, fill), ordering);
      check_search(sorted, joined(sorted, generate(type, {1000}, fill, 2)), ordering);
    }
  }
}

TEST_P(SortedData, SearchEveryLength) {
  for (const int64_t length : {0, 1, 2, 15, 16, 17, 63, 64, 65, 255, 256, 257, 1024, 4097, 70001}) {
    const Data sorted = sorted_copy(generate(SCL_F32, {length}, Fill::kNormal));
    const Data queries = joined(sorted, generate(SCL_F32, {3001}, Fill::kSprinkled, 2));
    check_search(sorted, queries);
    check_search(sorted, sorted_copy(queries));
    check_search(sorted, generate(SCL_F32, {3, 2}, Fill::kNormal, 3));
  }
}

TEST_P(SortedData, SearchBatches) {
  check_search(sorted_copy(generate(SCL_F32, {9, 7000, 10}, Fill::kSixteenValues)),
               generate(SCL_F32, {3, 7000, 10}, Fill::kSixteenValues, 2));
  check_search(sorted_copy(generate(SCL_F32, {90, 1}, Fill::kNormal)),
               generate(SCL_F32, {4, 5}, Fill::kNormal));
  check_search(Data(SCL_F32, {0, 3}), generate(SCL_F32, {4, 3}, Fill::kNormal));
  check_search(Data(SCL_F32, {5}), Data(SCL_F32, {0}));
}

TEST_P(SortedData, SearchViews) {
  Array positions = awkward_view(context(), Data(SCL_S32, {3}));
  ok(scl_search_sorted(positions.out(),
                       awkward_view(context(), from_numbers(SCL_F32, {1, 2, 2, 5})),
                       awkward_view(context(), from_numbers(SCL_F32, {2, 9, 0})), SCL_UPPER,
                       SCL_ASCENDING, SCL_INTO));
  EXPECT_TRUE(same(positions.read(), from_integers(SCL_S32, {3, 4, 0})));
}

TEST_P(SortedData, UnsortedInputStaysInBounds) {
  for (const int64_t count : {5, 20000}) {
    const Fenced keys(context(), generate(SCL_U32, {4999}, Fill::kUniformBits));
    const Fenced queries(context(), generate(SCL_U32, {count}, Fill::kUniformBits, 2));
    Fenced out(context(), Data(SCL_U32, {count}));
    const auto check_positions = [&] {
      const std::vector<long double> positions = numbers_of(out.array.read());
      EXPECT_LE(*std::max_element(positions.begin(), positions.end()), 4999);
      EXPECT_TRUE(out.fence_stands());
    };
    ok(scl_search_sorted(out.array.out(), keys.array, queries.array, SCL_UPPER, SCL_ASCENDING,
                         SCL_INTO));
    check_positions();
    ok(scl_key_bounds(out.array.out(), nullptr, nullptr, keys.array, count, SCL_INTO));
    check_positions();
    Fenced merged(context(), Data(SCL_U32, {count + 4999}));
    ok(scl_merge(merged.array.out(), nullptr, keys.array, nullptr, queries.array, nullptr,
                 SCL_ASCENDING, SCL_INTO));
    EXPECT_TRUE(merged.fence_stands());
    EXPECT_FALSE(merged.holds_fence());
  }
}

TEST_P(SortedData, KeyBounds) {
  Array counts;
  ok(scl_key_bounds(nullptr, nullptr, counts.out(),
                    awkward_view(context(), from_integers(SCL_S32, {1, 1, 3})), 5, SCL_INDEX_64));
  EXPECT_TRUE(same(counts.read(), from_integers(SCL_S64, {0, 2, 0, 1, 0})));
  for (const scl_dtype type : {SCL_U8, SCL_S8, SCL_S16, SCL_U32, SCL_S32, SCL_S64, SCL_U64}) {
    Integers keys = random_integers(9001, 3000, 1);
    for (int64_t& key : keys) key -= 500;
    for (const int64_t key_count : {0, 1, 127, 128, 1023, 1024, 5000}) {
      check_bounds(sorted_copy(from_integers(type, keys)), key_count);
    }
    check_bounds(sorted_copy(from_integers(type, random_integers(40000, 50, 2))), 300);
    check_bounds(Data(type, {0}), 3);
  }
}

TEST_P(SortedData, KeyBoundsOfUnsortedKeys) {
  for (const auto& [length, key_count] : {std::pair(0, 3), {9001, 5000}, {150001, 100}}) {
    Integers keys = random_integers(length, 3000, 1);
    Integers counts(key_count);
    Integers lower(key_count);
    for (int64_t& key : keys) {
      key -= 500;
      if (key >= 0 && key < key_count) ++counts[key];
      lower[0] += key < 0 ? 1 : 0;
    }
    for (int key = 1; key < key_count; ++key) lower[key] = lower[key - 1] + counts[key - 1];
    const Array given(context(), from_integers(SCL_S32, keys));
    Array found;
    ok(scl_key_bounds(nullptr, nullptr, found.out(), given, key_count, SCL_UNSORTED));
    EXPECT_TRUE(same(found.read(), from_integers(SCL_U32, counts)));
    Array starts;
    ok(scl_key_bounds(starts.out(), nullptr, nullptr, given, key_count, SCL_UNSORTED));
    EXPECT_TRUE(same(starts.read(), from_integers(SCL_U32, lower)));
  }
}

TEST_P(SortedData, MergeAndSets) {
  size_t turn = 0;
  for (const scl_dtype type : {SCL_F32, SCL_S8, SCL_F64}) {
    for (const Fill fill : {Fill::kExtremes, Fill::kZipf, Fill::kSprinkled}) {
      for (const Dims& sizes : {Dims{0, 0}, Dims{0, 9}, Dims{9, 0}, Dims{3001, 1777}}) {
        const Ordering& ordering = kDirections[++turn % 3];
        check_merge_and_sets(sorted_copy(generate(type, {sizes[0]}, fill, 1), ordering),
                             sorted_copy(generate(type, {sizes[1]}, fill, 2), ordering), ordering);
      }
    }
  }
}

TEST_P(SortedData, IsSorted) {
  for (const scl_dtype type : kKeyTypes) {
    for (const Ordering& ordering : kDirections) {
      const Data keys = generate(type, {700, 3}, Fill::kExtremes);
      EXPECT_TRUE(is_sorted(sorted_copy(keys, ordering), ordering));
      EXPECT_FALSE(is_sorted(keys, ordering));
    }
  }
  const Data lines = from_numbers(SCL_S32, {1, 5, 2, 6}, {2, 2});
  EXPECT_TRUE(is_sorted(lines) && is_sorted(lines, {1}) && is_sorted(Data(SCL_F32, {0, 2})));
  EXPECT_FALSE(is_sorted(lines, {SCL_ALL_DIMS}));
  for (const int64_t wrong : {1, 8, 2048, 16384, 39999}) {
    Integers keys = iota(40000, 1);
    keys[wrong] = 0;
    EXPECT_FALSE(is_sorted(from_integers(SCL_U32, keys))) << wrong;
  }
}

RUN_ON_EACH(SortedData, composite_setups());

class SearchPaths : public SetupTest {};

TEST_P(SearchPaths, AreTaken) {
  const Array keys(context(), sorted_copy(generate(SCL_F32, {5003}, Fill::kNormal)));
  const auto log_for = [&](int64_t count) {
    return context().log_of([&] {
      ok(scl_search_sorted(Array().out(), keys, keys.view(0, {count}, {1}), SCL_LOWER,
                           SCL_ASCENDING, 0));
    });
  };
  EXPECT_THAT(log_for(6), HasSubstr("plain search"));
  EXPECT_THAT(log_for(3000), HasSubstr("tree search"));
}

RUN_ON(SearchPaths, kComposite);

TEST(SortedCalls, BadOnesAreRefused) {
  const Context context(kHost);
  const Array reals(context, SCL_F32, {4});
  const Array integers(context, SCL_U32, {4});
  Array out;
  const auto search = [&](scl_array sorted, scl_array queries, int side) {
    return scl_search_sorted(out.out(), sorted, queries, scl_side(side), SCL_ASCENDING, 0);
  };
  EXPECT_TRUE(
      refused(search(reals, integers, 0), SCL_ERR_TYPE, "queries has type u32 but sorted has f32"));
  EXPECT_TRUE(refused(search(reals, reals, 2), SCL_ERR_ARGUMENT, "side is 2"));
  EXPECT_TRUE(refused(search(Array(context, SCL_F32, {4, 2}), reals, 0), SCL_ERR_SHAPE,
                      "dims after the first"));
  const auto bound = [&](scl_array keys, int64_t count) {
    return scl_key_bounds(out.out(), nullptr, nullptr, keys, count, 0);
  };
  EXPECT_TRUE(refused(bound(reals, 1), SCL_ERR_TYPE, "must hold integers"));
  EXPECT_TRUE(refused(bound(integers, -1), SCL_ERR_ARGUMENT, "key_count is -1"));
  EXPECT_TRUE(refused(bound(integers, INT64_MAX), SCL_ERR_SHAPE, "overflows"));
  EXPECT_TRUE(
      refused(scl_merge(out.out(), nullptr, reals, integers, reals, nullptr, SCL_ASCENDING, 0),
              SCL_ERR_ARGUMENT, "b_values is NULL"));
  EXPECT_TRUE(refused(scl_set_union(out.out(), reals, reals, SCL_ASCENDING, SCL_INTO),
                      SCL_ERR_ARGUMENT, "SCL_INTO"));
  EXPECT_TRUE(refused(scl_is_sorted(nullptr, reals, 0, SCL_ASCENDING, 0), SCL_ERR_ARGUMENT,
                      "sorted is NULL"));
}

}  // namespace
}  // namespace test
