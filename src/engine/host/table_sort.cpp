// Sorts a table's rows by one word each, and then each run of ties by its next word. All threads
// share a long run. A thread takes a short one to its end, while the run's strings are in its
// cache.
#include <array>
#include <cmath>
#include <random>

#include "engine/host/line_sort.h"
#include "engine/host/table_words.h"

namespace scl::host {
namespace {

// The places of rows that tie in all stages before one, and in the first `depth` bytes of that.
struct TiedRun {
  int64_t begin, end;
  size_t stage;
  int64_t depth;

  int64_t length() const { return end - begin; }
};

class TableWords {
 public:
  TableWords(Mapper& mapper, const TableSortJob& job, bool finds_ranges) {
    std::vector<shared::KeyRange> ranges;
    for (const TableColumn& column : job.columns) {
      const ColumnReader& reader = readers_.emplace_back(mapper, column, job.rows);
      ranges.push_back(finds_ranges && !column.has_strings() ? range_of(reader, job.rows)
                                                             : whole_range(column));
    }
    stages_ = plan_table(job.columns, ranges);
  }

  size_t stages() const { return stages_.size(); }

  void make(uint64_t* words, const RowBatch& rows, size_t stage, int64_t depth,
            int64_t pivot) const {
    if (const auto& strings = stages_[stage].strings) {
      return readers_[*strings].make_string_words(words, rows, depth, pivot);
    }
    std::fill_n(words, rows.count, 0);
    for (const shared::WordPiece& piece : stages_[stage].pieces) {
      readers_[piece.column].append_piece(words, rows, piece);
    }
  }

  // The rows of `run` at these places have this word.
  TiedRun narrowed(const TiedRun& run, int64_t begin, int64_t end, uint64_t word) const {
    const auto& strings = stages_[run.stage].strings;
    const auto bytes =
        int64_t(strings ? shared::shared_bytes(word ^ readers_[*strings].flip()) : 0);
    if (bytes == 0) return {begin, end, run.stage + 1, 0};
    return {begin, end, run.stage, run.depth + bytes};
  }

  RowBatch without_later_strings(const RowBatch& rows, int64_t last, int64_t* list) const {
    const auto& strings = stages_[0].strings;
    return strings ? readers_[*strings].without_later_strings(rows, last, list) : rows;
  }

  bool is_final(size_t stage) const { return stage + 1 == stages() && !stages_[stage].strings; }

  void prefetch_keys(const TiedRun& run, int64_t row) const {
    const TableStage& stage = stages_[run.stage];
    if (stage.strings) readers_[*stage.strings].prefetch_key(row);
    for (const shared::WordPiece& piece : stage.pieces) readers_[piece.column].prefetch_key(row);
  }

  void prefetch_string(const TiedRun& run, int64_t row) const {
    const auto& strings = stages_[run.stage].strings;
    if (strings) readers_[*strings].prefetch_string(row, run.depth);
  }

 private:
  static shared::KeyRange range_of(const ColumnReader& reader, int64_t rows) {
    std::vector<shared::KeyRange> parts(size_t(ceil_div(rows, kGrain)));
    parallel_ranges(rows, kGrain, [&](int64_t begin, int64_t end) {
      parts[begin / kGrain] = reader.range(begin, end);
    });
    shared::KeyRange range = parts[0];
    for (const auto& [least, greatest] : parts) {
      range = {std::min(range.least, least), std::max(range.greatest, greatest)};
    }
    return range;
  }

  std::vector<ColumnReader> readers_;
  std::vector<TableStage> stages_;
};

template <class Row>
class RowSorter {
 public:
  // Sorts the `count` rows in `order`, which ascend, until the first `wanted` are in their places.
  // `heads` may be null.
  RowSorter(Context& context, const TableWords& table, Row* order, int64_t count, int64_t wanted,
            uint8_t* heads)
      : table_(table),
        order_(order),
        count_(count),
        wanted_(wanted),
        heads_(heads),
        longest_alone_(std::min(count / 4 + 1, context.tuning().host_shared_line) * 4),
        threads_(count >= context.tuning().host_shared_line ? thread_count() : 1),
        mapper_(context),
        sort_line_(kCodec, context.tuning()),
        workers_(word_sort(), threads_, count),
        words_(mapper_.scratch<uint64_t>(count)) {
    // Sorting together and refining alone take turns with the scratch.
    const int64_t alone = round_up(3 * longest_alone_, 512);
    scratch_ = mapper_.scratch<uint64_t>(
        std::max(ceil_div(workers_.scratch_bytes(1), 8), table.is_final(0) ? 0 : threads_ * alone));
    thread_words_ = alone;
  }

  // With `is_every_row`, `order` need not be filled in.
  void run(bool is_every_row) {
    if (heads_ != nullptr) heads_[0] = 1;
    std::vector<TiedRun> runs{{0, count_, 0, 0}};
    for (; !runs.empty(); is_every_row = false) {
      const TiedRun run = runs.back();
      runs.pop_back();
      sort_together(run, is_every_row);
      if (heads_ != nullptr || !table_.is_final(run.stage)) refine_ties(run, runs);
    }
  }

 private:
  static inline const KeyCodec<uint64_t, false> kCodec{KeyOrder{}};

  static SortJob word_sort() {
    SortJob job;
    job.key_bytes = sizeof(uint64_t);
    job.value_bytes = sizeof(Row);
    return job;
  }

  Line line_of(const TiedRun& run, uint64_t* words) const {
    const Items items{reinterpret_cast<std::byte*>(words),
                      reinterpret_cast<std::byte*>(order_ + run.begin), sizeof(uint64_t),
                      sizeof(Row)};
    return {items, items, run.length()};
  }

  // Makes the words of the run's rows from its `begin`-th up to its `end`-th.
  void make_words(uint64_t* words, const TiedRun& run, int64_t begin, int64_t end,
                  bool is_every_row) const {
    const int64_t middle = run.begin + run.length() / 2;
    const int64_t pivot = is_every_row ? middle : int64_t(order_[middle]);
    std::array<int64_t, RowBatch::kMost> list;
    for (; begin < end; begin += RowBatch::kMost) {
      const RowBatch rows{is_every_row ? nullptr : list.data(), begin,
                          std::min(RowBatch::kMost, end - begin)};
      if (!is_every_row) std::copy_n(order_ + run.begin + begin, rows.count, list.begin());
      table_.make(words + begin, rows, run.stage, run.depth, pivot);
    }
  }

  void sort_together(const TiedRun& run, bool is_every_row) const {
    parallel_ranges(run.length(), kGrain, [&](int64_t begin, int64_t end) {
      make_words(words_, run, begin, end, is_every_row);
    });
    Line line = line_of(run, words_);
    if (is_every_row) line.from.values = nullptr;
    sort_line_(line, workers_.with_scratch(reinterpret_cast<std::byte*>(scratch_), 0));
  }

  void sort_alone(const TiedRun& run, uint64_t* words) const {
    constexpr int64_t kMostInserted = 16;
    make_words(words, run, 0, run.length(), false);
    if (run.length() > kMostInserted) {
      if (std::is_sorted(words, words + run.length())) return;
      return sort_pairs(line_of(run, words), kCodec,
                        reinterpret_cast<std::byte*>(words + run.length()));
    }
    Row* rows = order_ + run.begin;
    for (int64_t i = 1; i < run.length(); ++i) {
      const uint64_t word = words[i];
      const Row row = rows[i];
      int64_t to = i;
      for (; to > 0 && words[to - 1] > word; --to) {
        words[to] = words[to - 1];
        rows[to] = rows[to - 1];
      }
      words[to] = word;
      rows[to] = row;
    }
  }

  // Lists the ties that begin from the sorted run's `first`-th place up to its `stop`-th, and that
  // a later word may part. It notes their heads, and gives every other place's a 0.
  void list_ties(const TiedRun& run, const uint64_t* words, int64_t first, int64_t stop,
                 std::vector<TiedRun>& ties) const {
    if (heads_ != nullptr) {
      for (int64_t i = std::max<int64_t>(first, 1); i < stop; ++i) {
        heads_[run.begin + i] = uint8_t{words[i] != words[i - 1]};
      }
    }
    if (table_.is_final(run.stage)) return;
    stop = std::min(stop, wanted_ - run.begin);
    while (first > 0 && first < stop && words[first] == words[first - 1]) ++first;
    for (int64_t end = first; first < stop; first = end) {
      while (end < run.length() && words[end] == words[first]) ++end;
      if (end - first == 1) continue;
      const TiedRun tie = table_.narrowed(run, run.begin + first, run.begin + end, words[first]);
      if (tie.stage < table_.stages()) ties.push_back(tie);
    }
  }

  // Each tiny run would wait for memory on its own, so the keys of later ones are fetched early.
  void refine_alone(const std::vector<TiedRun>& ties, uint64_t* words) const {
    constexpr size_t kAhead = 8;
    constexpr int64_t kMostFetched = 8;
    const auto fetch = [&](size_t t, auto prefetch) {
      if (t >= ties.size() || ties[t].length() > kMostFetched) return;
      for (int64_t i = ties[t].begin; i < ties[t].end; ++i) (table_.*prefetch)(ties[t], order_[i]);
    };
    std::vector<TiedRun> stack;
    for (size_t t = 0; t < ties.size(); ++t) {
      fetch(t + 2 * kAhead, &TableWords::prefetch_keys);
      fetch(t + kAhead, &TableWords::prefetch_string);
      if (ties[t].length() <= longest_alone_) stack.push_back(ties[t]);
      while (!stack.empty()) {
        const TiedRun run = stack.back();
        stack.pop_back();
        if (run.length() > kGrain) Cancellable::check();
        sort_alone(run, words);
        list_ties(run, words, 0, run.length(), stack);
      }
    }
  }

  // A task takes the ties that begin in its stretch of the run. Those that are too long for one
  // thread are added to `later`.
  void refine_ties(const TiedRun& run, std::vector<TiedRun>& later) const {
    const int64_t tasks = ceil_div(run.length(), kGrain);
    std::vector<std::vector<TiedRun>> ties(static_cast<size_t>(tasks));
    const auto list = [&](int64_t task) {
      list_ties(run, words_, task * kGrain, std::min(run.length(), (task + 1) * kGrain),
                ties[task]);
    };
    // A tie may reach into the next stretch, whose heads must be written before it is refined.
    if (heads_ != nullptr) parallel_for(tasks, list);
    parallel_for_workers(tasks, threads_, [&](int64_t task, int64_t worker) {
      if (heads_ == nullptr) list(task);
      const std::vector<TiedRun> own = std::exchange(ties[task], {});
      if (!own.empty()) refine_alone(own, scratch_ + worker * thread_words_);
      std::copy_if(own.begin(), own.end(), std::back_inserter(ties[task]),
                   [&](const TiedRun& tie) { return tie.length() > longest_alone_; });
    });
    for (const std::vector<TiedRun>& left : ties)
      later.insert(later.end(), left.begin(), left.end());
  }

  const TableWords& table_;
  Row* order_;
  const int64_t count_, wanted_;
  uint8_t* heads_;
  const int64_t longest_alone_, threads_;
  Mapper mapper_;
  const LineSort<uint64_t, false> sort_line_;
  const Workers workers_;
  uint64_t* words_;
  uint64_t* scratch_ = nullptr;
  int64_t thread_words_ = 0;
};

// Adds to `kept` the rows of the batch that do not come after the row `last`.
void keep_rows_up_to(const TableWords& table, RowBatch rows, int64_t last,
                     const std::vector<uint64_t>& last_words, std::vector<int64_t>& kept) {
  std::array<uint64_t, RowBatch::kMost> words;
  std::array<int64_t, RowBatch::kMost> tied;
  const auto earlier = int64_t(kept.size());
  rows = table.without_later_strings(rows, last, tied.data());
  for (size_t stage = 0; stage < table.stages() && rows.count > 0; ++stage) {
    table.make(words.data(), rows, stage, 0, last);
    const uint64_t limit = last_words[stage];
    int64_t ties = 0;
    for (int64_t i = 0; i < rows.count; ++i) {
      if (words[i] > limit) continue;
      if (words[i] < limit) kept.push_back(rows[i]);
      if (words[i] == limit) tied[ties++] = rows[i];
    }
    rows = {tied.data(), 0, ties};
  }
  for (int64_t i = 0; i < rows.count && rows[i] <= last; ++i) kept.push_back(rows[i]);
  std::sort(kept.begin() + earlier, kept.end());
}

// The rows of every `step`-th batch that do not come after the row `last`.
std::vector<int64_t> rows_up_to(const TableWords& table, int64_t rows, int64_t step, int64_t last) {
  std::vector<uint64_t> last_words(table.stages());
  for (size_t stage = 0; stage < table.stages(); ++stage) {
    table.make(&last_words[stage], {nullptr, last, 1}, stage, 0, last);
  }
  const int64_t stride = step * RowBatch::kMost;
  const int64_t grain = round_up(4 * kGrain, stride);
  std::vector<std::vector<int64_t>> parts(size_t(ceil_div(rows, grain)));
  parallel_ranges(rows, grain, [&](int64_t begin, int64_t end) {
    for (int64_t first = begin; first < end; first += stride) {
      keep_rows_up_to(table, {nullptr, first, std::min(RowBatch::kMost, end - first)}, last,
                      last_words, parts[begin / grain]);
    }
  });
  std::vector<int64_t> kept;
  for (const std::vector<int64_t>& part : parts) kept.insert(kept.end(), part.begin(), part.end());
  return kept;
}

// The k-th of any rows is a safe limit for the first k. A sample gives a limit for a larger part of
// the table, and that part one for the whole. The three grow by one ratio, so that each leaves
// equally few rows to sort.
std::vector<int64_t> candidate_rows(Context& context, const TableWords& table, int64_t rows,
                                    int64_t k) {
  const auto kth_of = [&](std::vector<int64_t>& some) {
    RowSorter(context, table, some.data(), int64_t(some.size()), k, nullptr).run(false);
    return some[k - 1];
  };
  const auto ratio = int64_t(std::cbrt(double(rows) / double(k)));
  std::vector<int64_t> sample(size_t(k * ratio));
  const int64_t step = rows / int64_t(sample.size());
  std::minstd_rand random;
  for (size_t i = 0; i < sample.size(); ++i) sample[i] = int64_t(i * step + random() % step);
  const int64_t loose = kth_of(sample);

  std::vector<int64_t> part = rows_up_to(table, rows, ratio, loose);
  return rows_up_to(table, rows, 1, int64_t(part.size()) >= k ? kth_of(part) : loose);
}

}  // namespace

void HostEngine::sort_table(const TableSortJob& job) {
  Mapper mapper(context_);
  const bool filters = job.wanted <= job.rows / 64;
  const TableWords table(mapper, job, !filters);
  context_.log().note("path: host table", filters ? " filter, " : ", ", table.stages(), " stages");
  auto* heads = mapper.map<uint8_t>(job.heads);
  if (job.wanted == job.rows && std::abs(job.order.format) == 4) {
    auto* order = mapper.map<uint32_t>(job.order.span);
    return RowSorter(context_, table, order, job.rows, job.rows, heads).run(true);
  }
  if (job.wanted == job.rows) {
    auto* order = mapper.map<int64_t>(job.order.span);
    return RowSorter(context_, table, order, job.rows, job.rows, heads).run(true);
  }
  std::vector<int64_t> kept;
  if (filters) kept = candidate_rows(context_, table, job.rows, job.wanted);
  int64_t* order = filters ? kept.data() : mapper.scratch<int64_t>(job.rows);
  RowSorter(context_, table, order, filters ? int64_t(kept.size()) : job.rows, job.wanted, nullptr)
      .run(!filters);
  const Integers out(mapper, job.order);
  parallel_ranges(job.wanted, kGrain, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) out.set(i, uint64_t(order[i]));
  });
}

}  // namespace scl::host
