// Sorts segments: kernels/list_segments.cl classes them by length, the short ones are sorted on
// chip, and each tier of long ones takes a partition sort with as many levels as its longest needs.
#include <algorithm>
#include <array>

#include "engine/opencl/bitonic_sort.h"
#include "engine/opencl/partition_sort.h"

namespace scl::opencl {
namespace {

// The twins of what is in kernels/segment_classes.cl and kernels/list_segments.cl.
constexpr int kClasses = 15;
constexpr int kTiers = 4;

struct Census {
  uint32_t is_wrong;
  std::array<uint32_t, kTiers> longest;
  std::array<uint32_t, kClasses> counts, listed;
};

struct Listing {
  int64_t segments;
  uint32_t elements;
  std::array<uint32_t, kTiers> above, tables;
};

class SegmentSorter {
 public:
  SegmentSorter(Context& context, const SegmentSortJob& job)
      : context_(context),
        job_(job),
        program_(context.queue().program("list_segments.cl", Defines(), kPlainThreads)),
        listing_{job.segments, uint32_t(job.length), {}, {}} {
    const int64_t longest_short =
        floor_pow2(std::max<int64_t>(longest_bitonic_line(context, job), kLeastSlots));
    const int64_t fan = context.tuning().max_fan;
    int64_t reach = std::max(one_level_reach(context, job), longest_short);
    int64_t places = 0;
    for (int tier = 0; tier < kTiers; ++tier) {
      const int64_t above = std::min(tier == 0 ? longest_short : reach, job.length);
      if (tier > 0) reach = above * (fan * 6 / 10);
      listing_.above[tier] = uint32_t(above);
      listing_.tables[tier] = uint32_t(places);
      places += table_size(tier);
    }
    Pool& pool = context.pool();
    census_ = pool.allocate(sizeof(Census));
    lines_ = pool.allocate(std::clamp<int64_t>(job.segments, 1, job.length) * 8);
    tables_ = pool.allocate(places * 8);
  }

  // What the offsets hold or, if they are trusted, the most that they could.
  Census take_census() const {
    Queue& queue = context_.queue();
    queue.zero(census_);
    queue.launch(program_, "count_segments", groups(), census_, job_.offsets.span,
                 job_.offsets.format, listing_);
    if (!job_.is_trusted) return read_back<Census>(context_, census_, 1)[0];
    Census most{};
    for (int tier = 0; tier < kTiers; ++tier) {
      const uint32_t limit = tier + 1 < kTiers ? listing_.above[tier + 1] : listing_.elements;
      most.longest[tier] = limit > listing_.above[tier] ? limit : 0;
    }
    for (int c = 0; c <= ceil_log2(listing_.above[0]); ++c) {
      most.counts[c] = uint32_t(std::min(job_.segments, job_.length / ((1 << c) / 2 + 1)));
    }
    return most;
  }

  // Does nothing and returns false if a tier has no plan.
  bool sort(const Census& census) const {
    std::vector<PartitionSort> tiers;
    for (int tier = 0; tier < kTiers; ++tier) {
      if (census.longest[tier] == 0) continue;
      const RaggedLines lines{
          {tables_, listing_.tables[tier]}, table_size(tier), census.longest[tier]};
      const std::optional<PartitionPlan> plan = plan_partition_sort(context_, job_, &lines);
      if (!plan) return false;
      tiers.emplace_back(context_, job_, *plan, tiers.empty() ? nullptr : &tiers.front());
    }
    const ShortSegmentSort shorts(context_, job_, {census.counts.begin(), census.counts.end()});

    Queue& queue = context_.queue();
    if (!tiers.empty()) queue.zero(tables_);
    queue.launch(program_, "list_segments", groups(), census_, lines_, tables_, job_.offsets.span,
                 job_.offsets.format, listing_);
    copy_outside(job_.keys_out, job_.keys, job_.key_bytes);
    if (job_.payload == Payload::kValues)
      copy_outside(job_.values_out, job_.values, job_.value_bytes);
    shorts.run(census_, lines_);
    for (const PartitionSort& tier : tiers) tier.run();
    return true;
  }

 private:
  int64_t groups() const { return element_groups(program_, job_.segments + 1); }
  int64_t table_size(int tier) const { return job_.length / listing_.above[tier]; }

  void copy_outside(const Span& to, const Span& from, int64_t element_bytes) const {
    if (to == from) return;
    context_.queue().launch(
        program_, "copy_outside",
        std::min(element_groups(program_, job_.length), groups_to_fill(context_)), to, from,
        job_.offsets.span, job_.offsets.format, listing_, element_bytes);
  }

  Context& context_;
  const SegmentSortJob& job_;
  Program& program_;
  Listing listing_;
  Storage census_, lines_, tables_;
};

}  // namespace

bool KernelEngine::sort_segments(const SegmentSortJob& job) {
  if (job.length <= kMostIn32Bits) {
    const SegmentSorter sorter(context_, job);
    const Census census = sorter.take_census();
    if (census.is_wrong != 0) return false;
    if (sorter.sort(census)) return true;
  }
  return make_host_engine(context_)->sort_segments(job);
}

}  // namespace scl::opencl
