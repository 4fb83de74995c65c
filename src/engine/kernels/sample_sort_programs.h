// Compiles kernels/sort/sample_sort/ for a plan.
#pragma once

#include "engine/kernels/primitives.h"
#include "engine/kernels/sample_sort_plan.h"

namespace scl::kernels {

// With one level, `plan_buckets` and `split_buckets` are null, and are not compiled.
struct SampleSortPrograms {
  Program *plan_lines, *split_lines, *plan_buckets, *split_buckets, *bucket_sort, *fallback;
};

SampleSortPrograms sample_sort_programs(Context& context, const SortJob& job,
                                        const SampleSortPlan& plan, bool has_packed_pair);

}  // namespace scl::kernels
