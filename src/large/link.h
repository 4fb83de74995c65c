// Copies between scattered host memory and an array, on a queue of their own, so that the context's
// kernels run meanwhile. Use it within Context::run.
#pragma once

#include <array>

#include "large/slices.h"
#include "runtime/array.h"

namespace scl::large {

class Link {
 public:
  // Without `overlaps` it uses the context's queue, which saves making one and pinning memory.
  Link(Context& context, bool overlaps);
  ~Link();
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;

  // Marks the work that the context has queued so far. Wait for the mark before a copy touches an
  // array that this work uses.
  cl::Event mark();
  void wait(const cl::Event& mark);

  // These return when the copy is complete. The array is dense, from the start of its storage.
  void upload(const Array& to, const Slices& from);
  void download(const Slices& to, const Array& from);

 private:
  // Pinned memory. The host copies one stage while the device copies the others.
  struct Stage {
    cl::Buffer buffer;
    std::byte* data = nullptr;
    cl::Event transfer;
  };

  void pin_stages();
  Stage& stage_at(int64_t byte) { return stages_[size_t(byte / stage_bytes_) % stages_.size()]; }

  Context& context_;
  cl::CommandQueue queue_;          // null without overlap
  std::unique_ptr<Memory> direct_;  // on `queue_`, for copies without stages
  int64_t stage_bytes_ = 0;         // 0 without stages
  std::array<Stage, 3> stages_;
};

}  // namespace scl::large
