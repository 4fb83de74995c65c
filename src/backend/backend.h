// The seam between the library and a device's driver. Nothing above it names a driver's types.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "backend/device.h"
#include "core/error.h"

namespace scl {

// A call into a driver failed. It holds no string, so it can be thrown when memory has run out.
struct DriverError {
  const char* driver;
  const char* step;
  int code;
  bool is_out_of_memory;

  Error as_error() const {
    return {is_out_of_memory ? SCL_ERR_NO_MEMORY : SCL_ERR_DEVICE,
            concat(step, is_out_of_memory ? " ran out of memory" : " failed", " (", driver,
                   " error ", code, ")")};
  }
};

// The bytes of a buffer that the host needs.
struct Region {
  int64_t first, bytes;
  bool is_written;
};

// One allocation, on the host or on a device.
struct Buffer {
  Buffer() = default;
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  virtual ~Buffer() = default;

  // A driver may keep a buffer's bytes elsewhere than in the host memory that backs it.
  bool is_at_address() const { return handle == address; }

  int64_t bytes = 0;
  void* handle = nullptr;        // what a kernel is given for it
  std::byte* address = nullptr;  // where it has one, so that two wraps of it can be recognised
  bool is_on_host = false;       // then the host uses `address` directly, and kernels cannot
  bool is_lent = false;          // by the caller's allocator, to which it goes back after each use
};

// Returns null if there is no room.
std::unique_ptr<Buffer> allocate_on_host(int64_t bytes);

// A point in a stream's work.
class Event {
 public:
  virtual ~Event() = default;

  // Also reports any fault in the work up to this point.
  virtual void wait() = 0;

  // Whether wait() would return at once.
  virtual bool has_ended() = 0;

  // Waits for a timed launch, and says how long it ran, if the stream can tell.
  virtual std::optional<int64_t> nanoseconds() = 0;
};

// One kernel of a module. Only its own back end knows what is in it.
class Kernel {
 public:
  virtual ~Kernel() = default;
};

constexpr size_t kMostKernelArguments = 40;

struct KernelArgument {
  const void* data;
  size_t bytes;
  const Buffer* buffer;  // if `data` is the handle of one
};

struct Launch {
  const Kernel& kernel;
  int64_t groups, threads;
  const KernelArgument* arguments;
  size_t argument_count;
  int64_t first_group = 0, all_groups = 0;  // of a launch that is made in parts; otherwise 0
};

// The OpenCL C of one kernel file, with its macros and its includes in place.
struct KernelSource {
  const char* file;
  std::string text;
  int64_t registers;                                  // the limit for each thread on NVIDIA, or 0
  bool is_dependent = false, keeps_compiler = false;  // as in Tuning
  const char* language = "CL1.2";
  bool needs_optimiser = false;      // Clang's, which Mesa otherwise leaves off
  bool has_large_registers = false;  // Intel's 256 to a thread, with half as many threads
};

// The compiled kernels of one source. Any stream of its back end can launch them.
class Module {
 public:
  using Binary = std::vector<unsigned char>;

  virtual ~Module() = default;

  virtual const Kernel& kernel(std::string_view name) const = 0;

  // The largest work-group that all of its kernels can run in.
  virtual int64_t largest_group() const = 0;

  // What Backend::load takes. It is empty if the driver gives none.
  virtual Binary binary() const = 0;
};

// Runs commands on a device, each after those that came before it. Offsets count bytes.
class Stream {
 public:
  virtual ~Stream() = default;

  // These enclose the commands of one call of the library, and order them with the caller's own.
  virtual void begin_call() = 0;
  virtual void end_call(bool has_work) = 0;

  // Returns null unless the launch `is_timed`.
  virtual std::unique_ptr<Event> launch(const Launch& launch, bool is_timed) = 0;

  virtual void copy(const Buffer& to, int64_t to_offset, const Buffer& from, int64_t from_offset,
                    int64_t bytes) = 0;

  // Clears the first `bytes`, which are a multiple of 4.
  virtual void zero(const Buffer& buffer, int64_t bytes) = 0;

  // When these return, `data` is the caller's again. Reading reports faults, as finish() does.
  virtual void write(const Buffer& to, int64_t offset, const void* data, int64_t bytes) = 0;
  virtual void read(void* data, const Buffer& from, int64_t offset, int64_t bytes) = 0;

  // Pinned host memory, which the device copies several times as fast as pageable memory. It is
  // null if there is none to be had.
  virtual std::shared_ptr<std::byte> pin(int64_t bytes) = 0;

  // These return at once. `pinned` is in use until the event.
  virtual std::unique_ptr<Event> start_write(const Buffer& to, int64_t offset, const void* pinned,
                                             int64_t bytes) = 0;
  virtual std::unique_ptr<Event> start_read(void* pinned, const Buffer& from, int64_t offset,
                                            int64_t bytes) = 0;

  // Waits, and lets the host use the region until the pointer to its first byte is dropped.
  virtual std::shared_ptr<std::byte> map(const Buffer& buffer, const Region& region) = 0;

  // Dropping a mapped pointer cannot fail. If the driver refused to take the memory back, this
  // tries again, and reports that refusal once.
  virtual void settle() = 0;

  // Returns an event that follows all of the commands so far.
  virtual std::unique_ptr<Event> record() = 0;

  // Waits for all of the commands so far, and reports any fault among them.
  virtual void finish() = 0;

  // Whether the present call's commands are being recorded in a CUDA graph, and not run. Nothing
  // that waits is then possible.
  virtual bool is_capturing() const { return false; }

  void require_no_capture(const char* deed = "waits for the device") const {
    if (is_capturing()) {
      fail(SCL_ERR_NOT_SUPPORTED, "this call ", deed, ", so it cannot be captured in a CUDA graph");
    }
  }
};

class Gemm;
struct GemmTuning;

// One context's use of a device.
class Backend {
 public:
  virtual ~Backend() = default;

  // The stream that the present call runs on.
  virtual Stream& stream() = 0;

  // Makes another stream, for copies that overlap that one's kernels.
  virtual std::unique_ptr<Stream> make_stream() = 0;

  // Returns null if there is no room.
  virtual std::unique_ptr<Buffer> allocate(int64_t bytes) = 0;

  // Whether the present call's buffers come from the caller's allocator.
  virtual bool lends_buffers() const { return false; }

  // Takes a released buffer for the present call, unless work that this call would not follow may
  // still use it.
  virtual bool claim(const Buffer& /*buffer*/) { return true; }

  // Everything but the source's text that its binary depends on.
  virtual std::string build_settings(const KernelSource& source) const = 0;

  // Several threads may be in these two at once.
  virtual std::unique_ptr<Module> compile(const KernelSource& source) = 0;
  virtual std::unique_ptr<Module> load(const KernelSource& source,
                                       const Module::Binary& binary) = 0;

  // The matrix product of f32 or of f64. It is null where no library has one for this device.
  virtual Gemm* gemm(int element_bytes, const GemmTuning& tuning) = 0;
};

// Opens a device from discover_devices(), with a stream of its own.
std::unique_ptr<Backend> open_backend(const Device& device);

}  // namespace scl
