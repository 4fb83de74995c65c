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

std::shared_ptr<Context> Context::create(const Device& device, const cl::CommandQueue& adopted) {
  if (device.kind == SCL_DEVICE_HOST) return std::make_shared<Context>(device, adopted);
  require_usable_opencl();
  // A forked child leaves the context to the process's end, as taking it down would hang.
  return {new Context(device, adopted), [](Context* context) {
            if (opencl_is_usable()) delete context;
          }};
}

Context::Context(const Device& device, const cl::CommandQueue& adopted)
    : device_(device),
      tuning_(tuning_for(device)),
      runs_kernels_(chooses_kernels(device)),
      commands_(device),
      queue_(device.kind == SCL_DEVICE_HOST
                 ? nullptr
                 : std::make_unique<Queue>(device_, tuning_, log_, commands_, adopted)),
      memory_(queue_ == nullptr
                  ? make_host_memory(commands_)
                  : make_opencl_memory(queue_->handle(), commands_, tuning_.staging_bytes)),
      pool_(*memory_, device_) {
  const std::string logs = environment("SORTCL_LOG").value_or("");
  if (!logs.empty() && logs != "0") log_.set(print_line, nullptr);
}

// What the call did enqueue must still come before the caller's next command.
void Context::end_failed_call() noexcept {
  const auto attempt = [](const auto& step) {
    try {
      step();
    } catch (...) {
      return;  // the first failure is the one to report
    }
  };
  attempt([&] { memory_->settle(); });
  if (queue_ != nullptr) attempt([&] { queue_->end_call(); });
}

}  // namespace scl
