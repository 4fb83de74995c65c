#include "ops/gather.h"

#include "ops/steps.h"

namespace scl {

void gather_along(int dim, const Array& out, const Array& in, const Array& indices,
                  bool pick_slices, bool is_trusted) {
  const Steps steps(in.context);
  const int64_t length = in.shape().dims[dim];
  Array picks = steps.dense(indices);
  // An empty line has no element for a wrong index to stand for.
  if (!is_trusted || length == 0)
    steps.check_indices(picks, "indices", length, "the line's length");
  if (out.bytes() == 0) return;

  const Shape& shape = out.shape();
  if (!pick_slices) picks = steps.dense(picks.with_layout(picks.layout.broadcast_to(shape)));
  const Array source =
      steps.dense(in.with_layout(in.layout.broadcast_to(shape.with_line_length(dim, length))));
  const int64_t inner = Layout::dense(shape).strides[dim];
  const LineOutput output(out, 0);
  steps.engine().gather({output.span(), source.span(), in.type->bytes, Indices(picks), inner,
                         shape.dims[dim], length, shape.elements() / inner / shape.dims[dim],
                         !pick_slices});
  output.deliver(steps.engine());
}

}  // namespace scl
