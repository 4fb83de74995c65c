#include "ops/cast.h"

#include "ops/steps.h"

namespace scl {

void cast_array(const Array& out, const Array& in) {
  if (in.bytes() == 0) return;
  const Steps steps(in.context);
  if (out.type == in.type) return steps.engine().copy(out, in);
  const LineOutput output(out, 0);
  steps.engine().cast(
      {output.span(), steps.dense(in).span(), out.type, in.type, in.shape().elements()});
  output.deliver(steps.engine());
}

}  // namespace scl
