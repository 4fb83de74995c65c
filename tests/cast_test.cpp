// Casts, against long double, which holds every element exactly.
#include <cmath>

#include "support/checks.h"

namespace test {
namespace {

// What a number becomes in a real type.
long double converted(long double x, scl_dtype type) {
  const TypeFacts to = facts(type);
  if (type == SCL_B8) return x != 0;
  if (to.exponent_bits == 0) {
    const long double span = std::ldexp(1.0L, 8 * to.bytes);
    long double whole = std::isfinite(x) ? std::fmod(std::trunc(x), span) : 0;
    whole += whole < 0 ? span : 0;
    return to.is_signed && whole >= span / 2 ? whole - span : std::abs(whole);
  }
  if (x == 0 || !std::isfinite(x)) return x;
  const int top = (1 << (to.exponent_bits - 1)) - 1;
  const int step = std::max(std::ilogb(x), 1 - top) - (8 * to.bytes - 1 - to.exponent_bits);
  const long double rounded = std::ldexp(std::nearbyint(std::ldexp(x, -step)), step);
  return std::ilogb(rounded) > top ? std::copysign(INFINITY, x) : rounded;
}

class Cast : public SetupTest {
 protected:
  Data cast(const Data& data, scl_dtype type) const {
    Array out;
    ok(scl_cast(out.out(), awkward_view(context(), data), type, 0));
    return out.read();
  }

  // Numbers with few bits set are often ties.
  void check(scl_dtype from, scl_dtype to) const {
    for (const Fill fill : {Fill::kUniformBits, Fill::kAndOfThree, Fill::kSprinkled}) {
      const Data data = generate(from, {700, 3}, fill);
      const Data found = cast(data, to);
      ASSERT_EQ(found.dims, data.dims);
      ASSERT_EQ(found.type, to);
      for (int64_t i = 0; i < data.size(); ++i) {
        const long double x = from == SCL_B8 ? data.bits(i) != 0 : data.number(i);
        const long double expected = converted(x, to);
        ASSERT_TRUE(
            are_equal_keys(found.number(i), expected) &&
            (std::isnan(expected) || std::signbit(found.number(i)) == std::signbit(expected)))
            << facts(from).name << " " << std::hexfloat << x << " gave " << facts(to).name << " "
            << found.number(i) << ", not " << expected;
      }
    }
  }
};

TEST_P(Cast, BetweenEveryTwoRealTypes) {
  for (const scl_dtype from : kKeyTypes) {
    for (const scl_dtype to : kKeyTypes) {
      if (from != to) check(from, to);
    }
  }
}

TEST_P(Cast, ToAndFromComplexTypes) {
  const Data pairs = Data::of<float>(SCL_C32, {1.5, -2, 0, 3, -0.0, 0}, {3});
  EXPECT_TRUE(same(cast(pairs, SCL_C64), Data::of<double>(SCL_C64, {1.5, -2, 0, 3, -0.0, 0}, {3})));
  EXPECT_TRUE(same(cast(pairs, SCL_S16), from_integers(SCL_S16, {1, 0, 0})));
  EXPECT_TRUE(same(cast(pairs, SCL_B8), from_integers(SCL_B8, {1, 1, 0})));
  EXPECT_TRUE(same(cast(from_integers(SCL_S8, {-3, 4}), SCL_C32),
                   Data::of<float>(SCL_C32, {-3, 0, 4, 0}, {2})));
  EXPECT_TRUE(same(cast(pairs, SCL_C32), pairs));
}

RUN_ON_EACH(Cast, composite_setups());

class CastVariants : public Cast {};

TEST_P(CastVariants, AsAGpuCompilesThem) { check(SCL_F64, SCL_F16); }

RUN_ON(CastVariants, Setup{"specialised", Setup::kKernels, "specialises=1"});

}  // namespace
}  // namespace test
