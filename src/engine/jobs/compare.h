// Comparing two arrays, element by element.
#pragma once

#include "engine/jobs/rows.h"
#include "shared/compare.h"

namespace scl {

inline shared::NumberFormat number_format(const DType& type, bool is_repeated = false) {
  const DType& part = real_type_of(type);
  return {part.bytes,
          type.bytes / part.bytes,
          part.kind == Kind::kFloat ? __builtin_ctzll(part.infinity) : 0,
          part.kind != Kind::kUnsigned ? 1 : 0,
          part.id == SCL_B8 ? 1 : 0,
          is_repeated ? 0 : 1};
}

// Dense numbers, or one that stands for all.
struct Compared {
  shared::NumberFormat format() const { return number_format(*type, is_repeated); }

  Span span;
  const DType* type;
  bool is_repeated;
};

// Writes a byte for each pair: 1 if their standing, as in shared/compare.h, is among `true_for`.
// Complex numbers stand as their real parts do, or if those are equal as their imaginary parts do.
struct CompareJob {
  Span out;
  Compared a, b;
  int64_t count;
  int32_t true_for;
};

}  // namespace scl
