// Where arrays live: plain host memory, or the buffers of an OpenCL device.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>

#include "runtime/commands.h"

namespace scl {

// One allocation. Exactly one of `buffer` and `host` is set, unless it is empty.
struct Block {
  struct Free {
    void operator()(std::byte* data) const { std::free(data); }
  };

  int64_t bytes = 0;
  cl::Buffer buffer;
  bool is_closed_to_host = false;  // the flags of a caller's buffer forbid mapping it
  std::byte* host = nullptr;
  std::unique_ptr<std::byte, Free> owned;  // `host`, unless that is the caller's
};

// Each call takes effect after all work that was queued before it.
class Memory {
 public:
  virtual ~Memory() = default;

  // An empty block if there is no room.
  virtual Block allocate(int64_t bytes) = 0;

  virtual void write(const Block& block, int64_t offset, const void* data, int64_t bytes) = 0;
  virtual void read(void* data, const Block& block, int64_t offset, int64_t bytes) = 0;

  // The host may use the block until the pointer is dropped.
  virtual std::shared_ptr<std::byte> map(const Block& block) = 0;

  virtual void finish() = 0;

  // Dropping a mapped pointer cannot fail. If the driver refused to take the memory back, this
  // tries again, and reports that refusal once.
  virtual void settle() {}
};

// As memmove, on all threads.
void move_bytes(void* to, const void* from, int64_t bytes);

std::unique_ptr<Memory> make_host_memory(Commands& commands);

// Transfers of more than a quarter of `staging_bytes` go in pieces through two pinned buffers of
// that size. 0 means never.
std::unique_ptr<Memory> make_opencl_memory(const cl::CommandQueue& queue, Commands& commands,
                                           int64_t staging_bytes);

}  // namespace scl
