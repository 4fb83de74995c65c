#include "robustness/layer.h"

#include <atomic>
#include <cstring>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <tuple>
#include <utility>

#include "support/layer.h"

namespace test::layer {
namespace {

using ::layer::below;

thread_local Fault armed;
thread_local Strike strike;
thread_local bool is_in_driver = false;
thread_local cl_event failed_event = nullptr;
thread_local cl_int failed_status = CL_SUCCESS;
std::atomic<int64_t> held{0}, mapped{0};

struct Programs {
  std::mutex mutex;
  std::set<cl_context> contexts;
  std::map<std::pair<cl_context, std::string>, cl_program> by_source;
  std::set<cl_program> built;
};
Programs& programs = *new Programs;

bool fails(Step step, const char* function) {
  if ((armed.steps & step) == 0 || armed.after-- > 0) return false;
  if (strike.function == nullptr) strike = {function, step};
  if (!armed.lasts) armed.steps = 0;
  return true;
}

// Puts itself in front of an entry of the table. `kHeld` is what success adds to the references.
template <auto kEntry, unsigned kStep, int kHeld, class Result, class... Arguments>
void intercept(Result (*&entry)(Arguments...), const char* function) {
  static const auto next = entry;
  static const char* const name = function;
  entry = [](Arguments... arguments) -> Result {
    const std::tuple all(arguments...);
    if (fails(Step(kStep & ~kRun), name)) {
      if constexpr (std::is_same_v<Result, cl_int>) {
        return armed.error;
      } else {
        if (cl_int* status = std::get<sizeof...(Arguments) - 1>(all)) *status = armed.error;
        return nullptr;
      }
    }
    is_in_driver = true;
    const Result result = next(arguments...);
    is_in_driver = false;
    if (std::is_same_v<Result, cl_int> == bool(result)) return result;
    held += kHeld;
    if constexpr ((std::is_same_v<Arguments, cl_event*> || ...)) {
      const cl_event* event = std::get<cl_event*>(all);
      held += event != nullptr ? 1 : 0;
      if ((kStep & kRun) != 0 && fails(kRun, name)) {
        failed_event = event != nullptr ? *event : nullptr;
        failed_status = armed.error;
      }
    }
    return result;
  };
}

bool is_pinned(cl_mem buffer) {
  cl_mem_flags flags = 0;
  below.clGetMemObjectInfo(buffer, CL_MEM_FLAGS, sizeof flags, &flags, nullptr);
  return (flags & CL_MEM_ALLOC_HOST_PTR) != 0;
}

void count_maps_and_kernels(cl_icd_dispatch& calls) {
  calls.clEnqueueMapBuffer = [](cl_command_queue queue, cl_mem buffer, auto... rest) {
    void* data = below.clEnqueueMapBuffer(queue, buffer, rest...);
    mapped += data != nullptr && !is_pinned(buffer) ? 1 : 0;
    return data;
  };
  calls.clEnqueueUnmapMemObject = [](cl_command_queue queue, cl_mem buffer, auto... rest) {
    mapped -= is_pinned(buffer) ? 0 : 1;
    return below.clEnqueueUnmapMemObject(queue, buffer, rest...);
  };
  calls.clCreateKernelsInProgram = [](cl_program program, cl_uint count, auto... rest) {
    held += count;
    return below.clCreateKernelsInProgram(program, count, rest...);
  };
}

void report_failed_event(cl_icd_dispatch& calls) {
  calls.clGetEventInfo = [](cl_event event, cl_event_info name, size_t room, void* to,
                            size_t* size) {
    const cl_int result = below.clGetEventInfo(event, name, room, to, size);
    if (event == failed_event && name == CL_EVENT_COMMAND_EXECUTION_STATUS &&
        *static_cast<cl_int*>(to) == CL_COMPLETE) {
      *static_cast<cl_int*>(to) = failed_status;
      failed_event = nullptr;
    }
    return result;
  };
}

void reuse_programs(cl_icd_dispatch& calls) {
  calls.clCreateProgramWithSource = [](cl_context context, cl_uint count, const char** texts,
                                       const size_t* lengths, cl_int* status) {
    const std::lock_guard lock(programs.mutex);
    if (programs.contexts.count(context) == 0 || count != 1) {
      return below.clCreateProgramWithSource(context, count, texts, lengths, status);
    }
    cl_program& kept = programs.by_source[{context, texts[0]}];
    if (kept == nullptr) kept = below.clCreateProgramWithSource(context, 1, texts, lengths, status);
    *status = below.clRetainProgram(kept);
    return kept;
  };
  calls.clBuildProgram = [](cl_program program, auto... rest) {
    const std::lock_guard lock(programs.mutex);
    if (programs.built.count(program) != 0) return CL_SUCCESS;
    const cl_int result = below.clBuildProgram(program, rest...);
    for (const auto& [source, kept] : programs.by_source) {
      if (kept == program && result == CL_SUCCESS) programs.built.insert(program);
    }
    return result;
  };
}

#define INTERCEPT(function, step, references) \
  intercept<&cl_icd_dispatch::function, step, references>(calls.function, #function)
#define COUNT(Object)                \
  INTERCEPT(clRetain##Object, 0, 1); \
  INTERCEPT(clRelease##Object, 0, -1)

void intercept_all(cl_icd_dispatch& calls) {
  INTERCEPT(clCreateBuffer, kAllocation, 1);
  INTERCEPT(clCreateProgramWithSource, kBuild, 1);
  INTERCEPT(clBuildProgram, kBuild, 0);
  INTERCEPT(clCreateKernelsInProgram, kBuild, 0);
  INTERCEPT(clCreateKernel, kBuild, 1);
  INTERCEPT(clCreateContext, kCommand, 1);
  INTERCEPT(clCreateCommandQueue, kCommand, 1);
  INTERCEPT(clEnqueueNDRangeKernel, kCommand | kRun, 0);
  INTERCEPT(clEnqueueCopyBuffer, kCommand | kRun, 0);
  INTERCEPT(clEnqueueFillBuffer, kCommand | kRun, 0);
  INTERCEPT(clEnqueueReadBuffer, kCommand, 0);
  INTERCEPT(clEnqueueWriteBuffer, kCommand, 0);
  INTERCEPT(clEnqueueMapBuffer, kCommand, 0);
  INTERCEPT(clEnqueueUnmapMemObject, kCommand | kRun, 0);
  INTERCEPT(clEnqueueMarkerWithWaitList, kCommand, 0);
  INTERCEPT(clEnqueueBarrierWithWaitList, kCommand, 0);
  INTERCEPT(clFlush, kCommand, 0);
  INTERCEPT(clFinish, kCommand, 0);
  INTERCEPT(clWaitForEvents, kCommand, 0);
  INTERCEPT(clCreateProgramWithBinary, kBuild, 1);
  COUNT(MemObject);
  COUNT(Event);
  COUNT(Kernel);
  COUNT(Program);
  COUNT(CommandQueue);
  COUNT(Context);

  // A read that fails leaves rubbish.
  static const auto read = calls.clEnqueueReadBuffer;
  calls.clEnqueueReadBuffer = [](cl_command_queue queue, cl_mem buffer, cl_bool blocks,
                                 size_t offset, size_t bytes, void* to, auto... rest) {
    const cl_int result = read(queue, buffer, blocks, offset, bytes, to, rest...);
    if (result != CL_SUCCESS && blocks == CL_TRUE) std::memset(to, 0xEE, bytes);
    return result;
  };
}

}  // namespace

void arm(const Fault& fault) {
  strike = {};
  failed_event = nullptr;
  armed = fault;
}

Strike disarm() {
  armed = {};
  return strike;
}

bool fails_host_allocation() { return !is_in_driver && fails(kHostAllocation, "operator new"); }

int64_t references() { return held; }

int64_t open_maps() { return mapped; }

void keep_programs(cl_context context) {
  const std::lock_guard lock(programs.mutex);
  programs.contexts.insert(context);
}

}  // namespace test::layer

void layer::replace_calls(cl_icd_dispatch& calls) {
  test::layer::count_maps_and_kernels(calls);
  test::layer::report_failed_event(calls);
  test::layer::reuse_programs(calls);
  test::layer::intercept_all(calls);
}
