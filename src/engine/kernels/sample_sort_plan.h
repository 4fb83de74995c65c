// The sizes of a sample sort and the layout of its workspace, all known before it starts.
#pragma once

#include <optional>
#include <vector>

#include "engine/engine.h"
#include "shared/sample_sort.h"

namespace scl::kernels {

struct SampleSortPlan {
  int word_bytes;
  bool is_stable, sets_aside;
  int kind;  // which of the tuning's values apply
  int64_t max_fan, tile, slots, bins;
  int64_t tagged_slots;  // of the kernels that need room for a tag beside each word
  int64_t plan_threads, split_threads, bucket_threads, split_registers;

  shared::SortParams job;
  int64_t shared_groups;  // that plan the first level together, or 0 for one to each line
  shared::Sample shared_sample;

  std::vector<shared::Level> levels;
  std::vector<int64_t> segment_counts, most_tiles;  // of each level
  uint32_t bucket_groups;                           // to a segment of the last level
  int64_t workspace_bytes;
};

// Returns nothing if the sample sort cannot take the job. Ragged rows must be cut by extents.
std::optional<SampleSortPlan> plan_sample_sort(Context& context, const SortJob& job);

// A plan of one level for the counts that need no more, which `whole` then leaves to it. Returns
// nothing if `whole` has only one level itself.
std::optional<SampleSortPlan> plan_for_small_counts(Context& context, SortJob job,
                                                    SampleSortPlan& whole);

// The longest segment that takes only one level.
int64_t one_level_reach(Context& context, const SortJob& job);

}  // namespace scl::kernels
