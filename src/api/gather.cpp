#include "ops/gather.h"

#include "api/guard.h"
#include "api/operands.h"

using namespace scl;

namespace {

IndexRule require_rule(scl_flags flags) {
  switch (flags & (SCL_TRUSTED | SCL_WRAP | SCL_CLIP)) {
    case 0: return IndexRule::kRefused;
    case SCL_TRUSTED: return IndexRule::kTrusted;
    case SCL_WRAP: return IndexRule::kWrapped;
    case SCL_CLIP: return IndexRule::kClipped;
    default:
      fail(SCL_ERR_ARGUMENT, "flags has more than one of SCL_TRUSTED, SCL_WRAP and SCL_CLIP");
  }
}

// Without a flag, indices of shape [n, 1] could be either kind. They pick from their own lines if
// they have one for each, as the result of an arg reduction does.
bool picks_slices(const Shape& in, const Shape& indices, int dim, scl_flags flags) {
  if ((flags & SCL_SLICES) != 0 && (flags & SCL_PER_LINE) != 0) {
    fail(SCL_ERR_ARGUMENT, "flags has both SCL_SLICES and SCL_PER_LINE");
  }
  if ((flags & (SCL_SLICES | SCL_PER_LINE)) != 0) return (flags & SCL_SLICES) != 0;
  const bool has_each_line =
      indices.ndims == in.ndims && indices.with_line_length(dim, 1) == in.with_line_length(dim, 1);
  return indices.is_1d() && !has_each_line;
}

Shape broadcast_shape(const Shape& in, const Shape& indices, int dim) {
  Shape shape = indices;
  bool fits = in.ndims == indices.ndims;
  for (int d = 0; fits && d < in.ndims; ++d) {
    if (d == dim || in.dims[d] == 1) continue;
    fits = indices.dims[d] == 1 || indices.dims[d] == in.dims[d];
    shape.dims[d] = in.dims[d];
  }
  if (!fits) {
    fail(SCL_ERR_SHAPE, "indices has shape ", indices.text(),
         " but must be 1-D to pick slices, or match in, ", in.text(), ", except along dim ", dim);
  }
  return shape;
}

}  // namespace

scl_status scl_gather(scl_array* out, scl_array in, scl_array indices, int dim, scl_flags flags) {
  return guard(__func__, [&] {
    require_flags(flags, SCL_INTO | SCL_TRUSTED | SCL_WRAP | SCL_CLIP | SCL_SLICES | SCL_PER_LINE);
    const IndexRule rule = require_rule(flags);
    const Array source = require_array(in, "in");
    const Array picks = require_indices(indices, "indices");
    require_dim(dim, source, "in");
    const bool slices = picks_slices(source.shape(), picks.shape(), dim, flags);
    if (slices) require_1d(picks, "indices");
    const Shape shape = slices ? source.shape().with_line_length(dim, picks.shape().dims[0])
                               : broadcast_shape(source.shape(), picks.shape(), dim);

    Operands operands(source, "in", flags);
    operands.add_input(picks, "indices");
    operands.add_output(out, "out", *source.type, require_size(shape));
    operands.waits(rule == IndexRule::kRefused).run([&](const Operands::Outputs& outputs) {
      gather_along(dim, *outputs[0], source, picks, slices, rule);
    });
  });
}
