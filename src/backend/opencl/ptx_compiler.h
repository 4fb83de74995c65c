// NVIDIA's OpenCL as a compiler for the CUDA back end. Its program binaries are PTX.
#pragma once

#include <mutex>

#include "backend/backend.h"

namespace scl {

class PtxCompiler {
 public:
  explicit PtxCompiler(const Device& gpu) : gpu_(gpu) {}

  static std::string options(const KernelSource& source);

  // Says with SCL_ERR_NOT_SUPPORTED what to install, if this GPU has no compiler.
  static void require_for(const Device& gpu);

  // Several threads may compile at once. The first opens an OpenCL context, which takes half a
  // gigabyte of the GPU until close(), unless a source asks to keep it.
  std::string compile(const KernelSource& source);
  void close() noexcept {
    if (!is_kept_) session_.reset();
  }

 private:
  struct Session;

  const Device& gpu_;
  std::mutex mutex_;
  bool is_kept_ = false;
  std::shared_ptr<const Session> session_;
};

}  // namespace scl
