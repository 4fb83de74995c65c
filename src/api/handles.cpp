// The statics here are never destroyed: a driver may be gone by the time static destructors run.
#include "api/handles.h"

namespace scl {

HandleTable<scl_array, Array>& array_handles() {
  static auto* const table = new HandleTable<scl_array, Array>("an array", 0);
  return *table;
}

HandleTable<scl_context, std::shared_ptr<Context>>& context_handles() {
  static auto* const table = new HandleTable<scl_context, std::shared_ptr<Context>>("a context", 1);
  return *table;
}

std::shared_ptr<Context> require_context(scl_context handle) {
  if (handle != nullptr) return context_handles().get(handle, "context");
  static const auto* const default_context =
      new std::shared_ptr<Context>(Context::create(default_device()));
  return *default_context;
}

}  // namespace scl
