// What a child process needs in order not to wait for threads that it did not inherit.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>

namespace scl {

// How many forks lie between the process that loaded the library and this one.
uint32_t fork_depth();

// A mutex that may be held for long, so that a fork cannot wait for it.
class ForkAwareMutex {
 public:
  // Whether a thread that the fork left behind held or wanted it. What it guards is then lost.
  bool is_orphaned() const { return is_orphaned(users_); }

  // Refuses an orphan.
  void lock();
  void unlock();

 private:
  static bool is_orphaned(uint64_t users);

  std::atomic<uint64_t> users_{0};  // their fork depth, above their count
  std::mutex mutex_;
};

// A static that is made on first use and never destroyed. With a plain one, a child that was forked
// during the making would wait for ever.
template <class T>
class MadeOnce {
 public:
  template <class Make>
  const T& get(const Make& make) {
    if (made_ == nullptr) {
      const std::lock_guard lock(mutex_);
      if (made_ == nullptr) made_ = new T(make());
    }
    return *made_;
  }

 private:
  std::atomic<const T*> made_{nullptr};
  ForkAwareMutex mutex_;
};

}  // namespace scl
