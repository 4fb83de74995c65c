#include "engine/kernels/tile_numbers.h"

#include <algorithm>

namespace scl::kernels {

bool adds_on_chip(const Context& context, const Reducing& job) {
  return is_integer(*job.in_type) ||
         (job.in_type->kind == Kind::kFloat && context.tuning().f64 != 0);
}

int64_t number_bytes(const Context& context, const Reducing& job) {
  const bool is_known = !is_integer(*job.in_type) || context.tuning().specialises != 0;
  return is_known ? std::max(job.out_type->bytes, 4) : 8;
}

Defines number_defines(const Context& context, const Reducing& job, int64_t items) {
  const auto fact = [&](const char* member, int32_t value) {
    return context.tuning().specialises != 0 ? std::to_string(value) : std::string("job.") + member;
  };
  const shared::ReduceParams parameters = parameters_of(job);
  const bool adds_reals = !is_integer(*job.in_type);
  const bool is_f64 = job.in_type->id == SCL_F64;
  return Defines()
      .with("Number", adds_reals ? "Real" : type_of_size(number_bytes(context, job)))
      .with("ADDS_REALS", adds_reals)
      .with("ITEMS", items)
      .with("Key", "ulong")
      .with("IN_TYPE", fact("in_type", parameters.in_type))
      .with("OUT_TYPE", fact("out_type", parameters.out_type))
      .with("SKIPS_NAN", fact("skips_nan", parameters.skips_nan))
      .with("WEIGHT_TYPE", "NO_TYPE")
      .with("Real", is_f64 ? "double" : "float")
      .with("WIDE", is_f64)
      .with("BATCH", 8);
}

}  // namespace scl::kernels
