// Chooses a sort's path.
#include "engine/opencl/bitonic_sort.h"
#include "engine/opencl/partition_sort.h"

namespace scl::opencl {

void KernelEngine::sort(const SortJob& job) {
  if (job.length <= longest_bitonic_line(context_, job)) {
    return bitonic_sort(context_, job, job.length);
  }
  // Narrow keys need no more passes by digits than by splitters.
  if (job.key_bytes >= 4 && job.length >= context_.tuning().partition_from) {
    if (const auto plan = plan_partition_sort(context_, job)) {
      return PartitionSort(context_, job, *plan).run();
    }
  }
  radix_sort(context_, job);
}

}  // namespace scl::opencl
