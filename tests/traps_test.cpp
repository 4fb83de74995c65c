// Faults that users of other libraries have met. Each small input is also repeated into a line
// long enough to reach every path.
#include <climits>
#include <cmath>
#include <locale>

#include "support/setups.h"
#include "support/sort_checks.h"

namespace test {
namespace {

using Indices = std::vector<uint32_t>;

class Traps : public SetupTest {
 protected:
  void expect_indices(const Data& keys, scl_order order, const Indices& expected) const {
    Array values;
    Array indices;
    ok(scl_sort_index(values.out(), indices.out(), Array(context(), keys), 0, order, 0));
    const Data positions = Data::of(SCL_U32, expected);
    EXPECT_TRUE(same(indices.read(), positions));
    EXPECT_TRUE(same(values.read(), take_along(keys, positions, 0)));

    for (const int64_t copies : {1, 300, 5001}) {
      Data repeated = gather_view(keys, 0, {keys.size(), copies}, {1, 0});
      repeated.dims = {repeated.size()};
      check_all_sorts(context(), repeated, {0, order});
      check_all_sorts(context(), repeated, {0, order}, Placement::kInPlace);
    }
  }
};

TEST_P(Traps, ZerosAreEqualAndKeepTheirSigns) {
  for (const scl_dtype type : {SCL_F32, SCL_F64, SCL_F16, SCL_BF16}) {
    expect_indices(from_numbers(type, {0.0, -0.0, 0.0, -1}), SCL_ASCENDING, {3, 0, 1, 2});
  }
}

TEST_P(Traps, NansOfEitherSignAreGreatest) {
  for (const scl_dtype type : {SCL_F32, SCL_F64, SCL_F16, SCL_BF16}) {
    const Data keys = from_numbers(type, {-NAN, 1, -INFINITY, NAN, INFINITY});
    expect_indices(keys, SCL_ASCENDING, {2, 1, 4, 0, 3});
    expect_indices(keys, SCL_DESCENDING, {0, 3, 4, 1, 2});
  }
}

TEST_P(Traps, DescendingIsStable) {
  const Data keys = Data::of<int32_t>(SCL_S32, {1, 2, 1, 2});
  Array values;
  ok(scl_sort_by_key(nullptr, values.out(), Array(context(), keys),
                     Array(context(), Data::of(SCL_U32, Indices{0, 1, 2, 3})), 0, SCL_DESCENDING,
                     0));
  EXPECT_TRUE(same(values.read(), Data::of(SCL_U32, Indices{1, 3, 0, 2})));
  expect_indices(keys, SCL_DESCENDING, {1, 3, 0, 2});
}

TEST_P(Traps, DescendingIsNotNegation) {
  expect_indices(Data::of<int32_t>(SCL_S32, {INT_MIN, 5, -5, INT_MAX}), SCL_DESCENDING,
                 {3, 1, 2, 0});
  expect_indices(Data::of<uint32_t>(SCL_U32, {0, 5, UINT_MAX}), SCL_DESCENDING, {2, 1, 0});
  expect_indices(Data::of<int64_t>(SCL_S64, {INT64_MIN, 0, INT64_MAX}), SCL_DESCENDING, {2, 1, 0});
}

TEST_P(Traps, PaddingNeverPassesForData) {
  expect_indices(Data::of<uint32_t>(SCL_U32, {UINT_MAX, 1, UINT_MAX}), SCL_ASCENDING, {1, 0, 2});
  expect_indices(Data::of<uint64_t>(SCL_U64, {0, 0, 0, 0, 0}), SCL_DESCENDING, {0, 1, 2, 3, 4});
}

struct View {
  int64_t offset;
  Dims strides;
};

TEST_P(Traps, AnyOperandMayBeAView) {
  const Dims dims{2500, 3};
  const std::vector<View> writable = {
      {7, {1, 2500}}, {1, {2, 5003}}, {2499, {-1, 2500}}, {5000, {1, -2500}}, {0, {3, 1}}};
  std::vector<View> readable = writable;
  readable.insert(readable.end(), {{11, {1, 0}}, {11, {0, 1}}});
  const Data key_base = generate(SCL_F32, {16000}, Fill::kSprinkled);
  const Data value_base = generate(SCL_U32, {16000}, Fill::kUniformBits);

  for (size_t turn = 0; turn < 2 * readable.size(); ++turn) {
    SCOPED_TRACE(turn);
    const int dim = turn < readable.size() ? 0 : 1;
    const View in[2] = {readable[turn % readable.size()], readable[(turn + 3) % readable.size()]};
    const Data* bases[2] = {&key_base, &value_base};
    const View& out = writable[turn % writable.size()];
    const Array targets[2] = {{context(), key_base}, {context(), value_base}};
    Array keys_out = targets[0].view(out.offset, dims, out.strides);
    Array values_out = targets[1].view(out.offset, dims, out.strides);
    ok(scl_sort_by_key(keys_out.out(), values_out.out(),
                       Array(context(), key_base).view(in[0].offset, dims, in[0].strides),
                       Array(context(), value_base).view(in[1].offset, dims, in[1].strides), dim,
                       SCL_ASCENDING, SCL_INTO));

    // All of each target's storage is compared, so a stray write shows.
    const Data order =
        sorted_positions(gather_view(key_base, in[0].offset, dims, in[0].strides), {dim});
    for (int i = 0; i < 2; ++i) {
      const Data sorted =
          take_along(gather_view(*bases[i], in[i].offset, dims, in[i].strides), order, dim);
      EXPECT_TRUE(
          same(targets[i].read(), scatter_view(*bases[i], out.offset, out.strides, sorted)));
    }
  }
}

TEST_P(Traps, AViewSortsInPlace) {
  const Data base = generate(SCL_F32, {42001}, Fill::kSprinkled);
  for (const View& view : {View{13, {1}}, View{41000, {-2}}}) {
    const Data keys = gather_view(base, view.offset, {20000}, view.strides);
    const Array storage(context(), base);
    Array line = storage.view(view.offset, keys.dims, view.strides);
    ok(scl_sort(line.out(), line, 0, SCL_ASCENDING, SCL_INTO));
    const Data sorted = take_along(keys, sorted_positions(keys, {}), 0);
    EXPECT_TRUE(same(storage.read(), scatter_view(base, view.offset, view.strides, sorted)));
  }
}

TEST_P(Traps, SeventyThousandLines) {
  check_sort(context(), generate(SCL_U32, {9, 70000}, Fill::kUniformBits));
  check_sort_index(context(), generate(SCL_F32, {70000, 3}, Fill::kNormal), {1});
}

TEST_P(Traps, ContextsKeepTheirOwnKernels) {
  const Data keys = generate(SCL_U32, {1000}, Fill::kUniformBits);
  check_sort(context(), keys);
  for (int round = 0; round < 2; ++round) {
    const Context other(GetParam());
    check_sort(other, keys);
    check_sort(context(), keys);
  }
}

TEST_P(Traps, TheGlobalLocaleDoesNotMatter) {
  struct Grouping : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
  };
  const std::locale previous = std::locale::global(std::locale(std::locale(), new Grouping));
  const Context fresh(GetParam());
  EXPECT_NO_THROW(check_sort(fresh, generate(SCL_U32, {1000}, Fill::kUniformBits)));
  Array out;
  const scl_status status = scl_sort(out.out(), Array(fresh, SCL_U32, {1000}), 1, SCL_ASCENDING, 0);
  std::locale::global(previous);
  EXPECT_TRUE(refused(status, SCL_ERR_ARGUMENT, "[1000]"));
}

// The limit rises until the sort fits, so each of its allocations fails in turn.
TEST_P(Traps, RunningOutOfMemoryLosesNothing) {
  const Context limited(GetParam());
  const Data keys = generate(SCL_F32, {2, 10000}, Fill::kSprinkled);
  const Data values = generate(SCL_U32, keys.dims, Fill::kUniformBits);
  const Data positions = sorted_positions(keys, {1});
  for (const bool with_values : {false, true}) {
    ok(scl_context_set_memory_limit(limited, SCL_NO_MEMORY_LIMIT));
    Array key_array(limited, keys);
    Array value_array(limited, values);
    const uint64_t held = limited.memory(SCL_MEMORY_IN_USE);
    uint64_t limit = held;
    for (;; limit += 2000) {
      ok(scl_context_set_memory_limit(limited, limit));
      const scl_status status =
          scl_sort_by_key(key_array.out(), with_values ? value_array.out() : nullptr, key_array,
                          value_array, 1, SCL_ASCENDING, SCL_INTO);
      if (status == SCL_SUCCESS) break;
      ASSERT_TRUE(refused(status, SCL_ERR_NO_MEMORY, "memory limit"));
      ASSERT_EQ(limited.memory(SCL_MEMORY_IN_USE), held);
      ASSERT_TRUE(same(key_array.read(), keys));
      ASSERT_TRUE(same(value_array.read(), values));
    }
    EXPECT_GT(limit, held);
    EXPECT_TRUE(same(key_array.read(), take_along(keys, positions, 1)));
    EXPECT_TRUE(same(value_array.read(), with_values ? take_along(values, positions, 1) : values));
  }
}

RUN_ON_EACH(Traps, sort_paths());

}  // namespace
}  // namespace test
