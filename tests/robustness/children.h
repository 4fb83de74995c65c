// Parts of a test that run in a forked process.
#pragma once

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

namespace test {

// `work` returns whether all went well. One that hangs is ended.
template <class Work>
pid_t start_child(const Work& work) {
  const pid_t child = fork();
  if (child != 0) return child;
  alarm(30);
  try {
    _exit(work() ? 0 : 1);
  } catch (...) {
    _exit(2);
  }
}

inline testing::AssertionResult succeeds(pid_t child) {
  int status = -1;
  if (child > 0 && waitpid(child, &status, 0) == child && status == 0)
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << "the child's wait status is " << status;
}

}  // namespace test
