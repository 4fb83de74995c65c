// Host data that is larger than the context's memory limit.
#include <gmock/gmock.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <functional>

#include "support/oracle.h"
#include "support/setups.h"

namespace test {
namespace {

using testing::HasSubstr;

// A C++ function as a progress function, which also keeps what it is told.
struct Watcher {
  static int call(double done, void* user) {
    auto& self = *static_cast<Watcher*>(user);
    self.reports.push_back(done);
    return self.cancels(self.reports.size() - 1) ? 1 : 0;
  }

  std::function<bool(size_t)> cancels = [](size_t) { return false; };
  std::vector<double> reports{};
};

Data positions_of(int64_t count) {
  Data positions(SCL_U32, {count});
  for (int64_t i = 0; i < count; ++i) positions.set_bits(i, uint64_t(i));
  return positions;
}

// Whether `positions` names every one of `original` once, and beside its key.
testing::AssertionResult pairs_survive(const Data& keys, const Data& positions,
                                       const Data& original) {
  const testing::AssertionResult all_there =
      same(take_along(positions, sorted_positions(positions, {}), 0), positions_of(keys.size()));
  return all_there ? same(keys, take_along(original, positions, 0)) : all_there;
}

class Large : public SetupTest {
 protected:
  void TearDown() override {
    if (!IsSkipped()) limit(SCL_NO_MEMORY_LIMIT);
    SetupTest::TearDown();
  }

  void limit(uint64_t bytes) const { ok(scl_context_set_memory_limit(context(), bytes)); }

  scl_status sort_pairs(Data& keys, Data& values, Watcher& watcher) const {
    return scl_large_sort_by_key(keys.bytes.data(), values.bytes.data(), context(),
                                 keys.bytes.data(), values.bytes.data(), keys.size(), keys.type,
                                 values.type, SCL_ASCENDING, 0, Watcher::call, &watcher);
  }

  // Apart and in place, alone and with values, if they have a type.
  void check_sorts(const Data& keys, const Ordering& by,
                   std::optional<scl_dtype> value_type = SCL_U32) const {
    SCOPED_TRACE(keys.describe());
    const Data positions = sorted_positions(keys, by);
    const Data sorted = take_along(keys, positions, 0);
    const Data values = generate(value_type.value_or(SCL_U8), keys.dims, Fill::kUniformBits, 7);
    for (const bool in_place : {false, true}) {
      Data out = in_place ? keys : Data(keys.type, keys.dims);
      ok(scl_large_sort(out.bytes.data(), context(), (in_place ? out : keys).bytes.data(),
                        keys.size(), keys.type, by.order, by.flags, nullptr, nullptr));
      EXPECT_TRUE(same(out, sorted));
      if (!value_type) continue;

      out = in_place ? keys : Data(keys.type, keys.dims);
      Data moved = in_place ? values : Data(values.type, keys.dims);
      ok(scl_large_sort_by_key(out.bytes.data(), moved.bytes.data(), context(),
                               (in_place ? out : keys).bytes.data(),
                               (in_place ? moved : values).bytes.data(), keys.size(), keys.type,
                               values.type, by.order, by.flags, nullptr, nullptr));
      EXPECT_TRUE(same(out, sorted));
      EXPECT_TRUE(same(moved, take_along(values, positions, 0)));
    }
  }

  void check_topk(const Data& keys, const Ordering& by, const std::vector<int64_t>& ks) const {
    const Data positions = sorted_positions(keys, by, SCL_S64);
    for (const int64_t k : ks) {
      SCOPED_TRACE(keys.describe() + ", k = " + std::to_string(k));
      const Data expected = slice_along(positions, 0, 0, std::min(k, keys.size()));
      Data values(keys.type, expected.dims);
      Data indices(SCL_S64, expected.dims);
      ok(scl_large_topk(values.bytes.data(), reinterpret_cast<int64_t*>(indices.bytes.data()),
                        context(), keys.bytes.data(), keys.size(), keys.type, k, by.order, by.flags,
                        nullptr, nullptr));
      EXPECT_TRUE(same(indices, expected));
      EXPECT_TRUE(same(values, take_along(keys, expected, 0)));
    }
  }
};

// Stages of an odd size, which slices and elements straddle.
const Setup kStagedHost{"staged_host", Setup::kMappedHost, "staging_bytes=5001"};
RUN_ON_EACH(Large, with_default_on_a_gpu({kHost, kStagedHost}));

TEST_P(Large, SortsEveryTypeInBothOrders) {
  for (const scl_dtype type : kKeyTypes) {
    limit(uint64_t{40000} * facts(type).bytes + 60000);
    const Data keys = generate(type, {50001}, Fill::kSprinkled);
    check_sorts(keys, {}, SCL_U16);
    check_sorts(keys, {0, SCL_DESCENDING}, std::nullopt);
  }
}

TEST_P(Large, KeepsZerosAndNansInInputOrder) {
  limit(400000);
  for (const scl_dtype type : {SCL_F16, SCL_F32, SCL_F64}) {
    const Data keys = generate(type, {60000}, Fill::kExtremes);
    check_sorts(keys, {}, SCL_C64);
    check_sorts(keys, {0, SCL_DESCENDING, SCL_NAN_LAST}, SCL_U8);
  }
}

TEST_P(Large, SortsEveryDistribution) {
  limit(160000);
  for (const Fill fill : all_fills()) check_sorts(generate(SCL_U32, {40003}, fill), {});
}

TEST_P(Large, SortsLengthsAroundBlocksAndPieces) {
  limit(140000);
  for (const int64_t count : {0, 1, 2, 7, 4095, 4096, 4097, 8192, 8193, 17000, 32768}) {
    check_sorts(generate(SCL_F32, {count}, Fill::kSprinkled), {});
  }
}

TEST_P(Large, MergesInSeveralPassesWithinTheLimit) {
  limit(130000);
  ok(scl_context_trim(context()));
  const Data keys = generate(SCL_U32, {150000}, Fill::kZipf);
  EXPECT_THAT(context().log_of([&] { check_sorts(keys, {}); }), HasSubstr("large sort, 4 passes"));
  EXPECT_LE(context().memory(SCL_MEMORY_PEAK), 130000);
}

TEST_P(Large, TakesOnePassWhereAllFits) {
  const Data keys = generate(SCL_F32, {50000}, Fill::kSprinkled);
  const std::string log = context().log_of([&] { check_sorts(keys, {}); });
  EXPECT_THAT(log, HasSubstr("1 passes over 1 pieces"));
  check_topk(keys, {}, {1, 30000, 50000});
}

TEST_P(Large, SelectsAnyK) {
  limit(600000);
  const std::string log = context().log_of([&] {
    for (const Fill fill : {Fill::kSprinkled, Fill::kExtremes, Fill::kSorted, Fill::kAllEqual}) {
      const Data keys = generate(SCL_F32, {60001}, fill);
      check_topk(keys, {}, {0, 1, 100, 1000, 40000, 70000});
      check_topk(keys, {0, SCL_DESCENDING}, {100, 5000});
    }
    for (const scl_dtype type : {SCL_S8, SCL_BF16, SCL_S64}) {
      check_topk(generate(type, {40000}, Fill::kNormal), {0, SCL_DESCENDING, SCL_NAN_LAST},
                 {64, 9000});
    }
  });
  EXPECT_THAT(log, HasSubstr("large top-k, pieces of"));
  EXPECT_THAT(log, HasSubstr("large top-k, sorting candidates"));
}

TEST_P(Large, SelectsValuesOrIndicesAlone) {
  const std::vector<int32_t> keys = {4, -2, 9, -2};
  std::vector<int32_t> values(2);
  std::vector<int64_t> indices(2);
  ok(scl_large_topk(values.data(), nullptr, context(), keys.data(), 4, SCL_S32, 2, SCL_DESCENDING,
                    0, nullptr, nullptr));
  ok(scl_large_topk(nullptr, indices.data(), context(), keys.data(), 4, SCL_S32, 2, SCL_ASCENDING,
                    0, nullptr, nullptr));
  EXPECT_THAT(values, testing::ElementsAre(9, 4));
  EXPECT_THAT(indices, testing::ElementsAre(1, 3));
}

TEST_P(Large, LosesNothingWhereverItIsCancelled) {
  limit(130000);
  const Data original = generate(SCL_U32, {26001}, Fill::kUniformBits);
  for (size_t stop = 0;; ++stop) {
    Data keys = original;
    Data values = positions_of(keys.size());
    Watcher watcher{[&](size_t report) { return report == stop; }};
    const scl_status status = sort_pairs(keys, values, watcher);
    ASSERT_TRUE(pairs_survive(keys, values, original)) << "at report " << stop;
    ASSERT_EQ(watcher.reports.size(), stop + 1);
    if (watcher.reports.back() < 1) {
      ASSERT_TRUE(refused(status, SCL_ERR_CANCELLED, "progress cancelled"));
      continue;
    }
    ok(status);
    EXPECT_TRUE(same(values, sorted_positions(original, {})));
    EXPECT_GT(stop, 15);
    EXPECT_EQ(watcher.reports.front(), 0);
    EXPECT_TRUE(std::is_sorted(watcher.reports.begin(), watcher.reports.end()));
    break;
  }
}

TEST_P(Large, LosesNothingWhereverMemoryRunsOut) {
  const Data original = generate(SCL_U32, {26001}, Fill::kUniformBits);
  int failures = 0;
  for (size_t stop = 0; stop < 16; ++stop) {
    limit(130000);
    Data keys = original;
    Data values = positions_of(keys.size());
    Watcher watcher{[&](size_t report) {
      if (report == stop) limit(1000);
      return false;
    }};
    failures += sort_pairs(keys, values, watcher) == SCL_ERR_NO_MEMORY ? 1 : 0;
    ASSERT_TRUE(pairs_survive(keys, values, original)) << "at report " << stop;
  }
  // Kernels sort such small pieces on chip, so once they have begun they need no more memory.
  EXPECT_GT(failures, GetParam().engine == Setup::kKernels ? 0 : 10);
}

TEST_P(Large, CancelsTopK) {
  limit(600000);
  const Data keys = generate(SCL_F32, {60000}, Fill::kNormal);
  std::vector<float> values(20000);
  for (const int64_t k : {10, 20000}) {
    Watcher watcher{[](size_t report) { return report == 2; }};
    EXPECT_TRUE(refused(scl_large_topk(values.data(), nullptr, context(), keys.bytes.data(), 60000,
                                       SCL_F32, k, SCL_ASCENDING, 0, Watcher::call, &watcher),
                        SCL_ERR_CANCELLED, "progress cancelled"));
  }
}

TEST_P(Large, ShrinksItsPiecesWhenMemoryIsTakenMeanwhile) {
  limit(2000000);
  // The plan is logged once it is made, and before anything is allocated for it.
  const scl_log_function lower_limit = [](const char* /*line*/, void* handle) {
    scl_context_set_memory_limit(static_cast<scl_context>(handle), 200000);
  };
  ok(scl_context_set_log(context(), lower_limit, scl_context(context())));
  check_sorts(generate(SCL_U32, {100000}, Fill::kUniformBits), {}, std::nullopt);
  ok(scl_context_set_log(context(), nullptr, nullptr));
  EXPECT_EQ(context().memory(SCL_MEMORY_LIMIT), 200000);
}

TEST_P(Large, SortsAMappedFileAtAnOddAddress) {
  limit(300000);
  const Data keys = generate(SCL_F64, {70000}, Fill::kSprinkled);
  const size_t bytes = keys.bytes.size();
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::tmpfile(), std::fclose);
  const int descriptor = fileno(file.get());
  ASSERT_EQ(pwrite(descriptor, keys.bytes.data(), bytes, 3), bytes);
  const Data expected = take_along(keys, sorted_positions(keys, {}), 0);

  for (const int access : {PROT_READ, PROT_READ | PROT_WRITE}) {
    auto* mapped = static_cast<char*>(mmap(nullptr, bytes + 3, access, MAP_SHARED, descriptor, 0));
    ASSERT_NE(mapped, MAP_FAILED);
    Data out(SCL_F64, keys.dims);
    ok(scl_large_sort(access == PROT_READ ? static_cast<void*>(out.bytes.data()) : mapped + 3,
                      context(), mapped + 3, keys.size(), SCL_F64, SCL_ASCENDING, 0, nullptr,
                      nullptr));
    munmap(mapped, bytes + 3);
    if (access != PROT_READ) ASSERT_EQ(pread(descriptor, out.bytes.data(), bytes, 3), bytes);
    EXPECT_TRUE(same(out, expected));
  }
}

TEST_P(Large, RefusesBadCalls) {
  std::vector<int64_t> data(16);
  int64_t* a = data.data();
  int64_t* b = a + 4;
  const auto sort = [&](void* out, const void* in, int64_t count, scl_dtype type = SCL_S64,
                        scl_flags flags = 0) {
    return scl_large_sort(out, context(), in, count, type, SCL_ASCENDING, flags, nullptr, nullptr);
  };
  EXPECT_TRUE(refused(sort(nullptr, a, 4), SCL_ERR_ARGUMENT, "out is NULL"));
  EXPECT_TRUE(refused(sort(a, nullptr, 4), SCL_ERR_ARGUMENT, "in is NULL"));
  EXPECT_TRUE(refused(sort(a, a, -1), SCL_ERR_SHAPE, "count is -1"));
  EXPECT_TRUE(refused(sort(a, a, INT64_MAX), SCL_ERR_SHAPE, "overflows"));
  EXPECT_TRUE(refused(sort(a, a, 4, SCL_C32), SCL_ERR_TYPE, "type is c32"));
  EXPECT_TRUE(refused(sort(a, a, 4, scl_dtype(77)), SCL_ERR_ARGUMENT, "type is 77"));
  EXPECT_TRUE(refused(sort(a, a, 4, SCL_S64, SCL_INTO), SCL_ERR_ARGUMENT, "SCL_INTO"));
  EXPECT_TRUE(refused(sort(a + 3, a, 4), SCL_ERR_ARGUMENT, "out shares bytes with in"));
  ok(sort(b, a, 4));

  const auto by_key = [&](void* keys_out, void* values_out) {
    return scl_large_sort_by_key(keys_out, values_out, context(), a, b, 4, SCL_S64, SCL_S64,
                                 SCL_ASCENDING, 0, nullptr, nullptr);
  };
  EXPECT_TRUE(refused(by_key(b, a), SCL_ERR_ARGUMENT, "keys_out shares bytes with values"));
  EXPECT_TRUE(refused(by_key(a + 8, a + 9), SCL_ERR_ARGUMENT, "shares bytes with keys_out"));
  EXPECT_TRUE(refused(by_key(a, a + 8), SCL_ERR_ARGUMENT, "only one of"));

  const auto topk = [&](void* values, int64_t* indices, int64_t k) {
    return scl_large_topk(values, indices, context(), a, 4, SCL_S64, k, SCL_ASCENDING, 0, nullptr,
                          nullptr);
  };
  EXPECT_TRUE(refused(topk(b, nullptr, -1), SCL_ERR_ARGUMENT, "k is -1"));
  EXPECT_TRUE(refused(topk(nullptr, nullptr, 1), SCL_ERR_ARGUMENT, "no output is wanted"));
  EXPECT_TRUE(refused(topk(a, nullptr, 1), SCL_ERR_ARGUMENT, "values shares bytes with in"));
  EXPECT_TRUE(refused(topk(b, b + 1, 2), SCL_ERR_ARGUMENT, "indices shares bytes with values"));

  limit(100);
  EXPECT_TRUE(refused(sort(a, a, 16), SCL_ERR_NO_MEMORY, "a memory limit of 100"));
}

// Kernels beside the copies. The radix path's are the ones that the other tests compile anyway.
class LargeOnKernels : public Large {};
RUN_ON(LargeOnKernels, kRadix);

TEST_P(LargeOnKernels, SortsInPieces) {
  limit(250000);
  const Data keys = generate(SCL_F32, {40001}, Fill::kSprinkled);
  EXPECT_THAT(context().log_of([&] { check_sorts(keys, {}); }), HasSubstr("large sort, 2 passes"));
}

TEST(Layering, SetsTheMessageAndFindsAnArraysContext) {
  EXPECT_EQ(scl_set_error(SCL_ERR_SHAPE, "outer", "a cause"), SCL_ERR_SHAPE);
  EXPECT_EQ(scl_set_error(SCL_ERR_TYPE, "outermost", scl_last_error()), SCL_ERR_TYPE);
  EXPECT_STREQ(scl_last_error(), "outermost: outer: a cause");
  EXPECT_TRUE(
      refused(scl_set_error(SCL_ERR_TYPE, "f", nullptr), SCL_ERR_ARGUMENT, "cause is NULL"));

  const Array array(Context(kHost), SCL_U8, {1000});
  scl_context found = nullptr;
  ok(scl_array_context(&found, array));
  uint64_t in_use = 0;
  ok(scl_context_memory(&in_use, found, SCL_MEMORY_IN_USE));
  EXPECT_EQ(in_use, 1024);
  ok(scl_context_release(found));
}

}  // namespace
}  // namespace test
