#include "engine/host/bounded_select.h"

#include <cmath>
#include <cstring>

#include "engine/host/integers.h"
#include "engine/host/key_loops.h"
#include "engine/host/marked.h"
#include "engine/host/quickselect.h"
#include "engine/host/sort.h"
#include "engine/host/word_sort.h"

namespace scl::host {
namespace {

constexpr int64_t kShortestBounded = 2048;
constexpr int64_t kMarkedPiece = 1 << 16;  // of a line, for one thread at a time

class BoundedSelection {
 public:
  // To `partition`, the outputs have room for whole lines, and may be without the keys.
  BoundedSelection(Context& context, const SelectJob& job, bool partitions)
      : context_(context),
        job_(job),
        mapper_(context),
        keys_(mapper_.map(job.keys, job.key_bytes)),
        ordered_keys_(mapper_, {job.keys, job.key_bytes, job.order}),
        firsts_(mapper_.map<int64_t>(job.firsts)),
        out_{mapper_.map(job.keys_out, job.key_bytes),
             mapper_.map(job.positions_out, job.position_bytes), job.key_bytes, job.position_bytes},
        words_(ceil_div(job.length, 64)),
        pieces_(ceil_div(job.length, kMarkedPiece)),
        between_(mapper_.scratch<MarkWord>(job.tasks() * words_ * (partitions ? 2 : 1))),
        below_(partitions ? between_ + job.tasks() * words_ : nullptr),
        tasks_(size_t(job.tasks())),
        tallies_(size_t(job.tasks() * pieces_)) {}

  // Returns false, with no output written, if ties leave too many keys between the bounds.
  bool run() {
    const int64_t lines_at_once = ceil_div(2 * kMarkedPiece, job_.length * job_.windows);
    parallel_ranges(job_.lines, lines_at_once, [&](int64_t begin, int64_t end) {
      for (int64_t line = begin; line < end; ++line) choose_bounds(line);
    });
    for_each_piece(0, job_.tasks(), [&](int64_t task, int64_t piece) { mark(task, piece); });
    std::vector<int64_t> offsets{0};
    for (int64_t task = 0; task < job_.tasks(); ++task) {
      settle(task);
      tasks_[task].offset = offsets.back();
      offsets.push_back(offsets.back() + tasks_[task].between);
    }
    const int64_t candidates = offsets.back();
    if (candidates > job_.elements() / 3 * 2) return false;

    context_.log().note("path: host selection, ", candidates, " keys between the bounds");
    const int64_t values_at = round_up(candidates * job_.key_bytes, 64);
    std::byte* scratch = mapper_.scratch<std::byte>(values_at + candidates * job_.position_bytes);
    found_ = {scratch, job_.position_bytes > 0 ? scratch + values_at : nullptr, job_.key_bytes,
              job_.position_bytes};
    for_each_piece(0, job_.tasks(), [&](int64_t task, int64_t piece) { collect(task, piece); });
    if (candidates > 0) sort_between(context_, job_.order, found_, std::move(offsets));
    parallel_ranges(job_.tasks(), lines_at_once, [&](int64_t begin, int64_t end) {
      for (int64_t task = begin; task < end; ++task) deliver(task);
    });
    return true;
  }

 private:
  struct Task {
    RankBounds bounds;
    int64_t below = 0, between = 0, offset = 0;
    bool gives_nan = false;
  };

  int64_t first_of(int64_t task) const { return firsts_ != nullptr ? firsts_[task] : job_.first; }

  std::byte* line_of(int64_t task) const {
    return keys_ + task / job_.windows * job_.length * job_.key_bytes;
  }

  template <class Work>
  void for_each_piece(int64_t first_task, int64_t count, const Work& work) const {
    const int64_t grain = ceil_div(2 * kMarkedPiece, std::min(job_.length, kMarkedPiece));
    parallel_ranges(count * pieces_, grain, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) work(first_task + i / pieces_, i % pieces_);
    });
  }

  // The sample has one key from each of equal stretches. Its places are the same in every call, so
  // that a partition is too.
  void choose_bounds(int64_t line) {
    const auto length = double(job_.length);
    const int64_t stretch = std::max(int64_t(std::cbrt(length)), job_.length >> 16);
    std::vector<uint64_t> sample(size_t(job_.length / stretch));
    const auto size = int64_t(sample.size());
    uint64_t random = 0;
    for (int64_t i = 0; i < size; ++i) {
      random = random * 6364136223846793005U + 1442695040888963407U;
      const auto place = int64_t((random >> 32) * uint64_t(stretch) >> 32);
      sample[i] = ordered_keys_[line * job_.length + i * stretch + place];
    }
    sort_words(sample.data(), size);
    const auto place_of = [&](int64_t rank, double deviations) {
      const double expected = double(rank) / double(stretch);
      return int64_t(std::floor(
          expected + deviations * (1 + std::sqrt(expected * (1 - double(rank) / length)))));
    };
    for (int64_t task = line * job_.windows; task < (line + 1) * job_.windows; ++task) {
      const int64_t low = std::min(place_of(first_of(task), -3), size - 1);
      const int64_t high = place_of(first_of(task) + job_.count, 3);
      tasks_[task].bounds = {low < 0 ? 0 : sample[low], high < size ? sample[high] : UINT64_MAX};
    }
  }

  void mark(int64_t task, int64_t piece) {
    const int64_t begin = piece * kMarkedPiece;
    const int64_t word = task * words_ + begin / 64;
    tallies_[task * pieces_ + piece] =
        KeyLoops::of(job_.key_bytes, job_.order)
            .mark(between_ + word, below_ != nullptr ? below_ + word : nullptr,
                  line_of(task) + begin * job_.key_bytes,
                  std::min(kMarkedPiece, job_.length - begin), tasks_[task].bounds, job_.order);
  }

  // Gives up any bound that has missed, and turns each piece's counts into those before it.
  void settle(int64_t task) {
    Task& own = tasks_[task];
    own.below = own.between = 0;
    for (int64_t piece = 0; piece < pieces_; ++piece) {
      MarkTally& tally = tallies_[task * pieces_ + piece];
      own.below += std::exchange(tally.below, own.below);
      own.between += std::exchange(tally.between, own.between);
      own.gives_nan |= job_.propagates_nan && tally.has_last_nan;
    }
    if (own.gives_nan) {
      own.between = 0;
      return;
    }
    const bool starts_late = own.below > first_of(task);
    const bool ends_early = own.below + own.between < first_of(task) + job_.count;
    if (!starts_late && !ends_early) return;
    own.bounds = {starts_late ? 0 : own.bounds.low, ends_early ? UINT64_MAX : own.bounds.high};
    for_each_piece(task, 1, [&](int64_t /*task*/, int64_t piece) { mark(task, piece); });
    settle(task);
  }

  Items out_from(int64_t place) const {
    if (out_.keys != nullptr) return out_ + place;
    return {nullptr, out_.values + place * out_.value_bytes, out_.key_bytes, out_.value_bytes};
  }

  void collect(int64_t task, int64_t piece) const {
    const Task& own = tasks_[task];
    if (own.gives_nan) return;
    const MarkTally& before = tallies_[task * pieces_ + piece];
    const MarkTally after = piece + 1 < pieces_ ? tallies_[task * pieces_ + piece + 1]
                                                : MarkTally{own.below, own.between};
    const int64_t begin = piece * kMarkedPiece;
    const int64_t end = std::min(job_.length, begin + kMarkedPiece);
    const auto copy = [&](const Items& to, Marks marks) {
      copy_marked(to, line_of(task), begin, end, marks);
    };
    const MarkWord* between = between_ + task * words_;
    copy(found_ + (own.offset + before.between),
         {between, nullptr, after.between - before.between});
    if (below_ == nullptr) return;
    const MarkWord* below = below_ + task * words_;
    const int64_t above_before = begin - before.below - before.between;
    const int64_t above_after = end - after.below - after.between;
    copy(out_from(task * job_.length + before.below), {below, nullptr, after.below - before.below});
    copy(out_from(task * job_.length + own.below + own.between + above_before),
         {between, below, above_after - above_before});
  }

  void deliver(int64_t task) const {
    const Task& own = tasks_[task];
    const bool is_whole = below_ != nullptr;
    const int64_t count = is_whole ? own.between : job_.count;
    const Items to = out_from(is_whole ? task * job_.length + own.below : task * count);
    if (own.gives_nan) {
      for (int64_t i = 0; i < count; ++i)
        Integers(to.keys, to.key_bytes).set(i, job_.order.quiet_nan());
      return;
    }
    const Items from = found_ + (own.offset + (is_whole ? 0 : first_of(task) - own.below));
    if (to.keys != nullptr) std::copy_n(from.keys, count * to.key_bytes, to.keys);
    std::copy_n(from.values, count * to.value_bytes, to.values);
  }

  Context& context_;
  const SelectJob& job_;
  Mapper mapper_;
  std::byte* keys_;
  OrderedKeys ordered_keys_;
  const int64_t* firsts_;
  Items out_, found_{};
  int64_t words_, pieces_;  // of a line
  MarkWord* between_;
  MarkWord* below_;
  std::vector<Task> tasks_;
  std::vector<MarkTally> tallies_;
};

}  // namespace

bool select_between_bounds(Context& context, const SelectJob& job) {
  // Each window takes a read of its own.
  const int64_t most_windows = job.length < 8 * kShortestBounded || job.key_bytes <= 2 ? 1 : 4;
  if (job.length < kShortestBounded || job.windows > most_windows || job.count > job.length / 2)
    return false;
  return BoundedSelection(context, job, false).run();
}

bool HostEngine::partition(const SelectJob& job) {
  if (partition_by_quickselect(context_, job)) return true;
  // Bytes alone are counted faster than they are moved.
  if (job.length < kShortestBounded || job.key_bytes + job.position_bytes == 1) return false;
  return BoundedSelection(context_, job, true).run();
}

}  // namespace scl::host
