#include "arrays.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <vector>

namespace scl::mpi {
namespace {

std::string last_cause() {
  const std::string message = scl_last_error();
  const size_t colon = message.find(": ");
  return colon == std::string::npos ? message : message.substr(colon + 2);
}

struct Block {
  std::shared_ptr<std::byte> data;  // which is free while nothing else holds it
  int64_t bytes;
  bool is_used;  // by the present call
};

thread_local std::vector<Block> kept_blocks;

template <class IsDropped>
void drop_blocks(const IsDropped& is_dropped) {
  kept_blocks.erase(std::remove_if(kept_blocks.begin(), kept_blocks.end(), is_dropped),
                    kept_blocks.end());
}

// Huge pages make the first touch far cheaper.
std::shared_ptr<std::byte> allocate_host(int64_t bytes) {
  constexpr int64_t kLargePage = 2 << 20;
  void* data = nullptr;
  if (posix_memalign(&data, bytes >= kLargePage ? kLargePage : 64, size_t(bytes) + 1) != 0) {
    fail(SCL_ERR_NO_MEMORY, "the host has no room for ", bytes, " bytes of messages");
  }
#ifdef MADV_HUGEPAGE
  if (bytes >= kLargePage) madvise(data, size_t(bytes), MADV_HUGEPAGE);
#endif
  return {static_cast<std::byte*>(data), std::free};
}

// A new block has room to grow a little, and takes the place of any that are idle.
std::shared_ptr<std::byte> obtain_host(int64_t bytes) {
  constexpr int64_t kFewestToKeep = 64 << 10;
  if (bytes < kFewestToKeep) return allocate_host(bytes);
  const auto is_free = [](const Block& block) { return block.data.use_count() == 1; };
  for (Block& block : kept_blocks) {
    if (!is_free(block) || block.bytes < bytes || block.bytes > bytes + bytes / 2) continue;
    block.is_used = true;
    return block.data;
  }
  drop_blocks([&](const Block& block) { return is_free(block) && !block.is_used; });
  const int64_t roomy = bytes + bytes / 32;
  return kept_blocks.emplace_back(Block{allocate_host(roomy), roomy, true}).data;
}

}  // namespace

void free_idle_host_memory() noexcept {
  drop_blocks([](const Block& block) { return !block.is_used; });
  for (Block& block : kept_blocks) block.is_used = false;
}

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
    : type_(&type), length_(length), data_(obtain_host(length * type.bytes)) {}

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
