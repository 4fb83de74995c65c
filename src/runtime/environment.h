// Environment variables.
#pragma once

#include <cstdlib>
#include <optional>
#include <string>

namespace scl {

// Empty when unset. A set-uid program sees none, as one of them says where code is loaded from.
inline std::optional<std::string> environment(const char* name) {
#if defined(__GLIBC__)
  const char* value = secure_getenv(name);
#else
  const char* value = std::getenv(name);
#endif
  return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

}  // namespace scl
