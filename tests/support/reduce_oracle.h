// Reductions from their definitions, in long double, with the error bounds of docs/reductions.md.
#pragma once

#include <complex>

#include "support/checks.h"

namespace test {

using Complex = std::complex<long double>;

// Beyond the values of scl_reduction.
constexpr int kVariance = 100;

struct ReduceSpec {
  int op;
  bool skips_nan = false;
  double ddof = 0;
};

Complex complex_at(const Data& data, int64_t i);

// Numbers that are safe to multiply, with a few zeros and, for `nans`, NaNs.
Data tame_numbers(scl_dtype type, const Dims& dims, bool nans, uint64_t seed = 1);

scl_dtype result_type(int op, scl_dtype type);

// One result's elements: their column-major positions, and the index that an arg form gives for
// each.
struct Members {
  Integers positions, indices;
  int64_t index_if_none = 0;
};

// Of each result in turn. With offsets, the lines are cut into segments.
std::vector<Members> members_along(const Dims& dims, int dim, const Integers& offsets = {});

// `weights` has the shape of `in`.
testing::AssertionResult is_reduction(const Data& actual, const ReduceSpec& spec, const Data& in,
                                      const std::optional<Data>& weights,
                                      const std::vector<Members>& results);

}  // namespace test
