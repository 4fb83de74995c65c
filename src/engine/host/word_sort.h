// Sorts unsigned words in place with Highway, on the calling thread.
#pragma once

#include <cstdint>

#include "core/cancel.h"

namespace scl::host {

// Word is an unsigned integer. A stop leaves the words in some order.
template <class Word>
void sort_words(Word* words, int64_t count, EarlyStop* stop = nullptr);

// Fills `out` with words of 4 or 8 bytes, and keeps those that are below a cut in front.
template <class Word>
class LowsFirst {
 public:
  static constexpr int64_t kMostAtOnce = 512;

  LowsFirst(Word* out, Word cut) : out_(out), cut_(cut) {}

  // The words may lie where they are to go.
  void add(const Word* words, int64_t count);

  int64_t lows() const { return lows_; }

 private:
  Word* out_;
  Word cut_;
  int64_t lows_ = 0, count_ = 0;
};

}  // namespace scl::host
