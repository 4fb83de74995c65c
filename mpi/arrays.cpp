#include "arrays.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstdlib>

namespace scl::mpi {
namespace {

std::string last_cause() {
  const std::string message = scl_last_error();
  const size_t colon = message.find(": ");
  return colon == std::string::npos ? message : message.substr(colon + 2);
}

// The memory is touched for the first time as it is filled, and huge pages make that far cheaper.
std::byte* allocate_host(int64_t bytes) {
  constexpr int64_t kLargePage = 2 << 20;
  void* data = nullptr;
  if (posix_memalign(&data, bytes >= kLargePage ? kLargePage : 64, size_t(bytes) + 1) != 0) {
    fail(SCL_ERR_NO_MEMORY, "the host has no room for ", bytes, " bytes of messages");
  }
#ifdef MADV_HUGEPAGE
  if (bytes >= kLargePage) madvise(data, size_t(bytes), MADV_HUGEPAGE);
#endif
  return static_cast<std::byte*>(data);
}

}  // namespace

void check(scl_status status) {
  if (status != SCL_SUCCESS) throw Error(status, last_cause());
}

void require_only(scl_flags flags, scl_flags accepted) {
  if ((flags & ~accepted) == 0) return;
  fail(SCL_ERR_ARGUMENT, "flags has 0x", std::hex, flags & ~accepted,
       ", which means nothing to this function");
}

const DType& type_of(scl_array array, const char* name) {
  if (array == nullptr) fail(SCL_ERR_ARGUMENT, name, " is NULL");
  scl_dtype type{};
  const scl_status status = scl_array_dtype(&type, array);
  if (status != SCL_SUCCESS) fail(status, name, " is refused: ", last_cause());
  return dtype(type);
}

Line::Line(scl_array given, const char* given_name)
    : name(given_name), type(&type_of(given, given_name)) {
  int ndims = 0;
  std::array<int64_t, SCL_MAX_DIMS> dims{};
  std::array<int64_t, SCL_MAX_DIMS> strides{};
  check(scl_array_ndims(&ndims, given));
  check(scl_array_dims(dims.data(), given));
  check(scl_array_strides(strides.data(), given));
  for (int d = 1; d < ndims; ++d) {
    if (dims[d] != 1) fail(SCL_ERR_SHAPE, name, " must be 1-D, but its dim ", d, " is ", dims[d]);
  }
  length = dims[0];
  check(scl_array_view(array.out(), given, 0, 1, dims.data(), strides.data()));
}

void Line::require_length_of(const Line& other) const {
  if (length == other.length) return;
  fail(SCL_ERR_SHAPE, name, " has ", length, " elements but ", other.name, " has ", other.length);
}

Handle Workplace::upload(const void* data, int64_t length, const DType& type) const {
  Handle array;
  check(scl_array_create(array.out(), context_, data, 1, &length, type.id));
  return array;
}

HostLine::HostLine(const DType& type, int64_t length)
    : type_(&type), length_(length), data_(allocate_host(length * type.bytes), std::free) {}

HostLine::HostLine(const Line& copied) : HostLine(*copied.type, copied.length) {
  check(scl_array_read(at(0), size_t(length_ * type_->bytes), copied.array));
}

Handle HostLine::wrap(const Workplace& place) const {
  Handle array;
  check(scl_array_wrap_host(array.out(), place, at(0), size_t(length_ * type_->bytes), type_->id,
                            nullptr, nullptr));
  return array;
}

}  // namespace scl::mpi
