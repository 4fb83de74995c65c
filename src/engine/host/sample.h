// The ordered bits of keys from random places in a line.
#pragma once

#include <random>
#include <vector>

#include "engine/host/line.h"
#include "engine/host/word_sort.h"

namespace scl::host {

template <class Key, bool kFloat>
std::vector<Key> sorted_sample(const Line& line, KeyCodec<Key, kFloat> codec, int64_t count) {
  std::vector<Key> sample(static_cast<size_t>(count));
  thread_local uint64_t random = std::random_device{}();
  uint64_t state = random;
  for (Key& key : sample) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    key =
        line.from.keys_as<Key>()[int64_t(double(state >> 12) * 0x1p-52 * double(line.length - 1))];
  }
  random = state;
  for (Key& key : sample) key = codec.encode(key);
  sort_words(sample.data(), count);
  return sample;
}

}  // namespace scl::host
