// Sorting along a dim. The arguments have been checked, and `dim` may be SCL_ALL_DIMS.
#pragma once

#include <optional>

#include "core/key_order.h"
#include "runtime/array.h"

namespace scl {

struct SortArrays {
  Array keys;
  std::optional<Array> keys_out;
  std::optional<Array> values;
  std::optional<Array> values_out;  // gets the positions if there are no values
  std::optional<Array> count{};     // of the keys to sort, in the only line
  bool is_range_told = false;
};

void sort_along(int dim, const KeyOrder& order, const SortArrays& arrays);

// Checks the offsets' values, unless they are trusted.
void sort_segments(const KeyOrder& order, const SortArrays& arrays, const Array& offsets,
                   bool is_trusted);

}  // namespace scl
