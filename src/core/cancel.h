// Stopping a call early, at the word of the flag that the caller gave its thread.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>

namespace scl {

using CancelFlag = const volatile int*;

inline bool is_set(CancelFlag flag) {
  return flag != nullptr && __atomic_load_n(flag, __ATOMIC_RELAXED) != 0;
}

// What the caller gave this thread. Both are null, or the first is, or they are the same.
struct CallersFlags {
  CancelFlag interrupt = nullptr, cancel = nullptr;
};
CallersFlags& callers_flags();

// While one lives, its thread heeds `flag`. Work that must not stop halfway runs outside of any.
class Cancellable {
 public:
  explicit Cancellable(CancelFlag flag);
  ~Cancellable();
  Cancellable(const Cancellable&) = delete;
  Cancellable& operator=(const Cancellable&) = delete;

  // The flag that this thread heeds now, or null.
  static CancelFlag heeded();

  // Fails with SCL_ERR_CANCELLED if that flag is set.
  static void check();

 private:
  CancelFlag outer_;
};

// While one lives, its thread's sorts in place may leave out the rest of their work. Nothing is
// thrown then, so every step that moves items runs to its end.
class EarlyStop {
 public:
  explicit EarlyStop(CancelFlag flag);
  ~EarlyStop();
  EarlyStop(const EarlyStop&) = delete;
  EarlyStop& operator=(const EarlyStop&) = delete;

  // This thread's, or null.
  static EarlyStop* current();

  // The flag for a step that writes only scratch, which may end by an exception.
  static CancelFlag flag_for_scratch();

  // Once this is true it stays so, whatever becomes of the flag.
  static bool is_due(EarlyStop* stop) {
    if (stop != nullptr && !stop->is_due_ && is_set(stop->flag_)) stop->is_due_ = true;
    return stop != nullptr && stop->is_due_;
  }

 private:
  CancelFlag flag_;
  std::atomic<bool> is_due_{false};
};

[[noreturn]] void fail_as_cancelled();

// How many elements a plain loop takes between two looks at the flag.
constexpr int64_t kStretch = 1 << 22;

// Covers [0, count) with calls of work(begin, end) on this thread, and heeds the flag between them.
template <class Work>
void for_stretches(int64_t count, const Work& work) {
  for (int64_t begin = 0; begin < count; begin += kStretch) {
    if (begin > 0) Cancellable::check();
    work(begin, std::min(count, begin + kStretch));
  }
}

}  // namespace scl
