#include <algorithm>
#include <array>
#include <list>
#include <optional>
#include <utility>

#include "core/integers.h"
#include "core/parallel.h"
#include "runtime/memory.h"

namespace scl {
namespace {

// A buffer that is mapped. Where it is a copy, its contents go back to `origin`.
struct Mapping {
  cl::Buffer buffer, origin;
  size_t bytes = 0;
  void* data = nullptr;
  bool is_dropped = false;
};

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
  OpenClMemory(const cl::CommandQueue& queue, Commands& commands, int64_t staging_bytes)
      : context_(queue.getInfo<CL_QUEUE_CONTEXT>()),
        queue_(queue),
        commands_(commands),
        piece_(staging_bytes) {}

  ~OpenClMemory() override {
    stages_ = {};
    unmap_dropped();
    clFinish(queue_());
  }

  Block allocate(int64_t bytes) override {
    try {
      Block block;
      block.bytes = bytes;
      block.buffer = cl::Buffer(context_, CL_MEM_READ_WRITE, size_t(bytes));
      // Drivers allocate at first use. Use it now, so that no operation fails halfway.
      commands_.watch([&](cl::Event* event) {
        queue_.enqueueFillBuffer(block.buffer, cl_uchar{0}, 0, 1, nullptr, event);
      });
      return block;
    } catch (const cl::Error& error) {
      if (from_opencl(error).status() != SCL_ERR_NO_MEMORY && error.err() != CL_OUT_OF_RESOURCES) {
        throw;
      }
      return {};
    }
  }

  void write(const Block& block, int64_t offset, const void* data, int64_t bytes) override {
    settle();
    if (block.host != nullptr) return move_bytes(map(block).get() + offset, data, bytes);
    if (block.is_closed_to_host) {
      const Block open = open_block(bytes);
      write(open, 0, data, bytes);
      return copy(block.buffer, offset, open.buffer, 0, bytes);
    }
    if (!use_stages(bytes)) {
      commands_.watch([&](cl::Event* event) {
        queue_.enqueueWriteBuffer(block.buffer, CL_TRUE, size_t(offset), size_t(bytes), data,
                                  nullptr, event);
      });
      return;
    }
    for (int64_t done = 0; done < bytes; done += piece_) {
      Stage& stage = stage_for(done);
      const int64_t size = std::min(piece_, bytes - done);
      stage.wait();
      parallel_memcpy(stage.data.get(), static_cast<const std::byte*>(data) + done, size);
      const auto upload = [&](cl::Event* event) {
        queue_.enqueueWriteBuffer(block.buffer, CL_FALSE, size_t(offset + done), size_t(size),
                                  stage.data.get(), nullptr, event);
      };
      stage.transfer = commands_.watch(upload, true);
      queue_.flush();
    }
  }

  void read(void* data, const Block& block, int64_t offset, int64_t bytes) override {
    settle();
    if (block.host != nullptr) return move_bytes(data, map(block).get() + offset, bytes);
    if (block.is_closed_to_host) return read(data, open_copy(block, offset, bytes), 0, bytes);
    if (!use_stages(bytes)) {
      commands_.watch([&](cl::Event* event) {
        queue_.enqueueReadBuffer(block.buffer, CL_TRUE, size_t(offset), size_t(bytes), data,
                                 nullptr, event);
      });
      return commands_.check();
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
    commands_.check();
  }

  std::shared_ptr<std::byte> map(const Block& block) override {
    settle();
    std::shared_ptr<std::byte> data;
    if (block.host != nullptr) {
      queue_.finish();  // the caller's own commands may be using it
      data = {block.host, [](std::byte*) {}};
    } else if (block.is_closed_to_host) {
      data =
          map_buffer({open_copy(block, 0, block.bytes).buffer, block.buffer, size_t(block.bytes)});
    } else {
      data = map_buffer({block.buffer, {}, size_t(block.bytes)});
    }
    commands_.check();
    commands_.note_access();
    return data;
  }

  void finish() override {
    queue_.finish();
    commands_.check();
  }

  void settle() override {
    unmap_dropped();
    if (refusal_) throw cl::Error(*std::exchange(refusal_, std::nullopt));
  }

 private:
  std::shared_ptr<std::byte> map_buffer(const Mapping& wanted) {
    Mapping& mapping = mappings_.emplace_back(wanted);
    const std::shared_ptr<Mapping> held(&mapping, [this](Mapping* dropped) {
      dropped->is_dropped = true;
      unmap_dropped();
    });
    commands_.watch([&](cl::Event* event) {
      mapping.data = queue_.enqueueMapBuffer(mapping.buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                             mapping.bytes, nullptr, event);
    });
    return {held, static_cast<std::byte*>(mapping.data)};
  }

  void unmap_dropped() noexcept {
    mappings_.remove_if([&](Mapping& mapping) { return mapping.is_dropped && unmap(mapping); });
  }

  // False if it is still mapped. A copy that is late could overwrite newer data, so it is tried
  // once.
  bool unmap(Mapping& mapping) noexcept {
    if (mapping.data == nullptr) return true;
    const cl::Buffer origin = std::move(mapping.origin);
    try {
      commands_.watch([&](cl::Event* event) {
        queue_.enqueueUnmapMemObject(mapping.buffer, mapping.data, nullptr, event);
        mapping.data = nullptr;
      });
      if (origin() != nullptr) copy(origin, 0, mapping.buffer, 0, int64_t(mapping.bytes));
    } catch (const cl::Error& error) {
      refusal_ = error;
    } catch (const std::bad_alloc&) {
      refusal_ = cl::Error(CL_OUT_OF_HOST_MEMORY, "unmapping");
    }
    return mapping.data == nullptr;
  }

  void copy(const cl::Buffer& to, int64_t to_byte, const cl::Buffer& from, int64_t from_byte,
            int64_t bytes) {
    commands_.watch([&](cl::Event* event) {
      queue_.enqueueCopyBuffer(from, to, size_t(from_byte), size_t(to_byte), size_t(bytes), nullptr,
                               event);
    });
  }

  // These carry data between the host and a block that is closed to it. That is a part of mapping
  // it, which may come after the call has begun to write, so it fails as a command does.
  Block open_block(int64_t bytes) {
    Block open = allocate(bytes);
    if (open.bytes == 0) {
      throw cl::Error(CL_MEM_OBJECT_ALLOCATION_FAILURE,
                      "copying a buffer that the host may not access");
    }
    return open;
  }
  Block open_copy(const Block& block, int64_t offset, int64_t bytes) {
    Block open = open_block(bytes);
    copy(open.buffer, 0, block.buffer, offset, bytes);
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
        stage.data = map_buffer({pinned, {}, size_t(piece_)});
      }
    } catch (const cl::Error&) {
      return false;  // without pinned memory, transfers are only slower
    }
    return true;
  }

  cl::Context context_;
  cl::CommandQueue queue_;
  Commands& commands_;
  int64_t piece_;
  std::list<Mapping> mappings_;
  std::optional<cl::Error> refusal_;  // of an unmapping, and not yet reported
  std::array<Stage, 2> stages_;       // the host copies one while the device copies the other
};

}  // namespace

std::unique_ptr<Memory> make_opencl_memory(const cl::CommandQueue& queue, Commands& commands,
                                           int64_t staging_bytes) {
  return std::make_unique<OpenClMemory>(queue, commands, staging_bytes);
}

}  // namespace scl
