// Reductions and running sums. The arguments have been checked, except for the offsets' values.
#pragma once

#include "ops/steps.h"

namespace scl {

struct ReduceArrays {
  Array in;
  std::optional<Array> weights;  // in the same shape
  std::optional<Array> out, second_out;
};

// `dim` may be SCL_ALL_DIMS.
void reduce_along(int dim, const Reduction& reduction, const ReduceArrays& arrays);

void reduce_segments_along(int dim, const Reduction& reduction, const ReduceArrays& arrays,
                           const Array& offsets, bool is_trusted);

// Replaces each output that is wanted with one of its type.
void reduce_runs_along(int dim, const Reduction& reduction, ReduceArrays& arrays, const Array& keys,
                       std::optional<Array>& keys_out);

// `dim` may be SCL_ALL_DIMS.
void prefix_sum_along(int dim, const Array& out, const Array& in, bool is_exclusive,
                      bool skips_nan);

}  // namespace scl
