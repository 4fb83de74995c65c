#include "engine/kernels/sample_sort_programs.h"

#include "engine/kernels/sort_paths.h"

namespace scl::kernels {

SampleSortPrograms sample_sort_programs(Context& context, const SortJob& job,
                                        const SampleSortPlan& plan, bool has_packed_pair) {
  const Tuning& tuning = context.tuning();
  const bool stable = plan.is_stable;
  const bool has_later_levels = plan.levels.size() > 1;
  const int word = plan.word_bytes;
  const auto defines = [&](const Defines& items, int word_bytes, bool tagged, bool packs) {
    return items.with("STABLE", stable)
        .with("PACKED_PAIR", packs)
        .with("TILE", plan.tile)
        .with("Word", type_of_size(word_bytes))
        .with("TAGGED", tagged)
        .with("Tag", "ushort");
  };
  const Defines keys = key_defines(context, job, !stable);
  // Only the first level tells positions from values.
  const Defines moved =
      key_defines(context, job)
          .with("PAYLOAD", job.payload != Payload::kNone ? int(Payload::kValues) : 0)
          .with("Value", type_of_size(job.value_bytes));
  const auto splitter = [&](const char* file, const Defines& items, bool packs) {
    return &context.program(file, defines(items, word, false, packs).with("MAX_FAN", plan.max_fan),
                            plan.split_threads, plan.split_registers);
  };
  const Defines planning = keys.with("MAX_FAN", plan.max_fan);
  const auto planner = [&](const char* file, bool packs) {
    return &context.program(file, defines(planning, word, stable, packs).with("SLOTS", plan.slots),
                            plan.plan_threads, tuning.plan_registers);
  };

  // Where programs compile side by side, the largest should start first.
  SampleSortPrograms programs{};
  if (has_later_levels) {
    programs.split_buckets =
        stable ? splitter("sort/sample_sort/stable_split_buckets.cl", moved, false)
               : splitter("sort/sample_sort/split_buckets.cl", keys, false);
  }
  programs.split_lines = stable ? splitter("sort/sample_sort/stable_split_lines.cl",
                                           sort_defines(context, job), has_packed_pair)
                                : splitter("sort/sample_sort/split_lines.cl", keys, false);
  programs.bucket_sort = &context.program(
      stable ? "sort/sample_sort/stable_bucket_sort.cl" : "sort/sample_sort/bucket_sort.cl",
      defines(moved, stable ? 4 : word, false, has_packed_pair)
          .with("SLOTS", plan.slots)
          .with("BINS", plan.bins),
      plan.bucket_threads, tuning.bucket_registers[plan.kind] * (job.value_bytes > 4 ? 2 : 1));
  if (has_later_levels) programs.plan_buckets = planner("sort/sample_sort/plan_buckets.cl", false);
  if (plan.shared_groups == 0) {
    programs.plan_lines = planner("sort/sample_sort/plan_lines.cl", has_packed_pair);
  } else {
    programs.plan_lines = &context.program(
        "sort/sample_sort/shared_plan.cl",
        defines(planning, word, true, has_packed_pair).with("SLOTS", plan.tagged_slots),
        plan.plan_threads);
  }
  const int64_t chunk = stable ? plan.tagged_slots : floor_pow2(plan.slots);
  programs.fallback =
      &context.program(stable ? "sort/sample_sort/stable_overflow_fallback.cl"
                              : "sort/sample_sort/overflow_fallback.cl",
                       defines(moved, word, stable, has_packed_pair).with("SLOTS", chunk),
                       plan.plan_threads, stable ? 0 : tuning.plan_registers);
  return programs;
}

}  // namespace scl::kernels
