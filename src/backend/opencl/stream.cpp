#include "backend/opencl/stream.h"

#include <utility>

#include "backend/opencl/module.h"

namespace scl::opencl {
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

class OpenClEvent final : public Event {
 public:
  OpenClEvent(cl::Event event, Commands& commands)
      : event_(std::move(event)), commands_(commands) {}

  void wait() override {
    checked([&] {
      event_.wait();
      commands_.check();
    });
  }

  // A command that has failed has a negative status.
  bool has_ended() override {
    return checked(
        [&] { return event_.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() <= CL_COMPLETE; });
  }

  std::optional<int64_t> nanoseconds() override {
    return checked([&]() -> std::optional<int64_t> {
      event_.wait();
      const cl::CommandQueue queue = event_.getInfo<CL_EVENT_COMMAND_QUEUE>();
      if ((queue.getInfo<CL_QUEUE_PROPERTIES>() & CL_QUEUE_PROFILING_ENABLE) == 0) return {};
      return event_.getProfilingInfo<CL_PROFILING_COMMAND_END>() -
             event_.getProfilingInfo<CL_PROFILING_COMMAND_START>();
    });
  }

 private:
  cl::Event event_;
  Commands& commands_;
};

}  // namespace

OpenClStream::OpenClStream(const cl::Context& context, const Device& device,
                           const cl::CommandQueue& adopted)
    : context_(context),
      queue_(runs_in_order(adopted)
                 ? adopted
                 : cl::CommandQueue(context, handle_of(device), CL_QUEUE_PROFILING_ENABLE)),
      outer_(adopted() != nullptr ? adopted : queue_),
      commands_(device),
      // PoCL aborts if it finds no memory for a buffer at its first use. With this flag it
      // allocates at once, and reports a failure.
      buffer_flags_(CL_MEM_READ_WRITE |
                    (device.kind == SCL_DEVICE_CPU ? CL_MEM_ALLOC_HOST_PTR : 0)) {}

OpenClStream::~OpenClStream() {
  unmap_dropped();
  clFinish(queue_());
}

void OpenClStream::begin_call() {
  if (outer_() != queue_()) checked([&] { chain(outer_, queue_); });
}

void OpenClStream::end_call(bool has_work) {
  checked([&] {
    const bool is_chained = outer_() != queue_();
    if (is_chained) chain(queue_, outer_);
    // Even an empty flush takes microseconds.
    if (is_chained || has_work) outer_.flush();
  });
}

std::unique_ptr<Event> OpenClStream::launch(const Launch& launch, bool is_timed) {
  const auto& own = static_cast<const OpenClKernel&>(launch.kernel);
  own.set_arguments(launch.arguments, launch.argument_count);
  const cl::Kernel& kernel = own.handle;
  const auto width = size_t(launch.threads);
  const size_t threads = size_t(launch.groups) * width;
  const auto enqueue = [&](cl::Event* event) {
    if (launch.all_groups == 0) {
      queue_.enqueueNDRangeKernel(kernel, cl::NullRange, threads, width, nullptr, event);
    } else {
      // Some drivers keep offsets in 32 bits, so these count groups. See GROUP in common.cl.
      queue_.enqueueNDRangeKernel(kernel,
                                  {0, size_t(launch.first_group), size_t(launch.all_groups)},
                                  {threads, 1, 1}, {width, 1, 1}, nullptr, event);
    }
  };
  cl::Event event = checked([&] { return commands_.watch(enqueue, is_timed); });
  return is_timed ? std::make_unique<OpenClEvent>(std::move(event), commands_) : nullptr;
}

void OpenClStream::copy(const Buffer& to, int64_t to_offset, const Buffer& from,
                        int64_t from_offset, int64_t bytes) {
  checked([&] {
    enqueue_copy(OpenClBuffer::of(to).memory, to_offset, OpenClBuffer::of(from).memory, from_offset,
                 bytes);
  });
}

void OpenClStream::zero(const Buffer& buffer, int64_t bytes) {
  checked([&] {
    commands_.watch([&](cl::Event* event) {
      queue_.enqueueFillBuffer(OpenClBuffer::of(buffer).memory, cl_uint{0}, 0, size_t(bytes),
                               nullptr, event);
    });
  });
}

void OpenClStream::write(const Buffer& to, int64_t offset, const void* data, int64_t bytes) {
  checked([&] { enqueue_write(to, offset, data, bytes, true); });
}

void OpenClStream::read(void* data, const Buffer& from, int64_t offset, int64_t bytes) {
  checked([&] {
    enqueue_read(data, from, offset, bytes, true);
    commands_.check();
  });
}

std::shared_ptr<std::byte> OpenClStream::pin(int64_t bytes) try {
  return map_buffer({cl::Buffer(context_, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, size_t(bytes)),
                     {0, bytes, true}});
} catch (const cl::Error&) {
  return nullptr;
}

std::unique_ptr<Event> OpenClStream::start_write(const Buffer& to, int64_t offset,
                                                 const void* pinned, int64_t bytes) {
  return checked([&] { return started(enqueue_write(to, offset, pinned, bytes, false)); });
}

std::unique_ptr<Event> OpenClStream::start_read(void* pinned, const Buffer& from, int64_t offset,
                                                int64_t bytes) {
  return checked([&] { return started(enqueue_read(pinned, from, offset, bytes, false)); });
}

std::shared_ptr<std::byte> OpenClStream::map(const Buffer& buffer, const Region& region) {
  settle();
  return checked([&] {
    const OpenClBuffer& own = OpenClBuffer::of(buffer);
    Mapping wanted{own.memory, region};
    if (own.is_closed_to_host) {
      wanted = {open_copy(own, region.first, region.bytes)->memory,
                {0, region.bytes, region.is_written},
                region.is_written ? own.memory : cl::Buffer(),
                region.first};
    }
    std::shared_ptr<std::byte> data = map_buffer(wanted);
    commands_.check();
    return data;
  });
}

void OpenClStream::settle() {
  unmap_dropped();
  if (refusal_) throw DriverError(*std::exchange(refusal_, std::nullopt));
}

std::unique_ptr<Event> OpenClStream::record() {
  settle();
  return checked([&] {
    cl::Event marker;
    queue_.enqueueMarkerWithWaitList(nullptr, &marker);
    return started(std::move(marker));
  });
}

void OpenClStream::finish() {
  checked([&] {
    queue_.finish();
    commands_.check();
  });
}

std::unique_ptr<OpenClBuffer> OpenClStream::allocate(int64_t bytes) try {
  auto buffer =
      std::make_unique<OpenClBuffer>(cl::Buffer(context_, buffer_flags_, size_t(bytes)), bytes);
  // Drivers allocate at first use. Use it now, so that no operation fails halfway.
  commands_.watch([&](cl::Event* event) {
    queue_.enqueueFillBuffer(buffer->memory, cl_uchar{0}, 0, 1, nullptr, event);
  });
  return buffer;
} catch (const cl::Error& error) {
  if (driver_error(error).is_out_of_memory || error.err() == CL_OUT_OF_RESOURCES) return nullptr;
  throw driver_error(error);
}

void OpenClStream::enqueue_copy(const cl::Buffer& to, int64_t to_offset, const cl::Buffer& from,
                                int64_t from_offset, int64_t bytes) {
  commands_.watch([&](cl::Event* event) {
    queue_.enqueueCopyBuffer(from, to, size_t(from_offset), size_t(to_offset), size_t(bytes),
                             nullptr, event);
  });
}

cl::Event OpenClStream::enqueue_write(const Buffer& to, int64_t offset, const void* data,
                                      int64_t bytes, bool blocks) {
  settle();
  const OpenClBuffer& own = OpenClBuffer::of(to);
  if (own.is_closed_to_host) {
    const std::unique_ptr<OpenClBuffer> open = open_buffer(bytes);
    cl::Event written = enqueue_write(*open, 0, data, bytes, blocks);
    enqueue_copy(own.memory, offset, open->memory, 0, bytes);
    return written;
  }
  const auto enqueue = [&](cl::Event* event) {
    queue_.enqueueWriteBuffer(own.memory, cl_bool(blocks), size_t(offset), size_t(bytes), data,
                              nullptr, event);
  };
  return commands_.watch(enqueue, !blocks);
}

cl::Event OpenClStream::enqueue_read(void* data, const Buffer& from, int64_t offset, int64_t bytes,
                                     bool blocks) {
  settle();
  const OpenClBuffer& own = OpenClBuffer::of(from);
  if (own.is_closed_to_host)
    return enqueue_read(data, *open_copy(own, offset, bytes), 0, bytes, blocks);
  const auto enqueue = [&](cl::Event* event) {
    queue_.enqueueReadBuffer(own.memory, cl_bool(blocks), size_t(offset), size_t(bytes), data,
                             nullptr, event);
  };
  return commands_.watch(enqueue, !blocks);
}

// Without a flush, the command might not start until someone waits for it.
std::unique_ptr<Event> OpenClStream::started(cl::Event event) {
  queue_.flush();
  return std::make_unique<OpenClEvent>(std::move(event), commands_);
}

// These carry data between the host and a buffer that is closed to it. That is a part of mapping
// it, which may come after the call has begun to write, so it fails as a command does.
std::unique_ptr<OpenClBuffer> OpenClStream::open_buffer(int64_t bytes) {
  std::unique_ptr<OpenClBuffer> open = allocate(bytes);
  if (open == nullptr) {
    throw driver_error(
        {CL_MEM_OBJECT_ALLOCATION_FAILURE, "copying a buffer that the host may not access"});
  }
  return open;
}

std::unique_ptr<OpenClBuffer> OpenClStream::open_copy(const Buffer& closed, int64_t offset,
                                                      int64_t bytes) {
  std::unique_ptr<OpenClBuffer> open = open_buffer(bytes);
  copy(*open, 0, closed, offset, bytes);
  return open;
}

std::shared_ptr<std::byte> OpenClStream::map_buffer(const Mapping& wanted) {
  Mapping& mapping = mappings_.emplace_back(wanted);
  const std::shared_ptr<Mapping> held(&mapping, [this](Mapping* dropped) {
    dropped->is_dropped = true;
    unmap_dropped();
  });
  commands_.watch([&](cl::Event* event) {
    const auto [first, bytes, is_written] = mapping.region;
    mapping.data = queue_.enqueueMapBuffer(mapping.buffer, CL_TRUE,
                                           CL_MAP_READ | (is_written ? CL_MAP_WRITE : 0),
                                           size_t(first), size_t(bytes), nullptr, event);
  });
  return {held, static_cast<std::byte*>(mapping.data)};
}

void OpenClStream::unmap_dropped() noexcept {
  mappings_.remove_if([&](Mapping& mapping) { return mapping.is_dropped && unmap(mapping); });
}

// Returns false if it is still mapped. A late copy could overwrite newer data, so the copy back is
// tried only once.
bool OpenClStream::unmap(Mapping& mapping) noexcept {
  if (mapping.data == nullptr) return true;
  const cl::Buffer origin = std::move(mapping.origin);
  try {
    commands_.watch([&](cl::Event* event) {
      queue_.enqueueUnmapMemObject(mapping.buffer, mapping.data, nullptr, event);
      mapping.data = nullptr;
    });
    if (origin() != nullptr) {
      enqueue_copy(origin, mapping.origin_first, mapping.buffer, 0, mapping.region.bytes);
    }
  } catch (const cl::Error& error) {
    refusal_ = driver_error(error);
  } catch (const std::bad_alloc&) {
    refusal_ = driver_error({CL_OUT_OF_HOST_MEMORY, "unmapping"});
  }
  return mapping.data == nullptr;
}

}  // namespace scl::opencl
