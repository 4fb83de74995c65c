// An OpenCL device's in-order queue, and kernel launches on it.
#pragma once

#include <optional>
#include <type_traits>

#include "runtime/compiler.h"
#include "runtime/pool.h"

namespace scl {

// Dense elements in a buffer. A kernel takes one as a pointer and an offset: see SPAN in common.cl.
struct Span {
  Storage storage;  // null for "none"
  int64_t offset = 0;

  bool operator==(const Span& other) const {
    return storage == other.storage && offset == other.offset;
  }
};

class Queue {
 public:
  // `adopted` is the caller's queue, or null.
  Queue(const Device& device, const Tuning& tuning, Log& log, Commands& commands,
        const cl::CommandQueue& adopted);

  const cl::CommandQueue& handle() const { return queue_; }

  // The queue that the caller sees. Where that runs out of order, the work goes to one of our own,
  // and these two put each call between the caller's earlier and later commands.
  const cl::CommandQueue& outer() const { return outer_; }
  void begin_call();
  void end_call();

  Program& program(const char* file, const Defines& defines, int64_t threads,
                   int64_t registers = 0) {
    return compiler_.program(file, defines, threads, registers);
  }

  // Keeps something that another library has built for this queue, and drops it with the queue.
  std::shared_ptr<void>& attachment() { return attachment_; }

  // How much local memory one kernel may declare.
  int64_t local_bytes();

  template <class... Arguments>
  void launch(Program& program, const char* name, int64_t groups, const Arguments&... arguments) {
    cl::Kernel& kernel = program.kernels.at(name);
    cl_uint index = 0;
    (set_argument(kernel, index, arguments), ...);
    enqueue(kernel, name, groups, program.threads);
  }

  void copy(const Storage& to, int64_t to_byte, const Storage& from, int64_t from_byte,
            int64_t bytes);

  // Clears the first `bytes` of scratch, or all of it. They are a multiple of 4.
  void zero(const Storage& storage, std::optional<int64_t> bytes = {});

 private:
  template <class Value>
  static void set_argument(cl::Kernel& kernel, cl_uint& index, const Value& value) {
    static_assert(std::is_trivially_copyable_v<Value>);
    kernel.setArg(index++, sizeof value, &value);
  }
  static void set_argument(cl::Kernel& kernel, cl_uint& index, const cl::Buffer& buffer) {
    kernel.setArg(index++, buffer);
  }
  static void set_argument(cl::Kernel& kernel, cl_uint& index, const Storage& storage) {
    set_argument(kernel, index, storage != nullptr ? storage->block.buffer : cl::Buffer());
  }
  static void set_argument(cl::Kernel& kernel, cl_uint& index, const Span& span) {
    set_argument(kernel, index, span.storage);
    set_argument(kernel, index, span.offset);
  }

  void enqueue(const cl::Kernel& kernel, const char* name, int64_t groups, int64_t threads);
  bool runs_with_local_bytes(int64_t bytes);

  const Device& device_;
  const Tuning& tuning_;
  Log& log_;
  Commands& commands_;
  cl::Context context_;
  cl::CommandQueue queue_;
  cl::CommandQueue outer_;
  Compiler compiler_;
  uint64_t accesses_before_ = 0;  // this call
  std::optional<int64_t> local_bytes_;
  std::shared_ptr<void> attachment_;
};

}  // namespace scl
