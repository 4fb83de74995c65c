#include "core/cancel.h"

#include <utility>

#include "core/error.h"

namespace scl {
namespace {

thread_local CallersFlags given_flags;
thread_local EarlyStop* early_stop = nullptr;
thread_local CancelFlag heeded_flag = nullptr;

}  // namespace

CallersFlags& callers_flags() { return given_flags; }

void fail_as_cancelled() { fail(SCL_ERR_CANCELLED, "the cancel flag is set"); }

Cancellable::Cancellable(CancelFlag flag) : outer_(std::exchange(heeded_flag, flag)) {}

Cancellable::~Cancellable() { heeded_flag = outer_; }

CancelFlag Cancellable::heeded() { return heeded_flag; }

void Cancellable::check() {
  if (is_set(heeded_flag)) fail_as_cancelled();
}

EarlyStop::EarlyStop(CancelFlag flag) : flag_(flag) { early_stop = this; }

EarlyStop::~EarlyStop() { early_stop = nullptr; }

EarlyStop* EarlyStop::current() { return early_stop; }

CancelFlag EarlyStop::flag_for_scratch() {
  return early_stop != nullptr ? early_stop->flag_ : heeded_flag;
}

}  // namespace scl
