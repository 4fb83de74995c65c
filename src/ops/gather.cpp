#include "ops/gather.h"

#include "ops/steps.h"

namespace scl {

void gather_along(int dim, const Array& out, const Array& in, const Array& indices,
                  bool pick_slices, IndexRule rule) {
  const Steps steps(in.context);
  const int64_t length = in.shape().dims[dim];
  const Array given = steps.dense(indices);
  const auto check = [&] { steps.check_indices(given, "indices", length, "the line's length"); };
  // An empty line has no element for a wrong index to stand for.
  if (length == 0 || (rule == IndexRule::kRefused && out.bytes() == 0)) check();
  if (out.bytes() == 0) return;

  Array picks = given;
  if (rule == IndexRule::kWrapped || rule == IndexRule::kClipped) {
    picks = Array::allocate(in.context, index_type_for(length), given.shape());
    steps.engine().bring_within({Indices(picks), Indices(given), given.shape().elements(), length,
                                 rule == IndexRule::kWrapped});
  }

  const Shape& shape = out.shape();
  if (!pick_slices) picks = steps.dense(picks.with_layout(picks.layout.broadcast_to(shape)));
  const Array source =
      steps.dense(in.with_layout(in.layout.broadcast_to(shape.with_line_length(dim, length))));
  const int64_t inner = Layout::dense(shape).strides[dim];
  const LineOutput output(out, 0);
  const GatherJob job{
      output.span(), source.span(),   in.type->bytes, Indices(picks),
      inner,         shape.dims[dim], length,         shape.elements() / inner / shape.dims[dim],
      !pick_slices};
  if (rule != IndexRule::kRefused) {
    steps.engine().gather(job);
  } else if (!steps.engine().gather_and_check(job, picks.shape().elements())) {
    check();
  }
  output.deliver(steps.engine());
}

}  // namespace scl
