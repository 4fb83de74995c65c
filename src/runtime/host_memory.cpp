#include <sys/mman.h>

#include "core/integers.h"
#include "core/parallel.h"
#include "runtime/memory.h"

namespace scl {
namespace {

class HostMemory final : public Memory {
 public:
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
    block.host.reset(static_cast<std::byte*>(data));
    return block;
  }

  void write(const Block& block, int64_t offset, const void* data, int64_t bytes) override {
    parallel_memcpy(block.host.get() + offset, data, bytes);
  }

  void read(void* data, const Block& block, int64_t offset, int64_t bytes) override {
    parallel_memcpy(data, block.host.get() + offset, bytes);
  }

  std::shared_ptr<std::byte> map(const Block& block) override {
    return {block.host.get(), [](std::byte*) {}};
  }

  void finish() override {}
};

}  // namespace

std::unique_ptr<Memory> make_host_memory() { return std::make_unique<HostMemory>(); }

}  // namespace scl
