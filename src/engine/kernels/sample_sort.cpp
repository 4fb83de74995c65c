#include "engine/kernels/sample_sort.h"

#include <algorithm>

#include "engine/kernels/sort_paths.h"

namespace scl::kernels {
namespace {

constexpr int64_t kFillGroups = 3;  // for each compute unit
constexpr int64_t kTilesPerCollector = 32;

void log_plan(Log& log, const SampleSortPlan& plan) {
  if (!log.enabled()) return;
  std::string fans;
  for (const shared::Level& level : plan.levels) {
    fans += concat(fans.empty() ? "" : " x ", level.fan);
  }
  log.note("path: ", plan.is_stable ? "stable " : "", "sample sort, ", plan.levels.size(),
           " levels, up to ", fans, " buckets of ", plan.slots);
}

void log_overflows(Context& context, const Storage& work) {
  if (!context.log().enabled()) return;
  const uint32_t count = read_back<shared::Counters>(context, work, 1)[0].overflows;
  if (count != 0) context.log().note("the fallback sorted ", count, " overflowing buckets");
}

}  // namespace

SampleSort::SampleSort(Context& context, const SortJob& job, SampleSortPlan plan,
                       const SampleSort* sibling, const PackedPairSortJob* pair)
    : context_(context),
      job_(job),
      plan_(std::move(plan)),
      programs_(sample_sort_programs(context, job, plan_, pair != nullptr)),
      in_{job.keys, job.values, pair != nullptr ? pair->lows : Span()},
      out_{job.keys_out, job.values_out, pair != nullptr ? pair->lows_out : Span()} {
  Pool& pool = context.pool();
  work_ = pool.allocate(plan_.workspace_bytes);
  const auto allocate = [&] {
    return Buffers{{pool.allocate(job.elements() * job.key_bytes)},
                   {pool.allocate(job.elements() * job.value_bytes)}};
  };
  spare_ = sibling != nullptr ? sibling->spare_ : allocate();
  room_ = pair != nullptr && plan_.levels.size() > 1 ? allocate() : out_;
}

// Levels alternate between the outputs and the spare buffers so that the last writes those, from
// which the bucket sort writes the outputs. The first level keeps each tile where it is, so it may
// overwrite its input.
SampleSort::Buffers SampleSort::written_by(size_t level) const {
  return (plan_.levels.size() - level) % 2 == 1 ? spare_ : room_;
}

template <class... Arguments>
void SampleSort::move(Program& program, const char* name, int64_t groups, const Buffers& to,
                      const Buffers& from, const Arguments&... arguments) const {
  Queue& queue = context_.queue();
  if (plan_.is_stable) {
    queue.launch(program, name, groups, work_, plan_.job, arguments..., to.keys, to.values,
                 from.keys, from.values, to.lows.storage != nullptr ? to.lows : from.lows);
  } else {
    queue.launch(program, name, groups, work_, plan_.job, arguments..., to.keys, from.keys);
  }
}

void SampleSort::plan_lines() const {
  Queue& queue = context_.queue();
  const shared::Level& top = plan_.levels.front();
  const Indices count = count_argument(job_);
  Program& program = *programs_.plan_lines;
  if (plan_.shared_groups == 0) {
    queue.launch(program, "plan_lines", plan_.segment_counts[0], work_, plan_.job, top, in_.keys,
                 in_.lows, job_.bounds.span, count.span, count.format);
    return;
  }
  queue.launch(program, "draw_sample", ceil_div(plan_.shared_sample.count, program.threads), work_,
               plan_.job, top, plan_.shared_sample, in_.keys, in_.lows, count.span, count.format);
  queue.launch(program, "plan_together", plan_.shared_groups, work_, top, plan_.shared_sample);
}

// This must wait until the step after the first level has placed the zeros and NaNs.
void SampleSort::collect_aside() const {
  if (!plan_.sets_aside) return;
  const shared::Level& top = plan_.levels.front();
  const int64_t groups = ceil_div(top.groups, kTilesPerCollector);
  context_.queue().launch(*programs_.fallback, "collect_aside", job_.lines * groups, work_,
                          plan_.job, top, written_by(1).keys, written_by(0).keys, uint32_t(groups));
}

bool SampleSort::was_refused() const {
  return read_back<shared::Counters>(context_, work_, 1)[0].is_refused != 0;
}

void SampleSort::run() const {
  Queue& queue = context_.queue();
  log_plan(context_.log(), plan_);
  const shared::Level& top = plan_.levels.front();
  const size_t depth = plan_.levels.size();
  const auto groups_of = [&](const shared::Level& level, size_t l) {
    return level.is_ragged != 0 ? plan_.most_tiles[l] : plan_.segment_counts[l] * level.groups;
  };

  if (top.is_ragged != 0) queue.zero(work_, sizeof(shared::Counters));
  plan_lines();
  move(*programs_.split_lines, "split_lines", groups_of(top, 0), written_by(0), in_, top);
  for (size_t l = 1; l < depth; ++l) {
    const shared::Level& level = plan_.levels[l];
    const shared::Level& above = plan_.levels[l - 1];
    queue.launch(*programs_.plan_buckets, "plan_buckets", plan_.segment_counts[l], work_, plan_.job,
                 level, above, written_by(l - 1).keys);
    if (l == 1) collect_aside();
    queue.launch(*programs_.plan_buckets, "list_tiles",
                 ceil_div(groups_of(level, l), programs_.plan_buckets->threads), work_, level,
                 above, uint32_t(plan_.segment_counts[l]));
    move(*programs_.split_buckets, "split_buckets", plan_.most_tiles[l], written_by(l),
         written_by(l - 1), level, above);
  }

  shared::Level last = plan_.levels.back();
  last.groups = plan_.bucket_groups;
  const int64_t units = context_.device().compute_units;
  move(*programs_.bucket_sort, "sort_buckets", groups_of(last, depth - 1), out_, spare_, last);
  if (depth == 1) collect_aside();
  if (plan_.is_stable) {
    move(*programs_.fallback, "sort_overflows", units, out_, spare_, last);
  } else {
    queue.launch(*programs_.fallback, "sort_overflows", units * kFillGroups, work_, plan_.job, last,
                 out_.keys, spare_.keys, written_by(1).keys);
  }
  log_overflows(context_, work_);
}

}  // namespace scl::kernels
