// The one seam to Highway: sorts unsigned words in place, on the calling thread.
#pragma once

#include <cstdint>

namespace scl::host {

struct alignas(16) WidePair {
  uint64_t low, high;

  bool operator<(const WidePair& other) const {
    return (int(high < other.high) | (int(high == other.high) & int(low < other.low))) != 0;
  }
};

// Word is uint16_t, uint32_t, uint64_t or WidePair.
template <class Word>
void sort_words(Word* words, int64_t count);

}  // namespace scl::host
