// The primitives of the host engine, and what they share.
#pragma once

#include <map>

#include "engine/engine.h"

namespace scl::host {

// Enough keys to be worth handing to a thread.
constexpr int64_t kGrain = 1 << 14;

// Gives the host pointers into storage, and keeps them valid while it lives. A buffer is mapped
// only once, as OpenCL forbids two writable maps of the same bytes.
class Mapper {
 public:
  explicit Mapper(Context& context) : context_(context) {}

  std::byte* map(const Span& span, int64_t element_bytes) {
    if (span.storage == nullptr) return nullptr;
    std::shared_ptr<std::byte>& data = mapped_[span.storage];
    if (data == nullptr) data = context_.memory().map(span.storage->block);
    return data.get() + span.offset * element_bytes;
  }

  template <class T>
  T* map(const Span& span) {
    return reinterpret_cast<T*>(map(span, sizeof(T)));
  }

  template <class T>
  T* scratch(int64_t count) {
    return map<T>({context_.pool().allocate(count * int64_t{sizeof(T)})});
  }

 private:
  Context& context_;
  std::map<Storage, std::shared_ptr<std::byte>> mapped_;
};

template <int kBytes>
struct Element {
  std::byte bytes[kBytes];
};

// Calls `use` with an Element of the given size: 1, 2, 4, 8 or 16.
template <class Use>
void with_element(int bytes, const Use& use) {
  switch (bytes) {
    case 1: return use(Element<1>());
    case 2: return use(Element<2>());
    case 4: return use(Element<4>());
    case 8: return use(Element<8>());
    default: return use(Element<16>());
  }
}

// Calls `use` with the KeyCodec for keys of this size and order.
template <class Use>
void with_codec(int key_bytes, const KeyOrder& order, const Use& use) {
  const auto with_key = [&](auto key) {
    using Key = decltype(key);
    order.is_float() ? use(KeyCodec<Key, true>(order)) : use(KeyCodec<Key, false>(order));
  };
  switch (key_bytes) {
    case 1: return use(KeyCodec<uint8_t, false>(order));
    case 2: return with_key(uint16_t());
    case 4: return with_key(uint32_t());
    default: return with_key(uint64_t());
  }
}

void copy(Context& context, const Array& to, const Array& from);
void sort(Context& context, const SortJob& job);
bool select(Context& context, const SelectJob& job);
void take_windows(Context& context, const SelectJob& job, const Span& sorted_positions);
void place_quantiles(Context& context, const QuantileJob& job);
void interpolate(Context& context, const QuantileJob& job);

}  // namespace scl::host
