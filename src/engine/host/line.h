// A line that the host sorts, as plain memory.
#pragma once

#include "engine/host/primitives.h"

namespace scl::host {

// Keys and their payload. A payload that has a size but no `values` is each key's position.
struct Items {
  std::byte* keys;
  std::byte* values;
  int key_bytes, value_bytes;

  Items operator+(int64_t count) const {
    return {keys + count * key_bytes, values == nullptr ? nullptr : values + count * value_bytes,
            key_bytes, value_bytes};
  }

  template <class Key>
  Key* keys_as() const {
    return reinterpret_cast<Key*>(keys);
  }
};

// Each array of `to` is either that of `from`, or apart from it.
struct Line {
  Items from, to;
  int64_t length;

  bool has_payload() const { return to.value_bytes > 0; }
  Line part(int64_t start, int64_t count) const { return {from + start, to + start, count}; }
  Line in_place() const { return {to, to, length}; }
};

// Calls move(element_at, out, extras...), where element_at(i) reads `from` and `out` is `to`. What
// a loop needs goes in `extras`: stores of bytes would make it reload anything that it captured.
template <class Move, class... Extras>
void with_array(const std::byte* from, std::byte* to, int bytes, Move move, Extras... extras) {
  if (from != nullptr) {
    with_element(bytes, [&](auto element) {
      const auto* in = reinterpret_cast<const decltype(element)*>(from);
      move([in](int64_t i) { return in[i]; }, reinterpret_cast<decltype(element)*>(to), extras...);
    });
  } else if (bytes == 4) {
    move([](int64_t i) { return uint32_t(i); }, reinterpret_cast<uint32_t*>(to), extras...);
  } else if (bytes == 8) {
    move([](int64_t i) { return i; }, reinterpret_cast<int64_t*>(to), extras...);
  }
}

// Does that for the keys and then the payload, unless they are in place.
template <class... Arguments>
void for_each_array(const Items& from, const Items& to, Arguments... arguments) {
  if (from.keys != to.keys) with_array(from.keys, to.keys, to.key_bytes, arguments...);
  if (from.values != to.values) with_array(from.values, to.values, to.value_bytes, arguments...);
}

inline void copy_part(const Line& line, int64_t start, int64_t stop) {
  const auto copy = [](auto element_at, auto* out, int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) out[i] = element_at(i);
  };
  for_each_array(line.from, line.to, copy, start, stop);
}

}  // namespace scl::host
