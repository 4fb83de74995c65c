// The process's handles.
#pragma once

#include "api/handle_table.h"
#include "runtime/array.h"

namespace scl {

HandleTable<scl_array, Array>& array_handles();
HandleTable<scl_context, std::shared_ptr<Context>>& context_handles();

inline Array require_array(scl_array handle, const char* name) {
  return array_handles().get(handle, name);
}

// NULL is the default context.
std::shared_ptr<Context> require_context(scl_context handle);

}  // namespace scl
