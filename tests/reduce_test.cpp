// Reductions of lines, means and variances.
#include "support/arrayfire_file.h"
#include "support/reduce_oracle.h"

namespace test {
namespace {

std::vector<scl_dtype> every_type() {
  std::vector<scl_dtype> types = kKeyTypes;
  types.insert(types.end(), {SCL_C32, SCL_C64});
  return types;
}

class Reduce : public SetupTest {
 protected:
  static Data run(const ReduceSpec& spec, scl_array in, int dim, scl_array weights = nullptr) {
    const scl_flags flags = spec.skips_nan ? SCL_SKIP_NAN : 0;
    Array out;
    if (spec.op == kVariance) {
      ok(scl_variance(out.out(), nullptr, in, weights, spec.ddof, dim, flags));
    } else {
      ok(weights != nullptr ? scl_mean(out.out(), in, weights, dim, flags)
                            : scl_reduce(out.out(), in, scl_reduction(spec.op), dim, flags));
    }
    return out.read();
  }

  void check(const ReduceSpec& spec, const Data& data, scl_array in, int dim) const {
    const Data actual = run(spec, in, dim);
    Dims dims = dim < 0 ? Dims(data.dims.size(), 1) : data.dims;
    dims[std::max(dim, 0)] = 1;
    EXPECT_EQ(actual.dims, dims);
    EXPECT_TRUE(is_reduction(actual, spec, data, {}, members_along(data.dims, dim)))
        << "dim " << dim;
  }

  long double of(const ReduceSpec& spec, const std::vector<long double>& numbers,
                 const std::vector<long double>& weights = {}) const {
    return run(spec, Array(context(), from_numbers(SCL_F32, numbers)), 0,
               weights.empty() ? Array() : Array(context(), from_numbers(SCL_F32, weights)))
        .number(0);
  }
};

TEST_P(Reduce, EveryReductionOfEveryType) {
  for (const scl_dtype type : every_type()) {
    for (const bool nans : {false, true}) {
      const Data data = tame_numbers(type, {301, 3}, nans);
      const Array in(context(), data);
      for (const int op : {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, kVariance}) {
        if ((type == SCL_C32 || type == SCL_C64) && op >= SCL_MIN && op <= SCL_ARGMAX) continue;
        for (const int dim : {0, 1}) check({op, nans && (op + dim) % 2 == 0, 1}, data, in, dim);
        check({op, nans}, data, in, SCL_ALL_DIMS);
      }
    }
  }
}

TEST_P(Reduce, ExtremesKeepTheFirstOfEqualBits) {
  for (const scl_dtype type : kKeyTypes) {
    const Data data = generate(type, {4, 500}, Fill::kExtremes);
    const Array in(context(), data);
    for (const int op : {SCL_MIN, SCL_MAX, SCL_ARGMIN, SCL_ARGMAX}) {
      for (const int dim : {0, 1}) check({op, dim == 1 || op % 2 == 0}, data, in, dim);
    }
  }
}

TEST_P(Reduce, ShapesAndViews) {
  for (const Dims& dims : {Dims{1}, Dims{200003}, Dims{16, 5001}, Dims{5001, 16}, Dims{3, 70000},
                           Dims{130, 1, 7, 40}, Dims{2, 3, 2, 2, 3, 2, 2, 3}}) {
    for (const int op : {int(SCL_SUM), int(SCL_ARGMAX), kVariance}) {
      const Data data = tame_numbers(op == SCL_ARGMAX ? SCL_BF16 : SCL_F32, dims, false);
      for (int dim = -1; dim < int(dims.size()); ++dim) {
        check({op}, data, op == SCL_SUM ? Array(context(), data) : awkward_view(context(), data),
              dim);
      }
    }
  }
  const Data base = tame_numbers(SCL_BF16, {6000}, false);
  const Array array(context(), base);
  for (const Dims& strides : {Dims{50, 1, 2000}, Dims{0, 7, 1}, Dims{1, 0, 0}, Dims{2000, 41, 1}}) {
    const Dims dims{strides[0] == 2000 ? 3 : 30, 40, 3};
    for (int dim = -1; dim < 3; ++dim) {
      for (const int op : {SCL_MEAN, SCL_ARGMIN}) {
        check({op}, gather_view(base, 5, dims, strides), array.view(5, dims, strides), dim);
      }
    }
  }
}

TEST_P(Reduce, EmptyLinesAndNoLines) {
  for (const int op : {0, 1, 6, 7, 8, 9, 10, kVariance}) {
    for (const int dim : {-1, 0, 1})
      check({op}, Data(SCL_F32, {0, 3}), Array(context(), SCL_F32, {0, 3}), dim);
  }
  const Array empty(context(), SCL_F32, {0, 3});
  check({SCL_MIN}, Data(SCL_F32, {0, 3}), empty, 1);
  EXPECT_TRUE(
      refused(scl_reduce(Array().out(), empty, SCL_ARGMAX, 0, 0), SCL_ERR_ARGUMENT, "empty line"));
}

TEST_P(Reduce, WeightsOfEveryTypeBroadcast) {
  const Dims dims{40, 5, 33};
  size_t turn = 0;
  for (const scl_dtype weight_type : kKeyTypes) {
    for (const Dims& shape : {dims, Dims{40}, Dims{1, 5}, Dims{40, 1, 33, 1}, Dims{1}}) {
      ++turn;
      const Data data = tame_numbers(every_type()[turn % 15], dims, turn % 4 == 0);
      Data weights(weight_type, shape);
      const Integers drawn = random_integers(weights.size(), weight_type == SCL_B8 ? 2 : 9, turn);
      for (int64_t i = 0; i < weights.size(); ++i)
        weights.set_number(i, drawn[i] / (facts(weight_type).exponent_bits > 0 ? 3.0L : 1));
      Dims strides(3, 0);
      for (int64_t d = 0, step = 1; d < std::min<int64_t>(shape.size(), 3); step *= shape[d++]) {
        strides[d] = shape[d] == 1 ? 0 : step;
      }
      for (const int op : {int(SCL_MEAN), kVariance}) {
        const ReduceSpec spec{op, turn % 8 == 0, 0.5};
        const int dim = int(turn / 3 % 4) - 1;
        EXPECT_TRUE(is_reduction(
            run(spec, Array(context(), data), dim, awkward_view(context(), weights)), spec, data,
            gather_view(weights, 0, dims, strides), members_along(dims, dim)))
            << weights.describe();
      }
    }
  }
}

TEST_P(Reduce, DenseWeightsOfZeroHideNans) {
  const Dims dims{1003, 2};
  const Data data = tame_numbers(SCL_F32, dims, true);
  Data weights = tame_numbers(SCL_F32, dims, false, 2);
  for (int64_t i = 0; i < data.size(); ++i) {
    weights.set_number(
        i, std::isnan(data.number(i)) ? (i % 2 == 0 ? 0.0 : -0.0) : weights.number(i) + 2);
  }
  const Data mean = run({SCL_MEAN}, Array(context(), data), 0, Array(context(), weights));
  EXPECT_FALSE(std::isnan(mean.number(0)));
  EXPECT_TRUE(is_reduction(mean, {SCL_MEAN}, data, weights, members_along(dims, 0)));
}

TEST_P(Reduce, Traps) {
  EXPECT_EQ(of({SCL_MEAN}, {5, 1, 3}, {0, 1, 1}), 2);
  EXPECT_EQ(of({SCL_MEAN}, {NAN, 1, 3}, {0, 1, 1}), 2);
  EXPECT_EQ(of({SCL_ARGMIN}, {2, 1, 1}), 1);
  const Array half(context(), from_numbers(SCL_F16, {1}));
  EXPECT_EQ(run({SCL_SUM}, half.view(0, {100000}, {0}), 0).number(0), 100000);
  const Array one(context(), from_numbers(SCL_F32, {1}));
  EXPECT_EQ(run({SCL_MEAN}, one.view(0, {1 << 25}, {0}), 0).number(0), 1);
}

TEST_P(Reduce, InfinitiesAndOddWeights) {
  EXPECT_EQ(of({SCL_SUM}, {1, INFINITY, 2}), INFINITY);
  EXPECT_EQ(of({SCL_MEAN}, {1, -INFINITY}), -INFINITY);
  EXPECT_EQ(of({SCL_PRODUCT}, {-2, INFINITY}), -INFINITY);
  EXPECT_EQ(of({SCL_MEAN}, {1, 2}, {-1, 2}), 3);
  EXPECT_EQ(of({kVariance}, {INFINITY, 1, 3}, {0, 1, 1}), 1);
  EXPECT_NEAR(of({kVariance}, {1e9, 1, 3}, {1e-30, 1, 1}), 1, 1e-6);
  for (const long double nan :
       {of({SCL_SUM}, {INFINITY, -INFINITY}), of({SCL_MEAN}, {1, 2}, {-1, 1}),
        of({SCL_MEAN, true}, {1, 2}, {NAN, 1}), of({kVariance}, {1, INFINITY}),
        of({kVariance}, {1, 2, 3}, {1, -1, 1}), of({kVariance, false, 2}, {1, 2})}) {
    EXPECT_TRUE(std::isnan(nan)) << nan;
  }
}

TEST_P(Reduce, SecondResults) {
  const Array in(context(), from_numbers(SCL_F32, {1, 7, 2, 2}, {2, 2}));
  Array out[4] = {{}, {}, {}, awkward_view(context(), Data(SCL_F32, {1, 2}))};
  ok(scl_weighted_sum(out[0].out(), out[1].out(), in,
                      Array(context(), from_numbers(SCL_F32, {3, -1})), 0, 0));
  ok(scl_variance(nullptr, out[3].out(), in, nullptr, 0, 0, SCL_INTO));
  ok(scl_reduce(out[2].out(), in, SCL_ARGMAX, 0, SCL_INDEX_64));
  EXPECT_TRUE(same(out[0].read(), from_numbers(SCL_F32, {-4, 4}, {1, 2})));
  EXPECT_TRUE(same(out[1].read(), from_numbers(SCL_F32, {2, 2}, {1, 2})));
  EXPECT_TRUE(same(out[2].read(), from_numbers(SCL_S64, {1, 0}, {1, 2})));
  EXPECT_NEAR(out[3].read().number(0), 3, 1e-6);
  EXPECT_EQ(out[3].read().number(1), 0);
}

TEST_P(Reduce, ManyValuesFarFromZeroAndTheSameBitsEachTime) {
  std::vector<float> values(1 << 25);
  std::mt19937 random(1);
  long double sum = 0;
  long double squares = 0;
  for (float& value : values) {
    value = float(1e6 + 3.4641 * (double(random()) / 0x1p32 - 0.5));
    sum += value - 1e6L;
    squares += (value - 1e6L) * (value - 1e6L);
  }
  const long double offset = sum / 0x1p25L;
  const Array in(context(), Data::of(SCL_F32, values));
  const Data mean = run({SCL_MEAN}, in, 0);
  const Data variance = run({kVariance}, in, 0);
  EXPECT_NEAR(mean.number(0), 1e6 + offset, 0.0625 / 2);
  EXPECT_NEAR(variance.number(0), squares / 0x1p25L - offset * offset, 64 * 0x1p-24);
  EXPECT_TRUE(same(run({SCL_MEAN}, in, 0), mean) && same(run({kVariance}, in, 0), variance));
}

TEST_P(Reduce, ArrayFireFiles) {
  REQUIRE_TEST_DATA();
  const auto compare = [&](const std::string& name, int op, int only_dim) {
    const ArrayFireFile file(name + ".test");
    const auto input = [&](size_t i) {
      return i < file.inputs.size()
                 ? Array(context(),
                         from_numbers(SCL_F32, {file.inputs[i].begin(), file.inputs[i].end()},
                                      file.shapes[i]))
                 : Array();
    };
    for (size_t r = 0; r < file.results.size(); ++r) {
      const Data actual = run({op}, input(0), only_dim < 0 ? int(r) : only_dim, input(1));
      ASSERT_EQ(actual.size(), int64_t(file.results[r].size())) << name;
      for (int64_t i = 0; i < actual.size(); ++i)
        ASSERT_NEAR(actual.number(i), file.results[r][i], 1e-3) << name;
    }
  };
  for (const auto& [name, op] : std::map<std::string, int>{{"sum", SCL_SUM},
                                                           {"big0", SCL_SUM},
                                                           {"min", SCL_MIN},
                                                           {"max", SCL_MAX},
                                                           {"all_true", SCL_ALL},
                                                           {"any_true", SCL_ANY},
                                                           {"count", SCL_COUNT_NONZERO}}) {
    compare("reduce/" + name, op, -1);
  }
  for (const std::string name : {"mean_dim0_matrix", "mean_dim1_cube", "mean_dim2_hypercube",
                                 "wtd_mean_dim0_mat", "wtd_mean_dim1_mat"}) {
    compare("mean/" + name, SCL_MEAN, name[name.find("dim") + 3] - '0');
  }
}

RUN_ON_EACH(Reduce, composite_setups());

// A GPU compiles a kernel for each type and reduction. A few of those must do on a CPU.
class ReduceVariants : public Reduce {};
class ExaminedReduceVariants : public Reduce {};

TEST_P(ReduceVariants, ReduceAllTheSame) {
  for (const auto& [type, op] :
       std::map<scl_dtype, int>{{SCL_F32, kVariance}, {SCL_S8, SCL_ARGMAX}, {SCL_C64, SCL_MEAN}}) {
    const Data data = tame_numbers(type, {3001, 5}, false);
    for (const int dim : {-1, 0, 1}) check({op}, data, Array(context(), data), dim);
  }
}

RUN_ON(ReduceVariants,
       Setup{"specialised_in_groups_of_1", Setup::kKernels, "specialises=1,largest_group=1,f64=0"});

// Rows and columns have programs of their own, and a known-answer test must pick the job's.
TEST_P(ExaminedReduceVariants, ReachTheProgramOfEachView) {
  const Array base(context(), from_integers(SCL_S32, Integers(1200, 3)));
  for (const auto& [lines, along, across] :
       {std::tuple<int64_t, int64_t, int64_t>{1, 2, 0}, {4, 1, 100}, {4, 4, 1}, {4, 2, 300}}) {
    Array sums;
    const std::string log = context().log_of([&, in = base.view(0, {100, lines}, {along, across})] {
      ok(scl_reduce(sums.out(), in, SCL_SUM, 0, 0));
    });
    EXPECT_NE(log.find("kernel reduce_lines:"), std::string::npos) << log;
    const Data found = sums.read();
    for (int64_t line = 0; line < lines; ++line) EXPECT_EQ(found.bits(line), 300U);
  }
}

RUN_ON(ExaminedReduceVariants,
       Setup{"specialised", Setup::kKernels, "specialises=1,known_answers=1"});

TEST(ReduceCalls, BadOnesAreRefused) {
  const Context context(kHost);
  const Array reals(context, SCL_F32, {4, 3});
  const Array complex(context, SCL_C32, {4});
  Array out;
  EXPECT_TRUE(
      refused(scl_reduce(out.out(), reals, scl_reduction(11), 0, 0), SCL_ERR_ARGUMENT, "op is 11"));
  EXPECT_TRUE(refused(scl_reduce(out.out(), reals, SCL_SUM, 2, 0), SCL_ERR_ARGUMENT, "dim is 2"));
  EXPECT_TRUE(refused(scl_reduce(out.out(), reals, SCL_SUM, 0, SCL_NAN_LAST), SCL_ERR_ARGUMENT,
                      "SCL_NAN_LAST"));
  EXPECT_TRUE(
      refused(scl_reduce(out.out(), complex, SCL_MIN, 0, 0), SCL_ERR_TYPE, "in has type c32"));
  EXPECT_TRUE(
      refused(scl_mean(out.out(), reals, complex, 0, 0), SCL_ERR_TYPE, "weights has type c32"));
  EXPECT_TRUE(refused(scl_mean(out.out(), reals, Array(context, SCL_F32, {3}), 1, 0), SCL_ERR_SHAPE,
                      "does not broadcast"));
  EXPECT_TRUE(refused(scl_variance(out.out(), nullptr, reals, nullptr, NAN, 0, 0), SCL_ERR_ARGUMENT,
                      "ddof is"));
  EXPECT_TRUE(
      refused(scl_reduce(out.out(), reals.view(0, {int64_t{1} << 32}, {0}), SCL_COUNT, 0, 0),
              SCL_ERR_TYPE, "SCL_INDEX_64"));
}

}  // namespace
}  // namespace test
