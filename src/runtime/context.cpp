#include "runtime/context.h"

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

}  // namespace

std::shared_ptr<Context> Context::create(const Device& device) {
  if (device.kind == SCL_DEVICE_HOST) return std::make_shared<Context>(device);
  require_usable_opencl();
  // A forked child leaves the context to the process's end, as taking it down would hang.
  return {new Context(device), [](Context* context) {
            if (opencl_is_usable()) delete context;
          }};
}

Context::Context(const Device& device)
    : device_(device),
      tuning_(tuning_for(device)),
      runs_kernels_(chooses_kernels(device)),
      queue_(device.kind == SCL_DEVICE_HOST ? nullptr
                                            : std::make_unique<Queue>(device, tuning_, log_)),
      memory_(queue_ == nullptr ? make_host_memory()
                                : make_opencl_memory(queue_->handle(), tuning_.staging_bytes)),
      pool_(*memory_, device) {}

}  // namespace scl
