// The search for nearest neighbours.
#pragma once

#include "core/key_order.h"
#include "engine/jobs/indices.h"

namespace scl {

// Points and queries are dense, with their features adjacent. There may be no features.
struct NearestJob {
  const DType* type;                     // of the scores
  const DType *point_type, *query_type;  // that, or with f32 one of 16 bits
  scl_metric metric;
  int64_t features, point_count, query_count, k;
  Span points, queries, scores_out;
  Indices indices_out;

  KeyOrder order() const { return key_order(*type, metric != SCL_SQUARED_L2, true); }
};

}  // namespace scl
