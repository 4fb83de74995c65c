// The C API with owners and exceptions, and the host memory that MPI sends from and receives into.
#pragma once

#include <memory>
#include <utility>

#include "core/dtype.h"
#include "core/error.h"

namespace scl::mpi {

// Throws the core's error, less the name of the function that the program did not call.
void check(scl_status status);

void require_only(scl_flags flags, scl_flags accepted);

class Handle {
 public:
  Handle() = default;
  Handle(Handle&& other) noexcept : array_(other.give_up()) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(array_, other.array_);
    return *this;
  }
  ~Handle() { scl_array_release(array_); }

  operator scl_array() const { return array_; }
  scl_array* out() { return &array_; }
  scl_array give_up() { return std::exchange(array_, nullptr); }

 private:
  scl_array array_ = nullptr;
};

// One of the caller's arrays, as exactly 1-D.
struct Line {
  Line(scl_array given, const char* given_name);

  void require_length_of(const Line& other) const;

  Handle array;
  const char* name;
  const DType* type;
  int64_t length = 0;
};

const DType& type_of(scl_array array, const char* name);

// The context of a call's arrays.
class Workplace {
 public:
  explicit Workplace(scl_array array) { check(scl_array_context(&context_, array)); }
  ~Workplace() { scl_context_release(context_); }
  Workplace(const Workplace&) = delete;
  Workplace& operator=(const Workplace&) = delete;

  operator scl_context() const { return context_; }

  Handle upload(const void* data, int64_t length, const DType& type) const;

 private:
  scl_context context_ = nullptr;
};

// A thread keeps the host memory of one call for its next, as touching new memory costs more than
// filling it. This frees what the call that has just ended did not use.
void free_idle_host_memory() noexcept;

// Elements in host memory, which are not cleared first.
class HostLine {
 public:
  HostLine(const DType& type, int64_t length);
  explicit HostLine(const Line& copied);

  const DType& type() const { return *type_; }
  int64_t length() const { return length_; }
  std::byte* at(int64_t position) const { return data_.get() + position * type_->bytes; }

  // An array of these very elements, which the host engine needs no copy of.
  Handle wrap(const Workplace& place) const;
  Handle upload(const Workplace& place) const { return place.upload(at(0), length_, *type_); }

 private:
  const DType* type_;
  int64_t length_;
  std::shared_ptr<std::byte> data_;
};

}  // namespace scl::mpi
