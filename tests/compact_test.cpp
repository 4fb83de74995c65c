// Compaction, against loops over the condition.
#include "support/checks.h"

namespace test {
namespace {

Integers chosen_by(const Data& condition) {
  Integers positions;
  for (int64_t i = 0; i < condition.size(); ++i) {
    if (condition.number(i) != 0) positions.push_back(i);
  }
  return positions;
}

// Stretches of all, none, half and few, which cross the borders of tiles and of threads' ranges.
Data patchy(int64_t length, uint64_t seed) {
  std::mt19937_64 random(seed);
  Data condition(SCL_B8, {length});
  for (int64_t i = 0; i < length;) {
    const uint64_t in_1000 = std::array{0, 0, 1000, 500, 2}[random() % 5];
    const auto stretch = int64_t(1 + random() % (1 + length / 4));
    for (const int64_t end = std::min(i + stretch, length); i < end; ++i) {
      condition.set_bits(i, random() % 1000 < in_1000 ? 1 + random() % 255 : 0);
    }
  }
  return condition;
}

// The slices at these positions along a dim.
Data slices_of(const Data& data, int dim, const Integers& positions) {
  Dims dims = data.dims;
  dims[dim] = int64_t(positions.size());
  Data slices(data.type, dims);
  const int64_t inner =
      std::accumulate(dims.begin(), dims.begin() + dim, int64_t{1}, std::multiplies());
  for (int64_t i = 0; i < slices.size(); ++i) {
    const int64_t slice = i / inner / dims[dim] * data.dims[dim] + positions[i / inner % dims[dim]];
    slices.copy_element(i, data, slice * inner + i % inner);
  }
  return slices;
}

class Compact : public SetupTest {};

TEST_P(Compact, ListsThePositionsOfNonzeros) {
  for (const int64_t length : {0, 1, 15, 4096, 4097, 70001, 1100003}) {
    const Data condition = patchy(length, length);
    Array positions;
    ok(scl_flatnonzero(positions.out(), Array(context(), condition), SCL_INDEX_64));
    EXPECT_TRUE(same(positions.read(), from_integers(SCL_S64, chosen_by(condition))));
  }
}

TEST_P(Compact, TakesAConditionOfAnyRealType) {
  for (const scl_dtype type : {SCL_F32, SCL_F64, SCL_BF16, SCL_S32, SCL_S8}) {
    const Data condition = generate(type, {50, 9}, Fill::kExtremes);
    const Data expected = from_integers(SCL_U32, chosen_by(condition));
    Array positions;
    ok(scl_flatnonzero(positions.out(), awkward_view(context(), condition), 0));
    EXPECT_TRUE(same(positions.read(), expected));

    Array unaligned;
    ok(scl_flatnonzero(unaligned.out(), Array(context(), condition).view(1, {449}, {1}), 0));
    EXPECT_TRUE(
        same(unaligned.read(), from_integers(SCL_U32, chosen_by(pick(condition, iota(449, 1))))));
  }
}

TEST_P(Compact, KeepsTheChosenElementsOfEverySize) {
  for (const scl_dtype type : {SCL_U8, SCL_F16, SCL_F32, SCL_S64, SCL_C64}) {
    const Data condition = patchy(40000, type);
    const Data data = generate(type, {200, 200}, Fill::kUniformBits);
    Array out;
    ok(scl_compress(out.out(), Array(context(), condition), Array(context(), data), SCL_ALL_DIMS,
                    0));
    EXPECT_TRUE(same(out.read(), pick(data, chosen_by(condition))));
  }
}

TEST_P(Compact, KeepsSlicesAlongAnyDim) {
  for (const Dims& dims : {Dims{4, 50, 7}, Dims{1, 30, 1}, Dims{3, 0, 2}}) {
    const Data data = generate(SCL_F32, dims, Fill::kUniformBits);
    for (const int dim : {0, 1, 2}) {
      const Data condition = from_integers(SCL_B8, random_integers(dims[dim], 2, 1));
      Array out;
      ok(scl_compress(out.out(), Array(context(), condition), awkward_view(context(), data), dim,
                      0));
      EXPECT_TRUE(same(out.read(), slices_of(data, dim, chosen_by(condition))));
    }
  }
}

TEST_P(Compact, WritesAsManyRecordsAsFitAndNoMore) {
  for (const int64_t length : {0, 20001}) {
    const Data condition = patchy(length, 3);
    const Integers chosen = chosen_by(condition);
    const auto total = int64_t(chosen.size());
    for (const int64_t record : {1, 3, 4, 6}) {
      for (const int64_t room : {int64_t{0}, total / 3, total, total + 9}) {
        const Data data = generate(SCL_U32, {record, length}, Fill::kUniformBits);
        Data expected = generate(SCL_U32, {record, room}, Fill::kUniformBits, 2);
        const Fenced fenced(context(), expected);
        const Array strided = awkward_view(context(), expected);
        const Data front =
            slices_of(data, 1, {chosen.begin(), chosen.begin() + std::min(room, total)});
        std::copy(front.bytes.begin(), front.bytes.end(), expected.bytes.begin());
        for (const Array* out : {&fenced.array, &strided}) {
          Array count;
          ok(scl_compress_into(count.out(), *out, Array(context(), condition),
                               Array(context(), data), 0));
          EXPECT_TRUE(same(count.read(), from_integers(SCL_U32, {total})));
          EXPECT_TRUE(same(out->read(), expected));
        }
        EXPECT_TRUE(fenced.fence_stands());
      }
    }
  }
}

TEST_P(Compact, WritesPositionsIntoWrappedMemory) {
  std::vector<int32_t> memory(4, -7);
  Array out;
  ok(scl_array_wrap_host(out.out(), context(), memory.data(), 16, SCL_S32, nullptr, nullptr));
  ok(scl_compress_into(Array().out(), out, Array(context(), from_integers(SCL_B8, {0, 9, 0, 1, 0})),
                       nullptr, 0));
  EXPECT_EQ(memory, (std::vector<int32_t>{1, 3, -7, -7}));
}

TEST_P(Compact, MeasuresRunsThatSpanManyTiles) {
  const Integers lengths{1, 4095, 1, 50000, 3, 4096, 20000, 2, 1, 17000};
  Integers keys;
  for (size_t run = 0; run < lengths.size(); ++run) keys.insert(keys.end(), lengths[run], run % 3);
  Array counts;
  Array offsets;
  ok(scl_run_length_encode(nullptr, counts.out(), offsets.out(),
                           Array(context(), from_integers(SCL_U32, keys)), 0));
  EXPECT_TRUE(same(counts.read(), from_integers(SCL_U32, lengths)));
  EXPECT_TRUE(same(offsets.read(), from_integers(SCL_U32, offsets_of(lengths))));
}

TEST_P(Compact, RefusalsNameTheirCause) {
  const Array condition(context(), Data(SCL_B8, {5}));
  const Array in(context(), Data(SCL_F32, {2, 5}));
  Array out;
  EXPECT_TRUE(
      refused(scl_compress(out.out(), condition, in, 0, 0), SCL_ERR_SHAPE, "must have 2 elements"));
  EXPECT_TRUE(
      refused(scl_compress_into(out.out(), Array(context(), SCL_F32, {3, 5}), condition, in, 0),
              SCL_ERR_SHAPE, "out has shape [3, 5]"));
  EXPECT_TRUE(
      refused(scl_compress_into(out.out(), Array(context(), SCL_U32, {2, 5}), condition, in, 0),
              SCL_ERR_TYPE, "out has type u32"));
  EXPECT_TRUE(refused(scl_compress_into(out.out(), in, condition, in, 0), SCL_ERR_ARGUMENT,
                      "out shares elements with in"));
}

RUN_ON_EACH(Compact, composite_setups());

}  // namespace
}  // namespace test
