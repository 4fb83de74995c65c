// A stream on an in-order OpenCL queue.
#pragma once

#include <list>

#include "backend/opencl/buffer.h"
#include "backend/opencl/commands.h"

namespace scl::opencl {

class OpenClStream final : public Stream {
 public:
  // `adopted` is the caller's queue, or null. If it runs out of order, the work goes to a queue of
  // our own, and each call is put between the caller's earlier and later commands.
  OpenClStream(const cl::Context& context, const Device& device, const cl::CommandQueue& adopted);
  ~OpenClStream() override;

  void begin_call() override;
  void end_call(bool has_work) override;
  std::unique_ptr<Event> launch(const Launch& launch, bool is_timed) override;
  void copy(const Buffer& to, int64_t to_offset, const Buffer& from, int64_t from_offset,
            int64_t bytes) override;
  void zero(const Buffer& buffer, int64_t bytes) override;
  void write(const Buffer& to, int64_t offset, const void* data, int64_t bytes) override;
  void read(void* data, const Buffer& from, int64_t offset, int64_t bytes) override;
  std::shared_ptr<std::byte> pin(int64_t bytes) override;
  std::unique_ptr<Event> start_write(const Buffer& to, int64_t offset, const void* pinned,
                                     int64_t bytes) override;
  std::unique_ptr<Event> start_read(void* pinned, const Buffer& from, int64_t offset,
                                    int64_t bytes) override;
  std::shared_ptr<std::byte> map(const Buffer& buffer, const Region& region) override;
  void settle() override;
  std::unique_ptr<Event> record() override;
  void finish() override;

  // Returns null if there is no room.
  std::unique_ptr<OpenClBuffer> allocate(int64_t bytes);

  const cl::CommandQueue& queue() const { return queue_; }
  const cl::CommandQueue& callers_queue() const { return outer_; }
  Commands& commands() { return commands_; }

 private:
  // A region that is mapped. Where the buffer is a copy, its contents go back to `origin`.
  struct Mapping {
    cl::Buffer buffer;
    Region region;
    cl::Buffer origin{};
    int64_t origin_first = 0;
    void* data = nullptr;
    bool is_dropped = false;
  };

  void enqueue_copy(const cl::Buffer& to, int64_t to_offset, const cl::Buffer& from,
                    int64_t from_offset, int64_t bytes);
  cl::Event enqueue_write(const Buffer& to, int64_t offset, const void* data, int64_t bytes,
                          bool blocks);
  cl::Event enqueue_read(void* data, const Buffer& from, int64_t offset, int64_t bytes,
                         bool blocks);
  std::unique_ptr<Event> started(cl::Event event);
  std::unique_ptr<OpenClBuffer> open_buffer(int64_t bytes);
  std::unique_ptr<OpenClBuffer> open_copy(const Buffer& closed, int64_t offset, int64_t bytes);
  std::shared_ptr<std::byte> map_buffer(const Mapping& wanted);
  void unmap_dropped() noexcept;
  bool unmap(Mapping& mapping) noexcept;

  cl::Context context_;
  cl::CommandQueue queue_, outer_;
  Commands commands_;
  cl_mem_flags buffer_flags_;
  std::list<Mapping> mappings_;
  std::optional<DriverError> refusal_;  // of an unmapping, and not yet reported
};

}  // namespace scl::opencl
