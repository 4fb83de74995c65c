// Where a quantile lies in a sorted line. kernels/select/quantile.cl has the twin, to the bit.
#pragma once

#include <sortcl/sortcl.h>

#include <algorithm>
#include <cmath>

namespace scl {

inline double quantile_position(double quantile, int64_t numbers, scl_quantile_method method) {
  const double position = quantile * double(std::max<int64_t>(numbers - 1, 0));
  switch (method) {
    case SCL_QUANTILE_LOWER: return std::floor(position);
    case SCL_QUANTILE_HIGHER: return std::ceil(position);
    case SCL_QUANTILE_NEAREST: return std::nearbyint(position);
    case SCL_QUANTILE_MIDPOINT: return (std::floor(position) + std::ceil(position)) / 2;
    default: return position;
  }
}

}  // namespace scl
