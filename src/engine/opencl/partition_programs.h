// Compiles kernels/partition/ for a plan.
#pragma once

#include "engine/opencl/partition_plan.h"
#include "engine/opencl/primitives.h"

namespace scl::opencl {

// A planner that the plan does not use is null.
struct PartitionPrograms {
  Program *shared_planner, *planner, *split, *finish, *recover;
};

PartitionPrograms partition_programs(Context& context, const SortJob& job,
                                     const PartitionPlan& plan, bool has_halves);

}  // namespace scl::opencl
