// The runs are cut into pieces of the output that fit a cache. There each piece takes all the
// levels of a tree of two-way merges, so the line passes through memory once. For that, the runs
// are first guessed from a few keys, and each piece checks its own parts of them.
#include "engine/host/run_merge.h"

#include <atomic>
#include <memory>
#include <vector>

#include "engine/host/key_loops.h"

namespace scl::host {
namespace {

constexpr int64_t kMostRuns = 128;
constexpr int64_t kKeysForEachRun = 1024;
constexpr int64_t kPieceBytes = 512 << 10;

struct Slice {
  int64_t start, count;

  int64_t end() const { return start + count; }
};

// Most lines fall twice in their first few keys, before any thread is woken.
bool may_have_few_runs(const Line& line, const KeyOrder& order) {
  constexpr int64_t kFirstFew = 32;
  if (line.length < 2 * kKeysForEachRun) return false;
  const auto find_fall = KeyLoops::of(line.to.key_bytes, order).find_fall;
  const int64_t first = find_fall(line.from.keys, 1, kFirstFew, order);
  return first == kFirstFew || find_fall(line.from.keys, first + 1, kFirstFew, order) == kFirstFew;
}

// Where each run starts, and then the line's end. It is empty if the runs are too many. A guess
// reads only the blocks that end below their start.
template <class Key, bool kFloat>
std::vector<int64_t> find_runs(const Line& line, KeyCodec<Key, kFloat> codec,
                               const Workers& workers, bool guesses) {
  constexpr int64_t kBlock = 512;
  const KeyOrder order = codec.order();
  const auto find_fall = KeyLoops::of(sizeof(Key), order).find_fall;
  const Key* keys = line.from.keys_as<Key>();
  const int64_t most = std::min(kMostRuns, line.length / kKeysForEachRun);
  std::vector<int64_t> borders(static_cast<size_t>(most));
  std::atomic<int64_t> count{1};
  workers.for_ranges(line.length - 1, 16 * kGrain, [&](int64_t begin, int64_t end) {
    for (; begin < end && count <= most; begin += kBlock) {
      const int64_t last = std::min(begin + kBlock, end);
      if (guesses && codec.encode(keys[begin]) <= codec.encode(keys[last])) continue;
      for (int64_t at = begin; (at = find_fall(line.from.keys, at + 1, last + 1, order)) <= last;) {
        if (const int64_t number = count++; number < most) borders[number] = at;
      }
    }
  });
  if (count > most) return {};
  borders.resize(size_t(count));
  std::sort(borders.begin(), borders.end());
  borders.push_back(line.length);
  return borders;
}

// Moves the values as their keys were moved.
void follow_merge(const Items& from, const Items& to, Slice a, Slice b, const uint8_t* of_b) {
  const auto follow = [](auto element_at, auto* out, Slice first, Slice second,
                         const uint8_t* is_second) {
    for (int64_t i = 0, taken = 0; i < first.count + second.count; taken += is_second[i++]) {
      const int64_t own = first.start + i - taken;
      out[i] = element_at(own + ((second.start + taken - own) & -int64_t{is_second[i]}));
    }
  };
  with_array(from.values, to.values, to.value_bytes, follow, a, b, of_b);
}

// A stable merge, which notes where each key came from. It works from both ends at once, as each
// step waits for the one before.
template <class Key, bool kFloat>
void merge_stably(Key* out, uint8_t* of_b, const Key* keys, Slice first, Slice second,
                  KeyCodec<Key, kFloat> codec) {
  int64_t a = first.start, a_last = first.end() - 1;
  int64_t b = second.start, b_last = second.end() - 1;
  int64_t front = 0, back = first.count + second.count - 1;
  while (a <= a_last && b <= b_last && front < back) {
    const int64_t b_leads = codec.encode(keys[b]) < codec.encode(keys[a]);
    const int64_t b_trails = codec.encode(keys[b_last]) >= codec.encode(keys[a_last]);
    out[front] = keys[a + ((b - a) & -b_leads)];
    out[back] = keys[a_last + ((b_last - a_last) & -b_trails)];
    of_b[front++] = uint8_t(b_leads);
    of_b[back--] = uint8_t(b_trails);
    a += 1 - b_leads, b += b_leads;
    a_last -= 1 - b_trails, b_last -= b_trails;
  }
  const bool has_b = b <= b_last;
  std::copy_n(keys + (has_b ? b : a), back + 1 - front, out + front);
  std::fill(of_b + front, of_b + back + 1, has_b);
}

template <class Key, bool kFloat>
class RunMerge {
 public:
  RunMerge(const Line& line, KeyCodec<Key, kFloat> codec, std::vector<int64_t> borders)
      : line_(line),
        keys_(line.from.keys_as<Key>()),
        order_(codec.order()),
        codec_(codec),
        borders_(std::move(borders)),
        runs_(int64_t(borders_.size()) - 1),
        longest_(std::min(line.length, kPieceBytes / (line.to.key_bytes + line.to.value_bytes))) {}

  // Returns false if a run turns out not to be one.
  bool run(const Workers& workers) {
    const std::vector<int64_t> cuts = cut_runs();
    if (!std::equal(cuts.begin(), cuts.end() - runs_, cuts.begin() + runs_, std::less_equal<>()))
      return false;
    std::atomic<bool> has_failed{false};
    const int64_t values_at = round_up(longest_ * line_.to.key_bytes, 64);
    const int64_t flags_at = values_at + longest_ * line_.to.value_bytes;
    const int64_t each = round_up(flags_at + longest_, 64);
    const std::unique_ptr<std::byte[]> scratch(new std::byte[size_t(workers.threads() * each)]);
    workers.for_each(int64_t(cuts.size()) / runs_ - 1, [&](int64_t piece, int64_t worker) {
      if (has_failed || !are_sorted(&cuts[piece * runs_], &cuts[(piece + 1) * runs_])) {
        has_failed = true;
        return;
      }
      std::byte* own = scratch.get() + worker * each;
      merge_piece(&cuts[piece * runs_], &cuts[(piece + 1) * runs_],
                  {own, line_.has_payload() ? own + values_at : nullptr, line_.to.key_bytes,
                   line_.to.value_bytes},
                  reinterpret_cast<uint8_t*>(own + flags_at));
    });
    return !has_failed;
  }

 private:
  Key ordered_at(int64_t position) const { return codec_.encode(keys_[position]); }

  // For each border between pieces, its place in every run. The sample has the last key of each
  // whole step of each run. A piece has three sampled keys for each run, so at most four steps.
  std::vector<int64_t> cut_runs() const {
    std::vector<int64_t> cuts(borders_.begin(), borders_.end() - 1);
    struct Sampled {
      Key ordered;
      int64_t position, run;
    };
    std::vector<Sampled> sample;
    const int64_t step = longest_ / (4 * runs_);
    for (int64_t r = 0; r < runs_ && line_.length > longest_; ++r) {
      for (int64_t at = borders_[r] + step - 1; at < borders_[r + 1]; at += step) {
        sample.push_back({ordered_at(at), at, r});
      }
    }
    const auto precedes = [](const Sampled& a, const Sampled& b) {
      return std::pair(a.ordered, a.position) < std::pair(b.ordered, b.position);
    };
    std::sort(sample.begin(), sample.end(), precedes);
    std::vector<int64_t> passed = cuts;
    for (int64_t i = 0; i < int64_t(sample.size()); ++i) {
      passed[sample[i].run] += step;
      if ((i + 1) % (3 * runs_) != 0) continue;
      for (int64_t r = 0; r < runs_; ++r) {
        const Key* end = keys_ + std::min(passed[r] + step, borders_[r + 1]);
        const auto is_within = [&](const Key& key) {
          return !precedes(sample[i], {codec_.encode(key), &key - keys_, r});
        };
        cuts.push_back(std::partition_point(keys_ + passed[r], end, is_within) - keys_);
      }
    }
    cuts.insert(cuts.end(), borders_.begin() + 1, borders_.end());
    return cuts;
  }

  bool are_sorted(const int64_t* begins, const int64_t* ends) const {
    const auto find_fall = KeyLoops::of(sizeof(Key), order_).find_fall;
    for (int64_t r = 0; r < runs_; ++r) {
      const int64_t second = std::max(begins[r], borders_[r] + 1);
      if (find_fall(line_.from.keys, second, ends[r], order_) < ends[r]) return false;
    }
    return true;
  }

  void merge_two(const Items& from, const Items& to, Slice a, Slice b, uint8_t* flags) const {
    const Key* keys = from.keys_as<Key>();
    if (b.count == 0 || codec_.encode(keys[a.end() - 1]) <= codec_.encode(keys[b.start])) {
      copy_part({from + a.start, to, a.count}, 0, a.count);
      copy_part({from + b.start, to + a.count, b.count}, 0, b.count);
    } else if (line_.has_payload() || may_have_ambiguous(keys + a.start, a.count, codec_) ||
               may_have_ambiguous(keys + b.start, b.count, codec_)) {
      merge_stably(to.keys_as<Key>(), flags, keys, a, b, codec_);
      if (line_.has_payload()) follow_merge(from, to, a, b, flags);
    } else {
      KeyLoops::of(sizeof(Key), order_)
          .merge(to.keys, (from + a.start).keys, a.count, (from + b.start).keys, b.count, order_);
    }
  }

  // The levels write to the output and to `spare` by turns, and the last to the output.
  void merge_piece(const int64_t* begins, const int64_t* ends, Items spare, uint8_t* flags) const {
    Slice slices[kMostRuns];
    int64_t count = 0;
    int64_t start = 0;
    for (int64_t r = 0; r < runs_; ++r) {
      start += begins[r] - borders_[r];
      if (begins[r] < ends[r]) slices[count++] = {begins[r], ends[r] - begins[r]};
    }
    Items from = line_.from;
    for (int levels = std::max(ceil_log2(count), 1); levels > 0; --levels) {
      const Items to = levels % 2 != 0 ? line_.to + start : spare;
      for (int64_t i = 0, filled = 0; i < count; i += 2) {
        const Slice second = i + 1 < count ? slices[i + 1] : Slice{0, 0};
        merge_two(from, to + filled, slices[i], second, flags);
        slices[i / 2] = {filled, slices[i].count + second.count};
        filled = slices[i / 2].end();
      }
      count = ceil_div(count, 2);
      from = to;
    }
  }

  const Line& line_;
  const Key* keys_;
  const KeyOrder order_;
  const KeyCodec<Key, kFloat> codec_;
  const std::vector<int64_t> borders_;
  const int64_t runs_;
  const int64_t longest_;  // of the pieces
};

template <class Key, bool kFloat>
bool find_and_merge(const Line& line, KeyCodec<Key, kFloat> codec, const Workers& workers) {
  if constexpr (sizeof(Key) >= 4) {
    for (const bool guesses : {true, false}) {
      std::vector<int64_t> borders = find_runs(line, codec, workers, guesses);
      if (borders.empty()) return false;
      if (RunMerge(line, codec, std::move(borders)).run(workers)) return true;
    }
  }
  return false;
}

}  // namespace

bool merge_runs(const Line& line, const KeyOrder& order, const Workers& workers) {
  const bool has_own_values = line.from.values != nullptr && line.from.values != line.to.values;
  if (line.from.keys == line.to.keys || (line.has_payload() && !has_own_values)) return false;
  if (!may_have_few_runs(line, order)) return false;
  bool is_merged = false;
  with_codec(line.to.key_bytes, order,
             [&](auto codec) { is_merged = find_and_merge(line, codec, workers); });
  return is_merged;
}

}  // namespace scl::host
