// A device with its back end, compiled kernels, memory and settings.
#pragma once

#include <memory>
#include <mutex>
#include <set>

#include "core/fork.h"
#include "runtime/devices.h"
#include "runtime/pool.h"
#include "runtime/queue.h"

namespace scl {

class Context {
 public:
  // Unless it is given a back end, which holds the caller's objects, it opens one of its own.
  static std::shared_ptr<Context> create(const Device& device,
                                         std::unique_ptr<Backend> backend = nullptr);

  Context(const Device& device, std::unique_ptr<Backend> backend);

  // A context for work within a call of `owner`. It shares that one's stream and programs, but not
  // its memory, its limit or its log. The tuning may choose other paths.
  Context(Context& owner, const Tuning& tuning);

  const Device& device() const { return device_; }
  const Tuning& tuning() const { return tuning_; }
  bool runs_kernels() const { return runs_kernels_; }
  Backend* backend() const { return backend_.get(); }  // null for the host
  Pool& pool() { return pool_; }

  // The rest of these are for use within run().
  Log& log() { return log_; }
  Queue& queue() { return queue_; }

  Program& program(const char* file, const Defines& defines, int64_t threads,
                   int64_t registers = 0) {
    return compiler_->program(file, defines, threads, registers, queue_.watcher());
  }
  const Compiler& compiler() const { return *compiler_; }

  // The kernels that no known-answer test was found to reach.
  std::set<std::pair<const Program*, std::string>>& untestable() { return untestable_; }

  // How much local memory one kernel may declare.
  int64_t local_bytes();

  // Within run(), goes through `work` only to build the programs that it asks for. Its arrays have
  // no memory, and its commands are dropped.
  template <class Work>
  void dry_run(const Work& work) {
    local_bytes();
    const auto set_dry = [&](bool is_dry) {
      pool_.set_dry_run(is_dry);
      queue_.set_dry_run(is_dry);
      log_.set_dry_run(is_dry);
    };
    set_dry(true);
    try {
      work();
    } catch (const DryRunEnd&) {
      return set_dry(false);
    } catch (...) {
      set_dry(false);
      throw;
    }
    set_dry(false);
  }

  // Runs the work of one call, alone on this context, and sends it to the device.
  template <class Work>
  void run(const Work& work) {
    if (backend_ != nullptr) require_usable_drivers();
    std::unique_lock lock(mutex_);
    log_.discard();
    try {
      queue_.begin_call();
      work();
      queue_.end_call();
    } catch (...) {
      queue_.end_failed_call();
      throw;
    }
    const Log::Batch lines = log_.take();
    lock.unlock();
    lines.deliver();
  }

 private:
  bool runs_with_local_bytes(int64_t bytes);

  const Device device_;
  const Tuning tuning_;
  const bool runs_kernels_;
  ForkAwareMutex mutex_;
  const std::shared_ptr<Backend> backend_;
  Log log_;
  const std::shared_ptr<Compiler> compiler_;
  Pool pool_;
  Queue queue_;
  std::optional<int64_t> local_bytes_;
  std::set<std::pair<const Program*, std::string>> untestable_;
};

}  // namespace scl
