// What a library that is built on the C API needs in order to behave like a part of it.
#include "api/checks.h"
#include "api/guard.h"

using namespace scl;

scl_status scl_set_error(scl_status status, const char* function, const char* cause) {
  // Either text may be the present message, which is about to be overwritten.
  std::string name;
  const scl_status checked = guard(__func__, [&] {
    name = &require_pointer(function, "function");
    require_pointer(cause, "cause");
  });
  if (checked != SCL_SUCCESS) return checked;
  return guard(name.c_str(), [&] { throw Error(status, cause); });
}

scl_status scl_array_context(scl_context* out, scl_array array) {
  return guard(__func__, [&] {
    scl_context& result = require_pointer(out, "out");
    result = context_handles().add(require_array(array, "array").context);
  });
}
