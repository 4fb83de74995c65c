// Keeps released blocks for reuse. A context's work runs in order, so a block can be handed out
// again while the kernels of its last holder are still queued.
#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "core/fork.h"
#include "runtime/device.h"
#include "runtime/memory.h"

namespace scl {

struct Buffer {
  mutable Block block;  // changes only while wrapped host memory is staged
  int64_t bytes = 0;    // as asked for; the block may be larger

  std::byte* address = nullptr;  // of the caller's host memory, wrapped or behind a buffer
  bool is_wrapped_host = false;
  mutable bool is_shared = false;  // the caller has had `block.buffer`
};

// Goes back to its pool, which must outlive it, when the last copy is dropped.
using Storage = std::shared_ptr<const Buffer>;

class Pool {
 public:
  struct Counters {
    uint64_t in_use = 0, cached = 0, peak = 0, limit = SCL_NO_MEMORY_LIMIT, allocations = 0;
  };

  Pool(Memory& memory, const Device& device) : memory_(memory), device_(device) {}

  Storage allocate(int64_t bytes);

  // The one storage of a buffer that the caller holds. The pool neither counts nor keeps it, unless
  // it came from share().
  Storage adopt(const cl::Buffer& buffer);

  // A storage's buffer, for the caller. It will not be reused.
  cl::Buffer share(const Storage& storage);

  Counters counters() const;
  void set_limit(uint64_t bytes);
  void trim();

 private:
  Block obtain(int64_t bytes);
  Block obtain_from_device(int64_t bytes);
  bool is_lost_to_fork() const;
  void give_back(Buffer& buffer) noexcept;
  void forget(const Buffer& buffer) noexcept;
  void shrink_cache_to(uint64_t bytes);

  Memory& memory_;
  const Device& device_;
  const uint32_t fork_depth_ = fork_depth();
  mutable ForkAwareMutex mutex_;
  std::multimap<int64_t, Block> cache_;
  std::map<cl_mem, std::weak_ptr<const Buffer>> shared_;  // with the caller
  Counters counters_;
};

}  // namespace scl
