#include <algorithm>

#include "api/checks.h"
#include "api/guard.h"
#include "api/operands.h"
#include "api/wrapping.h"
#include "engine/engine.h"
#include "ops/cast.h"
#include "ops/transfer.h"

using namespace scl;

namespace {

constexpr const char* kCopiesHostMemory = "copies from host memory";

void require_host_data(const void* data, size_t bytes, const Array& array) {
  if (bytes != uint64_t(array.bytes())) {
    fail(SCL_ERR_ARGUMENT, "bytes is ", bytes, " but array holds ", array.bytes(), ", as ",
         array.shape().text(), " of ", array.type->name);
  }
  if (data == nullptr && bytes > 0) fail(SCL_ERR_ARGUMENT, "data is NULL");
}

Layout require_view(const Array& base, int64_t offset, const Shape& shape, const int64_t* strides) {
  Layout layout = Layout::dense(shape, base.layout.offset);
  if (strides != nullptr) std::copy_n(strides, shape.ndims, layout.strides.begin());
  if (shape.elements() == 0) return layout;

  const bool overflows = __builtin_add_overflow(layout.offset, offset, &layout.offset);
  const std::optional<Reach> range = overflows ? std::nullopt : reach(layout);
  if (!range) fail(SCL_ERR_ARGUMENT, "offset and strides give positions that overflow");
  const Grant grant = base.grant.value_or(Grant{0, base.storage->bytes, nullptr});
  const int64_t start = grant.first / base.type->bytes;
  const int64_t capacity = grant.bytes / base.type->bytes;
  if (range->first < start || range->last - start >= capacity) {
    fail(SCL_ERR_ARGUMENT, "offset, dims and strides reach elements ",
         std::max(range->first, INT64_MIN + start) - start, " to ",
         std::max(range->last, INT64_MIN + start) - start, " of base's storage, which has ",
         capacity);
  }
  return layout;
}

// Tells the caller when the last array has let go of its memory.
struct WrappedBuffer : Buffer {
  ~WrappedBuffer() override {
    if (done != nullptr) done(user);
  }

  void (*done)(void*) = nullptr;
  void* user = nullptr;
};

}  // namespace

scl_status scl_array_create(scl_array* out, scl_context context, const void* data, int ndims,
                            const int64_t* dims, scl_dtype type) {
  return guard(__func__, [&] {
    scl_array& result = require_pointer(out, "out");
    const DType& element = require_dtype(type);
    const Shape shape = require_shape(ndims, dims);
    const auto owner = require_context(context);
    Array array;
    owner->run([&] {
      if (data != nullptr) owner->queue().require_no_capture(kCopiesHostMemory);
      array = Array::allocate(owner, element, shape);
      const Cancellable cancellable(callers_flags().interrupt);
      if (data != nullptr) write_array(array, data);
    });
    result = array_handles().add(array);
  });
}

scl_status scl_array_wrap_host(scl_array* out, scl_context context, void* data, size_t bytes,
                               scl_dtype type, void (*done)(void*), void* user) {
  return guard(__func__, [&] {
    scl_array& result = require_pointer(out, "out");
    const DType& element = require_dtype(type);
    const Shape shape = require_whole_elements(data, bytes, element);
    require_aligned(data, "data", element.bytes / (element.kind == Kind::kComplex ? 2 : 1));

    auto buffer = std::make_unique<WrappedBuffer>();
    WrappedBuffer& wrapped = *buffer;
    wrapped.is_on_host = true;
    wrapped.handle = wrapped.address = static_cast<std::byte*>(data);
    wrapped.bytes = int64_t(bytes);
    const Storage storage =
        std::make_shared<Allocation>(Allocation{std::move(buffer), int64_t(bytes), true});
    result =
        array_handles().add({require_context(context), storage, &element, Layout::dense(shape)});
    wrapped.done = done;  // only now, as a failure leaves the memory with the caller
    wrapped.user = user;
  });
}

scl_status scl_array_view(scl_array* out, scl_array base, int64_t offset, int ndims,
                          const int64_t* dims, const int64_t* strides) {
  return guard(__func__, [&] {
    scl_array& result = require_pointer(out, "out");
    const Array array = require_array(base, "base");
    const Layout layout = require_view(array, offset, require_shape(ndims, dims), strides);
    result = array_handles().add(array.with_layout(layout));
  });
}

scl_status scl_array_read_only_view(scl_array* out, scl_array base) {
  return guard(__func__, [&] {
    scl_array& result = require_pointer(out, "out");
    Array view = require_array(base, "base");
    if (!view.grant) view.grant = {0, view.storage->bytes, nullptr};
    view.grant->read_only = "read-only memory";
    result = array_handles().add(view);
  });
}

scl_status scl_array_is_read_only(int* read_only, scl_array array) {
  return guard(__func__, [&] {
    const std::optional<Grant> grant = require_array(array, "array").grant;
    require_pointer(read_only, "read_only") = grant && grant->read_only != nullptr ? 1 : 0;
  });
}

scl_status scl_array_to_host(void** data, scl_array array) {
  return guard(__func__, [&] {
    void*& result = require_pointer(data, "data");
    const Array self = require_array(array, "array");
    if (!self.storage->is_wrapped_host && self.context->backend() != nullptr) {
      fail(SCL_ERR_NOT_SUPPORTED, "array is in a buffer of ", self.context->device().name,
           ", so it has no host pointer");
    }
    result = self.bytes() == 0
                 ? nullptr
                 : self.storage->buffer->address + self.layout.offset * self.type->bytes;
  });
}

scl_status scl_copy(scl_array* out, scl_array in, scl_flags flags) {
  return guard(__func__, [&] {
    require_flags(flags, SCL_INTO);
    const Array source = require_array(in, "in");
    Operands operands(source, "in", flags);
    operands.add_output(out, "out", *source.type, source.shape());
    operands.run([&](const Operands::Outputs& outputs) {
      if (source.bytes() > 0) make_engine(*source.context)->copy(*outputs[0], source);
    });
  });
}

scl_status scl_cast(scl_array* out, scl_array in, scl_dtype type, scl_flags flags) {
  return guard(__func__, [&] {
    require_flags(flags, SCL_INTO);
    const Array source = require_array(in, "in");
    Operands operands(source, "in", flags);
    operands.add_output(out, "out", require_dtype(type), source.shape());
    operands.run([&](const Operands::Outputs& outputs) { cast_array(*outputs[0], source); });
  });
}

scl_status scl_array_read(void* data, size_t bytes, scl_array array) {
  return guard(__func__, [&] {
    const Array self = require_array(array, "array");
    require_host_data(data, bytes, self);
    self.context->run([&] {
      self.context->queue().require_no_capture();
      const Cancellable cancellable(callers_flags().interrupt);
      read_array(data, self);
    });
  });
}

scl_status scl_array_write(scl_array array, const void* data, size_t bytes) {
  return guard(__func__, [&] {
    const Array self = require_array(array, "array");
    require_host_data(data, bytes, self);
    require_writable(self, "array");
    self.context->run([&] {
      self.context->queue().require_no_capture(kCopiesHostMemory);
      self.context->queue().await_kernels(callers_flags().interrupt);
      write_array(self, data);
    });
  });
}

scl_status scl_array_ndims(int* ndims, scl_array array) {
  return guard(__func__, [&] {
    require_pointer(ndims, "ndims") = require_array(array, "array").shape().ndims;
  });
}

scl_status scl_array_dims(int64_t* dims, scl_array array) {
  return guard(__func__, [&] {
    const Shape shape = require_array(array, "array").shape();
    std::copy_n(shape.dims.begin(), shape.ndims, &require_pointer(dims, "dims"));
  });
}

scl_status scl_array_strides(int64_t* strides, scl_array array) {
  return guard(__func__, [&] {
    const Layout layout = require_array(array, "array").layout;
    std::copy_n(layout.strides.begin(), layout.shape.ndims, &require_pointer(strides, "strides"));
  });
}

scl_status scl_array_dtype(scl_dtype* type, scl_array array) {
  return guard(__func__,
               [&] { require_pointer(type, "type") = require_array(array, "array").type->id; });
}

scl_status scl_array_retain(scl_array array) {
  return guard(__func__, [&] { array_handles().retain(array, "array"); });
}

scl_status scl_array_release(scl_array array) {
  return guard(__func__, [&] {
    if (array != nullptr) array_handles().release(array, "array");
  });
}
