#include "runtime/queue.h"

namespace scl {
namespace {

bool runs_in_order(const cl::CommandQueue& queue) {
  return queue() != nullptr &&
         (queue.getInfo<CL_QUEUE_PROPERTIES>() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
}

// Makes later commands on `next` wait for all that is on `first` now.
void chain(const cl::CommandQueue& first, const cl::CommandQueue& next) {
  std::vector<cl::Event> reached(1);
  first.enqueueMarkerWithWaitList(nullptr, reached.data());
  first.flush();
  next.enqueueBarrierWithWaitList(&reached);
}

}  // namespace

Queue::Queue(const Device& device, const Tuning& tuning, Log& log, Commands& commands,
             const cl::CommandQueue& adopted)
    : device_(device),
      tuning_(tuning),
      log_(log),
      commands_(commands),
      context_(adopted() != nullptr ? adopted.getInfo<CL_QUEUE_CONTEXT>()
                                    : cl::Context(device.handle)),
      queue_(runs_in_order(adopted)
                 ? adopted
                 : cl::CommandQueue(context_, device.handle, CL_QUEUE_PROFILING_ENABLE)),
      outer_(adopted() != nullptr ? adopted : queue_),
      compiler_(context_, device, tuning, log) {}

void Queue::begin_call() {
  accesses_before_ = commands_.accesses();
  if (outer_() != queue_()) chain(outer_, queue_);
}

void Queue::end_call() {
  const bool is_chained = outer_() != queue_();
  if (is_chained) chain(queue_, outer_);
  // Even an empty flush takes microseconds.
  if (is_chained || commands_.accesses() != accesses_before_) outer_.flush();
}

void Queue::enqueue(const cl::Kernel& kernel, const char* name, int64_t groups, int64_t threads) {
  const auto run = [&](cl::Event* event) {
    queue_.enqueueNDRangeKernel(kernel, cl::NullRange, size_t(groups * threads), size_t(threads),
                                nullptr, event);
    commands_.note_access();
  };
  log_.time_kernel(name, commands_.watch(run, log_.enabled()));
}

void Queue::copy(const Storage& to, int64_t to_byte, const Storage& from, int64_t from_byte,
                 int64_t bytes) {
  commands_.watch([&](cl::Event* event) {
    queue_.enqueueCopyBuffer(from->block.buffer, to->block.buffer, size_t(from_byte),
                             size_t(to_byte), size_t(bytes), nullptr, event);
    commands_.note_access();
  });
}

void Queue::zero(const Storage& storage, std::optional<int64_t> bytes) {
  commands_.watch([&](cl::Event* event) {
    queue_.enqueueFillBuffer(storage->block.buffer, cl_uint{0}, 0,
                             size_t(bytes.value_or(storage->bytes)), nullptr, event);
  });
}

int64_t Queue::local_bytes() {
  if (!local_bytes_) {
    const int64_t wanted = tuning_.local_bytes;
    const bool works = wanted <= device_.local_bytes ||
                       (device_.nvidia_generation > 0 && runs_with_local_bytes(wanted));
    local_bytes_ = works ? wanted : device_.local_bytes;
  }
  return *local_bytes_;
}

// NVIDIA's driver reports 48 KB, yet runs kernels that declare all that the chip has. That is not
// documented, so it is tried before it is relied on.
bool Queue::runs_with_local_bytes(int64_t bytes) {
  const int64_t words = bytes / 4;
  cl_uint sum = 0;
  try {
    const cl::Buffer result(context_, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, sizeof sum, &sum);
    launch(program("probe_local.cl", Defines().with("WORDS", words), 256), "probe_local", 1,
           result);
    queue_.enqueueReadBuffer(result, CL_TRUE, 0, sizeof sum, &sum);
  } catch (const cl::Error&) {
    return false;
  } catch (const Error&) {
    return false;
  }
  return sum == cl_uint(words * (words - 1) / 2);
}

}  // namespace scl
