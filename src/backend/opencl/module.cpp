#include "backend/opencl/module.h"

#include <algorithm>
#include <cstring>

namespace scl::opencl {

std::string build_options(const KernelSource& source) {
  // Without -w, PoCL prints warnings to stderr.
  std::string options = concat("-cl-std=", source.language, " -w");
  if (source.has_large_registers) options += " -cl-intel-256-GRF-per-thread";
  // Mesa cannot translate all that Clang's optimiser makes. docs/kernels.md explains each option.
  if (source.needs_optimiser) options += " -O1 -funroll-loops -flto=thin -disable-lifetime-markers";
  if (source.registers > 0) options += concat(" -cl-nv-maxrregcount=", source.registers);
  return options;
}

cl::Program compile_program(const cl::Context& context, const cl::Device& device,
                            const KernelSource& source, const std::string& options) {
  cl::Program program(context, source.text);
  try {
    program.build({device}, options.c_str());
  } catch (const cl::Error& error) {
    if (error.err() != CL_BUILD_PROGRAM_FAILURE) throw;
    fail(SCL_ERR_DEVICE, device.getInfo<CL_DEVICE_NAME>().c_str(), " could not compile ",
         source.file, ": ", program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device));
  }
  return program;
}

void OpenClKernel::set_arguments(const KernelArgument* arguments, size_t count) const {
  for (cl_uint i = 0; i < count; ++i) {
    const KernelArgument& argument = arguments[i];
    // A buffer is always set, as a new one may have the handle of one that was released.
    std::optional<uint64_t> number;
    if (argument.buffer == nullptr && argument.bytes <= sizeof(uint64_t)) {
      std::memcpy(&number.emplace(0), argument.data, argument.bytes);
      if (number == numbers_[i]) continue;
    }
    numbers_[i].reset();
    const cl_int status = clSetKernelArg(handle(), i, argument.bytes, argument.data);
    if (status != CL_SUCCESS) throw driver_error({status, "clSetKernelArg"});
    numbers_[i] = number;
  }
}

OpenClModule::OpenClModule(cl::Program program, const Device& device)
    : program_(std::move(program)), device_(device) {
  std::vector<cl::Kernel> kernels;
  kernels.reserve(program_.getInfo<CL_PROGRAM_NUM_KERNELS>());  // CLHPP leaks them if that fails
  program_.createKernels(&kernels);
  for (cl::Kernel& kernel : kernels) {
    const std::string name = kernel.getInfo<CL_KERNEL_FUNCTION_NAME>();
    kernels_[name].handle = std::move(kernel);
  }
}

const Kernel& OpenClModule::kernel(std::string_view name) const {
  const auto found = kernels_.find(name);
  if (found == kernels_.end()) fail(SCL_ERR_INTERNAL, "there is no kernel ", name);
  return found->second;
}

int64_t OpenClModule::largest_group() const {
  int64_t largest = device_.largest_group;
  // NVIDIA's driver reports 256 for any kernel, and there the registers are fitted to the group.
  if (device_.nvidia_generation > 0) return largest;
  checked([&] {
    for (const auto& [name, kernel] : kernels_) {
      const size_t own =
          kernel.handle.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(handle_of(device_));
      largest = std::min(largest, int64_t(own));
    }
  });
  return largest;
}

// A caller's context may have other devices too.
Module::Binary OpenClModule::binary() const try {
  const std::vector<cl::Device> owners = program_.getInfo<CL_PROGRAM_DEVICES>();
  std::vector<Binary> binaries = program_.getInfo<CL_PROGRAM_BINARIES>();
  for (size_t i = 0; i < std::min(owners.size(), binaries.size()); ++i) {
    if (owners[i]() == handle_of(device_)() || owners.size() == 1) return std::move(binaries[i]);
  }
  return {};
} catch (const cl::Error&) {
  return {};
}

}  // namespace scl::opencl
