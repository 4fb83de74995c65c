// Launches kernels/reduce/.
#include <algorithm>
#include <cmath>

#include "engine/kernels/reduce_params.h"
#include "engine/kernels/scan.h"

namespace scl::kernels {
namespace {

constexpr int64_t kReduceBatch = 8;
constexpr int64_t kLongLine = 1 << 18;
constexpr int64_t kSectorLanes = 8;  // that read a sector of memory, at 4 bytes each
constexpr int64_t kPyramidFan = shared::PYRAMID_FAN;

using shared::LineMapping;

// Whether f32 would lose bits of an element or a weight before it had added anything.
bool needs_f64(const Reducing& job) {
  const auto is_wide = [](const DType* type) {
    return type != nullptr && type->bytes >= 4 && type->id != SCL_F32 && type->id != SCL_C32;
  };
  return job.family() >= Family::kRealSums && (is_wide(job.in_type) || is_wide(job.weight_type));
}

bool runs_on_host(const Context& context, const Reducing& job) {
  return context.tuning().f64 == 0 && needs_f64(job);
}

// The loop that total_of_elements has beside its general one. That for whole batches saves a test
// for each element, but takes more registers.
enum class FastLoop { kNone, kWholeBatches, kLongLines };

FastLoop fast_loop_for(const ReduceJob& job) {
  const LineWalk::Axis& along = job.walk.along;
  if (along.in_stride == 1 && along.size >= kLongLine) return FastLoop::kLongLines;
  const bool has_columns = job.walk.lines > 1 && along.in_stride != 1;
  const bool pays = job.family() == Family::kMoments || (has_columns && !job.is_extreme());
  return pays ? FastLoop::kWholeBatches : FastLoop::kNone;
}

class Reducer {
 public:
  Reducer(Context& context, const Reducing& job, Family family, FastLoop loop)
      : context_(context),
        job_(job),
        family_(family),
        specialises_(context.tuning().specialises != 0),
        has_long_lines_(loop == FastLoop::kLongLines && specialises_),
        has_whole_batches_(loop == FastLoop::kWholeBatches && specialises_),
        // Weights are as many reads again.
        batch_(has_long_lines_ && job.weight_type == nullptr
                   ? floor_pow2(context.tuning().reduce_batch)
                   : kReduceBatch),
        key_bytes_(specialises_ && job.in_type->bytes <= 4 ? 4 : 8),
        total_bytes_(needs_f64(job) ? total_bytes_with<double>() : total_bytes_with<float>()),
        arguments_(parameters_of(job)),
        lines_(program("reduce/lines.cl")) {}

  void reduce(const LineWalk& walk) const {
    const LineMapping mapping = mapping_for(walk);
    context_.log().note("path: reduction ", mapping.is_across != 0 ? "across" : "along", " lines, ",
                        mapping.chunks, " chunks to a line");
    const int64_t results = walk.is_whole != 0 ? 1 : walk.lines;
    // Each step leaves fewer totals for each result. All are allocated before the first runs.
    struct Step {
      LineWalk walk;
      LineMapping mapping;
      Span later;
    };
    std::vector<Step> steps{{walk, mapping, {}}};
    while (steps.back().walk.lines * steps.back().mapping.chunks > results) {
      const int64_t totals = steps.back().walk.lines * steps.back().mapping.chunks;
      steps.back().later = {allocate(totals)};
      const LineWalk next = LineWalk::dense(totals / results, results, false);
      steps.push_back({next, mapping_for(next, true), {}});
    }
    Span earlier;
    for (const Step& step : steps) {
      launch(step.walk, step.mapping, step.later, earlier);
      earlier = step.later;
    }
  }

  void reduce_segments(const RowReduceJob& job) const {
    Program& segments = program("reduce/segments.cl");
    context_.log().note("path: reduction of segments");
    // A logical subgroup reads whole sectors if a mean segment allows, and widens for long ones.
    const int64_t batches = job.length / job.segments / batch_;
    const int log_width = floor_log2(
        std::min(std::max(std::min(batches, kSectorLanes), batches / 4), segments.threads));
    // Larger leaves leave less to do for them, but a thread may have to read two by itself.
    const int log_leaf = std::clamp(log_width + 7, 9, 12);
    const shared::SegmentWalk walk{job.segments, job.length, job.lines, uint32_t(log_leaf), 0};
    const int64_t leaves = job.elements() >> log_leaf;
    const Storage pyramid = allocate(leaves + leaves / (kPyramidFan - 1));

    if (leaves > 0) {
      const int log_lanes = floor_log2(
          std::min(std::max(kSectorLanes, int64_t{1} << (log_leaf - 7)), segments.threads));
      context_.queue().launch(segments, "total_leaves",
                              ceil_div(leaves, segments.threads >> log_lanes), pyramid, job.in,
                              job.weights, job.bounds.span, job.bounds.format, arguments_, walk,
                              uint32_t(log_lanes));
    }
    Span below{pyramid};
    for (int64_t size = leaves; size >= kPyramidFan; size /= kPyramidFan) {
      const Span level{pyramid, below.offset + size};
      const auto log_lanes = uint32_t(floor_log2(std::min(kPyramidFan / batch_, lines_.threads)));
      launch(LineWalk::dense(kPyramidFan, size / kPyramidFan, true), {kPyramidFan, 1, log_lanes, 0},
             level, below);
      below = level;
    }
    context_.queue().launch(segments, "reduce_segments",
                            ceil_div(job.lines * job.segments, segments.threads >> log_width),
                            job.out, job.second_out, pyramid, job.in, job.weights, job.bounds.span,
                            job.bounds.format, arguments_, walk, uint32_t(log_width));
  }

  void prefix_sum(const PrefixJob& job) const {
    const bool is_real = family_ == Family::kRunningSums;
    Program& prefix = program(is_real ? "reduce/running_sums.cl" : "reduce/prefix.cl");
    const LineWalk walk = LineWalk::dense(job.length, job.lines, false);
    const LineMapping mapping = mapping_for(walk);
    context_.log().note("path: prefix sum, ", mapping.chunks, " chunks to a line");
    Span totals;
    if (mapping.chunks > 1) {
      totals = {allocate(job.lines * mapping.chunks)};
      launch(walk, mapping, totals, {});
    }
    const auto log_width = std::min(mapping.log_width, uint32_t(floor_log2(prefix.threads)));
    context_.queue().launch(prefix, is_real ? "running_sums" : "prefix_sum",
                            ceil_div(job.lines, prefix.threads >> log_width) * mapping.chunks,
                            job.out, job.second_out, totals.storage, job.in, arguments_, job.length,
                            job.lines, mapping.chunk, uint32_t(mapping.chunks), log_width,
                            uint32_t(job.is_exclusive));
  }

 private:
  // The sums in a total. A program that serves every type has room for all of them.
  int64_t parts() const {
    const int64_t numbers = !specialises_ || job_.in_type->kind == Kind::kComplex ? 2 : 1;
    if (family_ == Family::kMoments) return numbers + 2;
    const bool has_weight = !specialises_ || job_.statistic != Statistic::kSum;
    return family_ == Family::kRealSums && has_weight ? numbers + 1 : numbers;
  }

  template <class Real>
  int64_t total_bytes_with() const {
    switch (family_) {
      case Family::kIntegers: return sizeof(shared::IntegerTotal);
      case Family::kExtremes:
        return key_bytes_ == 4 ? sizeof(shared::ExtremeTotal<uint32_t>)
                               : sizeof(shared::ExtremeTotal<uint64_t>);
      case Family::kRealProducts: return sizeof(shared::Product<Real>);
      case Family::kRunningSums: return parts() * kBytesOf<shared::RunningTotal<Real>>;
      default: return parts() * kBytesOf<shared::Sum<Real>>;
    }
  }

  Storage allocate(int64_t totals) const { return context_.pool().allocate(totals * total_bytes_); }

  Program& program(const char* file) const {
    const auto fact = [&](const char* member, int32_t value) {
      return specialises_ ? '(' + std::to_string(value) + ')' : std::string("job.") + member;
    };
    const Defines defines = Defines()
                                .with("FAMILY", int(family_))
                                .with("PARTS", parts())
                                .with("BATCH", batch_)
                                .with("LONG_LINES", has_long_lines_)
                                .with("WHOLE_BATCHES", has_whole_batches_)
                                .with("WIDE", needs_f64(job_))
                                .with("Real", needs_f64(job_) ? "double" : "float")
                                .with("Key", type_of_size(key_bytes_))
                                .with("IN_TYPE", fact("in_type", arguments_.in_type))
                                .with("WEIGHT_TYPE", fact("weight_type", arguments_.weight_type))
                                .with("STATISTIC", fact("statistic", arguments_.statistic))
                                .with("SKIPS_NAN", fact("skips_nan", arguments_.skips_nan));
    return context_.program(
        file, defines,
        std::min(context_.tuning().reduce_threads, context_.local_bytes() / 2 / total_bytes_));
  }

  // Logical subgroups start as narrow as reading in long runs allows. While that leaves the device
  // short of groups, they widen, and then lines are cut into chunks.
  LineMapping mapping_for(const LineWalk& walk, bool are_totals = false) const {
    const int64_t threads = lines_.threads;
    const int64_t length = walk.along.size;
    const Tuning& tuning = context_.tuning();
    const bool merges_slowly = has_long_lines_ && family_ == Family::kMoments;
    const int64_t wanted =
        std::min(tuning.reduce_groups, merges_slowly ? tuning.moment_groups : INT64_MAX) *
        context_.device().compute_units;
    const int64_t run = std::min(kSubgroupSize, threads);
    const bool is_across = walk.is_across();
    int64_t width = is_across ? 1 : std::min(floor_pow2(length / batch_), run);
    const auto groups = [&] { return ceil_div(walk.lines, threads / width); };
    const int64_t widest = is_across ? threads / std::min(ceil_pow2(walk.lines), run) : threads;
    // A thread merges totals one after another, so those are shared out thinly.
    const int64_t least_share = are_totals ? 2 : batch_;
    while (width < widest && groups() < wanted && 2 * width * least_share <= length) width *= 2;
    const int64_t step = width * batch_;
    const int64_t chunk =
        std::max(round_up(ceil_div(length, ceil_div(wanted, groups())), step), 4 * step);
    return {std::min(chunk, round_up(std::max<int64_t>(length, 1), step)),
            std::max<int64_t>(ceil_div(length, chunk), 1), uint32_t(floor_log2(width)),
            is_across ? 1U : 0U};
  }

  void launch(const LineWalk& walk, const LineMapping& mapping, const Span& later,
              const Span& earlier) const {
    context_.queue().launch(
        lines_, "reduce_lines",
        ceil_div(walk.lines, lines_.threads >> mapping.log_width) * mapping.chunks, job_.out,
        job_.second_out, later, earlier, earlier.storage != nullptr ? Span() : job_.in,
        job_.weights, arguments_, walk, mapping);
  }

  Context& context_;
  const Reducing& job_;
  Family family_;
  bool specialises_, has_long_lines_, has_whole_batches_;
  int64_t batch_, key_bytes_, total_bytes_;
  shared::ReduceParams arguments_;
  Program& lines_;
};

}  // namespace

void KernelEngine::reduce(const ReduceJob& job) {
  if (runs_on_host(context_, job)) return make_fallback_engine(context_)->reduce(job);
  Reducer(context_, job, job.family(), fast_loop_for(job)).reduce(job.walk);
}

void KernelEngine::reduce_segments(const RowReduceJob& job) {
  if (runs_on_host(context_, job)) return make_fallback_engine(context_)->reduce_segments(job);
  Reducer(context_, job, job.family(), job.is_extreme() ? FastLoop::kNone : FastLoop::kWholeBatches)
      .reduce_segments(job);
}

void KernelEngine::prefix_sum(const PrefixJob& job) {
  if (runs_on_host(context_, job)) return make_fallback_engine(context_)->prefix_sum(job);
  if (scan_long_lines(context_, job)) return;
  const bool is_real = job.family() == Family::kRealSums;
  Reducer(context_, job, is_real ? Family::kRunningSums : job.family(), FastLoop::kNone)
      .prefix_sum(job);
}

}  // namespace scl::kernels
