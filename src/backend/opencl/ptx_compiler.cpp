#include "backend/opencl/ptx_compiler.h"

#include <map>

#include "backend/opencl/devices.h"
#include "backend/opencl/module.h"

namespace scl {
namespace {

cl::Device opencl_device_for(const Device& gpu) {
  const cl::Platform platform = opencl::load_nvidia_platform();
  std::vector<cl::Device> handles;
  if (platform() != nullptr) platform.getDevices(CL_DEVICE_TYPE_ALL, &handles);
  for (const cl::Device& handle : handles) {
    if (opencl::uuid_of(handle) == gpu.uuid) return handle;
  }
  fail(SCL_ERR_NOT_SUPPORTED, "kernels for ", gpu.name,
       " are compiled by NVIDIA's OpenCL library, libnvidia-opencl.so.1, which ",
       platform() == nullptr ? "cannot be loaded" : "does not list that GPU",
       ". Install it in the driver's version: it is in nvidia-opencl-icd on Debian, in "
       "libnvidia-compute on Ubuntu, and in a container whose NVIDIA_DRIVER_CAPABILITIES has "
       "\"compute\"");
}

}  // namespace

struct PtxCompiler::Session {
  // All of a GPU's compilers that are open at once share one.
  static std::shared_ptr<const Session> of(const Device& gpu) {
    static auto* const mutex = new std::mutex;
    static auto* const open = new std::map<Uuid, std::weak_ptr<const Session>>;
    const std::lock_guard lock(*mutex);
    if (auto session = (*open)[gpu.uuid].lock()) return session;
    const cl::Device handle = opencl_device_for(gpu);
    auto session = std::make_shared<const Session>(Session{handle, cl::Context(handle)});
    (*open)[gpu.uuid] = session;
    return session;
  }

  cl::Device device;
  cl::Context context;
};

// The PTX is the same at any level of optimisation, and the machine code is thrown away.
std::string PtxCompiler::options(const KernelSource& source) {
  return opencl::build_options(source) + " -cl-nv-opt-level=0";
}

void PtxCompiler::require_for(const Device& gpu) {
  opencl::checked([&] { opencl_device_for(gpu); });
}

std::string PtxCompiler::compile(const KernelSource& source) {
  return opencl::checked([&] {
    {
      const std::lock_guard lock(mutex_);
      is_kept_ = source.keeps_compiler;
      if (session_ == nullptr) session_ = Session::of(gpu_);
    }
    const cl::Program program =
        opencl::compile_program(session_->context, session_->device, source, options(source));
    const Module::Binary ptx = program.getInfo<CL_PROGRAM_BINARIES>().at(0);
    return std::string(ptx.begin(), ptx.end());
  });
}

}  // namespace scl
