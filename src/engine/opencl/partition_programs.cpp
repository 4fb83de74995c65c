#include "engine/opencl/partition_programs.h"

#include "engine/opencl/sort_paths.h"

namespace scl::opencl {

PartitionPrograms partition_programs(Context& context, const SortJob& job,
                                     const PartitionPlan& plan, bool has_halves) {
  Queue& queue = context.queue();
  const Tuning& tuning = context.tuning();
  const bool stable = plan.is_stable;
  const int word = plan.word_bytes;
  const auto defines = [&](const Defines& items, int word_bytes, bool tagged) {
    return items.with("STABLE", stable)
        .with("HALVES", has_halves)
        .with("TILE", plan.tile)
        .with("Word", type_of_size(word_bytes))
        .with("TAGGED", tagged)
        .with("Tag", "ushort");
  };
  PartitionPrograms programs{};

  const Defines planning = key_defines(context, job, !stable).with("MAX_FAN", plan.max_fan);
  if (plan.shared_groups != 0) {
    programs.shared_planner = &queue.program(
        "partition/shared_plan.cl", defines(planning, word, true).with("SLOTS", plan.tagged_slots),
        plan.plan_threads);
  }
  if (plan.shared_groups == 0 || plan.levels.size() > 1) {
    programs.planner = &queue.program("partition/plan.cl",
                                      defines(planning, word, stable).with("SLOTS", plan.slots),
                                      plan.plan_threads, tuning.plan_registers);
  }

  const Defines splitting = stable ? sort_defines(context, job) : key_defines(context, job, true);
  programs.split = &queue.program(stable ? "partition/stable_split.cl" : "partition/split.cl",
                                  defines(splitting, word, false).with("MAX_FAN", plan.max_fan),
                                  plan.split_threads, plan.split_registers);

  // Only the first level tells positions from values.
  const Defines moved =
      key_defines(context, job)
          .with("PAYLOAD", job.payload != Payload::kNone ? int(Payload::kValues) : 0)
          .with("Value", type_of_size(job.value_bytes));
  programs.finish = &queue.program(
      stable ? "partition/stable_finish.cl" : "partition/finish.cl",
      defines(moved, stable ? 4 : word, false).with("SLOTS", plan.slots).with("BINS", plan.bins),
      plan.finish_threads, tuning.finish_registers[plan.kind] * (job.value_bytes > 4 ? 2 : 1));
  const int64_t chunk = stable ? plan.tagged_slots : floor_pow2(plan.slots);
  programs.recover = &queue.program(stable ? "partition/stable_recover.cl" : "partition/recover.cl",
                                    defines(moved, word, stable).with("SLOTS", chunk),
                                    plan.plan_threads, stable ? 0 : tuning.plan_registers);
  return programs;
}

}  // namespace scl::opencl
