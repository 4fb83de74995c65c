// A device with its queue, memory and settings.
#pragma once

#include <memory>
#include <mutex>

#include "core/fork.h"
#include "runtime/queue.h"

namespace scl {

class Context {
 public:
  // `adopted` is the caller's queue on that device, if there is one.
  static std::shared_ptr<Context> create(const Device& device,
                                         const cl::CommandQueue& adopted = {});

  Context(const Device& device, const cl::CommandQueue& adopted);

  const Device& device() const { return device_; }
  const Tuning& tuning() const { return tuning_; }
  bool runs_kernels() const { return runs_kernels_; }
  Pool& pool() { return pool_; }

  // These are for use within run().
  Log& log() { return log_; }
  Commands& commands() { return commands_; }
  Queue& queue() { return *queue_; }
  Memory& memory() { return *memory_; }

  // Runs the work of one call, alone on this context, and sends it to the device.
  template <class Work>
  void run(const Work& work) {
    if (queue_ != nullptr) require_usable_opencl();
    std::unique_lock lock(mutex_);
    log_.discard();
    if (queue_ != nullptr) queue_->begin_call();
    try {
      memory_->settle();
      work();
      memory_->settle();
    } catch (...) {
      end_failed_call();
      throw;
    }
    if (queue_ != nullptr) queue_->end_call();
    const Log::Batch lines = log_.take();
    lock.unlock();
    lines.deliver();
  }

 private:
  void end_failed_call() noexcept;

  const Device device_;
  const Tuning tuning_;
  const bool runs_kernels_;
  ForkAwareMutex mutex_;
  Log log_;
  Commands commands_;
  std::unique_ptr<Queue> queue_;  // null for the host
  std::unique_ptr<Memory> memory_;
  Pool pool_;
};

}  // namespace scl
