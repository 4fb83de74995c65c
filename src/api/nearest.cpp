#include "ops/nearest.h"

#include <algorithm>

#include "api/guard.h"
#include "api/operands.h"

using namespace scl;

scl_status scl_knn(scl_array* scores, scl_array* indices, scl_array points, scl_array queries,
                   int64_t k, scl_metric metric, scl_flags flags) {
  return guard(__func__, [&] {
    require_flags(flags, SCL_INTO | SCL_INDEX_64);
    const Array table = require_array(points, "points");
    const Array wanted = require_array(queries, "queries");
    if (table.type->kind != Kind::kFloat) {
      fail(SCL_ERR_TYPE, "points has type ", table.type->name,
           " but must have f16, bf16, f32 or f64");
    }
    const DType& real = score_type_for(*table.type);
    if (wanted.type != &real) require_same_type(wanted, "queries", table, "points");
    if (table.shape().trimmed().ndims > 2) {
      fail(SCL_ERR_SHAPE, "points has shape ", table.shape().text(),
           " but must have [features, count]");
    }
    if (wanted.shape().dims[0] != table.shape().dims[0]) {
      fail(SCL_ERR_SHAPE, "queries has ", wanted.shape().dims[0],
           " features along dim 0 but points has ", table.shape().dims[0]);
    }
    require_enum(metric, SCL_COSINE, "metric", "scl_metric");
    const int64_t count = table.shape().with_line_length(0, 1).elements();
    const Shape shape =
        require_size(wanted.shape().with_line_length(0, std::min(require_count(k, "k"), count)));

    Operands operands(table, "points", flags);
    operands.add_input(wanted, "queries");
    operands.add_output(scores, "scores", real, shape);
    operands.add_index_output(indices, "indices", shape, count);
    operands.waits().run([&](const Operands::Outputs& outputs) {
      find_nearest(outputs[0], outputs[1], table, wanted, metric);
    });
  });
}
