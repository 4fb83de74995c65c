// Dense integers of any type, as engines read and write them.
#pragma once

#include "runtime/array.h"

namespace scl {

struct Indices {
  Indices() = default;  // none

  Indices(Span integers, int32_t their_format) : span(std::move(integers)), format(their_format) {}

  // The array is dense.
  explicit Indices(const Array& array)
      : span(array.span()),
        format(array.type->kind == Kind::kSigned ? -array.type->bytes : array.type->bytes) {}

  Indices from(int64_t first) const {
    Indices later = *this;
    later.span.offset += first;
    return later;
  }

  Span span;
  int32_t format = 8;  // the bytes of one, negated if it is signed
};

}  // namespace scl
