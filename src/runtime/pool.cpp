#include "runtime/pool.h"

#include <algorithm>

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#endif

#include "core/integers.h"

namespace scl {
namespace {

// A cached buffer serves a request up to an eighth smaller, so that near sizes share buffers.
constexpr int64_t kSlackDivisor = 8;
constexpr int64_t kGranule = 256;

// Sizes that never recur would otherwise fill the device. The cache may grow to the peak in use,
// which is what repeating the largest call needs, plus this.
constexpr uint64_t kCacheAllowance = 64 << 20;

// Tells AddressSanitizer, if the build has it, how much of a host buffer is in use.
void expose([[maybe_unused]] const Buffer& buffer, [[maybe_unused]] int64_t bytes) {
#ifdef ASAN_POISON_MEMORY_REGION
  if (!buffer.is_on_host) return;
  ASAN_POISON_MEMORY_REGION(buffer.address, size_t(buffer.bytes));
  ASAN_UNPOISON_MEMORY_REGION(buffer.address, size_t(bytes));
#endif
}

}  // namespace

Storage Pool::allocate(int64_t bytes) {
  const std::shared_ptr<Allocation> allocation(new Allocation, [this](Allocation* released) {
    if (is_lost_to_fork()) return;
    give_back(*released);
    delete released;
  });
  allocation->bytes = bytes;
  if (bytes == 0 || is_dry_) return allocation;
  allocation->buffer = obtain(bytes);
  expose(*allocation->buffer, bytes);
  return allocation;
}

Storage Pool::adopt(std::unique_ptr<Buffer> buffer) {
  const std::shared_ptr<Allocation> fresh(new Allocation, [this](Allocation* released) {
    if (is_lost_to_fork()) return;
    forget(*released);
    delete released;
  });
  fresh->bytes = buffer->bytes;
  fresh->buffer = std::move(buffer);

  const std::lock_guard lock(mutex_);
  std::weak_ptr<const Allocation>& entry = shared_[fresh->buffer->handle];
  if (Storage known = entry.lock()) return known;
  entry = fresh;
  fresh->is_shared = true;
  return fresh;
}

void Pool::share(const Storage& storage) {
  const std::lock_guard lock(mutex_);
  shared_[storage->buffer->handle] = storage;
  storage->is_shared = true;
}

// Releasing a buffer would then hang, so it is left to the process's end.
bool Pool::is_lost_to_fork() const {
  return mutex_.is_orphaned() || (device_.kind != SCL_DEVICE_HOST && fork_depth() != fork_depth_);
}

void Pool::forget(const Allocation& allocation) noexcept {
  if (!allocation.is_shared) return;
  const std::lock_guard lock(mutex_);
  const auto entry = shared_.find(allocation.buffer->handle);
  // Another thread may have adopted the buffer anew.
  if (entry != shared_.end() && entry->second.expired()) shared_.erase(entry);
}

std::unique_ptr<Buffer> Pool::obtain(int64_t bytes) {
  if (bytes > device_.largest_buffer_bytes) {
    fail(SCL_ERR_NO_MEMORY, "an allocation of ", bytes, " bytes is above the largest that ",
         device_.name, " allows, ", device_.largest_buffer_bytes);
  }
  bytes = std::min(round_up(bytes, kGranule), device_.largest_buffer_bytes);

  std::unique_ptr<Buffer> buffer = obtain_from_cache(bytes);
  const bool is_new = buffer == nullptr;
  if (is_new) buffer = obtain_with_headroom(bytes);
  if (buffer == nullptr) buffer = obtain_from_device(bytes);

  const std::lock_guard lock(mutex_);
  counters_.allocations += is_new ? 1 : 0;
  counters_.in_use += uint64_t(buffer->bytes);
  counters_.peak = std::max(counters_.peak, counters_.in_use);
  return buffer;
}

std::unique_ptr<Buffer> Pool::obtain_from_cache(int64_t bytes) {
  if (backend_ != nullptr && backend_->lends_buffers()) return nullptr;
  const std::lock_guard lock(mutex_);
  const auto end = cache_.upper_bound(bytes + bytes / kSlackDivisor);
  for (auto fit = cache_.lower_bound(bytes); fit != end; ++fit) {
    if (backend_ != nullptr && fit->second->is_on_host != is_on_host_) continue;
    if (!fit->second->is_on_host && !backend_->claim(*fit->second)) continue;
    counters_.cached -= uint64_t(fit->first);
    return std::move(cache_.extract(fit).mapped());
  }
  return nullptr;
}

// A request that has just outgrown a cached buffer is likely to grow again, so it gets as much more
// as still lets the buffer serve it. Returns null for any other, and where memory may be short.
std::unique_ptr<Buffer> Pool::obtain_with_headroom(int64_t bytes) {
  const int64_t roomy = (bytes + bytes / kSlackDivisor) / kGranule * kGranule;
  {
    const std::lock_guard lock(mutex_);
    const auto smaller = cache_.lower_bound(bytes - bytes / kSlackDivisor);
    const bool has_outgrown = smaller != cache_.end() && smaller->first < bytes;
    const uint64_t ceiling = std::min(counters_.limit, uint64_t(device_.memory_bytes));
    if (!has_outgrown || roomy > device_.largest_buffer_bytes ||
        counters_.peak + uint64_t(roomy) > ceiling / 2) {
      return nullptr;
    }
  }
  try {
    return obtain_from_device(roomy);
  } catch (const Error& error) {
    if (error.status() != SCL_ERR_NO_MEMORY) throw;
    return nullptr;
  }
}

std::unique_ptr<Buffer> Pool::obtain_from_device(int64_t bytes) try {
  std::unique_lock lock(mutex_);
  const uint64_t in_use = counters_.in_use;
  const uint64_t needed = in_use + uint64_t(bytes);
  const uint64_t ceiling = std::min(counters_.limit, uint64_t(device_.memory_bytes));
  if (needed > ceiling) {
    fail(SCL_ERR_NO_MEMORY, bytes, " more bytes are needed, with ", in_use, " in use and ",
         ceiling == counters_.limit ? "a memory limit of " : "device memory of ", ceiling);
  }
  shrink_cache_to(std::min(ceiling - needed, counters_.peak + kCacheAllowance));
  lock.unlock();  // as the caller's allocator may release arrays

  const auto ask = [&] {
    return backend_ != nullptr && !is_on_host_ ? backend_->allocate(bytes)
                                               : allocate_on_host(bytes);
  };
  std::unique_ptr<Buffer> buffer = ask();
  if (buffer == nullptr) {
    lock.lock();
    shrink_cache_to(0);
    lock.unlock();
    // A driver frees a buffer only when its pending work is done.
    if (backend_ != nullptr && !backend_->stream().is_capturing()) backend_->stream().finish();
    buffer = ask();
  }
  if (buffer == nullptr) {
    fail(SCL_ERR_NO_MEMORY, device_.name, " has no room for ", bytes, " more bytes, with ", in_use,
         " in use by this context");
  }
  return buffer;
} catch (const DriverError& error) {
  throw error.as_error();  // which tells Operands that nothing was written
}

void Pool::give_back(Allocation& allocation) noexcept {
  if (allocation.buffer == nullptr) return;
  const int64_t bytes = allocation.buffer->bytes;
  forget(allocation);
  expose(*allocation.buffer, 0);
  const std::lock_guard lock(mutex_);
  counters_.in_use -= uint64_t(bytes);
  if (allocation.is_shared || allocation.buffer->is_lent) return;
  if (counters_.in_use + counters_.cached + uint64_t(bytes) > counters_.limit) return;
  try {
    cache_.emplace(bytes, std::move(allocation.buffer));
    counters_.cached += uint64_t(bytes);
  } catch (const std::bad_alloc&) {
    return;  // the buffer is freed, not cached
  }
}

void Pool::shrink_cache_to(uint64_t bytes) {
  while (counters_.cached > bytes) {
    const auto largest = std::prev(cache_.end());
    counters_.cached -= uint64_t(largest->first);
    cache_.erase(largest);
  }
}

Pool::Counters Pool::counters() const {
  const std::lock_guard lock(mutex_);
  return counters_;
}

void Pool::set_limit(uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  counters_.limit = bytes;
  shrink_cache_to(bytes - std::min(bytes, counters_.in_use));
}

void Pool::trim() {
  const std::lock_guard lock(mutex_);
  shrink_cache_to(0);
  counters_.peak = counters_.in_use;
}

}  // namespace scl
