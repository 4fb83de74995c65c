// The one seam to CLBlast.
#pragma once

#include "runtime/context.h"

namespace scl::opencl {

// False in a build without CLBlast.
bool has_gemm();

// out[i + j * pitch] is the inner product of column i of `left` and column j of `right`, which are
// dense. No operand reaches beyond element 2^31 of its buffer, and no size is 0.
struct Products {
  int element_bytes;
  int64_t features, rows, columns, pitch;
  Span left, right;
  Storage out;
};

void multiply(Context& context, const Products& job);

}  // namespace scl::opencl
