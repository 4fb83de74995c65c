// Each of these runs one sort and compares all of its outputs with the oracle's.
#pragma once

#include "support/api.h"
#include "support/oracle.h"

namespace test {

enum class Placement { kNew, kInPlace };

void check_sort(scl_context context, const Data& keys, const Ordering& ordering = {},
                Placement placement = Placement::kNew);

void check_sort_index(scl_context context, const Data& keys, const Ordering& ordering = {},
                      Placement placement = Placement::kNew);

void check_sort_by_key(scl_context context, const Data& keys, scl_dtype value_type,
                       const Ordering& ordering = {}, Placement placement = Placement::kNew);

// The three, with u32 values.
void check_all_sorts(scl_context context, const Data& keys, const Ordering& ordering = {},
                     Placement placement = Placement::kNew);

}  // namespace test
