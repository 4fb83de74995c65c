// Launches kernels/move/cast.cl.
#include "engine/kernels/primitives.h"

namespace scl::kernels {
namespace {

std::string initialiser_of(const shared::NumberFormat& format) {
  return concat('{', format.bytes, ',', format.parts, ',', format.fraction_bits, ',',
                format.is_signed, ',', format.is_bool, ',', format.step, '}');
}

}  // namespace

void KernelEngine::cast(const CastJob& job) {
  const shared::NumberFormat to = number_format(*job.to_type);
  const shared::NumberFormat from = number_format(*job.from_type);
  const bool specialises = context_.tuning().specialises != 0;
  const Defines defines = Defines()
                              .with("TO", specialises ? initialiser_of(to) : "to_format")
                              .with("FROM", specialises ? initialiser_of(from) : "from_format");
  Program& program = context_.program("move/cast.cl", defines, kPlainThreads);
  context_.queue().launch(program, "cast", element_groups(program, job.count), job.to, job.from, to,
                          from, job.count);
}

}  // namespace scl::kernels
