#include <algorithm>
#include <array>

#include "core/integers.h"
#include "core/parallel.h"
#include "runtime/memory.h"

namespace scl {
namespace {

std::shared_ptr<std::byte> map_buffer(const cl::CommandQueue& queue, const cl::Buffer& buffer,
                                      int64_t bytes) {
  void* data =
      queue.enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, size_t(bytes));
  return {static_cast<std::byte*>(data), [queue, buffer](std::byte* mapped) {
            // A deleter cannot throw. A queue that refuses this fails its next wait too.
            clEnqueueUnmapMemObject(queue(), buffer(), mapped, 0, nullptr, nullptr);
          }};
}

// Pinned host memory, which the device copies several times as fast as pageable memory.
struct Stage {
  std::shared_ptr<std::byte> data;
  cl::Event transfer;  // the latest one that uses `data`

  void wait() {
    const cl::Event pending = std::move(transfer);
    if (pending() != nullptr) pending.wait();
  }
};

class OpenClMemory final : public Memory {
 public:
  OpenClMemory(const cl::CommandQueue& queue, int64_t staging_bytes)
      : context_(queue.getInfo<CL_QUEUE_CONTEXT>()), queue_(queue), piece_(staging_bytes) {}

  ~OpenClMemory() override {
    stages_ = {};
    clFinish(queue_());
  }

  Block allocate(int64_t bytes) override {
    try {
      Block block;
      block.bytes = bytes;
      block.buffer = cl::Buffer(context_, CL_MEM_READ_WRITE, size_t(bytes));
      // Drivers allocate at first use. Use it now, so that no operation fails halfway.
      queue_.enqueueFillBuffer(block.buffer, cl_uchar{0}, 0, 1);
      return block;
    } catch (const cl::Error& error) {
      if (from_opencl(error).status() != SCL_ERR_NO_MEMORY && error.err() != CL_OUT_OF_RESOURCES) {
        throw;
      }
      return {};
    }
  }

  void write(const Block& block, int64_t offset, const void* data, int64_t bytes) override {
    if (block.host != nullptr) return move_bytes(map(block).get() + offset, data, bytes);
    if (block.is_closed_to_host) {
      const Block open = open_block(bytes);
      write(open, 0, data, bytes);
      queue_.enqueueCopyBuffer(open.buffer, block.buffer, 0, size_t(offset), size_t(bytes));
      return;
    }
    if (!use_stages(bytes)) {
      queue_.enqueueWriteBuffer(block.buffer, CL_TRUE, size_t(offset), size_t(bytes), data);
      return;
    }
    for (int64_t done = 0; done < bytes; done += piece_) {
      Stage& stage = stage_for(done);
      const int64_t size = std::min(piece_, bytes - done);
      stage.wait();
      parallel_memcpy(stage.data.get(), static_cast<const std::byte*>(data) + done, size);
      queue_.enqueueWriteBuffer(block.buffer, CL_FALSE, size_t(offset + done), size_t(size),
                                stage.data.get(), nullptr, &stage.transfer);
      queue_.flush();
    }
  }

  void read(void* data, const Block& block, int64_t offset, int64_t bytes) override {
    if (block.host != nullptr) return move_bytes(data, map(block).get() + offset, bytes);
    if (block.is_closed_to_host) return read(data, open_copy(block, offset, bytes), 0, bytes);
    if (!use_stages(bytes)) {
      queue_.enqueueReadBuffer(block.buffer, CL_TRUE, size_t(offset), size_t(bytes), data);
      return;
    }
    const auto fetch = [&](int64_t at) {
      Stage& stage = stage_for(at);
      queue_.enqueueReadBuffer(block.buffer, CL_FALSE, size_t(offset + at),
                               size_t(std::min(piece_, bytes - at)), stage.data.get(), nullptr,
                               &stage.transfer);
      queue_.flush();
    };
    fetch(0);
    for (int64_t done = 0; done < bytes; done += piece_) {
      if (done + piece_ < bytes) fetch(done + piece_);
      Stage& stage = stage_for(done);
      stage.wait();
      parallel_memcpy(static_cast<std::byte*>(data) + done, stage.data.get(),
                      std::min(piece_, bytes - done));
    }
  }

  std::shared_ptr<std::byte> map(const Block& block) override {
    if (block.host != nullptr) {
      queue_.finish();  // the caller's own commands may be using it
      return {block.host, [](std::byte*) {}};
    }
    if (!block.is_closed_to_host) return map_buffer(queue_, block.buffer, block.bytes);

    const Block open = open_copy(block, 0, block.bytes);
    std::shared_ptr<std::byte> mapped = map(open);
    std::byte* data = mapped.get();
    return {data, [queue = queue_, mapped = std::move(mapped), from = open.buffer,
                   to = block.buffer, bytes = size_t(block.bytes)](std::byte*) mutable {
              mapped.reset();
              clEnqueueCopyBuffer(queue(), from(), to(), 0, 0, bytes, 0, nullptr, nullptr);
            }};
  }

  void finish() override { queue_.finish(); }

 private:
  // These carry data between the host and a block that is closed to it.
  Block open_block(int64_t bytes) {
    Block open = allocate(bytes);
    if (open.bytes == 0) {
      fail(SCL_ERR_NO_MEMORY, "there is no room to copy a buffer that the host may not access");
    }
    return open;
  }
  Block open_copy(const Block& block, int64_t offset, int64_t bytes) {
    Block open = open_block(bytes);
    queue_.enqueueCopyBuffer(block.buffer, open.buffer, size_t(offset), 0, size_t(bytes));
    return open;
  }

  Stage& stage_for(int64_t position) { return stages_[size_t(position / piece_) % stages_.size()]; }

  bool use_stages(int64_t bytes) {
    if (piece_ == 0 || bytes <= piece_ / 4) return false;
    try {
      for (Stage& stage : stages_) {
        if (stage.data != nullptr) continue;
        const cl::Buffer pinned(context_, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR,
                                size_t(piece_));
        stage.data = map_buffer(queue_, pinned, piece_);
      }
    } catch (const cl::Error&) {
      return false;  // without pinned memory, transfers are only slower
    }
    return true;
  }

  cl::Context context_;
  cl::CommandQueue queue_;
  int64_t piece_;
  std::array<Stage, 2> stages_;  // the host copies one while the device copies the other
};

}  // namespace

std::unique_ptr<Memory> make_opencl_memory(const cl::CommandQueue& queue, int64_t staging_bytes) {
  return std::make_unique<OpenClMemory>(queue, staging_bytes);
}

}  // namespace scl
