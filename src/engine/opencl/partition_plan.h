// The sizes of a partition sort and the layout of its workspace, all known before it starts.
#pragma once

#include <optional>
#include <vector>

#include "engine/engine.h"

namespace scl::opencl {

struct PartitionPlan {
  // The twins of the structs in kernels/partition/levels.cl, which describes their members.
  struct Level {
    uint32_t segments, splitters, equals, runs, run_starts, tiles;
    uint32_t fan, bucket_step, tile_step, bucket_size, groups;
  };
  struct Job {
    KeyOrder order;
    uint32_t length, seed, oversampling, fill_size, fills, overflows, aside_starts;
  };

  int word_bytes;
  bool sets_aside;
  int64_t max_fan, tile, slots, bins;
  int64_t plan_threads, split_threads, finish_threads;

  Job job;
  std::vector<Level> levels;
  std::vector<int64_t> segment_counts, most_tiles;  // of each level
  uint32_t finish_groups;                           // to a segment of the last level
  int64_t workspace_bytes;
};

// Empty if the partition sort cannot take the job.
std::optional<PartitionPlan> plan_partition_sort(Context& context, const SortJob& job);

}  // namespace scl::opencl
