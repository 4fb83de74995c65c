// Distinct keys and runs. Each output that is wanted comes with its type, and is replaced.
#pragma once

#include "ops/steps.h"

namespace scl {

struct GroupArrays {
  std::optional<Array> values, counts;
  std::optional<Array> offsets;  // of runs; or for distinct keys, the first occurrence of each
  std::optional<Array> inverse;  // this one has its shape already
};

void encode_runs(GroupArrays& outputs, const Array& keys, const DType& index_type);
void find_unique(GroupArrays& outputs, const Array& keys, const DType& index_type);

}  // namespace scl
