// Nearest neighbours. The arguments have been checked, and the outputs say how many to find.
#pragma once

#include <optional>

#include "runtime/array.h"

namespace scl {

inline const DType& score_type_for(const DType& points) {
  return points.bytes == 2 ? dtype(SCL_F32) : points;
}

void find_nearest(const std::optional<Array>& scores, const std::optional<Array>& indices,
                  const Array& points, const Array& queries, scl_metric metric);

}  // namespace scl
