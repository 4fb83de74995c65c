// The right answers, from std::stable_sort on the keys as numbers.
#pragma once

#include "support/data.h"

namespace test {

struct Ordering {
  int dim = 0;
  scl_order order = SCL_ASCENDING;
  scl_flags flags = 0;
};

// For each element of the sorted array, its position along the dim in `keys`.
Data sorted_positions(const Data& keys, const Ordering& ordering, scl_dtype type = SCL_U32);

// The `count` elements from `first` on of each line.
Data slice_along(const Data& data, int dim, int64_t first, int64_t count);

// NumPy's take_along_axis.
Data take_along(const Data& values, const Data& positions, int dim);

}  // namespace test
