// Reads elements of any type as numbers, a block at a time, and writes numbers as any type.
#pragma once

#include <array>

#include "engine/host/integers.h"

namespace scl::host {

constexpr int64_t kNumberBlock = 256;
using NumberBlock = std::array<double, kNumberBlock>;

class Numbers {
 public:
  // With a null type, there are none.
  Numbers(Mapper& mapper, const Span& span, const DType* type);

  explicit operator bool() const { return type_ != nullptr; }
  bool is_complex() const { return type_->kind == Kind::kComplex; }

  // These read `count` elements that are `stride` apart. `part` is 1 for the imaginary parts.
  void read(double* numbers, int64_t first, int64_t stride, int64_t count, int part = 0) const;
  // Signed integers are extended.
  void read_bits(uint64_t* bits, int64_t first, int64_t stride, int64_t count) const;

  std::byte* address(int64_t i) const { return data_ + i * type_->bytes; }

  // Null unless the elements are adjacent and of this type, which is float or double.
  template <class Real>
  const Real* adjacent(int64_t first, int64_t stride) const {
    const scl_dtype id = sizeof(Real) == 4 ? SCL_F32 : SCL_F64;
    const bool are = type_ != nullptr && type_->id == id && stride == 1;
    return are ? reinterpret_cast<const Real*>(data_) + first : nullptr;
  }

  // Does nothing if the span was none.
  void write(int64_t i, double real, double imaginary = 0) const;
  // Only to f32, f64 and their complex types.
  void write_adjacent(int64_t first, const double* numbers, int64_t count, int part) const;
  void write_bits(int64_t i, uint64_t bits) const;

 private:
  const DType* type_;
  std::byte* data_;
};

}  // namespace scl::host
