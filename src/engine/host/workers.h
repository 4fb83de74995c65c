// The threads that sort one line at a time, and the layout of their scratch.
#pragma once

#include "engine/host/line.h"

namespace scl::host {

// A bucket's number fits in a byte, and a place in a tile in two.
constexpr int64_t kMostBuckets = 256;
constexpr int64_t kMeanRun = 128;      // a tile has this many keys for each bucket
constexpr int64_t kLeastMeanRun = 64;  // or in a short line this many

// Shorter buckets would not repay the set-up of their sorts.
constexpr int64_t kLeastMeanBucket = 4096;

class Workers {
 public:
  // For lines of the job that have up to `longest` keys.
  Workers(const SortJob& job, int64_t threads, int64_t longest);

  // These give the scratch for several sets of workers like this one, and the set with a given
  // number.
  int64_t scratch_bytes(int64_t sets) const { return (sets - 1) * stride() + bytes(); }
  Workers with_scratch(std::byte* scratch, int64_t number) const {
    Workers workers = *this;
    workers.scratch_ = scratch + number * stride();
    return workers;
  }

  int64_t threads() const { return threads_; }

  // Null unless the lines are in place. Once it is due, they need only keep their items, and the
  // order of equal keys.
  EarlyStop* stop() const { return stop_; }
  bool must_stop() const { return EarlyStop::is_due(stop_); }

  // Each thread has scratch of its own, to count keys, group a tile or sort up to room() keys.
  int64_t room() const { return room_; }
  std::byte* thread_scratch(int64_t worker) const {
    return scratch_ + thread_scratch_at_ + worker * thread_scratch_bytes_;
  }

  // Room for a copy of the line, and for where a multisplit's runs end in each of its tiles.
  Items grouped() const { return {scratch_, scratch_ + values_at_, key_bytes_, value_bytes_}; }
  uint16_t* run_ends() const { return reinterpret_cast<uint16_t*>(scratch_ + run_ends_at_); }

  // Calls task(i, worker) for each i below `count`.
  template <class Task>
  void for_each(int64_t count, const Task& task) const {
    parallel_for_workers(count, threads_, std::cref(task));
  }

  // Covers [0, count) with calls of task(begin, end).
  template <class Task>
  void for_ranges(int64_t count, int64_t grain, const Task& task) const {
    if (threads_ > 1) return parallel_ranges(count, grain, std::cref(task));
    for (int64_t begin = 0; begin < count; begin += grain)
      task(begin, std::min(count, begin + grain));
  }

 private:
  int64_t bytes() const { return thread_scratch_at_ + threads_ * thread_scratch_bytes_; }

  // The sets are a page apart, or each core would prefetch the lines that the next one is writing.
  int64_t stride() const { return round_up(bytes(), 4096); }

  int key_bytes_, value_bytes_;
  int64_t threads_, room_;
  EarlyStop* stop_;
  int64_t values_at_ = 0, run_ends_at_ = 0, thread_scratch_at_ = 0, thread_scratch_bytes_ = 0;
  std::byte* scratch_ = nullptr;
};

}  // namespace scl::host
