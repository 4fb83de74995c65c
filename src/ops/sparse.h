// COO matrices. The arguments have been checked, except for the indices' values.
#pragma once

#include "ops/steps.h"

namespace scl {

// Entries go by their major index and then their minor one.
struct Entries {
  Array major, minor;
  std::optional<Array> values;
};

struct CooMatrix {
  Entries entries;
  int64_t major_count, minor_count;
  bool is_by_column;  // so the major indices are the columns
  bool is_trusted;
};

// In place.
void sort_coo(const CooMatrix& matrix, bool by_value);

Entries coalesce_coo(const CooMatrix& matrix);

struct Compressed {
  std::optional<Array> offsets, minor, values;
};

// If it `coalesces`, it replaces the minor indices and the values that are wanted.
void compress_coo(Compressed& outputs, const CooMatrix& matrix, bool coalesces);

}  // namespace scl
