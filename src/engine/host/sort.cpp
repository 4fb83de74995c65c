// Shares the lines or segments of a sort among the host's threads. Each thread works alone on those
// that are short or many, and all work together on each of the rest.
#include "engine/host/sort.h"

#include <algorithm>
#include <vector>

#include "engine/host/integers.h"
#include "engine/host/line_sort.h"
#include "engine/host/short_lines.h"
#include "engine/host/sort_options.h"

namespace scl::host {
namespace {

class Sorter {
 public:
  // Any `items` are sorted in place, instead of the job's spans.
  Sorter(Context& context, const SortJob& job, const Items* items = nullptr)
      : job_(job),
        shared_from_(thread_count() > 1 ? context.tuning().host_shared_line : INT64_MAX),
        log_(context.log()),
        mapper_(context),
        whole_{items != nullptr ? *items : map(job.keys, job.values),
               items != nullptr ? *items : map(job.keys_out, job.values_out), job.elements()} {
    with_codec(job.key_bytes, job.order,
               [&](auto codec) { sort_line_ = LineSort(codec, context.tuning()); });
  }

  void sort_lines() {
    if (ShortLines::suit(job_)) return sort_short_lines();
    const bool shares = job_.length >= shared_from_ && job_.lines < 4 * thread_count();
    log_.note("path: host, ", shares ? "all threads to a line" : "a thread to a line");
    const int64_t threads = shares ? 1 : workers_for(job_);
    const Workers workers(job_, shares ? thread_count() : 1, job_.length);
    std::byte* scratch = mapper_.scratch<std::byte>(workers.scratch_bytes(threads));
    share_lines(job_.lines, threads, [&](int64_t line, int64_t worker) {
      sort_line_(whole_.part(line * job_.length, job_.length),
                 workers.with_scratch(scratch, worker));
    });
  }

  // A task takes the segments that start in its stretch of the keys. Those that are too long for
  // one thread come afterwards.
  void sort_segments(const Indices& offsets, int64_t segments) {
    log_.note("path: host, segments");
    sort_segments(Integers(mapper_, offsets), segments);
  }

  void sort_segments(const Integers& offsets, int64_t segments) {
    const auto offset = [&](int64_t s) { return int64_t(offsets[s]); };
    const auto segment = [&](int64_t s) {
      return whole_.part(offset(s), offset(s + 1) - offset(s));
    };
    const int64_t tasks = ceil_div(job_.length, kGrain);
    const int64_t threads = std::min(tasks, thread_count());
    const int64_t longest = std::max(shared_from_ - 1, job_.length / (4 * thread_count()));
    const Workers one(job_, 1, std::min(longest, job_.length));
    const Workers all(job_, thread_count(), job_.length);
    std::byte* scratch = mapper_.scratch<std::byte>(
        std::max(one.scratch_bytes(threads), job_.length > longest ? all.scratch_bytes(1) : 0));
    std::vector<std::vector<int64_t>> deferred(static_cast<size_t>(tasks));

    copy_unsorted(0, offset(0));
    copy_unsorted(offset(segments), job_.length);
    parallel_for_workers(tasks, threads, [&](int64_t task, int64_t worker) {
      const Workers workers = one.with_scratch(scratch, worker);
      int64_t s = 0;
      for (int64_t step = floor_pow2(segments); step > 0; step /= 2) {
        if (s + step <= segments && offset(s + step - 1) < task * kGrain) s += step;
      }
      for (; s < segments && offset(s) < (task + 1) * kGrain; ++s) {
        const Line line = segment(s);
        if (line.length > longest) {
          deferred[task].push_back(s);
        } else if (line.length > 0) {
          sort_line_(line, workers);
        }
      }
    });
    for (const std::vector<int64_t>& list : deferred) {
      for (const int64_t s : list) sort_line_(segment(s), all.with_scratch(scratch, 0));
    }
  }

 private:
  Items map(const Span& keys, const Span& values) {
    return {mapper_.map(keys, job_.key_bytes), mapper_.map(values, job_.value_bytes),
            job_.key_bytes, job_.value_bytes};
  }

  void sort_short_lines() {
    log_.note("path: host, networks");
    const ShortLines network(job_);
    const int64_t threads = workers_for(job_);
    const Workers workers(job_, 1, job_.length);
    std::byte* scratch = mapper_.scratch<std::byte>(workers.scratch_bytes(threads));
    const auto line_at = [&](int64_t line) { return whole_.part(line * job_.length, job_.length); };
    share_lines(ceil_div(job_.lines, ShortLines::kBatch), threads,
                [&](int64_t batch, int64_t worker) {
                  if (workers.must_stop()) return;
                  const int64_t first = batch * ShortLines::kBatch;
                  const int64_t count = std::min(ShortLines::kBatch, job_.lines - first);
                  if (count == ShortLines::kBatch && network.sort(line_at(first))) return;
                  for (int64_t line = first; line < first + count; ++line) {
                    sort_line_(line_at(line), workers.with_scratch(scratch, worker));
                  }
                });
  }

  void copy_unsorted(int64_t start, int64_t stop) const {
    parallel_ranges(stop - start, 4 * kGrain, [&](int64_t begin, int64_t end) {
      copy_part(whole_, start + begin, start + end);
    });
  }

  const SortJob& job_;
  const int64_t shared_from_;
  Log& log_;
  Mapper mapper_;
  const Line whole_;
  std::function<void(const Line&, const Workers&)> sort_line_;
};

}  // namespace

void sort_between(Context& context, const KeyOrder& order, const Items& items,
                  std::vector<int64_t> offsets) {
  const Payload payload = items.value_bytes > 0 ? Payload::kValues : Payload::kNone;
  const SortJob job{{{offsets.back(), 1}, order, items.key_bytes}, {}, payload, items.value_bytes};
  Sorter(context, job, &items)
      .sort_segments(Integers(reinterpret_cast<std::byte*>(offsets.data()), 8),
                     int64_t(offsets.size()) - 1);
}

void HostEngine::sort(const SortJob& job) {
  if (job.is_counted()) return sort_up_to_count(context_, job);
  if (job.order.has_bit_range()) return sort_by_bit_range(context_, job);
  Sorter(context_, job).sort_lines();
}

bool HostEngine::sort_segments(const SortJob& job, bool is_trusted) {
  if (find_bad_index({job.bounds, job.segments + 1, job.length, true})) return is_trusted;
  Sorter(context_, job).sort_segments(job.bounds, job.segments);
  return true;
}

}  // namespace scl::host
