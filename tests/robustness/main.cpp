// Puts the layer under the tests, and lets it fail the host's allocations too.
#include <gtest/gtest.h>

#include <cstdlib>
#include <new>
#include <string>

#include "robustness/layer.h"

// Clang's ThreadSanitizer has an operator new that cannot be replaced.
#ifndef SORTCL_THREAD_SANITIZER
void* operator new(size_t bytes) {
  void* data =
      test::layer::fails_host_allocation() ? nullptr : std::malloc(bytes + (bytes == 0 ? 1 : 0));
  if (data == nullptr) throw std::bad_alloc();
  return data;
}
void* operator new(size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  return std::malloc(bytes);
}
void operator delete(void* data) noexcept { std::free(data); }
void operator delete(void* data, size_t /*bytes*/) noexcept { std::free(data); }
#endif

int main(int argc, char** argv) {
  const char* others = std::getenv("OPENCL_LAYERS");
  const std::string layers = others != nullptr ? others + std::string(":") : "";
  setenv("OPENCL_LAYERS", (layers + SORTCL_FAULT_LAYER).c_str(), 1);
  setenv("SORTCL_CACHE_DIR", "", 1);
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
