// Dense host arrays of any type, and seeded ways to fill them.
#pragma once

#include <gtest/gtest.h>
#include <sortcl/sortcl.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

namespace test {

using Dims = std::vector<int64_t>;

struct TypeFacts {
  const char* name;
  int bytes;
  bool is_signed;
  int exponent_bits;  // 0 unless it is a real float
};

TypeFacts facts(scl_dtype type);

inline const std::vector<scl_dtype> kKeyTypes = {SCL_F32, SCL_F64, SCL_F16, SCL_BF16, SCL_B8,
                                                 SCL_U8,  SCL_S8,  SCL_U16, SCL_S16,  SCL_U32,
                                                 SCL_S32, SCL_U64, SCL_S64};

struct Data {
  Data(scl_dtype element_type, Dims shape);

  template <class T>
  static Data of(scl_dtype type, const std::vector<T>& values, const Dims& dims = {}) {
    Data data(type, dims.empty() ? Dims{int64_t(values.size())} : dims);
    std::copy_n(reinterpret_cast<const uint8_t*>(values.data()), data.bytes.size(),
                data.bytes.begin());
    return data;
  }

  int64_t size() const { return int64_t(bytes.size()) / width; }
  std::string describe() const;

  // An element's first 8 bytes at most.
  uint64_t bits(int64_t i) const;
  void set_bits(int64_t i, uint64_t value);

  // The element as a number, which a long double holds exactly.
  long double number(int64_t i) const;
  void set_number(int64_t i, long double value);

  void copy_element(int64_t to, const Data& from, int64_t at);

  scl_dtype type;
  int width;
  Dims dims;
  std::vector<uint8_t> bytes;
};

// With no dims, it is one line.
Data from_numbers(scl_dtype type, const std::vector<long double>& numbers, const Dims& dims = {});

// One line: the elements of `a`, then those of `b`.
Data joined(const Data& a, const Data& b);

// Compares type, shape and bits, and names the first difference.
testing::AssertionResult same(const Data& actual, const Data& expected);

enum class Fill {
  kUniformBits,
  kNormal,
  kLogNormal,
  kZipf,
  kSixteenValues,
  kAllEqual,
  kLowBits,
  kHighBits,
  kSorted,
  kReversed,
  kAndOfThree,
  kHalfEqual,
  kPeriodic,
  kExtremes,   // only zeros, infinities, NaNs and the least and greatest of the type
  kSprinkled,  // a few of those among normal values
};

std::vector<Fill> all_fills();

Data generate(scl_dtype type, const Dims& dims, Fill fill, uint64_t seed = 1);

// The elements of a view of `base`, computed from the definition.
Data gather_view(const Data& base, int64_t offset, const Dims& dims, const Dims& strides);

// `base` with the elements of such a view replaced.
Data scatter_view(Data base, int64_t offset, const Dims& strides, const Data& view);

std::vector<int64_t> view_positions(int64_t offset, const Dims& dims, const Dims& strides);

}  // namespace test
