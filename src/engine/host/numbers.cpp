#include "engine/host/numbers.h"

#include <cmath>
#include <cstring>
#include <limits>

#include "engine/host/real_folds.h"

namespace scl::host {
namespace {

template <class To, class From>
To same_bits(From from) {
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

float from_f16(uint16_t bits) {
  const uint32_t magnitude = bits & 0x7FFFU;
  float number = magnitude < 0x400 ? float(magnitude) * 0x1p-24F
                                   : same_bits<float>((magnitude << 13) + ((127U - 15) << 23));
  if (magnitude >= 0x7C00) number = magnitude == 0x7C00 ? INFINITY : NAN;
  return (bits & 0x8000) != 0 ? -number : number;
}

// Rounds to the nearest number of a 16-bit type, and a tie to the even one.
uint16_t to_half(double number, const DType& type) {
  if (std::isnan(number)) return uint16_t(type.infinity | type.infinity >> 1);
  const int fraction_bits = __builtin_ctzll(type.infinity);
  const int least = 1 - int(type.infinity >> fraction_bits >> 1);
  const int exponent = std::clamp(std::ilogb(number), least, 2 - least);
  const double units = std::nearbyint(std::ldexp(std::abs(number), fraction_bits - exponent));
  const double bits =
      std::min(units + ((exponent - least) << fraction_bits), double(type.infinity));
  return uint16_t(uint16_t(bits) | (std::signbit(number) ? 0x8000 : 0));
}

template <class T, class Out, class Convert>
void convert_each(Out* out, const std::byte* data, int64_t first, int64_t stride, int64_t count,
                  const Convert& convert) {
  const T* in = reinterpret_cast<const T*>(data) + first;
  if (stride == 1) {
    for (int64_t i = 0; i < count; ++i) out[i] = convert(in[i]);
  } else {
    for (int64_t i = 0; i < count; ++i) out[i] = convert(in[i * stride]);
  }
}

// Reads a type's bits as the integer of its size and sign, and a bool as 0 or 1.
template <class Out>
void convert_integers(Out* out, const std::byte* data, const DType& type, int64_t first,
                      int64_t stride, int64_t count) {
  const auto as = [&](auto zero) {
    convert_each<decltype(zero)>(out, data, first, stride, count, [](auto x) { return Out(x); });
  };
  if (type.id == SCL_B8) {
    return convert_each<uint8_t>(out, data, first, stride, count,
                                 [](uint8_t x) { return Out(x != 0); });
  }
  const bool is_signed = type.kind == Kind::kSigned;
  switch (type.bytes) {
    case 1: return is_signed ? as(int8_t()) : as(uint8_t());
    case 2: return is_signed ? as(int16_t()) : as(uint16_t());
    case 4: return is_signed ? as(int32_t()) : as(uint32_t());
    default: return is_signed ? as(int64_t()) : as(uint64_t());
  }
}

template <class Real>
void narrow_parts(Real* out, const double* numbers, int64_t count) {
  for (int64_t i = 0; i < count; ++i) {
    const auto number = Real(numbers[i]);
    out[2 * i] = std::isnan(number) ? std::numeric_limits<Real>::quiet_NaN() : number;
  }
}

}  // namespace

Numbers::Numbers(Mapper& mapper, const Span& span, const DType* type)
    : type_(type), data_(type != nullptr ? mapper.map(span, type->bytes) : nullptr) {}

void Numbers::read(double* numbers, int64_t first, int64_t stride, int64_t count, int part) const {
  if (stride == 1 && real_folds().widen(numbers, address(first), count, type_->id)) return;
  if (is_complex()) {
    first = 2 * first + part;
    stride *= 2;
  }
  const auto widen = [](double x) { return x; };
  switch (type_->id) {
    case SCL_F32:
    case SCL_C32: return convert_each<float>(numbers, data_, first, stride, count, widen);
    case SCL_F64:
    case SCL_C64: return convert_each<double>(numbers, data_, first, stride, count, widen);
    case SCL_F16:
      return convert_each<uint16_t>(numbers, data_, first, stride, count,
                                    [](uint16_t bits) { return from_f16(bits); });
    case SCL_BF16:
      return convert_each<uint16_t>(numbers, data_, first, stride, count,
                                    [](uint32_t bits) { return same_bits<float>(bits << 16); });
    default: return convert_integers(numbers, data_, *type_, first, stride, count);
  }
}

void Numbers::read_bits(uint64_t* bits, int64_t first, int64_t stride, int64_t count) const {
  if (stride == 1 && type_->id != SCL_B8) {
    const int format = type_->kind == Kind::kSigned ? -type_->bytes : type_->bytes;
    return Integers(data_, format).read(bits, first, count);
  }
  convert_integers(bits, data_, *type_, first, stride, count);
}

void Numbers::write(int64_t i, double real, double imaginary) const {
  if (data_ == nullptr) return;
  const int64_t parts = is_complex() ? 2 : 1;
  for (int64_t part = 0; part < parts; ++part) {
    double number = part == 0 ? real : imaginary;
    if (std::isnan(number)) number = std::numeric_limits<double>::quiet_NaN();
    const int64_t at = i * parts + part;
    switch (type_->bytes / parts) {
      case 8: reinterpret_cast<double*>(data_)[at] = number; break;
      case 4: reinterpret_cast<float*>(data_)[at] = float(number); break;
      default: reinterpret_cast<uint16_t*>(data_)[at] = to_half(number, *type_);
    }
  }
}

void Numbers::write_adjacent(int64_t first, const double* numbers, int64_t count, int part) const {
  auto* f32 = reinterpret_cast<float*>(address(first));
  auto* f64 = reinterpret_cast<double*>(address(first));
  switch (type_->id) {
    case SCL_F32: return real_folds().f32.narrow(f32, numbers, count);
    case SCL_F64: return real_folds().f64.narrow(f64, numbers, count);
    case SCL_C32: return narrow_parts(f32 + part, numbers, count);
    default: return narrow_parts(f64 + part, numbers, count);
  }
}

void Numbers::write_bits(int64_t i, uint64_t bits) const {
  Integers(data_, type_->bytes).set(i, bits);
}

}  // namespace scl::host
