// Chooses a sort's path.
#include "engine/kernels/bitonic_sort.h"
#include "engine/kernels/presorted.h"
#include "engine/kernels/radix_sort.h"
#include "engine/kernels/sample_sort.h"
#include "engine/kernels/sort_paths.h"

namespace scl::kernels {
namespace {

// Narrow keys need no more passes by digits than by splitters.
std::optional<SampleSortPlan> plan_if_suited(Context& context, const SortJob& job) {
  if (job.key_bytes < 4 || job.length < context.tuning().sample_sort_from) return {};
  return plan_sample_sort(context, job);
}

// For a few digits, the radix sort beats all others on a line that does not fit on chip.
bool has_narrow_range(Context& context, const SortJob& job) {
  return job.order.has_bit_range() &&
         job.order.bit_count(job.key_bytes) <= context.tuning().radix_bits &&
         job.length > longest_bitonic_line(context, job);
}

// Trials take keys that turn out to be presorted, or to differ in few bits. The host cannot know
// whether one did, so the next sort runs anyway, on the count of the keys that are left. In the
// same way, a count on the device decides which of two plans has any keys to sort.
bool run_sample_sort(Context& context, const SortJob& job) {
  SortJob unordered = job;
  const bool tries_presorted = PresortedTrial::suits(context, job);
  if (tries_presorted) {
    unordered.device_count = {{context.pool().allocate_for<uint32_t>(1)}, sizeof(uint32_t)};
  }
  SortJob rest = unordered;
  Storage state;
  if (job.may_have_few_bits() && job.length >= context.tuning().narrow_from) {
    state = context.pool().allocate_for<shared::RadixState>(1);
    rest.device_count = RadixSort::count_left(state);
  }
  std::optional<SampleSortPlan> plan = plan_if_suited(context, rest);
  if (!plan) return false;
  const auto for_few =
      job.is_counted() ? plan_for_small_counts(context, rest, *plan) : std::nullopt;

  const SampleSort sort(context, rest, *plan);
  std::optional<SampleSort> sort_of_few;
  if (for_few) sort_of_few.emplace(context, rest, *for_few, &sort);
  std::optional<RadixSort> narrow;
  if (state != nullptr) {
    const RadixSort::Trial trial{state, sort.spare_keys(), sort.spare_values(), job.is_counted()};
    narrow.emplace(context, unordered, &trial);
  }
  if (tries_presorted) PresortedTrial(context, job, unordered.device_count.span.storage).run();
  // Most trials fail, so their idle launches go last, where the device is busy while they are made.
  if (narrow) narrow->begin();
  if (sort_of_few) sort_of_few->run();
  sort.run();
  if (narrow) narrow->finish();
  return true;
}

}  // namespace

void KernelEngine::sort(const SortJob& job) {
  if (has_narrow_range(context_, job)) return RadixSort(context_, job).run();
  if (suits_rank_sort(context_, job)) return rank_sort(context_, job);
  if (!job.is_counted() && job.length <= longest_bitonic_line(context_, job)) {
    return bitonic_sort(context_, job, job.length);
  }
  if (suits_counting_sort(context_, job)) return counting_sort(context_, job);
  if (!run_sample_sort(context_, job)) RadixSort(context_, job).run();
}

Sorted KernelEngine::sort_packed_pairs(const PackedPairSortJob& job) {
  if (job.length <= longest_bitonic_line(context_, job)) return Sorted::kNoSuchPath;
  std::optional<SampleSortPlan> plan = plan_if_suited(context_, job);
  if (!plan || !plan->is_stable) return Sorted::kNoSuchPath;
  plan->job.low_bits = job.low_bits;
  plan->job.greatest_high = job.checks ? job.greatest_high : UINT32_MAX;
  plan->job.greatest_low = job.checks ? job.greatest_low : UINT32_MAX;
  const SampleSort sort(context_, job, *plan, nullptr, &job);
  sort.run();
  return job.checks && sort.was_refused() ? Sorted::kIndexTooLarge : Sorted::kYes;
}

}  // namespace scl::kernels
