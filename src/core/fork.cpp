#include "core/fork.h"

#include <pthread.h>

#include "core/error.h"

namespace scl {
namespace {

uint32_t forks = 0;  // changes only while a child has one thread
[[maybe_unused]] const int counts_forks = pthread_atfork(nullptr, nullptr, [] { ++forks; });

}  // namespace

uint32_t fork_depth() { return forks; }

bool ForkAwareMutex::is_orphaned(uint64_t users) {
  return uint32_t(users) != 0 && users >> 32 != forks;
}

void ForkAwareMutex::lock() {
  uint64_t users = users_;
  do {
    if (is_orphaned(users)) {
      fail(SCL_ERR_NOT_SUPPORTED,
           "this process was forked in the middle of another thread's call; fork between calls, "
           "or make a new context");
    }
  } while (!users_.compare_exchange_weak(users, uint64_t{forks} << 32 | (uint32_t(users) + 1)));
  mutex_.lock();
}

void ForkAwareMutex::unlock() {
  mutex_.unlock();
  --users_;
}

}  // namespace scl
