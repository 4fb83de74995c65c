// Launches kernels/search/merge_path.cl.
#include <algorithm>

#include "engine/kernels/primitives.h"

namespace scl::kernels {

void KernelEngine::merge(const MergeJob& job) {
  const Tuning& tuning = context_.tuning();
  const int64_t items = tuning.merge_bytes / std::max({job.key_bytes, job.value_bytes / 2, 4}) | 1;
  const int64_t thread_bytes = (items + 1) * (job.key_bytes + kBytesOf<uint16_t>);
  Program& program =
      context_.program("search/merge_path.cl", sort_defines(context_, job).with("ITEMS", items),
                       std::min(tuning.merge_threads, context_.local_bytes() / thread_bytes));
  const int64_t tiles = ceil_div(job.length + job.other_length, items * program.threads);
  const Storage cuts = context_.pool().allocate_for<int64_t>(tiles + 1);
  const shared::MergeParams merging{job.order, job.length, job.other_length};

  // An empty line has no buffer, so the other's stands in for it.
  const auto first = [&](const Span& own, const Span& other) {
    return job.length > 0 ? own : other;
  };
  const auto second = [&](const Span& own, const Span& other) {
    return job.other_length > 0 ? other : own;
  };
  const Span first_keys = first(job.keys, job.other_keys);
  const Span second_keys = second(job.keys, job.other_keys);
  context_.queue().launch(program, "cut_tiles", ceil_div(tiles + 1, program.threads), cuts,
                          first_keys, second_keys, merging);
  context_.queue().launch(program, "merge_tiles", tiles, job.keys_out, job.values_out, cuts,
                          first_keys, second_keys, first(job.values, job.other_values),
                          second(job.values, job.other_values), merging);
}

}  // namespace scl::kernels
