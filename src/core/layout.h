// Shapes, and where a shape's elements lie in storage.
#pragma once

#include <sortcl/sortcl.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string>

namespace scl {

using Extents = std::array<int64_t, SCL_MAX_DIMS>;

struct Shape {
  int ndims = 1;
  Extents dims{};  // 0 beyond ndims

  int64_t elements() const;
  std::string text() const;

  // Without trailing dims of 1.
  Shape trimmed() const;
  bool is_1d() const { return trimmed().ndims == 1; }

  // Whether each dim, from dim 0, is 1 or the other's.
  bool broadcasts_to(const Shape& other) const;

  // For these, `dim` may be SCL_ALL_DIMS, which makes the array one line along dim 0.
  int64_t line_length(int dim) const { return dim == SCL_ALL_DIMS ? elements() : dims[dim]; }
  Shape with_line_length(int dim, int64_t length) const;

  bool operator==(const Shape& other) const { return ndims == other.ndims && dims == other.dims; }
  bool operator!=(const Shape& other) const { return !(*this == other); }
};

struct Layout {
  Shape shape;
  int64_t offset = 0;  // of the first element, in elements from the start of storage
  Extents strides{};

  static Layout dense(const Shape& shape, int64_t offset = 0);

  bool is_dense() const;

  // The shape broadcasts to `other`.
  Layout broadcast_to(const Shape& other) const;

  // The same elements with `dim` as dim 0 and the others after it, in their order.
  Layout with_dim_first(int dim) const;
};

// The least and greatest storage positions of a layout that has elements.
struct Reach {
  int64_t first, last;
};

// Empty if a position overflows.
std::optional<Reach> reach(const Layout& layout);

// Whether two layouts have one shape and put every element in the same place.
bool same_elements(const Layout& a, const Layout& b);

}  // namespace scl
