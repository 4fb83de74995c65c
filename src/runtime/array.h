// Typed elements laid out in a context's storage. Copies of an Array share those elements.
#pragma once

#include "core/dtype.h"
#include "core/layout.h"
#include "runtime/context.h"

namespace scl {

struct Array {
  std::shared_ptr<Context> context;  // first, so that the pool outlives `storage`
  Storage storage;
  const DType* type = nullptr;
  Layout layout;

  static Array allocate(const std::shared_ptr<Context>& context, const DType& type,
                        const Shape& shape) {
    return {context, context->pool().allocate(shape.elements() * type.bytes), &type,
            Layout::dense(shape)};
  }

  const Shape& shape() const { return layout.shape; }
  int64_t bytes() const { return shape().elements() * type->bytes; }

  Array with_layout(const Layout& other) const { return {context, storage, type, other}; }

  // From the first element on.
  Span span() const { return {storage, layout.offset}; }
};

}  // namespace scl
