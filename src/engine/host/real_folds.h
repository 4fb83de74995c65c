// Vector loops over adjacent real numbers, in plain f64 arithmetic. A sum that has overflowed, or
// met something that is not finite, has a part that is not finite: `low`, unless it is a column's.
#pragma once

#include <sortcl/sortcl.h>

#include <array>
#include <cstddef>
#include <cstdint>

#include "shared/scaled.h"

namespace scl::host {

using ProductLanes = std::array<double, 16>;

struct RealFolds {
  // Each sum's error is at most four roundings of the sum of the terms' magnitudes.
  shared::f64::Sum (*sum_adjacent)(const float* x, int64_t count);
  shared::f64::Sum (*sum_distances)(const double* x, int64_t count, double pivot);
  shared::f64::Sum (*sum_squared_distances)(const double* x, int64_t count, double pivot,
                                            double offset);

  // The sums of weight times number and of weight. Weights that are null are all 1. A block is
  // short enough that f64 loses nothing that f32 could hold.
  std::array<double, 2> (*sum_weighted)(const float* x, const float* weights, int64_t count);

  // Overwrites the terms, of which there is at least one.
  double (*sum_pairwise)(double* terms, int64_t count);

  // Multiplies the numbers into lanes by turns. Returns whether every product on the way was finite
  // and far from 0.
  bool (*multiply_in_lanes)(ProductLanes& products, const double* x, int64_t count);

  template <class Real>
  struct OfType {
    // Adds `count` columns, whose rows are `stride` apart, to the two parts of their sums.
    void (*add_rows)(double* high, double* low, const Real* in, int64_t count, int64_t rows,
                     int64_t stride);

    // Writes those sums over a divisor. Returns whether all were far from overflowing.
    bool (*finish_columns)(Real* out, const double* high, const double* low, int64_t count,
                           double divisor);

    // Writes running sums down `count` columns, as running_sums.cpp does along a line. It returns
    // false where one of f64 needs more care.
    bool (*scan_rows)(Real* out, const Real* in, int64_t count, int64_t rows, int64_t stride,
                      bool is_exclusive);

    // Gives every NaN the same bits.
    void (*narrow)(Real* out, const double* numbers, int64_t count);
  };
  OfType<float> f32;
  OfType<double> f64;

  // Returns false for bools, integers of 64 bits and complex numbers.
  bool (*widen)(double* out, const std::byte* in, int64_t count, scl_dtype type);
  void (*widen_halves)(float* out, const uint16_t* in, int64_t count, scl_dtype type);

  // Whether a running sum moves against any term. There is a result before each, and after the
  // last.
  bool (*any_is_against)(const double* results, const double* terms, int64_t count);

  // The last number that has the sign of `sign`, or -1.
  int64_t (*last_of_sign)(const double* x, int64_t count, double sign);
};

const RealFolds& real_folds();

}  // namespace scl::host
