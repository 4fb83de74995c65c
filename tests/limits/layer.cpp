// An OpenCL layer that gives every device another's limits: it reports them, and refuses what goes
// beyond them. It reads SORTCL_TEST_LIMITS.
#include "support/layer.h"

#include <CL/cl_ext.h>

#include "limits/limits.h"
#include "limits/mappings.h"

namespace layer {
namespace {

const test::Limits kLimits;

std::string extensions_of(cl_device_id device) {
  size_t size = 0;
  below.clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, 0, nullptr, &size);
  std::string all(size, '\0');
  below.clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, size, all.data(), nullptr);
  std::istringstream names(all.substr(0, all.find('\0')));
  std::string kept = kLimits.nvidia != 0 ? "cl_nv_device_attribute_query " : "";
  if (kLimits.amd != 0) kept += "cl_amd_device_attribute_query ";
  if (kLimits.intel != 0) {
    kept += "cl_intel_required_subgroup_size cl_khr_subgroup_shuffle cl_khr_subgroup_ballot ";
  }
  for (std::string name; names >> name;) {
    if (kLimits.fp64 == 0 && name.find("fp64") != std::string::npos) continue;
    if (kLimits.atomics64 == 0 && name.rfind("cl_khr_int64_", 0) == 0) continue;
    if (kLimits.khr_subgroups == 0 && name.rfind("cl_khr_subgroup", 0) == 0) continue;
    kept += name + ' ';
  }
  return kept;
}

cl_int platform_info(cl_platform_id platform, cl_platform_info name, size_t room, void* to,
                     size_t* size) {
  if (name == CL_PLATFORM_NAME && kLimits.nvidia != 0) {
    return Answer{room, to, size}.text("NVIDIA CUDA");
  }
  if (name == CL_PLATFORM_NAME && kLimits.llvmpipe != 0) {
    return Answer{room, to, size}.text("rusticl");
  }
  return below.clGetPlatformInfo(platform, name, room, to, size);
}

cl_int device_info(cl_device_id device, cl_device_info name, size_t room, void* to, size_t* size) {
  const Answer answer{room, to, size};
  const size_t sizes[] = {kLimits.group, kLimits.group, kLimits.group};
  const size_t intel_widths[] = {8, 16, 32};
  switch (name) {
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: return answer.number(kLimits.group);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES: return answer.give(sizes, sizeof sizes);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE: return answer.number<cl_ulong>(kLimits.buffer);
    case CL_DEVICE_LOCAL_MEM_SIZE:
      // From Ampere on, the library's probe for more has PTX, which nothing here can run.
      return answer.number<cl_ulong>(kLimits.nvidia != 0 && kLimits.nvidia < 8 ? 48 << 10
                                                                               : kLimits.local);
    case CL_DEVICE_EXTENSIONS: return answer.text(extensions_of(device));
    case CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV: return answer.number(cl_uint(kLimits.nvidia));
    case CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV: return answer.number(cl_uint(kLimits.nvidia_minor));
    case CL_DEVICE_WAVEFRONT_WIDTH_AMD: return answer.number(cl_uint(kLimits.amd));
    case CL_DEVICE_SUB_GROUP_SIZES_INTEL:
      if (kLimits.intel == 0) break;
      return answer.give(intel_widths + kLimits.intel / 16,
                         (3 - kLimits.intel / 16) * sizeof(size_t));
    case test::kMappedReadOnly: return answer.number(mapped_bytes(false));
    case test::kMappedWritable: return answer.number(mapped_bytes(true));
    case CL_DEVICE_VENDOR_ID:
      return answer.number<cl_uint>(kLimits.amd != 0 ? 0x1002 : kLimits.intel != 0 ? 0x8086 : 0);
    case CL_DEVICE_NAME:
      if (kLimits.amd != 0) return answer.text("gfx");
      if (kLimits.llvmpipe != 0) return answer.text("llvmpipe");
      break;
    case CL_DRIVER_VERSION:
      if (kLimits.llvmpipe != 0) return answer.text(std::to_string(kLimits.llvmpipe) + ".0");
      break;
    case CL_DEVICE_SINGLE_FP_CONFIG:
      if (kLimits.subnormals != 0) break;
      return answer.number<cl_device_fp_config>(CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN);
    case CL_DEVICE_DOUBLE_FP_CONFIG:
      if (kLimits.fp64 == 0) return answer.number<cl_device_fp_config>(0);
      break;
    case CL_DEVICE_TYPE:
      if (kLimits.gpu != 0) return answer.number<cl_device_type>(CL_DEVICE_TYPE_GPU);
      break;
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
      if (kLimits.gpu != 0) return answer.number<cl_bool>(CL_FALSE);
      break;
    default: break;
  }
  return below.clGetDeviceInfo(device, name, room, to, size);
}

cl_int kernel_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name,
                   size_t room, void* to, size_t* size) {
  if (name == CL_KERNEL_WORK_GROUP_SIZE) {
    return Answer{room, to, size}.number(kLimits.kernel_group);
  }
  return below.clGetKernelWorkGroupInfo(kernel, device, name, room, to, size);
}

cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t bytes, void* host,
                     cl_int* status) {
  if (bytes <= kLimits.buffer) return below.clCreateBuffer(context, flags, bytes, host, status);
  if (status != nullptr) *status = CL_INVALID_BUFFER_SIZE;
  return nullptr;
}

cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dims, const size_t* offset,
              const size_t* global, const size_t* group, cl_uint waits, const cl_event* wait_list,
              cl_event* event) {
  size_t all = 1;
  for (cl_uint d = 0; d < dims; ++d) {
    all *= global[d];
    if (offset != nullptr && offset[d] > UINT32_MAX) return CL_INVALID_GLOBAL_OFFSET;
  }
  if (all > kLimits.threads) return CL_INVALID_GLOBAL_WORK_SIZE;
  size_t threads = 1;
  for (cl_uint d = 0; d < dims && group != nullptr; ++d) threads *= group[d];
  if (threads > kLimits.kernel_group) return CL_INVALID_WORK_GROUP_SIZE;
  cl_device_id device = nullptr;
  cl_ulong local = 0;
  below.clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(void*), &device, nullptr);
  below.clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_LOCAL_MEM_SIZE, sizeof local, &local,
                                 nullptr);
  if (local > kLimits.local) return CL_OUT_OF_RESOURCES;
  return below.clEnqueueNDRangeKernel(queue, kernel, dims, offset, global, group, waits, wait_list,
                                      event);
}

// Macros that make any use of what the device lacks an error.
std::string prohibitions() {
  std::string macros;
  const auto forbid = [&](const std::string& name) {
    macros += "#undef " + name + "\n#define " + name + " @the device lacks this@\n";
  };
  for (const char* width : {"", "2", "3", "4", "8", "16"}) {
    for (const std::string prefix : {"", "as_", "convert_"}) {
      if (kLimits.fp64 == 0) forbid(prefix + "double" + width);
    }
  }
  // The extensions for 64 bits have only these names, and OpenCL C 1.2 has others for 32.
  for (const char* name :
       {"add", "sub", "xchg", "inc", "dec", "cmpxchg", "min", "max", "and", "or", "xor"}) {
    if (kLimits.atomics64 == 0) forbid(std::string("atom_") + name);
  }
  for (const char* name : {"sub_group_shuffle", "sub_group_ballot"}) {
    if (kLimits.khr_subgroups == 0) forbid(name);
  }
  return macros;
}

bool is_really_pocl(cl_context context) {
  cl_device_id device = nullptr;
  cl_platform_id platform = nullptr;
  char name[256] = {};
  below.clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof(void*), &device, nullptr);
  below.clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(void*), &platform, nullptr);
  below.clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name - 1, name, nullptr);
  return std::strcmp(name, "Portable Computing Language") == 0;
}

cl_program create_program(cl_context context, cl_uint count, const char** parts,
                          const size_t* lengths, cl_int* status) {
  std::string source = prohibitions() + joined_source(count, parts, lengths);
  // Whatever it poses as, PoCL needs the detours of kernels/common/common.cl.
  const std::string on_gpu = "#define ON_CPU 0";
  const size_t at = source.find(on_gpu);
  if (at != std::string::npos && is_really_pocl(context)) source[at + on_gpu.size() - 1] = '1';
  const char* text = source.c_str();
  return below.clCreateProgramWithSource(context, 1, &text, nullptr, status);
}

cl_int build(cl_program program, cl_uint count, const cl_device_id* devices, const char* given,
             void (*done)(cl_program, void*), void* user) {
  std::istringstream words(given != nullptr ? given : "");
  std::string options = kLimits.fp64 == 0 ? "-cl-single-precision-constant" : "";
  if (kLimits.subnormals == 0) options += " -cl-denorms-are-zero";
  for (std::string word; words >> word;) {
    if (kLimits.nvidia == 0 || word.rfind("-cl-nv-", 0) != 0) options += ' ' + word;
  }
  return below.clBuildProgram(program, count, devices, options.c_str(), done, user);
}

}  // namespace

void replace_calls(cl_icd_dispatch& calls) {
  calls.clGetPlatformInfo = platform_info;
  calls.clGetDeviceInfo = device_info;
  calls.clGetKernelWorkGroupInfo = kernel_info;
  calls.clCreateBuffer = create_buffer;
  calls.clEnqueueNDRangeKernel = launch;
  calls.clCreateProgramWithSource = create_program;
  calls.clBuildProgram = build;
  if (kLimits.gpu != 0) map_through_copies(calls);
}

}  // namespace layer
