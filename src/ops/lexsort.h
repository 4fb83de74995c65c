// Sorting by several keys, packed into as few words as they fit.
#pragma once

#include <vector>

#include "ops/steps.h"

namespace scl {

struct SortColumn {
  Array keys;
  std::optional<Array> valid;
  KeyOrder order;
  bool nulls_first;
};

void lexsort_along(int dim, const Array& indices, const std::vector<SortColumn>& columns);

// The narrowest unsigned type with that many bits, at most 64.
const DType& word_type_for(int bits);

// Writes to dense `indices`, which is not empty, the order of each line of `length`.
void order_by_fields(const Steps& steps, const Array& indices, int64_t length,
                     const std::vector<Field>& fields);

}  // namespace scl
