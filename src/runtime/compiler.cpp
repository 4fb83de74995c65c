#include "runtime/compiler.h"

#include <algorithm>
#include <chrono>
#include <set>

#include "core/integers.h"
#include "runtime/kernel_files.h"

namespace scl {
namespace {

// Without -w, PoCL prints warnings to stderr.
constexpr const char* kOptions = "-cl-std=CL1.2 -w";

constexpr int64_t kGroupRegisters = 65536;  // on NVIDIA

// Appends a file, with each file that it includes in place of that file's first #include.
void append_file(std::string& source, std::string_view name, std::set<std::string_view>& seen) {
  if (!seen.insert(name).second) return;
  std::string_view text = kernel_file(name);
  if (text.empty()) fail(SCL_ERR_INTERNAL, "there is no kernel file ", name);
  // Some compilers warn of this line in a joined file, and print that whatever the options say.
  constexpr std::string_view kOnce = "#pragma once\n";
  if (const size_t once = text.find(kOnce); once != std::string_view::npos) {
    source += text.substr(0, once);
    text.remove_prefix(once + kOnce.size());
  }
  constexpr std::string_view kInclude = "\n#include \"";
  for (size_t at = text.find(kInclude); at != std::string_view::npos; at = text.find(kInclude)) {
    source += text.substr(0, at + 1);
    text.remove_prefix(at + kInclude.size());
    const size_t quote = text.find('"');
    append_file(source, text.substr(0, quote), seen);
    text.remove_prefix(quote + 1);
  }
  source += text;
}

std::vector<cl::Kernel> kernels_of(cl::Program& program) {
  std::vector<cl::Kernel> kernels;
  kernels.reserve(program.getInfo<CL_PROGRAM_NUM_KERNELS>());  // CLHPP leaks them if that fails
  program.createKernels(&kernels);
  return kernels;
}

// Empty if the driver gives none. A caller's context may have other devices too.
DiskCache::Binary binary_of(const cl::Program& program, const cl::Device& device) try {
  const std::vector<cl::Device> owners = program.getInfo<CL_PROGRAM_DEVICES>();
  std::vector<DiskCache::Binary> binaries = program.getInfo<CL_PROGRAM_BINARIES>();
  for (size_t i = 0; i < std::min(owners.size(), binaries.size()); ++i) {
    if (owners[i]() == device() || owners.size() == 1) return std::move(binaries[i]);
  }
  return {};
} catch (const cl::Error&) {
  return {};
}

}  // namespace

Program& Compiler::program(const char* file, const Defines& defines, int64_t threads,
                           int64_t registers) try {
  threads = floor_pow2(std::min(threads, tuning_.largest_group));
  registers = device_.nvidia_generation > 0 ? std::min(registers, kGroupRegisters / threads) : 0;
  const std::string key =
      file + defines.with("THREADS", threads).with("REGISTERS", registers).text();
  const auto known = programs_.find(key);
  if (known != programs_.end()) return known->second;

  Program built = build(file, defines, threads, registers);
  while (built.threads > 1 && !can_launch(built))
    built = build(file, defines, built.threads / 2, registers);
  return programs_.emplace(key, std::move(built)).first->second;
} catch (const cl::Error& error) {
  const Error cause = from_opencl(error);
  fail(cause.status(), "building ", file, ", ", cause.what());
}

Program Compiler::build(const char* file, const Defines& defines, int64_t threads,
                        int64_t registers) {
  std::string source = defines.with("THREADS", threads)
                           .with("REGISTERS", registers)
                           .with("ALLOW_PTX", tuning_.ptx)
                           .with("ON_CPU", device_.kind == SCL_DEVICE_CPU)
                           .text();
  std::set<std::string_view> seen;
  append_file(source, file, seen);

  std::string options = kOptions;
  if (registers > 0) options += concat(" -cl-nv-maxrregcount=", registers);

  Program program;
  program.threads = threads;
  for (const cl::Kernel& kernel : load_or_compile(file, source, options)) {
    program.kernels.emplace(kernel.getInfo<CL_KERNEL_FUNCTION_NAME>(), kernel);
  }
  return program;
}

std::vector<cl::Kernel> Compiler::load_or_compile(const char* file, const std::string& source,
                                                  const std::string& options) {
  const std::vector<cl::Device> targets{device_.handle};
  const std::string key = concat(device_.platform, '\n', device_.name, '\n', device_.driver, '\n',
                                 options, '\n', source);
  const DiskCache::Binary binary = disk_.load(key);
  if (!binary.empty()) {
    try {
      cl::Program program(context_, targets, {binary});
      program.build(targets, options.c_str());
      std::vector<cl::Kernel> kernels = kernels_of(program);
      log_.note("loaded ", file, " from the disk cache");
      return kernels;
    } catch (const cl::Error& error) {
      log_.note("the driver refused the cached ", file, ": ", from_opencl(error).what());
    }
  }

  const auto start = std::chrono::steady_clock::now();
  cl::Program program(context_, source);
  try {
    program.build(targets, options.c_str());
  } catch (const cl::Error& error) {
    if (error.err() != CL_BUILD_PROGRAM_FAILURE) throw;
    fail(SCL_ERR_DEVICE, device_.name, " could not compile ", file, ": ",
         program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_.handle));
  }
  std::vector<cl::Kernel> kernels = kernels_of(program);
  if (disk_.enabled()) disk_.store(key, binary_of(program, device_.handle));
  log_.note("compiled ", file, ": ",
            (std::chrono::steady_clock::now() - start) / std::chrono::milliseconds(1), " ms");
  return kernels;
}

bool Compiler::can_launch(const Program& program) const {
  // NVIDIA's driver reports 256 for any kernel, and there the registers are fitted to THREADS.
  if (device_.nvidia_generation > 0) return true;
  return std::all_of(program.kernels.begin(), program.kernels.end(), [&](const auto& named) {
    const cl::Kernel& kernel = named.second;
    return int64_t(kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device_.handle)) >=
           program.threads;
  });
}

}  // namespace scl
