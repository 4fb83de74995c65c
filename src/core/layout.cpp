#include "core/layout.h"

#include <algorithm>

#include "core/error.h"

namespace scl {

int64_t Shape::elements() const {
  int64_t count = 1;
  for (int d = 0; d < ndims; ++d) count *= dims[d];
  return count;
}

Shape Shape::trimmed() const {
  Shape shape = *this;
  while (shape.ndims > 1 && shape.dims[shape.ndims - 1] == 1) shape.dims[--shape.ndims] = 0;
  return shape;
}

bool Shape::broadcasts_to(const Shape& other) const {
  for (int d = 0; d < ndims; ++d) {
    if (dims[d] != 1 && (d >= other.ndims || dims[d] != other.dims[d])) return false;
  }
  return true;
}

Shape Shape::with_line_length(int dim, int64_t length) const {
  Shape shape = *this;
  if (dim == SCL_ALL_DIMS) std::fill_n(shape.dims.begin(), ndims, 1);
  shape.dims[std::max(dim, 0)] = length;
  return shape;
}

std::string Shape::text() const {
  std::string text = "[";
  for (int d = 0; d < ndims; ++d) text += concat(d == 0 ? "" : ", ", dims[d]);
  return text + "]";
}

Layout Layout::dense(const Shape& shape, int64_t offset) {
  Layout layout{shape, offset, {}};
  int64_t stride = 1;
  for (int d = 0; d < shape.ndims; ++d) {
    layout.strides[d] = stride;
    stride *= std::max<int64_t>(shape.dims[d], 1);
  }
  return layout;
}

bool Layout::is_dense() const { return same_elements(*this, dense(shape, offset)); }

Layout Layout::broadcast_to(const Shape& other) const {
  Layout layout{other, offset, {}};
  for (int d = 0; d < std::min(shape.ndims, other.ndims); ++d) {
    if (shape.dims[d] != 1) layout.strides[d] = strides[d];
  }
  return layout;
}

Layout Layout::with_dim_first(int dim) const {
  Layout moved = *this;
  for (Extents* values : {&moved.shape.dims, &moved.strides}) {
    std::rotate(values->begin(), values->begin() + dim, values->begin() + dim + 1);
  }
  return moved;
}

std::optional<Reach> reach(const Layout& layout) {
  Reach range{layout.offset, layout.offset};
  for (int d = 0; d < layout.shape.ndims; ++d) {
    int64_t span = 0;
    if (__builtin_mul_overflow(layout.shape.dims[d] - 1, layout.strides[d], &span)) return {};
    int64_t& end = span < 0 ? range.first : range.last;
    if (__builtin_add_overflow(end, span, &end)) return {};
  }
  return range;
}

bool same_elements(const Layout& a, const Layout& b) {
  if (a.shape != b.shape) return false;
  if (a.shape.elements() == 0) return true;
  for (int d = 0; d < a.shape.ndims; ++d) {
    if (a.shape.dims[d] > 1 && a.strides[d] != b.strides[d]) return false;
  }
  return a.offset == b.offset;
}

}  // namespace scl
