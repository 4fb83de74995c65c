#include <sys/mman.h>

#include <cstring>

#include "core/integers.h"
#include "core/parallel.h"
#include "runtime/memory.h"

namespace scl {
namespace {

class HostMemory final : public Memory {
 public:
  explicit HostMemory(Commands& commands) : commands_(commands) {}

  Block allocate(int64_t bytes) override {
    // Sorting scatters over its whole output, which is much faster on huge pages.
    constexpr int64_t kHugePage = 2 << 20;
    const int64_t alignment = bytes >= 2 * kHugePage ? kHugePage : 64;
    void* data = nullptr;
    if (posix_memalign(&data, size_t(alignment), size_t(bytes)) != 0) return {};
#ifdef MADV_HUGEPAGE
    if (alignment == kHugePage) madvise(data, size_t(bytes), MADV_HUGEPAGE);
#endif
    Block block;
    block.bytes = bytes;
    block.host = static_cast<std::byte*>(data);
    block.owned.reset(block.host);
    return block;
  }

  void write(const Block& block, int64_t offset, const void* data, int64_t bytes) override {
    move_bytes(block.host + offset, data, bytes);
  }

  void read(void* data, const Block& block, int64_t offset, int64_t bytes) override {
    move_bytes(data, block.host + offset, bytes);
  }

  std::shared_ptr<std::byte> map(const Block& block) override {
    commands_.note_access();
    return {block.host, [](std::byte*) {}};
  }

  void finish() override {}

 private:
  Commands& commands_;
};

}  // namespace

void move_bytes(void* to, const void* from, int64_t bytes) {
  if (std::abs(reinterpret_cast<intptr_t>(to) - reinterpret_cast<intptr_t>(from)) >= bytes) {
    parallel_memcpy(to, from, bytes);
  } else if (to != from) {
    std::memmove(to, from, size_t(bytes));
  }
}

std::unique_ptr<Memory> make_host_memory(Commands& commands) {
  return std::make_unique<HostMemory>(commands);
}

}  // namespace scl
