// Operations on sorted data. The arguments have been checked.
#pragma once

#include "ops/steps.h"

namespace scl {

bool is_sorted_along(int dim, const Array& keys, const KeyOrder& order);

void search_sorted(const Array& positions, const Array& sorted, const Array& queries,
                   const KeyOrder& order, bool is_upper);

struct BoundTables {
  std::optional<Array> lower, upper, counts;
};

void find_key_bounds(const BoundTables& tables, const Array& sorted_keys, int64_t key_count);

// The same for keys in any order.
void find_bounds_of_unsorted(const BoundTables& tables, const Array& keys, int64_t key_count);

struct MergeArrays {
  Array a, b;
  std::optional<Array> out;
};

void merge_sorted(const MergeArrays& keys, const std::optional<MergeArrays>& values,
                  const KeyOrder& order);

Array set_union(const Array& a, const Array& b, const KeyOrder& order);
Array set_intersection(const Array& a, const Array& b, const KeyOrder& order);

}  // namespace scl
