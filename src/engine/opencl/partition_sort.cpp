// Launches kernels/partition/.
#include <algorithm>
#include <array>

#include "core/integers.h"
#include "engine/opencl/primitives.h"

namespace scl::opencl {
namespace {

constexpr int64_t kFillThreads = 128;
constexpr int64_t kFillGroups = 16;  // for each compute unit
constexpr int64_t kTilesPerCollector = 32;

struct Programs {
  Program &plan, &split, &finish, &recover;
  Program* fill;  // null where words are distinct, as none is dropped
};

Programs compile(Context& context, const SortJob& job, const PartitionPlan& plan) {
  Queue& queue = context.queue();
  const Tuning& tuning = context.tuning();
  const int wide = plan.word_bytes / 8;
  const Defines shared = sort_defines(job)
                             .with("Word", type_of_size(plan.word_bytes))
                             .with("TAGGED", false)
                             .with("TILE", plan.tile);
  const Defines on_chip = shared.with("SLOTS", plan.slots);
  return {queue.program("partition/plan.cl", on_chip.with("MAX_FAN", plan.max_fan),
                        plan.plan_threads, tuning.plan_registers),
          queue.program("partition/split.cl", shared.with("MAX_FAN", plan.max_fan),
                        plan.split_threads, tuning.split_registers[wide]),
          queue.program("partition/finish.cl", on_chip.with("BINS", plan.bins), plan.finish_threads,
                        tuning.finish_registers[wide]),
          queue.program("partition/recover.cl", shared.with("SLOTS", floor_pow2(plan.slots)),
                        plan.plan_threads),
          job.payload == Payload::kNone ? &queue.program("partition/fill.cl", shared, kFillThreads)
                                        : nullptr};
}

void log_plan(Log& log, const PartitionPlan& plan) {
  if (!log.enabled()) return;
  std::string fans;
  for (const PartitionPlan::Level& level : plan.levels) {
    fans += concat(fans.empty() ? "" : " x ", level.fan);
  }
  log.note("path: partition, ", plan.levels.size(), " levels, up to ", fans, " buckets of ",
           plan.slots);
}

void log_overflows(Context& context, const Storage& work) {
  if (!context.log().enabled()) return;
  std::array<cl_uint, 2> counters{};
  context.memory().read(counters.data(), work->block, 0, sizeof counters);
  if (counters[1] != 0) context.log().note("recovered ", counters[1], " overflowing buckets");
}

}  // namespace

void partition_sort(Context& context, const SortJob& job, const PartitionPlan& plan) {
  Queue& queue = context.queue();
  Pool& pool = context.pool();
  log_plan(context.log(), plan);
  const Programs programs = compile(context, job, plan);

  // Levels alternate between two buffers so that the last writes `words`, from which the finish
  // writes the output. Where words are keys, the output itself is the other buffer. The first
  // level keeps each tile where it is, so it may overwrite its input.
  const int64_t bytes = job.elements() * plan.word_bytes;
  const bool positions = job.payload == Payload::kPositions;
  const Storage work = pool.allocate(plan.workspace_bytes);
  const Span words{pool.allocate(bytes)};
  const Span room = positions ? Span{pool.allocate(bytes)} : job.keys_out;
  const size_t depth = plan.levels.size();
  const auto written_by = [&](size_t level) { return (depth - level) % 2 == 1 ? words : room; };
  // With positions, the finish reads the bits of zeros and NaNs from the input.
  const Span keys = positions && job.order.is_float() && job.keys == job.keys_out
                        ? duplicate(context, job.keys, job.elements(), job.key_bytes)
                        : job.keys;

  // This must wait until the step after the first level has placed the zeros and NaNs.
  const PartitionPlan::Level& top = plan.levels.front();
  const Span saved = written_by(1);
  const auto collect_aside = [&] {
    if (!plan.sets_aside) return;
    const int64_t groups = ceil_div(top.groups, kTilesPerCollector);
    queue.launch(*programs.fill, "collect_aside", job.lines * groups, work, plan.job, top, saved,
                 written_by(0), uint32_t(groups));
  };

  queue.launch(programs.plan, "plan_lines", job.lines, work, plan.job, top, keys);
  queue.launch(programs.split, "split_lines", job.lines * top.groups, work, plan.job, top,
               written_by(0), keys);
  for (size_t l = 1; l < depth; ++l) {
    const PartitionPlan::Level& level = plan.levels[l];
    const PartitionPlan::Level& above = plan.levels[l - 1];
    queue.launch(programs.plan, "plan_buckets", plan.segment_counts[l], work, plan.job, level,
                 above, written_by(l - 1));
    if (l == 1) collect_aside();
    queue.launch(programs.plan, "list_tiles",
                 ceil_div(plan.segment_counts[l] * level.groups, programs.plan.threads), work,
                 level, above, uint32_t(plan.segment_counts[l]));
    queue.launch(programs.split, "split_buckets", plan.most_tiles[l], work, plan.job, level, above,
                 written_by(l), written_by(l - 1));
  }

  PartitionPlan::Level last = plan.levels.back();
  last.groups = plan.finish_groups;
  const int64_t units = context.device().compute_units;
  queue.launch(programs.finish, "finish_buckets", plan.segment_counts.back() * last.groups, work,
               plan.job, last, words, job.keys_out, job.values_out, keys);
  if (depth == 1) collect_aside();
  queue.launch(programs.recover, "recover_overflows", units, work, plan.job, last, words, room,
               job.keys_out, job.values_out, keys);
  if (programs.fill != nullptr) {
    queue.launch(*programs.fill, "fill_equals", units * kFillGroups, work, plan.job, job.keys_out,
                 saved);
  }
  log_overflows(context, work);
}

}  // namespace scl::opencl
