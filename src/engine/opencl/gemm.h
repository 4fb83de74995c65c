// The one seam to CLBlast.
#pragma once

#include "runtime/context.h"

namespace scl::opencl {

// False in a build without CLBlast, and where its kernels would not fit the device.
bool has_gemm(Context& context, int element_bytes);

// out[i + j * pitch] is the inner product of column i of `left` and column j of `right`, which are
// dense. No operand reaches beyond element 2^31 of its buffer, and no size is 0.
struct Products {
  int element_bytes;
  int64_t features, rows, columns, pitch;
  Span left, right;
  Storage out;
};

// Only where has_gemm says so.
void multiply(Context& context, const Products& job);

}  // namespace scl::opencl
