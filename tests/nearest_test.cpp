// scl_knn, against scores in long double.
#include "support/arrayfire_file.h"
#include "support/checks.h"

namespace test {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr scl_metric kMetrics[] = {SCL_SQUARED_L2, SCL_INNER_PRODUCT, SCL_COSINE};

// Normal about +centre and -centre in turn.
Data clusters(scl_dtype type, const Dims& dims, double centre, uint64_t seed) {
  Data data(type, dims);
  std::mt19937_64 random(seed);
  std::normal_distribution<> normal;
  for (int64_t i = 0; i < data.size(); ++i)
    data.set_number(i, normal(random) + (i / dims[0] % 2 == 0 ? centre : -centre));
  return data;
}

class Nearest : public SetupTest {
 protected:
  struct Found {
    Data scores, indices;
    std::string log;
  };

  Found search(const Data& points, const Data& queries, int64_t k, scl_metric metric) const {
    Array scores;
    Array indices;
    const std::string log = context().log_of([&] {
      ok(scl_knn(scores.out(), indices.out(), Array(context(), points),
                 awkward_view(context(), queries), k, metric, 0));
    });
    return {scores.read(), indices.read(), log};
  }

  // Each score is within the documented bound, the scores are in order, and no point that was left
  // out is nearer by more than the bound. Returns the log.
  std::string check(const Data& points, const Data& queries, int64_t k, scl_metric metric) const {
    SCOPED_TRACE(testing::Message() << points.describe() << ", k " << k << ", metric " << metric);
    const Found found = search(points, queries, k, metric);
    const int64_t features = points.dims[0];
    const int64_t count = points.dims[1];
    k = std::min(k, count);
    EXPECT_EQ(found.indices.dims, (Dims{k, queries.dims[1]}));
    const long double unit = (features + 4) * (points.type == SCL_F64 ? 0x1p-53L : 0x1p-24L);
    const long double sign = metric == SCL_SQUARED_L2 ? 1 : -1;
    std::vector<long double> table;
    for (int64_t i = 0; i < points.size(); ++i) table.push_back(points.number(i));
    for (int64_t q = 0; q < queries.dims[1] && k > 0; ++q) {
      std::vector<long double> query;
      for (int64_t f = 0; f < features; ++f) query.push_back(queries.number(q * features + f));
      std::map<int64_t, int64_t> ranks;
      for (int64_t i = q * k; i < (q + 1) * k; ++i) {
        ranks[int64_t(found.indices.bits(i))] = i;
        if (i == q * k) continue;
        EXPECT_LT(std::pair(sign * found.scores.number(i - 1), found.indices.bits(i - 1)),
                  std::pair(sign * found.scores.number(i), found.indices.bits(i)));
      }
      for (int64_t p = 0; p < count; ++p) {
        long double distance = 0;
        long double product = 0;
        long double norms[2] = {};
        for (int64_t f = 0; f < features; ++f) {
          const long double x = table[p * features + f];
          distance += (x - query[f]) * (x - query[f]);
          product += x * query[f];
          norms[0] += x * x;
          norms[1] += query[f] * query[f];
        }
        const long double lengths = std::sqrt(norms[0] * norms[1]);
        const long double scores[] = {distance, product, lengths == 0 ? 0 : product / lengths};
        const long double bounds[] = {unit * distance, unit * lengths, 3 * unit};
        const auto rank = ranks.find(p);
        const bool holds =
            rank != ranks.end()
                ? std::abs(found.scores.number(rank->second) - scores[metric]) <= bounds[metric]
                : sign * scores[metric] + bounds[metric] >=
                      sign * found.scores.number(q * k + k - 1);
        if (holds) continue;
        ADD_FAILURE() << "query " << q << " and point " << p << ", whose score is "
                      << scores[metric];
        return found.log;
      }
    }
    return found.log;
  }

  bool is_forced() const { return GetParam().name == "composite"; }
};

TEST_P(Nearest, EveryMetric) {
  for (const scl_dtype type : {SCL_F32, SCL_F64}) {
    if (type == SCL_F64 && !is_thorough(GetParam())) continue;
    for (const scl_metric metric : kMetrics) {
      const std::string log =
          check(clusters(type, {37, 3001}, 0, 1), clusters(type, {37, 45}, 0, 2), 5, metric);
      if (is_forced())
        EXPECT_THAT(log, testing::AllOf(HasSubstr("by GEMM"), Not(HasSubstr("too many"))));
    }
  }
}

TEST_P(Nearest, PointsOf16BitsAreReadAsTheyAre) {
  for (const scl_dtype type : {SCL_F16, SCL_BF16}) {
    Data points = clusters(type, {37, 3001}, 0, 1);
    for (int64_t i = 0; i < 37; ++i) points.set_number(i, 0x1p-24L * i);  // subnormal in f16
    for (const scl_metric metric : kMetrics) {
      const Data queries = clusters(metric == SCL_COSINE ? type : SCL_F32, {37, 45}, 0, 2);
      const std::string log = check(points, queries, 5, metric);
      if (is_forced()) EXPECT_THAT(log, HasSubstr("by GEMM"));
    }
    check(points, clusters(type, {37, 1}, 0, 2), 3001, SCL_INNER_PRODUCT);
    check(Data(type, {0, 5}), Data(type, {0, 2}), 2, SCL_COSINE);

    const Data odd = from_numbers(type, {NAN, -INFINITY, INFINITY, 1}, {1, 4});
    const Found found = search(odd, from_numbers(SCL_F32, {2}), 3, SCL_INNER_PRODUCT);
    EXPECT_TRUE(same(found.scores, from_numbers(SCL_F32, {INFINITY, 2, -INFINITY})));
  }
}

// A copy as f32 would be twice as large as they are.
TEST_P(Nearest, PointsOf16BitsAreNotCopied) {
  const Array points(context(), Data(SCL_F16, {512, 4000}));
  const Array query(context(), Data(SCL_F32, {512}));
  ok(scl_context_trim(context()));
  const uint64_t before = context().memory(SCL_MEMORY_PEAK);
  if (is_forced()) ok(scl_context_set_memory_limit(context(), before + 512 * 4000 * 2));
  ok(scl_knn(Array().out(), nullptr, points, query, 1, SCL_SQUARED_L2, 0));
  ok(scl_context_set_memory_limit(context(), SCL_NO_MEMORY_LIMIT));
  EXPECT_LE(context().memory(SCL_MEMORY_PEAK) - before, 512 * 4000 * 2);
}

TEST_P(Nearest, AnyKAndSize) {
  for (const int64_t k : {0, 1, 40, 700, 701}) {
    check(clusters(SCL_F32, {3, 700}, 0, 1), clusters(SCL_F32, {3, k % 2 == 0 ? 19 : 1}, 0, 2), k,
          SCL_SQUARED_L2);
  }
  for (const Dims& sizes : {Dims{0, 5, 2}, Dims{4, 0, 2}, Dims{4, 5, 0}, Dims{1, 9000, 3}}) {
    check(clusters(SCL_F32, {sizes[0], sizes[1]}, 0, 1),
          clusters(SCL_F32, {sizes[0], sizes[2]}, 0, 2), 2, SCL_COSINE);
  }
}

TEST_P(Nearest, ClustersFarFromTheOriginLoseNoNeighbour) {
  const Data points = clusters(SCL_F32, {128, 4000}, 1000, 1);
  const std::string log = check(points, clusters(SCL_F32, {128, 40}, 1000, 2), 10, SCL_SQUARED_L2);
  if (is_forced()) EXPECT_THAT(log, HasSubstr("40 queries have too many candidates"));
  // Nearer in, the bounds decide for some queries and not for others.
  for (const double centre : {10, 20, 30, 50}) {
    check(clusters(SCL_F32, {128, 2000}, centre, 1), clusters(SCL_F32, {128, 20}, centre, 2), 10,
          SCL_SQUARED_L2);
  }
}

TEST_P(Nearest, TiesGoToTheLowerIndex) {
  for (const int64_t period : {7, 1009}) {
    const Data distinct = clusters(SCL_F32, {20, period}, 0, 1);
    Data points = gather_view(distinct, 0, {20, period, 3100 / period}, {1, 20, 0});
    points.dims = {20, points.size() / 20};
    for (const scl_metric metric : {SCL_SQUARED_L2, SCL_COSINE}) {
      const Found found = search(points, gather_view(distinct, 20 * 5, {20}, {1}), 2, metric);
      EXPECT_TRUE(same(found.indices, from_integers(SCL_U32, {5, 5 + period})));
    }
  }
}

TEST_P(Nearest, NansComeLastAndHugeOrTinyNumbersAreFound) {
  Data points = clusters(SCL_F32, {2, 2000}, 0, 1);
  const auto set = [&](int64_t p, long double x, long double y) {
    points.set_number(2 * p, x);
    points.set_number(2 * p + 1, y);
  };
  set(0, NAN, 0);
  set(1500, 1e30, -1e30);
  set(1600, 1e-21, 7e-22);
  set(1700, 0, 0);
  const auto first = [&](const std::vector<long double>& query, scl_metric metric) {
    return search(points, from_numbers(SCL_F32, query), 1, metric).indices.bits(0);
  };
  EXPECT_EQ(first({1e30, -1e30}, SCL_SQUARED_L2), 1500U);
  EXPECT_EQ(first({1e10, 0}, SCL_INNER_PRODUCT), 1500U);
  EXPECT_EQ(first({0, 0}, SCL_COSINE), 1U);
  EXPECT_EQ(first({NAN, 0}, SCL_SQUARED_L2), 0U);
  for (const scl_metric metric : kMetrics) {
    const Found all = search(points, from_numbers(SCL_F32, {1, 1}), 2000, metric);
    EXPECT_EQ(all.indices.bits(1999), 0U);
    const Found few = search(points, from_numbers(SCL_F32, {1, 1}), 3, metric);
    EXPECT_TRUE(same(few.indices, slice_along(all.indices, 0, 0, 3)));
  }
}

TEST_P(Nearest, ArrayFireFile) {
  REQUIRE_TEST_DATA();
  const ArrayFireFile file("nearest_neighbour/ssd_100_1000_dim0.test");
  const auto input = [&](int i) {
    return from_numbers(SCL_F32, {file.inputs[i].begin(), file.inputs[i].end()}, file.shapes[i]);
  };
  const Found found = search(input(1), input(0), 1, SCL_SQUARED_L2);
  ASSERT_EQ(found.indices.size(), int64_t(file.results[0].size()));
  for (int64_t q = 0; q < found.indices.size(); ++q) {
    EXPECT_EQ(found.indices.number(q) + 1, file.results[0][q]);
    EXPECT_NEAR(found.scores.number(q), file.results[1][q], 1e-5 * file.results[1][q]);
  }
}

RUN_ON_EACH(Nearest, composite_setups());

TEST(NearestCalls, BadOnesAreRefused) {
  const Context context(kHost);
  const Array points(context, Data(SCL_F32, {4, 9}));
  const auto call = [&](scl_array table, scl_array queries, int64_t k, int metric) {
    return scl_knn(Array().out(), nullptr, table, queries, k, scl_metric(metric), 0);
  };
  EXPECT_TRUE(refused(call(points, points, -1, 0), SCL_ERR_ARGUMENT, "k is -1"));
  EXPECT_TRUE(refused(call(points, points, 1, 3), SCL_ERR_ARGUMENT, "metric is 3"));
  EXPECT_TRUE(refused(call(Array(context, SCL_S16, {4}), points, 1, 0), SCL_ERR_TYPE,
                      "points has type s16"));
  EXPECT_TRUE(refused(call(points, Array(context, SCL_F64, {4}), 1, 0), SCL_ERR_TYPE,
                      "queries has type f64"));
  EXPECT_TRUE(refused(call(points, Array(context, SCL_F32, {5}), 1, 0), SCL_ERR_SHAPE,
                      "queries has 5 features"));
  EXPECT_TRUE(refused(call(Array(context, SCL_F32, {4, 2, 2}), points, 1, 0), SCL_ERR_SHAPE,
                      "points has shape"));
}

}  // namespace
}  // namespace test
