#include "support/data.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

namespace test {
namespace {

// IEEE 754 at any width, from its definition.
struct FloatFormat {
  explicit FloatFormat(const TypeFacts& type)
      : fraction_bits(8 * type.bytes - 1 - type.exponent_bits),
        top_exponent((1 << type.exponent_bits) - 1),
        sign(uint64_t{1} << (8 * type.bytes - 1)) {}

  long double decode(uint64_t bits) const {
    const uint64_t one = uint64_t{1} << fraction_bits;
    const uint64_t fraction = bits % one;
    const int exponent = int((bits & ~sign) >> fraction_bits);
    long double magnitude = fraction == 0 ? INFINITY : NAN;
    if (exponent < top_exponent) {
      magnitude = std::ldexp((long double)(exponent == 0 ? fraction : one + fraction),
                             std::max(exponent, 1) - top_exponent / 2 - fraction_bits);
    }
    return (bits & sign) != 0 ? -magnitude : magnitude;
  }

  // Rounds toward zero.
  uint64_t encode(long double value) const {
    const uint64_t sign_bit = std::signbit(value) ? sign : 0;
    const uint64_t infinity = uint64_t(top_exponent) << fraction_bits;
    if (!std::isfinite(value)) return sign_bit | infinity | (std::isnan(value) ? 1 : 0);
    if (value == 0) return sign_bit;
    const int exponent = std::max(std::ilogb(value) + top_exponent / 2, 1);
    const auto significand =
        uint64_t(std::ldexp(std::abs(value), fraction_bits + top_exponent / 2 - exponent));
    return sign_bit | std::min((uint64_t(exponent - 1) << fraction_bits) + significand, infinity);
  }

  int fraction_bits, top_exponent;
  uint64_t sign;
};

template <class T>
T load(const uint8_t* at) {
  T value;
  std::memcpy(&value, at, sizeof value);
  return value;
}

uint64_t extreme_bits(const TypeFacts& type, std::mt19937_64& random) {
  const uint64_t sign = uint64_t{1} << (8 * std::min(type.bytes, 8) - 1);
  const uint64_t infinity = type.exponent_bits != 0 ? FloatFormat(type).encode(INFINITY) : 0;
  const uint64_t any_nan = infinity | (random() % sign) | 1;
  const uint64_t choices[] = {0, 0, 1, sign - 1, infinity, infinity - 1, infinity + 1, any_nan};
  return choices[random() % std::size(choices)] ^ (random() % 2 == 0 ? sign : 0);
}

}  // namespace

TypeFacts facts(scl_dtype type) {
  switch (type) {
    case SCL_F32: return {"f32", 4, true, 8};
    case SCL_F64: return {"f64", 8, true, 11};
    case SCL_F16: return {"f16", 2, true, 5};
    case SCL_BF16: return {"bf16", 2, true, 8};
    case SCL_C32: return {"c32", 8, false, 0};
    case SCL_C64: return {"c64", 16, false, 0};
    case SCL_B8: return {"b8", 1, false, 0};
    case SCL_U8: return {"u8", 1, false, 0};
    case SCL_S8: return {"s8", 1, true, 0};
    case SCL_U16: return {"u16", 2, false, 0};
    case SCL_S16: return {"s16", 2, true, 0};
    case SCL_U32: return {"u32", 4, false, 0};
    case SCL_S32: return {"s32", 4, true, 0};
    case SCL_U64: return {"u64", 8, false, 0};
    default: return {"s64", 8, true, 0};
  }
}

Data::Data(scl_dtype element_type, Dims shape)
    : type(element_type),
      width(facts(type).bytes),
      dims(std::move(shape)),
      bytes(
          size_t(std::accumulate(dims.begin(), dims.end(), int64_t{width}, std::multiplies<>()))) {}

std::string Data::describe() const { return facts(type).name + testing::PrintToString(dims); }

uint64_t Data::bits(int64_t i) const {
  const uint8_t* at = &bytes[i * width];
  if (width >= 4) return width == 4 ? load<uint32_t>(at) : load<uint64_t>(at);
  return width == 2 ? load<uint16_t>(at) : *at;
}

void Data::set_bits(int64_t i, uint64_t value) {
  const uint64_t halves[2] = {type == SCL_B8 ? value % 2 : value, ~value};
  std::memcpy(&bytes[i * width], halves, width);
}

long double Data::number(int64_t i) const {
  if (type == SCL_F32) return load<float>(&bytes[i * width]);
  if (type == SCL_F64) return load<double>(&bytes[i * width]);
  const TypeFacts kind = facts(type);
  if (kind.exponent_bits != 0) return FloatFormat(kind).decode(bits(i));
  const int unused = 64 - 8 * std::min(width, 8);
  return kind.is_signed ? (long double)(int64_t(bits(i) << unused) >> unused) : bits(i);
}

void Data::set_number(int64_t i, long double value) {
  const TypeFacts kind = facts(type);
  set_bits(i, kind.exponent_bits != 0 ? FloatFormat(kind).encode(value) : uint64_t(int64_t(value)));
}

void Data::copy_element(int64_t to, const Data& from, int64_t at) {
  std::memcpy(&bytes[to * width], &from.bytes[at * width], width);
}

Data joined(const Data& a, const Data& b) {
  Data both(a.type, {a.size() + b.size()});
  std::copy(b.bytes.begin(), b.bytes.end(),
            std::copy(a.bytes.begin(), a.bytes.end(), both.bytes.begin()));
  return both;
}

Data from_numbers(scl_dtype type, const std::vector<long double>& numbers, const Dims& dims) {
  Data data(type, dims.empty() ? Dims{int64_t(numbers.size())} : dims);
  for (int64_t i = 0; i < data.size(); ++i) data.set_number(i, numbers.at(i));
  return data;
}

testing::AssertionResult same(const Data& actual, const Data& expected) {
  if (actual.type != expected.type || actual.dims != expected.dims) {
    return testing::AssertionFailure() << actual.describe() << " is not " << expected.describe();
  }
  const auto at = std::mismatch(actual.bytes.begin(), actual.bytes.end(), expected.bytes.begin());
  if (at.first == actual.bytes.end()) return testing::AssertionSuccess();
  const int64_t i = (at.first - actual.bytes.begin()) / actual.width;
  return testing::AssertionFailure()
         << "element " << i << " of " << actual.describe() << " has bits " << actual.bits(i)
         << ", not " << expected.bits(i);
}

std::vector<Fill> all_fills() {
  std::vector<Fill> fills;
  for (int f = 0; f <= int(Fill::kSprinkled); ++f) fills.push_back(Fill(f));
  return fills;
}

Data generate(scl_dtype type, const Dims& dims, Fill fill, uint64_t seed) {
  Data data(type, dims);
  const TypeFacts kind = facts(type);
  const int64_t size = data.size();
  const int bits = 8 * std::min(kind.bytes, 8);
  const long double spread = kind.exponent_bits != 0 ? 1 : std::ldexp(1.0L, bits / 2);
  const uint64_t step = (uint64_t{1} << (bits - 2)) / uint64_t(size + 1);
  std::mt19937_64 random(seed);
  std::normal_distribution<double> normal;
  std::uniform_real_distribution<double> uniform;
  const auto ramp = [&](int64_t i) {
    return step != 0 ? i * step : (uint64_t(i) << (bits - 2)) / size;
  };
  for (int64_t i = 0; i < size; ++i) {
    switch (fill) {
      case Fill::kUniformBits: data.set_bits(i, random()); break;
      case Fill::kNormal: data.set_number(i, spread * normal(random)); break;
      case Fill::kLogNormal: data.set_number(i, spread * std::exp(normal(random))); break;
      case Fill::kZipf: data.set_bits(i, uint64_t(std::pow(double(size), uniform(random)))); break;
      case Fill::kSixteenValues: data.set_bits(i, random() % 16 * 0x9E3779B97F4A7C15); break;
      case Fill::kAllEqual: data.set_bits(i, 7); break;
      case Fill::kLowBits: data.set_bits(i, random() >> (64 - bits * 5 / 8)); break;
      case Fill::kHighBits: data.set_bits(i, random() << (bits - 7)); break;
      case Fill::kSorted: data.set_bits(i, ramp(i)); break;
      case Fill::kReversed: data.set_bits(i, ramp(size - i)); break;
      case Fill::kAndOfThree: {
        const uint64_t two = random();
        data.set_bits(i, two & random() & random());
        break;
      }
      case Fill::kHalfEqual: data.set_bits(i, random() % 2 == 0 ? 12345 : random()); break;
      case Fill::kPeriodic: data.set_bits(i, ramp(i % 128 * (size / 128)) + i / 128); break;
      case Fill::kExtremes: data.set_bits(i, extreme_bits(kind, random)); break;
      case Fill::kSprinkled:
        data.set_number(i, spread * normal(random));
        if (random() % 300 == 0) data.set_bits(i, extreme_bits(kind, random));
        break;
    }
  }
  return data;
}

std::vector<int64_t> view_positions(int64_t offset, const Dims& dims, const Dims& strides) {
  std::vector<int64_t> positions(size_t(Data(SCL_U8, dims).size()), offset);
  for (size_t i = 0; i < positions.size(); ++i) {
    auto rest = int64_t(i);
    for (size_t d = 0; d < dims.size(); ++d) {
      positions[i] += rest % dims[d] * strides[d];
      rest /= dims[d];
    }
  }
  return positions;
}

Data gather_view(const Data& base, int64_t offset, const Dims& dims, const Dims& strides) {
  Data view(base.type, dims);
  int64_t i = 0;
  for (const int64_t at : view_positions(offset, dims, strides)) view.copy_element(i++, base, at);
  return view;
}

Data scatter_view(Data base, int64_t offset, const Dims& strides, const Data& view) {
  int64_t i = 0;
  for (const int64_t at : view_positions(offset, view.dims, strides))
    base.copy_element(at, view, i++);
  return base;
}

}  // namespace test
