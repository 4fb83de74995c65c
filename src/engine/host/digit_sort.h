// Sorts 8- and 16-bit keys on one thread by their bytes, from the lowest. Each pass puts every item
// straight into its place, which beats a multisplit while the line is near the size of a cache.
#pragma once

#include <array>
#include <numeric>

#include "engine/host/workers.h"

namespace scl::host {

inline bool suits_direct_digits(const Line& line, const Workers& workers) {
  return workers.threads() == 1 && line.length <= 1 << 21;
}

// `room` holds a copy of the line.
template <class Key, bool kFloat>
void sort_by_direct_digits(const Line& line, KeyCodec<Key, kFloat> codec, Items room) {
  using Places = std::array<uint32_t, 256>;
  std::array<Places, sizeof(Key)> counts{};
  const Key* given = line.from.keys_as<Key>();
  for (int64_t i = 0; i < line.length; ++i) {
    const Key ordered = codec.encode(given[i]);
    for (size_t digit = 0; digit < sizeof(Key); ++digit)
      ++counts[digit][ordered >> 8 * digit & 255];
  }
  const auto pass = [&](const Items& from, const Items& to, int digit) {
    Places places;
    std::exclusive_scan(counts[digit].begin(), counts[digit].end(), places.begin(), 0U);
    const auto scatter = [&places](auto element_at, auto* out, const Key* keys, Key* keys_out,
                                   int64_t count, int shift, KeyCodec<Key, kFloat> own) {
      Places next = places;
      for (int64_t i = 0; i < count; ++i) {
        const Key key = keys[i];
        const uint32_t place = next[own.encode(key) >> shift & 255]++;
        __builtin_prefetch(out + place + 64 / sizeof *out, 1);
        keys_out[place] = key;
        out[place] = element_at(i);
      }
    };
    // Keys alone stand as their own payload.
    const bool has_payload = line.has_payload();
    with_array(has_payload ? from.values : from.keys, has_payload ? to.values : to.keys,
               has_payload ? to.value_bytes : to.key_bytes, scatter, from.keys_as<Key>(),
               to.keys_as<Key>(), line.length, 8 * digit, codec);
  };
  const bool is_apart = line.from.keys != line.to.keys && line.from.values != line.to.values;
  if (sizeof(Key) == 1 && is_apart) return pass(line.from, line.to, 0);
  pass(line.from, room, 0);
  if constexpr (sizeof(Key) == 1) {
    copy_part({room, line.to, line.length}, 0, line.length);
  } else {
    pass(room, line.to, 1);
  }
}

}  // namespace scl::host
