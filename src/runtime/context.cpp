#include "runtime/context.h"

#include <cstdio>

#include "runtime/environment.h"

namespace scl {
namespace {

bool chooses_kernels(const Device& device) {
  const std::string engine = environment("SORTCL_ENGINE").value_or("");
  if (!engine.empty() && engine != "kernels") {
    fail(SCL_ERR_ARGUMENT, "SORTCL_ENGINE is \"", engine, "\" but must be \"kernels\" or unset");
  }
  return device.kind != SCL_DEVICE_HOST && (device.kind != SCL_DEVICE_CPU || !engine.empty());
}

void print_line(const char* line, void* /*user*/) { std::fprintf(stderr, "sort-cl: %s\n", line); }

}  // namespace

std::shared_ptr<Context> Context::create(const Device& device, std::unique_ptr<Backend> backend) {
  if (device.kind == SCL_DEVICE_HOST) return std::make_shared<Context>(device, nullptr);
  if (backend == nullptr) backend = open_backend(device);
  // A forked child leaves the context to the process's end, as taking it down would hang.
  return {new Context(device, std::move(backend)), [](Context* context) {
            if (drivers_are_usable()) delete context;
          }};
}

Context::Context(const Device& device, std::unique_ptr<Backend> backend)
    : device_(device),
      tuning_(tuning_for(device)),
      runs_kernels_(chooses_kernels(device)),
      backend_(std::move(backend)),
      compiler_(std::make_shared<Compiler>(backend_.get(), device_, tuning_, log_)),
      pool_(backend_.get(), device_),
      queue_(backend_.get(), *compiler_, tuning_, log_) {
  const std::string logs = environment("SORTCL_LOG").value_or("");
  if (!logs.empty() && logs != "0") log_.set(print_line, nullptr);
}

Context::Context(Context& owner, const Tuning& tuning)
    : device_(owner.device_),
      tuning_(tuning),
      runs_kernels_(owner.runs_kernels_),
      backend_(owner.backend_),
      compiler_(owner.compiler_),
      pool_(backend_.get(), device_),
      queue_(backend_.get(), *compiler_, tuning_, log_),
      local_bytes_(owner.local_bytes()) {}

int64_t Context::local_bytes() {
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
bool Context::runs_with_local_bytes(int64_t bytes) {
  queue_.require_no_capture("is the first on its context to run a kernel");
  compiler_->finish();  // whose failures are not the probe's
  const int64_t words = bytes / int64_t{sizeof(uint32_t)};
  uint32_t sum = 0;
  try {
    // The pool's limit must not decide this.
    const Storage result =
        std::make_shared<Allocation>(Allocation{backend_->allocate(sizeof sum), sizeof sum});
    if (result->buffer == nullptr) return false;
    queue_.zero(result);
    queue_.launch(program("common/probe_local.cl", Defines().with("WORDS", words), 256),
                  "probe_local", 1, result);
    queue_.read(&sum, result, 0, sizeof sum);
  } catch (const DriverError&) {
    return false;
  } catch (const Error&) {
    return false;
  }
  return sum == uint32_t(words * (words - 1) / 2);
}

}  // namespace scl
