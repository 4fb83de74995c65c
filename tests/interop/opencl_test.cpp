// The library within a program that has its own OpenCL queue and buffers.
#define CL_TARGET_OPENCL_VERSION 120
#include <sortcl/opencl.h>

#include <chrono>
#include <future>
#include <thread>

#include "support/oracle.h"
#include "support/setups.h"

namespace test {
namespace {

template <class Object>
using Owned = std::shared_ptr<std::remove_pointer_t<Object>>;

void cl_ok(cl_int code) {
  if (code != CL_SUCCESS) throw std::runtime_error("OpenCL error " + std::to_string(code));
}

template <class Value>
Value queue_fact(cl_command_queue queue, cl_command_queue_info fact) {
  Value value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): some facts are handles
  cl_ok(clGetCommandQueueInfo(queue, fact, sizeof(Value), &value, nullptr));
  return value;
}

Owned<cl_command_queue> queue_of(scl_context context) {
  cl_command_queue queue = nullptr;
  ok(scl_context_to_cl(&queue, context));
  return {queue, clReleaseCommandQueue};
}

// The caller's side: a context and a queue of its own, which the library adopts.
struct Caller {
  Caller(cl_device_id device, cl_command_queue_properties properties)
      : cl(clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr), clReleaseContext),
        queue(clCreateCommandQueue(cl.get(), device, properties, nullptr), clReleaseCommandQueue) {
    scl_context handle = nullptr;
    ok(scl_context_from_cl(&handle, queue.get()));
    context.reset(handle, scl_context_release);
  }

  Owned<cl_mem> buffer(Data data, cl_mem_flags flags = CL_MEM_READ_WRITE) const {
    cl_int code = 0;
    cl_mem memory = clCreateBuffer(cl.get(), flags | CL_MEM_COPY_HOST_PTR, data.bytes.size(),
                                   data.bytes.data(), &code);
    cl_ok(code);
    return {memory, clReleaseMemObject};
  }

  Array wrap(const Owned<cl_mem>& memory) const {
    Array array;
    ok(scl_array_from_cl(array.out(), context.get(), memory.get(), SCL_U32));
    return array;
  }

  Data read(cl_mem memory, int64_t count, size_t offset = 0) const {
    Data data(SCL_U32, {count});
    cl_ok(clEnqueueReadBuffer(queue.get(), memory, CL_TRUE, offset, data.bytes.size(),
                              data.bytes.data(), 0, nullptr, nullptr));
    return data;
  }

  Owned<cl_context> cl;
  Owned<cl_command_queue> queue;
  Owned<scl_context> context;
};

Owned<cl_mem> sub_buffer(const Owned<cl_mem>& parent, size_t first, size_t count,
                         cl_mem_flags flags = 0) {
  const cl_buffer_region region{first * 4, count * 4};
  cl_int code = 0;
  cl_mem memory =
      clCreateSubBuffer(parent.get(), flags, CL_BUFFER_CREATE_TYPE_REGION, &region, &code);
  cl_ok(code);
  return {memory, clReleaseMemObject};
}

class OpenCl : public SetupTest {
 protected:
  void SetUp() override {
    if (std::getenv("SORTCL_TEST_CUDA") != nullptr) GTEST_SKIP() << "a CUDA context has no queue";
    SetupTest::SetUp();
  }

  cl_device_id device() const {
    return queue_fact<cl_device_id>(queue_of(context()).get(), CL_QUEUE_DEVICE);
  }

  const ScopedVariable engine_{"SORTCL_ENGINE",
                               GetParam().engine == Setup::kKernels ? "kernels" : ""};
  const Data keys_ = generate(SCL_U32, {900}, Fill::kUniformBits);
  const Data sorted_ = take_along(keys_, sorted_positions(keys_, {}), 0);
};

// Completes an event a little later, as a slow producer would.
std::future<void> complete_soon(cl_event event) {
  return std::async(std::launch::async, [event] {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    clSetUserEventStatus(event, CL_COMPLETE);
  });
}

TEST_P(OpenCl, ACallRunsBetweenTheCallersCommandsOnAnyQueue) {
  for (const cl_command_queue_properties properties : {0, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE}) {
    const Caller caller(device(), properties);
    EXPECT_EQ(queue_of(caller.context.get()), caller.queue);
    const auto memory = caller.buffer(Data(SCL_U32, {900}));
    Array array = caller.wrap(memory);
    ok(scl_sort(array.out(), array, 0, SCL_ASCENDING, SCL_INTO));  // so the next compiles nothing

    cl_event gate = clCreateUserEvent(caller.cl.get(), nullptr);
    cl_ok(clEnqueueWriteBuffer(caller.queue.get(), memory.get(), CL_FALSE, 0, 3600,
                               keys_.bytes.data(), 1, &gate, nullptr));
    std::future<void> opened = complete_soon(gate);
    ok(scl_sort(array.out(), array, 0, SCL_ASCENDING, SCL_INTO));
    EXPECT_TRUE(same(caller.read(memory.get(), 900), sorted_)) << properties;
    opened.get();
    clReleaseEvent(gate);
  }
}

// The kernels are held back until the end, so no wait could end in any other way.
TEST_P(OpenCl, AnInterruptEndsAWaitForKernelsWhichRunOn) {
  if (GetParam().engine != Setup::kKernels) return;
  const Caller caller(device(), 0);
  Array array = Array(caller.context.get(), SCL_U32, {1 << 20}).view(0, {900}, {1});
  ok(scl_array_write(array, keys_.bytes.data(), 3600));
  cl_event gate = clCreateUserEvent(caller.cl.get(), nullptr);
  cl_ok(clEnqueueBarrierWithWaitList(caller.queue.get(), 1, &gate, nullptr));
  ok(scl_sort(array.out(), array, 0, SCL_ASCENDING, SCL_INTO));

  Data own = keys_;
  Array wrapped;
  ok(scl_array_wrap_host(wrapped.out(), caller.context.get(), own.bytes.data(), 3600, SCL_U32,
                         nullptr, nullptr));
  const std::function<scl_status()> waits[] = {
      [&] { return scl_context_sync(caller.context.get()); },
      [&] { return scl_array_read(own.bytes.data(), 3600, array); },
      [&] { return scl_array_write(array, own.bytes.data(), 3600); },
      [&] { return scl_sort(wrapped.out(), wrapped, 0, SCL_ASCENDING, SCL_INTO); }};
  for (const auto& wait : waits) {
    int flag = 0;
    const auto sender = std::async(std::launch::async, [&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
      __atomic_store_n(&flag, 1, __ATOMIC_RELAXED);
    });
    scl_set_interrupt_flag(&flag);
    EXPECT_EQ(wait(), SCL_ERR_CANCELLED);
    scl_set_interrupt_flag(nullptr);
  }
  EXPECT_TRUE(same(own, keys_));
  clSetUserEventStatus(gate, CL_COMPLETE);
  clReleaseEvent(gate);
  EXPECT_TRUE(same(array.read(), sorted_));
}

TEST_P(OpenCl, EventsOrderACallWithAnotherQueue) {
  const Caller caller(device(), 0);
  const Owned<cl_command_queue> other(clCreateCommandQueue(caller.cl.get(), device(), 0, nullptr),
                                      clReleaseCommandQueue);
  const auto memory = caller.buffer(Data(SCL_U32, {900}));
  Array array = caller.wrap(memory);
  ok(scl_sort(array.out(), array, 0, SCL_ASCENDING, SCL_INTO));
  ok(scl_context_sync(caller.context.get()));

  cl_event gate = clCreateUserEvent(caller.cl.get(), nullptr);
  cl_event written = nullptr;
  cl_event done = nullptr;
  cl_ok(clEnqueueWriteBuffer(other.get(), memory.get(), CL_FALSE, 0, 3600, keys_.bytes.data(), 1,
                             &gate, &written));
  cl_ok(clFlush(other.get()));
  std::future<void> opened = complete_soon(gate);
  ok(scl_context_wait_for_cl(caller.context.get(), &written, 1));
  ok(scl_sort(array.out(), array, 0, SCL_ASCENDING, SCL_INTO));
  ok(scl_context_record_cl(&done, caller.context.get()));
  Data result(SCL_U32, {900});
  cl_ok(clEnqueueReadBuffer(other.get(), memory.get(), CL_TRUE, 0, 3600, result.bytes.data(), 1,
                            &done, nullptr));
  EXPECT_TRUE(same(result, sorted_));
  EXPECT_TRUE(refused(scl_context_wait_for_cl(context(), &done, 1), SCL_ERR_ARGUMENT,
                      "events[0] belongs to another cl_context"));
  opened.get();
  for (cl_event event : {gate, written, done}) clReleaseEvent(event);
}

TEST_P(OpenCl, ArraysKeepWhatTheCallerHasReleased) {
  Array array;
  {
    const Caller caller(device(), 0);
    array = caller.wrap(caller.buffer(keys_));
  }
  ok(scl_sort(array.out(), array, 0, SCL_ASCENDING, SCL_INTO));
  EXPECT_TRUE(same(array.read(), sorted_));
}

TEST_P(OpenCl, ABufferThatWasHandedOutIsNeverReused) {
  const Caller caller(device(), 0);
  cl_mem memory = nullptr;
  size_t offset = 0;
  ok(scl_array_to_cl(&memory, &offset, Array(caller.context.get(), keys_).view(5, {895}, {1})));
  const Array next(caller.context.get(), sorted_);
  EXPECT_EQ(offset, 20U);
  EXPECT_TRUE(same(caller.read(memory, 900), keys_));
  cl_ok(clReleaseMemObject(memory));
}

TEST_P(OpenCl, WrapsOfOneBufferAreOneMemory) {
  const Caller caller(device(), 0);
  const Data before = generate(SCL_U32, {4096}, Fill::kUniformBits, 2);
  const auto parent = caller.buffer(before);
  const Array whole = caller.wrap(parent);
  const Array part = caller.wrap(sub_buffer(parent, 1024, 900));
  const Array keys(caller.context.get(), keys_);

  Array shifted = whole.view(1025, {900}, {1});
  EXPECT_TRUE(refused(scl_sort(shifted.out(), part, 0, SCL_ASCENDING, SCL_INTO), SCL_ERR_ARGUMENT,
                      "shares elements"));
  for (const int64_t offset : {-1, 1}) {
    const int64_t count = 900;
    Array beyond;
    EXPECT_TRUE(refused(scl_array_view(beyond.out(), part, offset, 1, &count, nullptr),
                        SCL_ERR_ARGUMENT, "which has 900"));
  }

  Array same_place = caller.wrap(parent).view(1024, {900}, {1});
  ok(scl_sort_by_key(nullptr, same_place.out(), keys, part, 0, SCL_ASCENDING, SCL_INTO));
  const Data moved =
      take_along(gather_view(before, 1024, {900}, {1}), sorted_positions(keys_, {}), 0);
  EXPECT_TRUE(same(caller.read(parent.get(), 4096), scatter_view(before, 1024, {1}, moved)));

  cl_mem own = nullptr;
  size_t offset = 0;
  ok(scl_array_to_cl(&own, &offset, keys));
  Array again = caller.wrap({own, clReleaseMemObject}).view(1, {900}, {1});
  EXPECT_TRUE(refused(scl_sort(again.out(), keys, 0, SCL_ASCENDING, SCL_INTO), SCL_ERR_ARGUMENT,
                      "shares elements"));
}

TEST_P(OpenCl, ABufferMayEndInPartOfAnElement) {
  const Caller caller(device(), 0);
  EXPECT_EQ(caller.wrap(caller.buffer(Data(SCL_U8, {11}))).read().size(), 2);
}

TEST_P(OpenCl, ABuffersFlagsAreRespected) {
  const Caller caller(device(), 0);
  for (const cl_mem_flags flags :
       {CL_MEM_HOST_NO_ACCESS, CL_MEM_HOST_READ_ONLY, CL_MEM_HOST_WRITE_ONLY}) {
    Array array = caller.wrap(caller.buffer(Data(SCL_U32, {903}), flags)).view(3, {900}, {1});
    array.write(keys_);
    ok(scl_sort(array.out(), array, 0, SCL_ASCENDING, SCL_INTO));
    EXPECT_TRUE(same(array.read(), sorted_)) << flags;
  }
  for (const auto& memory : {caller.buffer(keys_, CL_MEM_READ_ONLY),
                             sub_buffer(caller.buffer(keys_), 0, 900, CL_MEM_READ_ONLY)}) {
    Array array = caller.wrap(memory).view(0, {900}, {1});
    EXPECT_TRUE(refused(scl_sort(array.out(), array, 0, SCL_ASCENDING, SCL_INTO), SCL_ERR_ARGUMENT,
                        "out wraps a CL_MEM_READ_ONLY"));
    Array out;
    ok(scl_sort(out.out(), array, 0, SCL_ASCENDING, 0));
    EXPECT_TRUE(same(out.read(), sorted_));
  }
}

TEST_P(OpenCl, ASubBufferOutlivesItsParentsHandle) {
  const Caller caller(device(), 0);
  const Data whole = generate(SCL_U32, {2048}, Fill::kUniformBits);
  const auto half = sub_buffer(caller.buffer(whole), 1024, 1024);
  Array array = caller.wrap(half);
  ok(scl_sort(array.out(), array, 0, SCL_ASCENDING, SCL_INTO));
  const Data keys = slice_along(whole, 0, 1024, 1024);
  EXPECT_TRUE(same(array.read(), take_along(keys, sorted_positions(keys, {}), 0)));
}

TEST_P(OpenCl, AWarmCallIntoTheCallersBuffersAllocatesNothing) {
  const Caller caller(device(), 0);
  const Array in = caller.wrap(caller.buffer(keys_));
  Array out = caller.wrap(caller.buffer(keys_));
  Array top = caller.wrap(caller.buffer(Data(SCL_U32, {10})));
  Array indices = caller.wrap(caller.buffer(Data(SCL_U32, {10})));
  uint64_t allocations[2] = {};
  for (uint64_t& count : allocations) {
    ok(scl_sort(out.out(), in, 0, SCL_ASCENDING, SCL_INTO));
    ok(scl_topk(top.out(), indices.out(), in, 10, 0, SCL_ASCENDING, SCL_INTO));
    ok(scl_context_memory(&count, caller.context.get(), SCL_MEMORY_ALLOCATIONS));
  }
  EXPECT_EQ(allocations[1], allocations[0]);
  EXPECT_TRUE(same(out.read(), sorted_));
  EXPECT_TRUE(same(top.read(), slice_along(sorted_, 0, 0, 10)));
}

TEST_P(OpenCl, AQueueWithoutProfilingStillLogs) {
  const Caller caller(device(), 0);
  std::string log;
  const auto append = [](const char* line, void* to) {
    static_cast<std::string*>(to)->append(line);
  };
  ok(scl_context_set_log(caller.context.get(), append, &log));
  Array array(caller.context.get(), keys_);
  ok(scl_sort(array.out(), array, 0, SCL_ASCENDING, SCL_INTO));
  EXPECT_EQ(log.find("not timed") != std::string::npos, GetParam().engine == Setup::kKernels);
  EXPECT_NE(log.find("in all: "), std::string::npos) << log;
}

TEST_P(OpenCl, ASubDeviceServes) {
  const cl_device_partition_property one_unit[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1,
                                                   CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0};
  // It is never released, as PoCL's threads still use it after the queue has finished.
  static auto& parts = *new std::map<cl_device_id, cl_device_id>;
  cl_device_id& part = parts[device()];
  if (part == nullptr && clCreateSubDevices(device(), one_unit, 1, &part, nullptr) != CL_SUCCESS) {
    GTEST_SKIP() << "this device cannot be divided";
  }
  const Caller caller(part, 0);
  Array array(caller.context.get(), keys_);
  ok(scl_sort(array.out(), array, 0, SCL_ASCENDING, SCL_INTO));
  EXPECT_TRUE(same(array.read(), sorted_));
}

TEST_P(OpenCl, WrongObjectsAreRefused) {
  const Caller caller(device(), 0);
  scl_context adopted = nullptr;
  EXPECT_TRUE(refused(scl_context_from_cl(&adopted, nullptr), SCL_ERR_ARGUMENT, "queue is NULL"));

  Array array;
  const auto wrap = [&](scl_context owner, const Owned<cl_mem>& memory) {
    return scl_array_from_cl(array.out(), owner, memory.get(), SCL_U32);
  };
  scl_context own = caller.context.get();
  EXPECT_TRUE(refused(wrap(own, nullptr), SCL_ERR_ARGUMENT, "memory is NULL"));
  EXPECT_TRUE(
      refused(wrap(context(), caller.buffer(keys_)), SCL_ERR_ARGUMENT, "another cl_context"));
  EXPECT_TRUE(
      refused(wrap(own, caller.buffer(keys_, CL_MEM_WRITE_ONLY)), SCL_ERR_ARGUMENT, "WRITE_ONLY"));
  EXPECT_TRUE(
      refused(wrap(Context(kHost), caller.buffer(keys_)), SCL_ERR_NOT_SUPPORTED, "host device"));

  uint32_t key = 0;
  cl_mem memory = nullptr;
  size_t offset = 0;
  ok(scl_array_wrap_host(array.out(), own, &key, 4, SCL_U32, nullptr, nullptr));
  EXPECT_TRUE(refused(scl_array_to_cl(&memory, &offset, array), SCL_ERR_ARGUMENT, "wraps host"));
}

RUN_ON(OpenCl, kMappedHost, kKernels);

}  // namespace
}  // namespace test
