// Sorts unsigned words in place, on the calling thread.
#pragma once

#include <cstdint>

#include "core/cancel.h"
#include "core/key_order.h"

namespace scl::host {

// Word is an unsigned integer. A stop leaves the words in some order.
template <class Word>
void sort_words(Word* words, int64_t count, EarlyStop* stop = nullptr);

// Vectors order f64 sooner as numbers than as words. The first says whether that is worth trying.
// The second takes normal numbers only, and may return false, with them in some order.
bool suits_doubles(const uint64_t* bits, int64_t count);
bool sort_as_doubles(uint64_t* bits, int64_t count, const KeyOrder& order);

// Fills `out` with words of 4 or 8 bytes, and keeps those that are below a cut in front.
template <class Word>
class LowsFirst {
 public:
  static constexpr int64_t kMostAtOnce = 512;

  // A word is compared after an XOR with `flip`.
  LowsFirst(Word* out, Word cut, Word flip = 0) : out_(out), cut_(cut), flip_(flip) {}

  // The words may lie where they are to go.
  void add(const Word* words, int64_t count);

  int64_t lows() const { return lows_; }

 private:
  Word* out_;
  Word cut_, flip_;
  int64_t lows_ = 0, count_ = 0;
};

// Does that in place, and returns how many are below the cut. A stop leaves the rest where they
// are.
template <class Word>
int64_t move_to_front(Word* words, int64_t count, Word cut, Word flip, EarlyStop* stop = nullptr) {
  LowsFirst<Word> placed(words, cut, flip);
  for_stretches(count, [&](int64_t begin, int64_t end) {
    if (EarlyStop::is_due(stop)) return;
    for (; begin < end; begin += placed.kMostAtOnce) {
      placed.add(words + begin, std::min(placed.kMostAtOnce, end - begin));
    }
  });
  return placed.lows();
}

}  // namespace scl::host
