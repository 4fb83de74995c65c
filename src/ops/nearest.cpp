#include "ops/nearest.h"

#include "ops/steps.h"

namespace scl {

void find_nearest(const std::optional<Array>& scores, const std::optional<Array>& indices,
                  const Array& points, const Array& queries, scl_metric metric) {
  const Shape& shape = (scores ? scores : indices)->shape();
  const int64_t count = shape.elements();
  if (count == 0) return;
  const Steps steps(points.context);
  const int64_t point_count = points.shape().with_line_length(0, 1).elements();
  const DType& real = score_type_for(*points.type);
  const LineOutput scores_out(scores ? *scores : steps.make(real, count), 0);
  const LineOutput indices_out(indices ? *indices : steps.make(index_type_for(point_count), count),
                               0);
  steps.engine().find_nearest({&real, points.type, queries.type, metric, points.shape().dims[0],
                               point_count, count / shape.dims[0], shape.dims[0],
                               steps.dense(points).span(), steps.dense(queries).span(),
                               scores_out.span(), Indices(indices_out.lines())});
  scores_out.deliver(steps.engine());
  indices_out.deliver(steps.engine());
}

}  // namespace scl
