// The argument that every kernel in kernels/reduce/ takes.
#pragma once

#include "engine/jobs/reduce.h"
#include "shared/reduce.h"

namespace scl::kernels {

inline shared::ReduceParams parameters_of(const Reducing& job) {
  return {job.is_extreme() ? job.extreme_order() : KeyOrder{},
          float(job.ddof),
          float(job.ddof - float(job.ddof)),
          job.in_type->id,
          job.weight_type != nullptr ? job.weight_type->id : -1,
          job.out_type->id,
          int32_t(job.statistic),
          job.skips_nan && !job.is_extreme() ? 1 : 0,
          0};
}

}  // namespace scl::kernels
