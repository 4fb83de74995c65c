// Keeps released buffers for reuse. A stream's work runs in order, so a buffer can be handed out
// again on it while the kernels of its last holder are still queued.
#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "core/fork.h"
#include "runtime/storage.h"

namespace scl {

class Pool {
 public:
  struct Counters {
    uint64_t in_use = 0, cached = 0, peak = 0, limit = SCL_NO_MEMORY_LIMIT, allocations = 0;
  };

  // `backend` is null for the host.
  Pool(Backend* backend, const Device& device) : backend_(backend), device_(device) {}

  Storage allocate(int64_t bytes);

  template <class T>
  Storage allocate_for(int64_t count) {
    return allocate(count * int64_t{sizeof(T)});
  }

  // The one storage of a buffer that the caller holds. The pool neither counts nor keeps it, unless
  // it came from share().
  Storage adopt(std::unique_ptr<Buffer> buffer);

  // Notes that the caller is given a storage's buffer, which will therefore not be reused.
  void share(const Storage& storage);

  Counters counters() const;
  void set_limit(uint64_t bytes);
  void trim();

  // While one that `is_on` lives, new storage is plain host memory, which needs no mapping.
  class OnHost {
   public:
    OnHost(Pool& pool, bool is_on) : pool_(pool) { pool_.is_on_host_ = is_on; }
    ~OnHost() { pool_.is_on_host_ = false; }
    OnHost(const OnHost&) = delete;
    OnHost& operator=(const OnHost&) = delete;

   private:
    Pool& pool_;
  };

  // In a dry run, storage has a size but no buffer.
  void set_dry_run(bool is_dry) { is_dry_ = is_dry; }

 private:
  std::unique_ptr<Buffer> obtain(int64_t bytes);
  std::unique_ptr<Buffer> obtain_from_cache(int64_t bytes);
  std::unique_ptr<Buffer> obtain_with_headroom(int64_t bytes);
  std::unique_ptr<Buffer> obtain_from_device(int64_t bytes);
  bool is_lost_to_fork() const;
  void give_back(Allocation& allocation) noexcept;
  void forget(const Allocation& allocation) noexcept;
  void shrink_cache_to(uint64_t bytes);

  Backend* backend_;
  const Device& device_;
  const uint32_t fork_depth_ = fork_depth();
  mutable ForkAwareMutex mutex_;
  std::multimap<int64_t, std::unique_ptr<Buffer>> cache_;
  std::map<void*, std::weak_ptr<const Allocation>> shared_;  // with the caller, by handle
  Counters counters_;
  bool is_dry_ = false, is_on_host_ = false;
};

}  // namespace scl
