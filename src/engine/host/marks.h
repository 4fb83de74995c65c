// Bitmaps of the items of a line.
#pragma once

#include <cstdint>

namespace scl::host {

// Bit i % 64 of word i / 64 is item i's.
using MarkWord = uint64_t;

// The items that are in one bitmap, or else those that are in neither of two.
struct Marks {
  const MarkWord* words;
  const MarkWord* others;
  int64_t count;  // of the marked items that are to be copied

  // For the items from `first`, a multiple of 64, that are before `end`.
  MarkWord from(int64_t first, int64_t end) const {
    const int64_t i = first / 64;
    const MarkWord word = others == nullptr ? words[i] : ~(words[i] | others[i]);
    return end - first < 64 ? word & ((MarkWord{1} << (end - first)) - 1) : word;
  }
};

}  // namespace scl::host
