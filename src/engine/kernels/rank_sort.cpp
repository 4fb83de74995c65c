// Launches kernels/sort/rank_sort.cl.
#include <algorithm>

#include "engine/kernels/sort_paths.h"
#include "shared/sort.h"

namespace scl::kernels {
namespace {

// More lines fill the device well enough with a group to each.
constexpr int64_t kMostRankedLines = 32;

struct RankBuffers {
  Span keys, values;
  Storage ordered_keys;  // which save later passes from encoding what they compare
};

// The length of the sorted runs after each pass. There are as few passes as can be, and of those
// the first is made the lightest, as its work grows fastest.
std::vector<int64_t> merged_lengths(const SortJob& job, int64_t tile, int64_t fan) {
  std::vector<int64_t> lengths{std::max(ceil_pow2(job.length), kSubgroupSize)};
  while (lengths.front() > tile) {
    lengths.insert(lengths.begin(), std::max({lengths.front() / fan, tile / 4, kSubgroupSize}));
  }
  // A single pass cannot end where it began.
  if (lengths.size() == 1 && job.is_in_place()) lengths.push_back(lengths.front());
  return lengths;
}

}  // namespace

bool suits_rank_sort(const Context& context, const SortJob& job) {
  return job.lines <= kMostRankedLines &&
         job.elements() <= context.tuning().rank_keys * context.device().compute_units;
}

void rank_sort(Context& context, const SortJob& job) {
  const Tuning& tuning = context.tuning();
  const int word_bytes = std::max(job.key_bytes, 4);
  const int64_t tile = floor_pow2(tuning.rank_tile);
  // Large groups finish a row sooner, until there are too many to run at once.
  const bool is_light = job.elements() <= 4 * kSubgroupSize * context.device().compute_units;
  const int64_t threads = is_light ? tuning.rank_threads : kSubgroupSize * word_bytes;
  Program& program = context.program(
      "sort/rank_sort.cl",
      sort_defines(context, job).with("Word", type_of_size(word_bytes)).with("TILE", tile),
      std::min({threads, tuning.rank_threads, tile}));
  const std::vector<int64_t> lengths = merged_lengths(job, tile, floor_pow2(tuning.rank_fan));
  context.log().note("path: rank, ", lengths.size(), " passes");

  std::vector<RankBuffers> stages{{job.keys, job.values, nullptr}};
  const auto scratch = [&](int bytes) { return context.pool().allocate(job.elements() * bytes); };
  while (stages.size() < lengths.size()) {
    stages.push_back(stages.size() > 2 ? stages[stages.size() - 2]
                                       : RankBuffers{{scratch(job.key_bytes)},
                                                     {scratch(job.value_bytes)},
                                                     scratch(word_bytes)});
  }
  stages.push_back({job.keys_out, job.values_out, nullptr});

  const int64_t groups = job.lines * ceil_div(job.length, subgroup_size(tuning, program.threads));
  const Indices count = count_argument(job);
  shared::RankPass pass{job.order, uint32_t(job.length), 0, 1, count.format, count.span.offset};
  for (size_t i = 0; i < lengths.size(); ++i) {
    const RankBuffers &from = stages[i], &to = stages[i + 1];
    pass.run = pass.merged;
    pass.merged = uint32_t(lengths[i]);
    const auto launch = [&](const char* name, const auto&... inputs) {
      context.queue().launch(program, name, groups, pass, count.span.storage, to.keys, to.values,
                             to.ordered_keys, inputs...);
    };
    if (i == 0) {
      launch("rank_in_tiles", from.keys, from.values);
    } else {
      launch("rank_in_runs", from.keys.storage, from.values.storage, from.ordered_keys);
    }
  }
}

}  // namespace scl::kernels
