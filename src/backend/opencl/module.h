// Builds kernels with OpenCL's compiler.
#pragma once

#include <array>
#include <map>

#include "backend/opencl/clhpp.h"

namespace scl::opencl {

struct OpenClKernel final : Kernel {
  // A kernel keeps its arguments, and most of the numbers among them seldom change. So this sets
  // those only when they do.
  void set_arguments(const KernelArgument* arguments, size_t count) const;

  cl::Kernel handle;

 private:
  mutable std::array<std::optional<uint64_t>, kMostKernelArguments> numbers_;
};

std::string build_options(const KernelSource& source);

// A source that does not compile is reported with the compiler's log.
cl::Program compile_program(const cl::Context& context, const cl::Device& device,
                            const KernelSource& source, const std::string& options);

class OpenClModule final : public Module {
 public:
  // The program has been built.
  OpenClModule(cl::Program program, const Device& device);

  const Kernel& kernel(std::string_view name) const override;
  int64_t largest_group() const override;
  Binary binary() const override;

 private:
  cl::Program program_;
  const Device& device_;
  std::map<std::string, OpenClKernel, std::less<>> kernels_;
};

}  // namespace scl::opencl
