#include "engine/kernels/sample_sort_plan.h"

#include <algorithm>
#include <climits>
#include <cmath>

#include "core/integers.h"
#include "engine/kernels/sort_paths.h"

namespace scl::kernels {
namespace {

constexpr int64_t kUint = kBytesOf<uint32_t>;

// Each table of the workspace starts on a sector of memory.
constexpr int64_t kSectorBytes = 32;

// Long enough to keep a subgroup busy, short enough to share one value among all subgroups.
constexpr int64_t kFillSize = 2048;

constexpr int64_t kLargestFan = 1024;
constexpr int64_t kMostSampled = 1 << 16;  // as tags have 16 bits
constexpr int64_t kLeastShare = 32;        // the words of a sample that are worth a group

// The most local memory that the bucket sort, the planners and the overflow fallback take. They all
// size their arrays by the plan's slots.
int64_t bucket_sort_bytes(const SampleSortPlan& plan, const SortJob& job, const Tuning& tuning) {
  constexpr int64_t kBesideTrial = 512;  // a planner's bounds and flags
  const int64_t words = padded_bytes(plan.slots, plan.word_bytes);
  const int64_t uints = padded_bytes(plan.slots, kUint);
  const int64_t tags =
      padded_bytes(plan.slots, kBytesOf<uint64_t>) / 4;  // ushorts, padded as ulongs
  const int64_t head_flags = plan.slots / CHAR_BIT;
  const int64_t common = head_flags + local_overhead(tuning, tuning.bucket_threads[plan.kind]);
  const int64_t bins = plan.bins * kUint;
  const int64_t trial = plan.max_fan * kUint + kBesideTrial;
  if (!plan.is_stable) return common + words + std::max(bins, trial);

  const int64_t tie_flags = plan.slots / shared::RUN * kUint;
  const int64_t sorting =
      plan.slots * std::max(job.key_bytes, job.value_bytes) + uints + std::max(bins, tie_flags);
  const int64_t falling_back = (words + tags + 2 * uints) / 2;  // in chunks of half the slots
  return common + std::max({sorting, falling_back, words + tags + trial});
}

int64_t split_bytes(const Context& context, const SampleSortPlan& plan, const SortJob& job,
                    const Tuning& tuning) {
  // The buckets are padded, and each lane has one more for the words that it does not keep.
  const int64_t buckets = plan.max_fan + plan.max_fan / 16 + kSubgroupSize;
  const int64_t heads_and_padding = 2 * plan.tile / CHAR_BIT;
  const int64_t common = heads_and_padding + local_overhead(tuning, plan.split_threads);
  if (!plan.is_stable) {
    return common + plan.tile * plan.word_bytes + buckets * (plan.word_bytes + 2 * kUint);
  }
  const int64_t counts =
      plan.split_threads / subgroup_size(tuning, plan.split_threads) * plan.max_fan;
  const int64_t staged = plan.tile * std::max<int64_t>(job.key_bytes + job.value_bytes, kUint);
  return common + std::max(staged, counts * lane_table_bytes(context)) +
         counts * kBytesOf<uint16_t> + buckets * (plan.word_bytes + kUint);
}

// The tuned sizes, shrunk until each kernel's struct fits in local memory.
SampleSortPlan fit_sizes(Context& context, const Tuning& tuning, const SortJob& job,
                         bool is_stable) {
  const int64_t local_bytes = context.local_bytes();
  SampleSortPlan plan{};
  plan.is_stable = is_stable;
  plan.max_fan = tuning.max_fan;
  plan.sets_aside = job.order.is_float() && !is_stable;
  plan.word_bytes = std::max(job.key_bytes, 4);
  plan.kind = plan.word_bytes / 8 + (is_stable ? 2 : 0);
  plan.split_registers = tuning.split_registers[plan.kind];
  // The sizes are for values of 4 bytes, and larger ones would not fit in registers.
  const int shrink = job.value_bytes > 4 ? 2 : 1;

  plan.slots = std::min(tuning.bucket_slots[plan.kind] / shrink, most_items(tuning));
  plan.bins = std::min(tuning.bucket_bins[plan.kind] / shrink, most_items(tuning));
  while (bucket_sort_bytes(plan, job, tuning) > local_bytes) {
    plan.slots /= 2;
    plan.bins /= 2;
  }
  plan.slots = std::max<int64_t>(plan.slots, 32);
  plan.bins = std::max<int64_t>(plan.bins, 4);
  plan.bucket_threads =
      floor_pow2(std::min({tuning.bucket_threads[plan.kind], plan.bins / 4, plan.slots / 4}));
  plan.bins -= plan.bins % (4 * plan.bucket_threads);
  plan.slots -= plan.slots % std::max<int64_t>(4 * plan.bucket_threads, 32);
  plan.tagged_slots = std::max<int64_t>(floor_pow2(plan.slots) / 2, 32);
  plan.plan_threads = std::min(tuning.plan_threads, plan.slots / 8);

  // A sample fills the same slots, and needs several words for each bucket.
  plan.max_fan = floor_pow2(std::clamp<int64_t>(plan.slots / 8, 8, tuning.max_fan));
  plan.tile = std::min(tuning.split_tile[plan.kind] / shrink, most_items(tuning));
  for (;; plan.tile /= 2) {
    // A thread takes 2 or 4 keys, or batches of 8.
    plan.tile = std::max<int64_t>(plan.tile, 32);
    plan.split_threads = floor_pow2(std::min(tuning.split_threads[plan.kind], plan.tile / 2));
    const int64_t batch = std::max<int64_t>(8 * plan.split_threads, 32);
    plan.tile = plan.tile < batch ? floor_pow2(plan.tile) : plan.tile / batch * batch;
    if (split_bytes(context, plan, job, tuning) <= local_bytes) return plan;
  }
}

int64_t mean_bucket(const SampleSortPlan& plan, const Tuning& tuning) {
  return plan.slots * tuning.bucket_percent / 100;
}

// A stable sort with a bucket for only some of the compute units makes twice as many.
int64_t wanted_bucket(const Context& context, const SampleSortPlan& plan, const SortJob& job) {
  constexpr int64_t kFewestToDouble = 64;
  const int64_t usual = mean_bucket(plan, context.tuning());
  const int64_t buckets = ceil_div(job.length, usual);
  const bool doubles = plan.is_stable && !job.is_ragged() && job.lines == 1 &&
                       buckets >= kFewestToDouble && buckets <= context.device().compute_units &&
                       2 * buckets < plan.max_fan;
  return doubles ? usual / 2 : usual;
}

// The words for each bucket in the first level's sample, if all groups are to share it. Otherwise
// 0, and one group makes do with what it can hold.
int64_t shared_sample_step(const Tuning& tuning, const SortJob& job, int64_t fan) {
  if (job.lines != 1 || fan * tuning.oversampling < tuning.shared_sample_from) return 0;
  // Even segments save the next level from overflows, which is worth more samples in a long line.
  const int64_t step =
      std::clamp(job.length / fan / 8192, tuning.oversampling, 4 * tuning.oversampling);
  return std::min(round_up(step, 4), kMostSampled / fan / 4 * kUint);
}

// Each group reads the whole sample, so more than run at once only help by making their shares fit.
int64_t groups_sharing(const Context& context, const SampleSortPlan& plan, int64_t count) {
  const int64_t at_once = std::min(context.device().compute_units, count / kLeastShare);
  return std::min(std::max(at_once, ceil_div(count, plan.tagged_slots)), plan.tagged_slots);
}

// The fan of each level for lines of even segments. Later segments differ in size, so the last
// level gives each as many buckets as it needs, up to twice this.
std::vector<int64_t> choose_fans(int64_t buckets, int64_t max_fan, int64_t extra) {
  if (buckets + extra <= max_fan + max_fan / 64) return {std::min(buckets + extra, max_fan)};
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

// A stable split costs so much that a wider fan than usual pays, where it saves the second level.
SampleSortPlan widen_to_one_level(Context& context, const SortJob& job, const SampleSortPlan& usual,
                                  int64_t buckets) {
  Tuning tuning = context.tuning();
  if (!usual.is_stable || buckets <= usual.max_fan || buckets > tuning.lone_fan) return usual;
  tuning.max_fan = tuning.lone_fan;
  const SampleSortPlan wide = fit_sizes(context, tuning, job, true);
  const bool fits = wide.max_fan >= buckets && wide.tile == usual.tile && wide.slots == usual.slots;
  return fits && shared_sample_step(tuning, job, buckets) != 0 ? wide : usual;
}

// Two levels of the full fan can take the place of three, if the larger segments may have more.
SampleSortPlan widen_to_two_levels(Context& context, const SortJob& job,
                                   const SampleSortPlan& usual, int64_t buckets) {
  Tuning tuning = context.tuning();
  const int64_t tile = tuning.wide_tile[usual.kind];
  if (tile < usual.tile || buckets > usual.max_fan * usual.max_fan) return usual;
  tuning.max_fan = std::min(2 * usual.max_fan, kLargestFan);
  tuning.split_tile[usual.kind] = tile;
  tuning.split_threads[usual.kind] = usual.split_threads * tile / usual.tile;
  tuning.split_registers = tuning.wide_registers;
  const SampleSortPlan wide = fit_sizes(context, tuning, job, usual.is_stable);
  const bool fits = wide.max_fan > usual.max_fan && wide.tile == tile && wide.slots == usual.slots;
  return fits ? wide : usual;
}

}  // namespace

int64_t one_level_reach(Context& context, const SortJob& job) {
  const SampleSortPlan plan = fit_sizes(context, context.tuning(), job, true);
  return plan.max_fan * mean_bucket(plan, context.tuning());
}

std::optional<SampleSortPlan> plan_for_small_counts(Context& context, SortJob job,
                                                    SampleSortPlan& whole) {
  if (whole.levels.size() == 1) return {};
  const Tuning& tuning = context.tuning();
  for (const int64_t fan :
       {tuning.lone_fan, std::min(whole.max_fan, tuning.max_fan) - shared::ASIDE_KINDS}) {
    job.length = fan * whole.levels.back().bucket_size;
    std::optional<SampleSortPlan> plan =
        job.length < whole.job.length ? plan_sample_sort(context, job) : std::nullopt;
    if (!plan || plan->levels.size() > 1) continue;
    plan->job.leaves_more = 1;
    whole.job.least_count = uint32_t(job.length + 1);
    return plan;
  }
  return {};
}

std::optional<SampleSortPlan> plan_sample_sort(Context& context, const SortJob& job) {
  const bool is_ragged = job.is_ragged();
  if (job.elements() > kMostIn32Bits) return {};
  const Tuning& tuning = context.tuning();
  const bool is_stable = job.payload != Payload::kNone || is_ragged || job.order.has_bit_range();
  SampleSortPlan plan = fit_sizes(context, tuning, job, is_stable);
  const int64_t lines = job.rows();
  const int64_t length = job.longest_row();
  const int64_t bucket_size = wanted_bucket(context, plan, job);
  const int64_t buckets = ceil_div(length, bucket_size);

  const int64_t extra = plan.sets_aside ? shared::ASIDE_KINDS : 0;
  if (!is_ragged) {
    plan = choose_fans(buckets, plan.max_fan, extra).size() == 3
               ? widen_to_two_levels(context, job, plan, buckets)
               : widen_to_one_level(context, job, plan, buckets);
  }

  int64_t used = 0;  // uints
  const auto reserve = [&](int64_t bytes) {
    const int64_t at = used;
    used += round_up(bytes, kSectorBytes) / kUint;
    return uint32_t(at);
  };
  reserve(kBytesOf<shared::Counters>);

  const std::vector<int64_t> fans = choose_fans(buckets, plan.max_fan, extra);
  const int64_t step = !is_ragged ? shared_sample_step(tuning, job, fans[0]) : 0;
  if (const int64_t count = fans[0] * step; count != 0) {
    plan.shared_groups = groups_sharing(context, plan, count);
    plan.shared_sample = {uint32_t(step), uint32_t(count), reserve(count * plan.word_bytes),
                          reserve(plan.is_stable ? count * kUint : 0)};
  }
  int64_t segments = lines;
  int64_t segment_size = length;
  int64_t all_buckets = 0;
  for (size_t l = 0; l < fans.size(); ++l) {
    const bool last = l + 1 == fans.size();
    const int64_t fan = last && l > 0 ? std::min(2 * fans[l], plan.max_fan) : fans[l];
    const int64_t rows = job.elements() / plan.tile + segments;
    const int64_t tiles = ceil_div(segment_size, plan.tile);
    segment_size = ceil_div(segment_size, fans[l]);

    shared::Level level{};
    level.fan = uint32_t(fan);
    // Planning scans a bucket's runs, so wants them adjacent. But only the first level splits
    // adjacent tiles together; in a later one such scattered writes take a third of the time.
    const bool by_tile = last && l > 0;
    level.bucket_step = uint32_t(by_tile ? 1 : rows);
    level.tile_step = uint32_t(by_tile ? round_up(fan, kSectorBytes / kUint) : 1);
    level.bucket_size = uint32_t(last ? bucket_size : segment_size);
    level.groups = uint32_t(tiles);
    level.segments = reserve(segments * kBytesOf<shared::Segment>);
    level.splitters = reserve(segments * fan * plan.word_bytes);
    level.equals = reserve(segments * fan * kUint);
    level.runs = reserve(round_up(fan + extra, kSectorBytes / kUint) * rows * kUint);
    level.is_ragged = l == 0 && is_ragged ? 1 : 0;
    level.is_last = last ? 1 : 0;
    if (l > 0) level.run_starts = reserve(plan.levels.back().fan * plan.most_tiles.back() * kUint);
    if (l > 0 || is_ragged) level.tiles = reserve(rows * kBytesOf<shared::Tile>);
    plan.levels.push_back(level);
    plan.most_tiles.push_back(rows);
    plan.segment_counts.push_back(segments);
    segments *= fan;
    all_buckets += segments;
  }
  plan.bucket_groups = uint32_t(ceil_div(fans.back(), tuning.buckets_per_group));
  // A small sort needs all the groups that it can have. But those beyond a segment's last bucket
  // cost time too, and with a count on the device that may be all of them.
  const int64_t units = context.device().compute_units;
  if (job.elements() / bucket_size < 64 * units) {
    const int64_t usual = fans.size() == 1 ? fans.back() : fans.back() + fans.back() / 4 + 1;
    const int64_t most =
        job.is_counted() ? ceil_div(20 * units, plan.segment_counts.back()) : usual;
    plan.bucket_groups = uint32_t(std::min<int64_t>({usual, most, plan.levels.back().fan}));
  }

  plan.job.order = job.order;
  plan.job.length = uint32_t(job.length);
  plan.job.seed = fresh_seed();
  plan.job.oversampling = uint32_t(tuning.oversampling);
  plan.job.ahead = uint32_t(tuning.split_ahead);
  plan.job.fill_size = kFillSize;
  plan.job.counted_bucket = job.is_counted() ? uint32_t(bucket_size) : 0;
  if (!plan.is_stable) {
    plan.job.fills = reserve((job.elements() / kFillSize + all_buckets) * kBytesOf<shared::Fill>);
  }
  plan.job.overflows = reserve((job.elements() / plan.slots + 1) * kBytesOf<shared::Overflow>);
  plan.job.aside_starts = reserve(lines * shared::ASIDE_KINDS * kUint);
  plan.workspace_bytes = used * kUint;

  if (used > UINT32_MAX || plan.workspace_bytes > context.device().largest_buffer_bytes) return {};
  return plan;
}

}  // namespace scl::kernels
