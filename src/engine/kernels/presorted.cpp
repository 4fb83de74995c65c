#include "engine/kernels/presorted.h"

#include "shared/sort.h"

namespace scl::kernels {
namespace {

// So many groups fit one of NVIDIA's multiprocessors, with so many registers to a thread.
constexpr int64_t kGroups = 4;
constexpr int64_t kTrialRegisters = 64;

}  // namespace

bool PresortedTrial::suits(const Context& context, const SortJob& job) {
  return job.lines == 1 && job.length >= context.tuning().presorted_from;
}

PresortedTrial::PresortedTrial(Context& context, const SortJob& job, Storage left)
    : context_(context),
      job_(job),
      program_(context.program("sort/presorted.cl", sort_defines(context, job), kPlainThreads,
                               kTrialRegisters)),
      groups_(kGroups * context.device().compute_units),
      steps_(context.pool().allocate_for<uint32_t>(groups_)),
      left_(std::move(left)) {}

void PresortedTrial::run() const {
  context_.log().note("path: presorted on trial");
  const Indices count = count_argument(job_);
  const auto length = uint32_t(job_.length);
  // Groups would overwrite each other's keys in reversing a line in place.
  const uint32_t known = job_.is_in_place() ? shared::RISES : 0;
  const bool moves_keys = !(job_.keys == job_.keys_out);
  const bool moves_values = job_.payload != Payload::kNone && !(job_.values == job_.values_out);
  context_.queue().launch(program_, "find_steps", groups_, steps_, job_.keys, job_.order, length,
                          known, count.span, count.format);
  context_.queue().launch(program_, "move_presorted", groups_, left_, steps_, job_.keys_out,
                          job_.values_out, job_.keys, job_.values, job_.order, length,
                          uint32_t(moves_keys), uint32_t(moves_values), count.span, count.format);
}

}  // namespace scl::kernels
