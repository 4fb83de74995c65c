// Watches one job of the kernel engine, and lets no kernel run that has not passed a known-answer
// test.
//
// A program is specialised for a job's types and sizes, so its test is a job like that one, on
// made-up data. The examiner tries ever larger sizes until one launches the kernel. The host
// engine, which shares no algorithm with the kernels, knows the answer.
#pragma once

#include <functional>

#include "engine/checked/trial.h"

namespace scl::checked {

struct Exam {
  Size most;  // the job's own
  std::function<void(Trial&)> pose;
  // Usually a size is passed over if it needs a program that the job has not asked for. That cannot
  // work where the programs depend on the data.
  bool may_compile = false;
};

// Stops a job at a kernel that cannot be trusted.
struct Distrusted {
  std::string reason;
};

class Examiner final : public Watcher {
 public:
  Examiner(Context& context, const Exam& exam)
      : context_(context), exam_(exam), outer_(context.queue().set_watcher(this)) {}
  ~Examiner() override { context_.queue().set_watcher(outer_); }
  Examiner(const Examiner&) = delete;
  Examiner& operator=(const Examiner&) = delete;

  void before_build() override {}
  void before_launch(const Program& program, const char* kernel) override;

 private:
  // Returns false, and gives no verdict, if a test of this size does not launch the kernel.
  bool test(const Program& program, const char* kernel, const Size& size) const;

  Context& context_;
  const Exam& exam_;
  Watcher* outer_;
};

}  // namespace scl::checked
