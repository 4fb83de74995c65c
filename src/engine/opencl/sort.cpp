// Chooses a sort's path.
#include "engine/opencl/bitonic_sort.h"
#include "engine/opencl/partition_sort.h"
#include "engine/opencl/sort_paths.h"

namespace scl::opencl {
namespace {

// Narrow keys need no more passes by digits than by splitters.
std::optional<PartitionPlan> plan_if_suited(Context& context, const SortJob& job) {
  if (job.key_bytes < 4 || job.length < context.tuning().partition_from) return {};
  return plan_partition_sort(context, job);
}

}  // namespace

void KernelEngine::sort(const SortJob& job) {
  if (suits_rank_sort(context_, job)) {
    rank_sort(context_, job);
  } else if (job.length <= longest_bitonic_line(context_, job)) {
    bitonic_sort(context_, job, job.length);
  } else if (suits_counting_sort(context_, job)) {
    counting_sort(context_, job);
  } else if (const auto plan = plan_if_suited(context_, job)) {
    PartitionSort(context_, job, *plan).run();
  } else {
    radix_sort(context_, job);
  }
}

Sorted KernelEngine::sort_halves(const HalvesSortJob& job) {
  if (job.length <= longest_bitonic_line(context_, job)) return Sorted::kNoSuchPath;
  std::optional<PartitionPlan> plan = plan_if_suited(context_, job);
  if (!plan || !plan->is_stable) return Sorted::kNoSuchPath;
  plan->job.low_bits = job.low_bits;
  plan->job.greatest_high = job.checks ? job.greatest_high : UINT32_MAX;
  plan->job.greatest_low = job.checks ? job.greatest_low : UINT32_MAX;
  const PartitionSort sort(context_, job, *plan, nullptr, &job);
  sort.run();
  return job.checks && sort.was_refused() ? Sorted::kIndexTooLarge : Sorted::kYes;
}

}  // namespace scl::opencl
