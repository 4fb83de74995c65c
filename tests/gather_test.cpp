// scl_gather, and scl_lexsort, whose result it applies.
#include "support/checks.h"

namespace test {
namespace {

int64_t product_of(const Dims& dims) {
  return std::accumulate(dims.begin(), dims.end(), int64_t{1}, std::multiplies<>());
}

class Gather : public SetupTest {
 protected:
  Data gather(const Data& in, const Data& indices, int dim) const {
    Array out;
    ok(scl_gather(out.out(), awkward_view(context(), in), awkward_view(context(), indices), dim,
                  0));
    return out.read();
  }
};

TEST_P(Gather, SlicesAndElementsAlongEveryDim) {
  size_t turn = 0;
  for (const scl_dtype type : {SCL_B8, SCL_F16, SCL_F32, SCL_C32, SCL_C64}) {
    const Data in = generate(type, {4, 300, 5}, Fill::kUniformBits);
    for (int dim = 0; dim < 3; ++dim) {
      const scl_dtype index_type = kIndexTypes[++turn % 4];
      Dims dims = in.dims;
      dims[dim] = 17;
      const Data each =
          from_integers(index_type, random_integers(product_of(dims), in.dims[dim], turn), dims);
      EXPECT_TRUE(same(gather(in, each, dim), take_along(in, each, dim)));
      const Data slices = from_integers(index_type, random_integers(17, in.dims[dim], turn));
      Dims strides(3, 0);
      strides[dim] = 1;
      EXPECT_TRUE(same(gather(in, slices, dim),
                       take_along(in, gather_view(slices, 0, dims, strides), dim)));
    }
  }
}

TEST_P(Gather, ShapesThatCouldBeReadTwoWays) {
  const Data in = from_numbers(SCL_F32, {0, 1, 10, 11, 20, 21}, {2, 3});
  const auto indices = [](const Integers& values, const Dims& dims) {
    return from_integers(SCL_U32, values, dims);
  };
  EXPECT_TRUE(same(gather(in, indices({2, 0}, {2, 1}), 1), from_numbers(SCL_F32, {20, 1}, {2, 1})));
  EXPECT_TRUE(
      same(gather(in, indices({2, 0}, {2}), 1), from_numbers(SCL_F32, {20, 21, 0, 1}, {2, 2})));
  EXPECT_TRUE(
      same(gather(in, indices({2, 0}, {1, 2}), 1), from_numbers(SCL_F32, {20, 21, 0, 1}, {2, 2})));
  EXPECT_TRUE(same(gather(from_numbers(SCL_F32, {5, 6}, {2, 1}), indices({1, 0, 1}, {1, 3}), 0),
                   from_numbers(SCL_F32, {6, 5, 6}, {1, 3})));
  EXPECT_TRUE(same(gather(in, indices({}, {0}), 1), Data(SCL_F32, {2, 0})));
}

TEST_P(Gather, TheFirstWrongIndexIsNamed) {
  const Array in(context(), generate(SCL_F32, {9, 2}, Fill::kNormal));
  const auto call = [&](scl_array source, const Data& indices, scl_flags flags = 0) {
    return scl_gather(Array().out(), source, Array(context(), indices), 0, flags);
  };
  EXPECT_TRUE(
      refused(call(in, from_integers(SCL_S32, {0, -1, 9})), SCL_ERR_ARGUMENT, "indices[1] is -1 "));
  EXPECT_TRUE(refused(call(in, from_integers(SCL_U64, {0, 8, 9, 10}, {2, 2})), SCL_ERR_ARGUMENT,
                      "indices[0, 1] is 9 but must be at least 0 and below the line's length, 9"));
  Integers many(100000);
  many[99999] = many[70001] = 77;
  EXPECT_TRUE(
      refused(call(in, from_integers(SCL_U32, many)), SCL_ERR_ARGUMENT, "indices[70001] is 77 "));
  EXPECT_TRUE(
      refused(call(Array(context(), SCL_F32, {0}), from_integers(SCL_U32, {0}), SCL_TRUSTED),
              SCL_ERR_ARGUMENT, "indices[0] is 0 "));
  EXPECT_TRUE(refused(call(in, Data(SCL_U32, {2, 3})), SCL_ERR_SHAPE, "indices has shape [2, 3]"));
  EXPECT_TRUE(refused(call(in, Data(SCL_U16, {2})), SCL_ERR_TYPE, "indices has type u16"));
}

TEST_P(Gather, TrustedWrongIndicesStayInBounds) {
  const Fenced in(context(), generate(SCL_F32, {100}, Fill::kNormal));
  for (const scl_dtype type : kIndexTypes) {
    Fenced out(context(), Data(SCL_F32, {6}));
    ok(scl_gather(
        out.array.out(), in.array,
        Array(context(), from_integers(type, {-1, 100, 2000, INT32_MAX, INT32_MIN, INT64_MAX})), 0,
        SCL_INTO | SCL_TRUSTED));
    EXPECT_TRUE(out.fence_stands());
    EXPECT_FALSE(out.holds_fence());
  }
}

TEST_P(Gather, AFlagSaysWhichReadingIsMeant) {
  const Array in(context(), from_integers(SCL_U32, {10, 11, 20, 21, 30, 31}, {2, 3}));
  const Array indices(context(), from_integers(SCL_U32, {2, 0}, {2, 1}));
  Array slices;
  Array elements;
  ok(scl_gather(slices.out(), in, indices, 1, SCL_SLICES));
  ok(scl_gather(elements.out(), in, indices, 1, SCL_PER_LINE));
  EXPECT_TRUE(same(slices.read(), from_integers(SCL_U32, {30, 31, 10, 11}, {2, 2})));
  EXPECT_TRUE(same(elements.read(), from_integers(SCL_U32, {30, 11}, {2, 1})));
  Array out;
  EXPECT_TRUE(refused(scl_gather(out.out(), in, indices, 1, SCL_SLICES | SCL_PER_LINE),
                      SCL_ERR_ARGUMENT, "both"));
  EXPECT_TRUE(refused(scl_gather(out.out(), in, in, 1, SCL_SLICES), SCL_ERR_SHAPE,
                      "indices has shape [2, 3]"));
  EXPECT_TRUE(refused(scl_gather(out.out(), in, indices, 1, SCL_WRAP | SCL_CLIP), SCL_ERR_ARGUMENT,
                      "more than one"));
}

TEST_P(Gather, WrapsOrClipsIndicesOutsideTheLine) {
  const Array in(context(), from_integers(SCL_U32, iota(5)));
  const auto gather = [&](scl_dtype type, scl_flags flags) {
    Array out;
    ok(scl_gather(out.out(), in,
                  Array(context(), from_integers(type, {-1, -5, -6, 4, 5, 13, INT64_MIN})), 0,
                  flags));
    return out.read();
  };
  EXPECT_TRUE(same(gather(SCL_S64, SCL_WRAP), from_integers(SCL_U32, {4, 0, 4, 4, 0, 3, 2})));
  EXPECT_TRUE(same(gather(SCL_S64, SCL_CLIP), from_integers(SCL_U32, {0, 0, 0, 4, 4, 4, 0})));
  EXPECT_TRUE(same(gather(SCL_U64, SCL_WRAP), from_integers(SCL_U32, {0, 1, 0, 4, 0, 3, 3})));
  EXPECT_TRUE(same(gather(SCL_U64, SCL_CLIP), from_integers(SCL_U32, {4, 4, 4, 4, 4, 4, 4})));
}

TEST_P(Gather, MovesRecordsOfAnySizeFromAnyOffset) {
  const Data bytes = generate(SCL_U8, {5000}, Fill::kUniformBits);
  const Array storage(context(), bytes);
  const Integers picks = random_integers(300, 100, 1);
  for (const int64_t size : {2, 3, 12, 16, 40, 48}) {
    for (const int64_t offset : {0, 1, 4}) {
      Array out;
      ok(scl_gather(out.out(), storage.view(offset, {size, 100}, {1, size}),
                    Array(context(), from_integers(SCL_U32, picks)), 1, SCL_SLICES));
      Data expected(SCL_U8, {size, 300});
      for (int64_t i = 0; i < expected.size(); ++i) {
        expected.copy_element(i, bytes, offset + picks[i / size] * size + i % size);
      }
      EXPECT_TRUE(same(out.read(), expected));
    }
  }
}

RUN_ON_EACH(Gather, composite_setups());

struct TestColumn {
  Data keys;
  std::optional<Data> valid;
  scl_order order;
  scl_flags flags;

  bool precedes(int64_t a, int64_t b) const {
    const bool null_a = valid && valid->bits(a) == 0;
    const bool null_b = valid && valid->bits(b) == 0;
    if (null_a || null_b) return null_a != null_b && null_a == ((flags & SCL_NULLS_FIRST) != 0);
    const long double x = keys.number(a);
    const long double y = keys.number(b);
    if ((flags & SCL_NAN_FIRST) != 0 && (x != x || y != y)) return y == y;
    return comes_before(x, y, {0, order, flags});
  }
};

class Lexsort : public SetupTest {
 protected:
  // Along the last of two dims.
  void check(const std::vector<TestColumn>& columns) const {
    const Dims& dims = columns[0].keys.dims;
    Data expected(SCL_U32, dims);
    for (int64_t line = 0; line < dims[0]; ++line) {
      Integers order = iota(dims[1]);
      for (auto column = columns.rbegin(); column != columns.rend(); ++column) {
        std::stable_sort(order.begin(), order.end(), [&](int64_t a, int64_t b) {
          return column->precedes(line + a * dims[0], line + b * dims[0]);
        });
      }
      for (int64_t i = 0; i < dims[1]; ++i)
        expected.set_bits(line + i * dims[0], uint64_t(order[i]));
    }
    std::vector<Array> arrays;
    std::vector<scl_sort_column> given;
    for (const TestColumn& column : columns) {
      scl_array valid =
          column.valid ? scl_array(arrays.emplace_back(context(), *column.valid)) : nullptr;
      given.push_back(
          {arrays.emplace_back(context(), column.keys), valid, column.order, column.flags});
    }
    Array indices;
    ok(scl_lexsort(indices.out(), given.data(), int(given.size()), 1, 0));
    EXPECT_TRUE(same(indices.read(), expected));
  }
};

// The first of two words has no ties, a few, or nothing else.
TEST_P(Lexsort, TwoWideColumns) {
  if (!is_thorough(GetParam())) return;
  const Integers minor = random_integers(3001, 50, 1);
  for (const int64_t values : {INT64_MAX, int64_t{2000}, int64_t{1}}) {
    const Integers major = random_integers(3001, values, 2);
    Integers expected = iota(3001);
    std::stable_sort(expected.begin(), expected.end(), [&](int64_t a, int64_t b) {
      return std::pair(major[a], -minor[a]) < std::pair(major[b], -minor[b]);
    });
    const Array keys[] = {{context(), from_integers(SCL_S64, major)},
                          {context(), from_integers(SCL_S64, minor)}};
    const scl_sort_column columns[] = {{keys[0], nullptr, SCL_ASCENDING, 0},
                                       {keys[1], nullptr, SCL_DESCENDING, 0}};
    Array order;
    ok(scl_lexsort(order.out(), columns, 2, 0, 0));
    EXPECT_TRUE(same(order.read(), from_integers(SCL_U32, expected)));
  }
}

TEST_P(Lexsort, ColumnsOfEveryKind) {
  constexpr scl_flags kFlags[] = {0, SCL_NAN_FIRST, SCL_NAN_LAST | SCL_NULLS_FIRST,
                                  SCL_NAN_FIRST | SCL_NULLS_FIRST};
  std::mt19937 random(1);
  for (size_t turn = 0; turn < 40; ++turn) {
    const Dims dims{1 + int64_t(turn % 3), turn == 0 ? 0 : 3001};
    std::vector<TestColumn> columns;
    for (size_t c = 0; c <= turn % 5; ++c) {
      std::optional<Data> valid;
      if (random() % 2 == 0)
        valid = from_integers(SCL_B8, random_integers(product_of(dims), 2, random()), dims);
      columns.push_back(
          {generate(kKeyTypes[(turn + 5 * c) % kKeyTypes.size()], dims, Fill::kExtremes, random()),
           valid, random() % 2 == 0 ? SCL_ASCENDING : SCL_DESCENDING, kFlags[random() % 4]});
    }
    SCOPED_TRACE(testing::Message() << "turn " << turn);
    check(columns);
  }
}

RUN_ON_EACH(Lexsort, composite_setups());

TEST(LexsortCalls, BadOnesNameTheColumn) {
  const Context context(kHost);
  const Array keys(context, from_integers(SCL_U32, iota(4)));
  const Array other(context, SCL_B8, {5});
  const auto sort = [&](scl_sort_column second) {
    const scl_sort_column columns[] = {{keys, nullptr, SCL_ASCENDING, 0}, second};
    return scl_lexsort(Array().out(), columns, 2, 0, 0);
  };
  EXPECT_TRUE(refused(sort({nullptr, nullptr, SCL_ASCENDING, 0}), SCL_ERR_ARGUMENT,
                      "columns[1].keys is NULL"));
  EXPECT_TRUE(refused(sort({keys, other, SCL_ASCENDING, 0}), SCL_ERR_SHAPE,
                      "columns[1].valid has shape [5]"));
  EXPECT_TRUE(
      refused(sort({keys, keys, SCL_ASCENDING, 0}), SCL_ERR_TYPE, "columns[1].valid has type u32"));
  EXPECT_TRUE(
      refused(sort({keys, nullptr, scl_order(0), 0}), SCL_ERR_ARGUMENT, "columns[1].order is 0"));
  EXPECT_TRUE(refused(sort({keys, nullptr, SCL_ASCENDING, SCL_NAN_FIRST | SCL_NAN_LAST}),
                      SCL_ERR_ARGUMENT, "columns[1].flags has both"));
  EXPECT_TRUE(
      refused(scl_lexsort(Array().out(), nullptr, 0, 0, 0), SCL_ERR_ARGUMENT, "count is 0"));
}

}  // namespace
}  // namespace test
