// The one adaptor between arrays and primitives. Primitives see only dense, adjacent lines, so any
// other view is copied in and out.
#pragma once

#include "engine/engine.h"

namespace scl {

// An input's lines along `dim`, as a dense array with that dim first. SCL_ALL_DIMS gives one line.
struct LineInput {
  LineInput(Engine& engine, const Array& array, int dim);

  // Any byte but 0 is true, and primitives compare bytes. So lines of b8 that may hold others than
  // 0 and 1 need a copy as u8 that does not, and the second function puts that in their place.
  bool needs_truths(Engine& engine) const;
  LineInput& make_comparable(Engine& engine);

  KeyRows as_keys(const KeyOrder& order) const;

  Array lines;
  int64_t length;
  bool is_copy;
};

// Dense lines for a primitive to write, which end up along `dim` of the target. It gets what the
// delivery needs at once, so that an operation in place has it before its first write.
class LineOutput {
 public:
  // Where the target cannot be written directly and `replaced` is a copy, that copy is reused.
  LineOutput(const Array& target, int dim, const LineInput* replaced = nullptr);

  const Array& lines() const { return lines_; }
  Span span() const { return lines_.span(); }

  // Makes the elements that the primitive does not write keep what the target holds.
  void keep(Engine& engine) const;

  void deliver(Engine& engine) const;

 private:
  Array target_;
  Array lines_;
};

}  // namespace scl
