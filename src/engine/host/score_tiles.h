// Squared distances and inner products of many queries with many points, blocked as a matrix
// product is. Each is summed from its own terms in order, so nothing cancels.
#pragma once

#include <cstdint>

namespace scl::host {

// A panel holds this many queries, with the first feature of each, then the second, and so on.
template <class Real>
constexpr int64_t kPanelQueries = 256 / sizeof(Real);

template <class Real>
struct ScoreTile {
  const Real* panel;
  const Real* points;
  int64_t features, query_count, point_count;
  Real* scores;  // a row for each query
  int64_t row_stride;
};

void score_tile(const ScoreTile<float>& tile, bool is_distance);
void score_tile(const ScoreTile<double>& tile, bool is_distance);

}  // namespace scl::host
