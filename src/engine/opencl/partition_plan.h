// The sizes of a partition sort and the layout of its workspace, all known before it starts.
#pragma once

#include <optional>
#include <vector>

#include "engine/engine.h"

namespace scl::opencl {

// Segments of a job's one line. The table has a start and a length for each, in order, and zeros
// where there is none.
struct RaggedLines {
  Span table;
  int64_t count, longest;
};

struct PartitionPlan {
  // The twins of the structs in kernels/partition/levels.cl, which describes their members.
  struct Level {
    uint32_t segments, splitters, equals, runs, run_starts, tiles;
    uint32_t fan, bucket_step, tile_step, bucket_size, groups, is_ragged, is_last;
  };
  struct Job {
    KeyOrder order;
    uint32_t length, seed, oversampling, fill_size, fills, overflows, aside_starts;
    uint32_t low_bits, greatest_high, greatest_low, ahead;
  };

  // The twin of the struct in kernels/partition/shared_plan.cl.
  struct Sample {
    uint32_t step, count, words, positions;
  };

  int word_bytes;
  bool is_stable, sets_aside;
  int kind;  // which of the tuning's values apply
  int64_t max_fan, tile, slots, bins;
  int64_t tagged_slots;  // of the kernels that need room for a tag beside each word
  int64_t plan_threads, split_threads, finish_threads, split_registers;

  Job job;
  int64_t shared_groups;  // that plan the first level together, or 0 for one to each line
  Sample shared_sample;
  Span lines;  // if they are ragged
  std::vector<Level> levels;
  std::vector<int64_t> segment_counts, most_tiles;  // of each level
  uint32_t finish_groups;                           // to a segment of the last level
  int64_t workspace_bytes;
};

// Empty if the partition sort cannot take the job.
std::optional<PartitionPlan> plan_partition_sort(Context& context, const SortJob& job,
                                                 const RaggedLines* ragged = nullptr);

// The longest segment that takes only one level.
int64_t one_level_reach(Context& context, const SortJob& job);

}  // namespace scl::opencl
