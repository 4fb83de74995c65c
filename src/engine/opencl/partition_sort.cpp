#include "engine/opencl/partition_sort.h"

#include <algorithm>

#include "engine/opencl/sort_paths.h"

namespace scl::opencl {
namespace {

constexpr int64_t kFillGroups = 3;  // for each compute unit
constexpr int64_t kTilesPerCollector = 32;

void log_plan(Log& log, const PartitionPlan& plan) {
  if (!log.enabled()) return;
  std::string fans;
  for (const PartitionPlan::Level& level : plan.levels) {
    fans += concat(fans.empty() ? "" : " x ", level.fan);
  }
  log.note("path: ", plan.is_stable ? "stable " : "", "partition, ", plan.levels.size(),
           " levels, up to ", fans, " buckets of ", plan.slots);
}

void log_overflows(Context& context, const Storage& work) {
  if (!context.log().enabled()) return;
  const cl_uint count = read_back<cl_uint>(context, work, 2)[1];
  if (count != 0) context.log().note("recovered ", count, " overflowing buckets");
}

}  // namespace

PartitionSort::PartitionSort(Context& context, const SortJob& job, PartitionPlan plan,
                             const PartitionSort* sibling, const HalvesSortJob* halves)
    : context_(context),
      job_(job),
      plan_(std::move(plan)),
      in_{job.keys, job.values, halves != nullptr ? halves->lows : Span()},
      out_{job.keys_out, job.values_out, halves != nullptr ? halves->lows_out : Span()} {
  Queue& queue = context.queue();
  const Tuning& tuning = context.tuning();
  const auto defines = [&](const Defines& items, int word_bytes, bool tagged) {
    return items.with("STABLE", plan_.is_stable)
        .with("HALVES", halves != nullptr)
        .with("TILE", plan_.tile)
        .with("Word", type_of_size(word_bytes))
        .with("TAGGED", tagged)
        .with("Tag", "ushort");
  };
  const bool stable = plan_.is_stable;
  const int word = plan_.word_bytes;
  const Defines splitting = stable ? sort_defines(context, job) : key_defines(context, job, true);
  planner_ = &queue.program("partition/plan.cl",
                            defines(key_defines(context, job, !stable), word, stable)
                                .with("SLOTS", plan_.slots)
                                .with("MAX_FAN", plan_.max_fan),
                            plan_.plan_threads, tuning.plan_registers);
  split_ = &queue.program(stable ? "partition/stable_split.cl" : "partition/split.cl",
                          defines(splitting, word, false).with("MAX_FAN", plan_.max_fan),
                          plan_.split_threads, tuning.split_registers[plan_.kind]);
  // Only the first level tells positions from values.
  const Defines moved =
      key_defines(context, job)
          .with("PAYLOAD", job.payload != Payload::kNone ? int(Payload::kValues) : 0)
          .with("Value", type_of_size(job.value_bytes));
  finish_ = &queue.program(
      stable ? "partition/stable_finish.cl" : "partition/finish.cl",
      defines(moved, stable ? 4 : word, false).with("SLOTS", plan_.slots).with("BINS", plan_.bins),
      plan_.finish_threads, tuning.finish_registers[plan_.kind] * (job.value_bytes > 4 ? 2 : 1));
  recover_ = &queue.program(
      stable ? "partition/stable_recover.cl" : "partition/recover.cl",
      defines(moved, word, stable)
          .with("SLOTS", std::max<int64_t>(floor_pow2(plan_.slots) / (stable ? 2 : 1), 32)),
      plan_.plan_threads, stable ? 0 : tuning.plan_registers);

  Pool& pool = context.pool();
  work_ = pool.allocate(plan_.workspace_bytes);
  const auto allocate = [&] {
    return Buffers{{pool.allocate(job.elements() * job.key_bytes)},
                   {pool.allocate(job.elements() * job.value_bytes)}};
  };
  spare_ = sibling != nullptr ? sibling->spare_ : allocate();
  room_ = halves != nullptr && plan_.levels.size() > 1 ? allocate() : out_;
}

// Levels alternate between the outputs and the spare buffers so that the last writes those, from
// which the finish writes the outputs. The first level keeps each tile where it is, so it may
// overwrite its input.
PartitionSort::Buffers PartitionSort::written_by(size_t level) const {
  return (plan_.levels.size() - level) % 2 == 1 ? spare_ : room_;
}

template <class... Arguments>
void PartitionSort::move(Program& program, const char* name, int64_t groups, const Buffers& to,
                         const Buffers& from, const Arguments&... arguments) const {
  Queue& queue = context_.queue();
  if (plan_.is_stable) {
    queue.launch(program, name, groups, work_, plan_.job, arguments..., to.keys, to.values,
                 from.keys, from.values, to.lows.storage != nullptr ? to.lows : from.lows);
  } else {
    queue.launch(program, name, groups, work_, plan_.job, arguments..., to.keys, from.keys);
  }
}

void PartitionSort::plan_lines() const {
  Queue& queue = context_.queue();
  const PartitionPlan::Level& top = plan_.levels.front();
  PartitionPlan::Job job = plan_.job;
  SortJob sample{{KeyOrder{}, plan_.word_bytes, plan_.shared_sample, 1, {}}};
  if (sample.length != 0) {
    job.oversampling = kThinnedSampling;
    sample.keys = sample.keys_out = {context_.pool().allocate(sample.length * sample.key_bytes)};
    if (plan_.is_stable) {
      sample.payload = Payload::kValues;
      sample.value_bytes = 4;
      sample.values = sample.values_out = {context_.pool().allocate(sample.length * 4)};
    }
    queue.launch(*planner_, "draw_sample", ceil_div(sample.length, planner_->threads), job, top,
                 sample.keys.storage, sample.values.storage, in_.keys, in_.lows);
    rank_sort(context_, sample);
  }
  queue.launch(*planner_, "plan_lines", plan_.segment_counts[0], work_, job, top, in_.keys,
               in_.lows, plan_.lines, sample.keys.storage, sample.values.storage);
}

// This must wait until the step after the first level has placed the zeros and NaNs.
void PartitionSort::collect_aside() const {
  if (!plan_.sets_aside) return;
  const PartitionPlan::Level& top = plan_.levels.front();
  const int64_t groups = ceil_div(top.groups, kTilesPerCollector);
  context_.queue().launch(*recover_, "collect_aside", job_.lines * groups, work_, plan_.job, top,
                          written_by(1).keys, written_by(0).keys, uint32_t(groups));
}

bool PartitionSort::was_refused() const { return read_back<cl_uint>(context_, work_, 4)[3] != 0; }

void PartitionSort::run() const {
  Queue& queue = context_.queue();
  log_plan(context_.log(), plan_);
  const PartitionPlan::Level& top = plan_.levels.front();
  const size_t depth = plan_.levels.size();
  const auto groups_of = [&](const PartitionPlan::Level& level, size_t l) {
    return level.is_ragged != 0 ? plan_.most_tiles[l] : plan_.segment_counts[l] * level.groups;
  };

  if (top.is_ragged != 0) queue.zero(work_, 16);
  plan_lines();
  move(*split_, "split_lines", groups_of(top, 0), written_by(0), in_, top);
  for (size_t l = 1; l < depth; ++l) {
    const PartitionPlan::Level& level = plan_.levels[l];
    const PartitionPlan::Level& above = plan_.levels[l - 1];
    queue.launch(*planner_, "plan_buckets", plan_.segment_counts[l], work_, plan_.job, level, above,
                 written_by(l - 1).keys);
    if (l == 1) collect_aside();
    queue.launch(*planner_, "list_tiles", ceil_div(groups_of(level, l), planner_->threads), work_,
                 level, above, uint32_t(plan_.segment_counts[l]));
    move(*split_, "split_buckets", plan_.most_tiles[l], written_by(l), written_by(l - 1), level,
         above);
  }

  PartitionPlan::Level last = plan_.levels.back();
  last.groups = plan_.finish_groups;
  const int64_t units = context_.device().compute_units;
  move(*finish_, "finish_buckets", groups_of(last, depth - 1), out_, spare_, last);
  if (depth == 1) collect_aside();
  if (plan_.is_stable) {
    move(*recover_, "recover_overflows", units, out_, spare_, last);
  } else {
    queue.launch(*recover_, "recover_overflows", units * kFillGroups, work_, plan_.job, last,
                 out_.keys, spare_.keys, written_by(1).keys);
  }
  log_overflows(context_, work_);
}

}  // namespace scl::opencl
