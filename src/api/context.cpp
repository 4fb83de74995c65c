#include "api/checks.h"
#include "api/guard.h"
#include "core/cancel.h"
#include "ops/precompile.h"

using namespace scl;

scl_status scl_context_create(scl_context* out, int device) {
  return guard(__func__, [&] {
    scl_context& result = require_pointer(out, "out");
    const Device& chosen = device == SCL_DEFAULT_DEVICE ? default_device() : require_device(device);
    result = context_handles().add(Context::create(chosen));
  });
}

scl_status scl_context_retain(scl_context context) {
  return guard(__func__, [&] {
    if (context != nullptr) context_handles().retain(context, "context");
  });
}

scl_status scl_context_release(scl_context context) {
  return guard(__func__, [&] {
    if (context != nullptr) context_handles().release(context, "context");
  });
}

scl_status scl_context_device(int* device, scl_context context) {
  return guard(__func__, [&] {
    int& result = require_pointer(device, "device");
    const auto self = require_context(context);
    const Device* listed = listed_device(self->device());
    if (listed == nullptr) {
      fail(SCL_ERR_NOT_SUPPORTED, "context is on ", self->device().name,
           ", which has no number, as no OpenCL driver lists it");
    }
    result = listed->index;
  });
}

scl_status scl_context_sync(scl_context context) {
  return guard(__func__, [&] {
    const auto self = require_context(context);
    const Cancellable cancellable(callers_flags().interrupt);
    Cancellable::check();
    self->run([&] { self->queue().finish(); });
  });
}

scl_status scl_context_memory(uint64_t* value, scl_context context, scl_memory_counter counter) {
  return guard(__func__, [&] {
    uint64_t& result = require_pointer(value, "value");
    const Pool::Counters counters = require_context(context)->pool().counters();
    switch (raw_value(counter)) {
      case SCL_MEMORY_IN_USE: result = counters.in_use; break;
      case SCL_MEMORY_CACHED: result = counters.cached; break;
      case SCL_MEMORY_PEAK: result = counters.peak; break;
      case SCL_MEMORY_LIMIT: result = counters.limit; break;
      case SCL_MEMORY_ALLOCATIONS: result = counters.allocations; break;
      default: refuse_enum(counter, "counter", "scl_memory_counter");
    }
  });
}

scl_status scl_context_set_memory_limit(scl_context context, uint64_t bytes) {
  return guard(__func__, [&] {
    const auto self = require_context(context);
    self->run([&] { self->pool().set_limit(bytes); });
  });
}

scl_status scl_context_trim(scl_context context) {
  return guard(__func__, [&] {
    const auto self = require_context(context);
    self->run([&] {
      self->queue().finish();
      self->pool().trim();
    });
  });
}

scl_status scl_context_set_log(scl_context context, scl_log_function log, void* user) {
  return guard(__func__, [&] {
    const auto self = require_context(context);
    self->run([&] { self->log().set(log, user); });
  });
}

scl_status scl_context_precompile(scl_context context, scl_dtype type, scl_flags flags) {
  return guard(__func__, [&] {
    require_flags(flags, SCL_INDEX_64);
    const DType& keys = require_dtype(type);
    if (keys.kind == Kind::kComplex) fail(SCL_ERR_TYPE, "type is ", keys.name, ", which is no key");
    const auto self = require_context(context);
    self->run([&] {
      self->queue().require_no_capture();
      precompile(self, keys, dtype((flags & SCL_INDEX_64) != 0 ? SCL_S64 : SCL_U32));
    });
  });
}
