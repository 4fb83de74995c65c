// CUDA's events.
#pragma once

#include "backend/cuda/driver.h"

namespace scl::cuda {

class CudaEvent final : public Event {
 public:
  enum Use : unsigned { kTimes = 0, kOrders = 2 };  // as cuEventCreate's flags

  // `start` is where the time of nanoseconds() begins.
  CudaEvent(CUcontext context, Use use, std::unique_ptr<CudaEvent> start = nullptr)
      : context_(context), start_(std::move(start)) {
    const ContextScope scope(context_);
    driver().create_event(&handle_, use);
  }

  ~CudaEvent() override {
    const ContextScope scope(context_);
    driver().destroy_event.unchecked(handle_);
  }

  CudaEvent(const CudaEvent&) = delete;
  CudaEvent& operator=(const CudaEvent&) = delete;

  // Moves the event to the end of a stream's work so far.
  void record(CUstream stream) {
    const ContextScope scope(context_);
    driver().record_event(handle_, stream);
  }

  // Makes a stream's later work wait for the event.
  void precede(CUstream stream) const {
    const ContextScope scope(context_);
    driver().wait_for_event(stream, handle_, 0);
  }

  bool has_passed() const {
    const ContextScope scope(context_);
    return driver().query_event.unchecked(handle_) == 0;
  }

  bool has_ended() override {
    constexpr int kNotReady = 600;
    const ContextScope scope(context_);
    return driver().query_event.unchecked(handle_) != kNotReady;
  }

  void wait() override {
    const ContextScope scope(context_);
    driver().synchronize_event(handle_);
  }

  std::optional<int64_t> nanoseconds() override {
    wait();
    const ContextScope scope(context_);
    float milliseconds = 0;
    driver().elapsed_milliseconds(&milliseconds, start_->handle_, handle_);
    return int64_t(double(milliseconds) * 1e6);
  }

 private:
  CUcontext context_;
  std::unique_ptr<CudaEvent> start_;
  CUevent handle_ = nullptr;
};

}  // namespace scl::cuda
