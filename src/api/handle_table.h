// Reference-counted handles. A handle is a slot and that slot's generation, not a pointer, so a
// released one is recognised and refused.
#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <vector>

#include "core/error.h"

namespace scl {

template <class Handle, class Object>
class HandleTable {
 public:
  // Generations step by two from `parity`, which keeps the handles of two tables apart.
  HandleTable(const char* noun, uintptr_t parity) : noun_(noun), parity_(parity) {}

  Handle add(Object object) {
    const std::lock_guard lock(mutex_);
    if (first_free_ == slots_.size()) {
      if (slots_.size() == kSlotMask) fail(SCL_ERR_NO_MEMORY, "there are too many handles");
      slots_.push_back({std::nullopt, 2 + parity_, 0, slots_.size() + 1});
    }
    const size_t index = first_free_;
    Slot& slot = slots_[index];
    first_free_ = slot.next_free;
    slot.object = std::move(object);
    slot.references = 1;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a handle is never dereferenced
    return reinterpret_cast<Handle>(slot.generation << kSlotBits | index);
  }

  // `name` is the argument's, for the error.
  Object get(Handle handle, const char* name) {
    const std::lock_guard lock(mutex_);
    return *find(handle, name).object;
  }

  // A fork holds this, so that the child gets the table whole.
  std::mutex& mutex() { return mutex_; }

  void retain(Handle handle, const char* name) {
    const std::lock_guard lock(mutex_);
    ++find(handle, name).references;
  }

  void release(Handle handle, const char* name) {
    std::optional<Object> last;  // destroyed after the lock, as that may wait for a device
    const std::lock_guard lock(mutex_);
    Slot& slot = find(handle, name);
    if (--slot.references > 0) return;
    last.swap(slot.object);
    slot.generation += 2;
    if (slot.generation > UINTPTR_MAX >> kSlotBits) return;  // the slot retires
    slot.next_free = first_free_;
    first_free_ = size_t(&slot - slots_.data());
  }

 private:
  static constexpr int kSlotBits = sizeof(uintptr_t) == 8 ? 32 : 20;
  static constexpr uintptr_t kSlotMask = (uintptr_t{1} << kSlotBits) - 1;

  struct Slot {
    std::optional<Object> object;
    uintptr_t generation;
    int64_t references;
    size_t next_free;
  };

  Slot& find(Handle handle, const char* name) {
    if (handle == nullptr) fail(SCL_ERR_ARGUMENT, name, " is NULL");
    const auto bits = reinterpret_cast<uintptr_t>(handle);
    const size_t index = bits & kSlotMask;
    if (index >= slots_.size() || slots_[index].generation != bits >> kSlotBits ||
        !slots_[index].object) {
      fail(SCL_ERR_ARGUMENT, name, " has been released, or is not ", noun_);
    }
    return slots_[index];
  }

  const char* noun_;
  uintptr_t parity_;
  std::mutex mutex_;
  std::vector<Slot> slots_;
  size_t first_free_ = 0;  // the size of slots_ if none is free
};

}  // namespace scl
