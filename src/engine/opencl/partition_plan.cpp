#include "engine/opencl/partition_plan.h"

#include <algorithm>
#include <cmath>

#include "core/integers.h"
#include "engine/opencl/primitives.h"

namespace scl::opencl {
namespace {

// Places are 32 bits, with room to step past the end.
constexpr int64_t kMostElements = (int64_t{1} << 32) - (1 << 20);

// The sizes of Segment, Tile, Fill and Overflow in kernels/partition/levels.cl.
constexpr int64_t kSegmentBytes = 56;
constexpr int64_t kTileBytes = 24;
constexpr int64_t kTaskBytes = 16;

// Long enough to keep a group busy, short enough to share one value among all groups.
constexpr int64_t kFillSize = 16384;

// Shrinks the tuned sizes until each kernel's struct fits in local memory.
void fit_sizes(PartitionPlan& plan, const Tuning& tuning, int64_t local_bytes) {
  const int wide = plan.word_bytes / 8;
  const int64_t padded_word = plan.word_bytes * (128 + plan.word_bytes);  // in 128ths of a byte

  plan.slots = std::min(tuning.finish_slots[wide], most_items(tuning));
  plan.bins = std::min(tuning.finish_bins[wide], most_items(tuning));
  const auto finish_bytes = [&] {
    return plan.slots * padded_word / 128 + plan.slots / 8 +
           std::max(plan.bins * 4, tuning.max_fan * 4 + 512) +
           local_overhead(tuning, tuning.finish_threads[wide]);
  };
  while (finish_bytes() > local_bytes) {
    plan.slots /= 2;
    plan.bins /= 2;
  }
  plan.bins = std::max<int64_t>(plan.bins, 4);
  plan.finish_threads =
      floor_pow2(std::min({tuning.finish_threads[wide], plan.bins / 4, plan.slots / 4}));
  plan.bins -= plan.bins % (4 * plan.finish_threads);
  plan.slots -= plan.slots % std::max<int64_t>(4 * plan.finish_threads, 32);
  plan.plan_threads = std::min(tuning.plan_threads, plan.slots / 8);

  // A sample fills the same slots, and needs several words for each bucket.
  plan.max_fan = floor_pow2(std::clamp<int64_t>(plan.slots / 8, 8, tuning.max_fan));
  plan.tile = floor_pow2(std::min(tuning.split_tile[wide], most_items(tuning)));
  const auto split_bytes = [&] {
    return plan.tile * plan.word_bytes + plan.tile / 4 +
           (plan.max_fan * 17 / 16 + 32) * (plan.word_bytes + 8) +
           local_overhead(tuning, tuning.split_threads[wide]);
  };
  while (split_bytes() > local_bytes) plan.tile /= 2;
  plan.split_threads = std::min(tuning.split_threads[wide], plan.tile / 2);
}

// The fan of each level for lines of even segments. Later segments differ in size, so the last
// level gives each as many buckets as it needs, up to twice this.
std::vector<int64_t> choose_fans(int64_t buckets, int64_t max_fan, int64_t extra) {
  if (buckets + extra <= max_fan) return {buckets + extra};
  const double later_fan = 0.6 * double(max_fan);
  int levels = 2;
  while (double(max_fan - extra) * std::pow(later_fan, levels - 1) < double(buckets)) ++levels;
  const double even = std::pow(double(buckets), 1.0 / levels);
  const auto later = int64_t(std::ceil(std::min(even, later_fan) - 1e-9));
  std::vector<int64_t> fans(size_t(levels), later);
  for (int level = 1; level < levels; ++level) buckets = ceil_div(buckets, later);
  fans[0] = std::min(buckets + extra, max_fan);
  // Just above a power of two, the search would take one more step for next to nothing.
  if (fans[0] - floor_pow2(fans[0]) <= fans[0] / 16) fans[0] = floor_pow2(fans[0]);
  return fans;
}

}  // namespace

std::optional<PartitionPlan> plan_partition_sort(Context& context, const SortJob& job) {
  const Tuning& tuning = context.tuning();
  const bool positions = job.payload == Payload::kPositions;
  if (job.payload == Payload::kValues || job.key_bytes < 4 || (positions && job.key_bytes > 4) ||
      job.length < tuning.partition_from || job.elements() > kMostElements) {
    return {};
  }
  PartitionPlan plan{};
  plan.word_bytes = positions ? 8 : job.key_bytes;
  plan.sets_aside = job.order.is_float() && !positions;
  fit_sizes(plan, tuning, context.queue().local_bytes());

  int64_t used = 8;  // uints, after the counters
  const auto reserve = [&](int64_t bytes) {
    const int64_t at = used;
    used += round_up(bytes, 32) / 4;
    return uint32_t(at);
  };

  // Zeros and NaNs take a splitter each.
  const int64_t extra = plan.sets_aside ? 2 : 0;
  const int64_t bucket_size = plan.slots * tuning.bucket_percent / 100;
  const std::vector<int64_t> fans =
      choose_fans(ceil_div(job.length, bucket_size), plan.max_fan, extra);
  int64_t segments = job.lines;
  int64_t segment_size = job.length;
  int64_t all_buckets = 0;
  for (size_t l = 0; l < fans.size(); ++l) {
    const bool last = l + 1 == fans.size();
    const int64_t fan = last && l > 0 ? std::min(2 * fans[l], plan.max_fan) : fans[l];
    const int64_t rows = job.elements() / plan.tile + segments;
    const int64_t tiles = ceil_div(segment_size, plan.tile);
    segment_size = ceil_div(segment_size, fans[l]);

    PartitionPlan::Level level{};
    level.fan = uint32_t(fan);
    // Planning scans a bucket's runs, so wants them adjacent. But only the first level splits
    // adjacent tiles together; in a later one such scattered writes take a third of the time.
    const bool by_tile = last && l > 0;
    level.bucket_step = uint32_t(by_tile ? 1 : rows);
    level.tile_step = uint32_t(by_tile ? round_up(fan, 8) : 1);
    level.bucket_size = uint32_t(last ? bucket_size : segment_size);
    level.groups = uint32_t(tiles);
    level.segments = reserve(segments * kSegmentBytes);
    level.splitters = reserve(segments * fan * plan.word_bytes);
    level.equals = reserve(segments * fan * 4);
    level.runs = reserve(round_up(fan + extra, 8) * rows * 4);
    if (l > 0) {
      level.run_starts = reserve(plan.levels.back().fan * plan.most_tiles.back() * 4);
      level.tiles = reserve(rows * kTileBytes);
    }
    plan.levels.push_back(level);
    plan.most_tiles.push_back(rows);
    plan.segment_counts.push_back(segments);
    segments *= fan;
    all_buckets += segments;
  }
  plan.finish_groups = uint32_t(ceil_div(fans.back(), tuning.finish_buckets));
  // A small sort needs all the groups that it can have.
  if (job.elements() / bucket_size < 64 * context.device().compute_units) {
    plan.finish_groups = plan.levels.back().fan;
  }

  plan.job.order = job.order;
  plan.job.length = uint32_t(job.length);
  plan.job.seed = fresh_seed();
  plan.job.oversampling = uint32_t(tuning.oversampling);
  plan.job.fill_size = kFillSize;
  plan.job.fills = reserve((job.elements() / kFillSize + all_buckets) * kTaskBytes);
  plan.job.overflows = reserve((job.elements() / plan.slots + 1) * kTaskBytes);
  plan.job.aside_starts = reserve(job.lines * 8);
  plan.workspace_bytes = used * 4;

  const int64_t largest = std::max(plan.workspace_bytes, job.elements() * plan.word_bytes);
  if (used > UINT32_MAX || largest > context.device().largest_buffer_bytes) return {};
  return plan;
}

}  // namespace scl::opencl
