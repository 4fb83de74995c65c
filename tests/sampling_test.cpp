// Sampling from logits, and filtering them.
#include "shared/sampling.h"

#include "support/sampling_oracle.h"

namespace test {
namespace {

const std::vector<Filters> kFilters = {
    {},
    {0},
    {1, 1},
    {0.7F, 50},
    {1, 50, 0.9F},
    {1, 50, 0.3F, 0, true},
    {1, 50, 0.999F, 0, true},
    {1, 0, 0.9F},
    {2.5F, 0, 0.2F},
    {1, 0, 0},
    {1, 0, 1, 0.05F},
    {1, 0, 1, 1},
    {0.01F, 0, 0.99F},
    {1.3F, 0, 0.8F, 0.001F},
    {1.3F, 0, 0.95F, 0.01F, true},
    {1, 120, 0.95F, 0.002F},
    {1, 700, 0.9F},
    {4, 9000, 0.5F, 0, true},
    {1, -3, 0.5F},
    {1, int64_t{1} << 40},
};

// Normal, flat, peaked, tied, mostly masked, wholly masked, with infinities, far from 0, and huge.
Data kinds_of_rows(scl_dtype type, int64_t length) {
  std::mt19937_64 random(length);
  std::normal_distribution<double> normal;
  std::vector<long double> numbers;
  for (int kind = 0; kind < 9; ++kind) {
    for (int64_t i = 0; i < length; ++i) {
      const double x = normal(random);
      const double masked = i % 3 == 0 ? NAN : -INFINITY;
      const double each[] = {3 * x,
                             1.5,
                             i == length / 2 ? 40 : x,
                             std::round(x) + 0.0,
                             x > 2.3 ? 4 * x : masked,
                             masked,
                             x > 2 ? INFINITY : x,
                             x - 100,
                             x * (type == SCL_F16 ? 1e4 : 6e37)};
      numbers.push_back(each[kind]);
    }
  }
  return from_numbers(type, numbers, {length, 9});
}

scl_sampling settings_for(const Filters& filters, uint64_t seed = 0, uint64_t offset = 0) {
  scl_sampling settings = scl_sampling_defaults();
  settings.temperature = filters.temperature;
  settings.top_k = filters.top_k;
  settings.top_p = filters.top_p;
  settings.min_p = filters.min_p;
  settings.joint = int64_t(filters.joint);
  settings.seed = seed;
  settings.offset = offset;
  return settings;
}

struct Draws {
  Draws(scl_array logits, const scl_sampling& settings) {
    Array out[2];
    ok(scl_sample(out[0].out(), out[1].out(), logits, &settings, SCL_INDEX_64));
    const Data read = out[0].read();
    for (int64_t i = 0; i < read.size(); ++i) tokens.push_back(int64_t(read.bits(i)));
    logprobs = out[1].read();
  }

  Integers tokens;
  Data logprobs{SCL_F32, {0}};
};

Data filtered(scl_array logits, const scl_sampling& settings) {
  Array out;
  ok(scl_filter_logits(out.out(), logits, &settings, 0));
  return out.read();
}

// The output must keep a prefix of the order, and the token must be in that.
void expect_right_row(const Data& logits, int64_t row, const Filters& filters, const Data& out,
                      const Draws& draws) {
  SCOPED_TRACE(testing::Message() << "row " << row);
  const Survivors exact(logits, row, filters);
  const int64_t length = logits.dims[0];
  int64_t kept = 0;
  for (int64_t i = 0; i < length; ++i) kept += int64_t(out.number(row * length + i) != -INFINITY);
  ASSERT_GE(kept, exact.fewest);
  ASSERT_LE(kept, exact.most);
  for (int64_t i = 0; i < kept; ++i) {
    ASSERT_EQ(out.bits(row * length + exact.order[i]), logits.bits(row * length + exact.order[i]));
  }
  const auto logprob = double(draws.logprobs.number(row));
  if (kept == 0) {
    EXPECT_EQ(draws.tokens[row], -1);
    EXPECT_TRUE(std::isnan(logprob));
    return;
  }
  const auto rank =
      std::find(exact.order.begin(), exact.order.end(), draws.tokens[row]) - exact.order.begin();
  ASSERT_LT(rank, kept);
  EXPECT_NEAR(logprob, double(std::log(exact.weights[rank] / exact.weight_of_first(kept))),
              double(1e-4 + 0x1p-31 / exact.weights[rank]));
}

class Sampling : public SetupTest {
 protected:
  int64_t long_row() const { return GetParam().name == kKernels.name ? 50257 : 3001; }
  const Context host{kHost};
};

TEST_P(Sampling, SurvivorsAreTheDefinitionsAndTokensTheHosts) {
  for (const auto& [type, length] :
       std::vector<std::pair<scl_dtype, int64_t>>{{SCL_F32, long_row()},
                                                  {SCL_F32, 200},
                                                  {SCL_F32, 1},
                                                  {SCL_BF16, long_row()},
                                                  {SCL_F16, long_row()}}) {
    const Data logits = kinds_of_rows(type, length);
    const Array array(context(), logits);
    const Array on_host(host, logits);
    for (size_t f = 0; f < kFilters.size(); ++f) {
      SCOPED_TRACE(testing::Message() << logits.describe() << ", filters " << f);
      const scl_sampling settings = settings_for(kFilters[f], f, 5);
      const Data out = filtered(array, settings);
      const Draws draws(array, settings);
      for (int64_t row = 0; row < 9; ++row) expect_right_row(logits, row, kFilters[f], out, draws);
      EXPECT_TRUE(same(out, filtered(on_host, settings)));
      EXPECT_EQ(draws.tokens, Draws(on_host, settings).tokens);
    }
  }
}

// Each row of a mixed batch must give what it gives alone, with scalars.
TEST_P(Sampling, ARowsTokenDependsOnNothingAroundIt) {
  const Data kinds = kinds_of_rows(SCL_F32, long_row());
  const auto rows = int64_t(3 * kFilters.size());
  Data logits(SCL_F32, {long_row(), rows});
  std::array<std::vector<long double>, 3> floats;
  Integers top_ks;
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t i = 0; i < long_row(); ++i) {
      logits.copy_element(row * long_row() + i, kinds, row % 9 * long_row() + i);
    }
    const Filters& filters = kFilters[row % kFilters.size()];
    floats[0].push_back(filters.temperature);
    floats[1].push_back(filters.top_p);
    floats[2].push_back(filters.min_p);
    top_ks.push_back(filters.top_k);
  }
  const Array array(context(), logits);
  const Array arrays[] = {{context(), from_numbers(SCL_F32, floats[0])},
                          awkward_view(context(), from_numbers(SCL_F32, floats[1])),
                          {context(), from_numbers(SCL_F32, floats[2])},
                          {context(), from_integers(SCL_S64, top_ks)},
                          {context(), from_integers(SCL_S32, iota(rows, -9))},
                          {context(), from_integers(SCL_U32, iota(rows, 100))}};
  for (const int64_t joint : {0, 1}) {
    const scl_sampling settings{
        -1, 7, 7, 0, 0, 0, joint, arrays[0], arrays[1], arrays[2], arrays[3], arrays[4], arrays[5]};
    const Draws draws(array, settings);
    const Data out = filtered(array, settings);
    for (int64_t row = 0; row < rows; ++row) {
      Filters filters = kFilters[row % kFilters.size()];
      filters.joint = joint != 0;
      const Array alone = array.view(row * long_row(), {long_row()}, {1});
      EXPECT_EQ(Draws(alone, settings_for(filters, row - 9, row + 100)).tokens[0],
                draws.tokens[row]);
      expect_right_row(logits, row, filters, out, draws);
    }
  }
}

TEST_P(Sampling, WithScalarsEachRowTakesItsOwnOffset) {
  const Array flat(context(), from_numbers(SCL_F32, std::vector<long double>(1000, 2)));
  const Draws together(flat.view(0, {1000, 3}, {1, 0}), settings_for({}, 42, 7));
  for (uint64_t row = 0; row < 3; ++row) {
    EXPECT_EQ(together.tokens[row], Draws(flat, settings_for({}, 42, 7 + (row << 32))).tokens[0]);
  }
  // Random123's first known answer for Philox4x32-10 begins 6627e8d5 e169c58d.
  EXPECT_EQ(Draws(flat, settings_for({})).tokens[0], int64_t(0xe169c58d * 0x1p-32 * 1000));
}

TEST_P(Sampling, TokensComeAsOftenAsTheirWeightsSay) {
  constexpr int64_t kDraws = 4000;
  const Data logits = slice_along(kinds_of_rows(SCL_F32, 300), 1, 0, 1);
  const Array rows = Array(context(), logits).view(0, {300, kDraws}, {1, 0});
  for (const Filters& filters : {Filters{3}, Filters{2, 20, 0.9F}, Filters{2, 0, 0.8F}}) {
    const Survivors exact(logits, 0, filters);
    const Integers tokens = Draws(rows, settings_for(filters, 1)).tokens;
    long double chi_square = 0;
    for (int64_t i = 0; i < exact.most; ++i) {
      const long double mean = kDraws * exact.weights[i] / exact.weight_of_first(exact.most);
      chi_square +=
          std::pow(std::count(tokens.begin(), tokens.end(), exact.order[i]) - mean, 2) / mean;
    }
    EXPECT_NEAR(double(chi_square), double(exact.most), 5 * std::sqrt(2.0 * double(exact.most)));
  }
}

TEST_P(Sampling, ABadElementSpoilsOnlyItsRow) {
  const Array logits(context(), from_numbers(SCL_F32, {0, 99, 0, 99, 0, 99, 0, 99}, {2, 4}));
  for (scl_array scl_sampling::*field :
       {&scl_sampling::temperatures, &scl_sampling::top_ps, &scl_sampling::min_ps}) {
    const Array values(context(), from_numbers(SCL_F32, {-1, NAN, -0.0, INFINITY}));
    scl_sampling settings = scl_sampling_defaults();
    settings.*field = values;
    EXPECT_EQ(Draws(logits, settings).tokens, (Integers{-1, -1, 1, -1}));
    EXPECT_EQ(filtered(logits, settings).number(1), -INFINITY);
  }
}

TEST_P(Sampling, BadScalarsAndShapesAreRefused) {
  const auto attempt = [&](const Filters& filters, scl_dtype type = SCL_F32,
                           const Dims& dims = {4}) {
    const scl_sampling settings = settings_for(filters);
    Array tokens;
    return scl_sample(tokens.out(), nullptr, Array(context(), type, dims), &settings, 0);
  };
  EXPECT_TRUE(refused(attempt({-1}), SCL_ERR_ARGUMENT, "temperature is -1"));
  EXPECT_TRUE(refused(attempt({INFINITY}), SCL_ERR_ARGUMENT, "temperature is inf"));
  EXPECT_TRUE(refused(attempt({1, 0, 1.5F}), SCL_ERR_ARGUMENT, "top_p is 1.5"));
  EXPECT_TRUE(refused(attempt({1, 0, 1, NAN}), SCL_ERR_ARGUMENT, "min_p is nan"));
  EXPECT_TRUE(refused(attempt({}, SCL_F64), SCL_ERR_TYPE, "logits has type f64"));
  EXPECT_TRUE(refused(attempt({}, SCL_F32, {0, 2}), SCL_ERR_SHAPE, "no tokens"));
  EXPECT_EQ(attempt({}, SCL_F32, {4, 0}), SCL_SUCCESS);
}

std::vector<test::Setup> sampling_setups() { return with_default_on_a_gpu({kHost, kBlocks}); }

RUN_ON_EACH(Sampling, sampling_setups());

// min_p and the histogram of weights rely on the first, and the header states the second.
TEST(SamplingWeights, NeverRiseAndAreWithinTheirBound) {
  using namespace scl::shared;
  EXPECT_EQ(weight_at(0), 1U << 31);
  for (u32 level = 1; level <= NO_LEVEL; ++level) {
    if (weight_at(level) > weight_at(level - 1)) FAIL() << level;
  }
  for (const float temperature : {1.0F, 0.7F, 1.45F, 1e-12F, 3e30F}) {
    for (int step = 0; step < 30000; ++step) {
      const float greatest = 3.3F * temperature;
      const float logit = greatest - 0.001F * float(step) * temperature;
      const double exact = std::exp((double(logit) - greatest) / temperature);
      ASSERT_NEAR(weight_at(level_of(logit, greatest, scale_for(as_uint(temperature)))) * 0x1p-31,
                  exact, 0x1p-32 + 1e-5 * exact);
    }
  }
}

}  // namespace
}  // namespace test
