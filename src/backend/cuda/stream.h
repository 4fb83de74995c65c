// A stream on a CUDA stream.
#pragma once

#include "backend/cuda/use_tracker.h"

namespace scl::cuda {

class CudaStream : public Stream {
 public:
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
  bool is_capturing() const override { return tracker_ != nullptr && tracker_->is_capturing(); }

  CUstream handle() const { return handle_; }

  // Where a buffer's bytes are, for a command that is about to use them.
  std::byte* address_for_use(const Buffer& buffer, int64_t offset = 0);

 protected:
  // Without a tracker, its user must order it with the buffers' other uses.
  CudaStream(CUcontext context, UseTracker* tracker) : context_(context), tracker_(tracker) {}

  CUcontext context_;
  CUstream handle_ = nullptr;

 private:
  void upload(const Buffer& to, int64_t offset, const void* data, int64_t bytes);
  void download(void* data, const Buffer& from, int64_t offset, int64_t bytes);
  void write_changes(const Buffer& to, const Region& region, const std::byte* before,
                     const std::byte* after);

  UseTracker* tracker_;
  std::exception_ptr refusal_;  // of writing a mapping back, and not yet reported
};

// A stream that the library makes for itself.
class OwnStream final : public CudaStream {
 public:
  explicit OwnStream(CUcontext context);
  ~OwnStream() override;

  void begin_call() override {}
  void end_call(bool /*has_work*/) override {}
};

}  // namespace scl::cuda
