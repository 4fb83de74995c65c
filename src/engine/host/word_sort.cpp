#include "engine/host/word_sort.h"

#include <algorithm>
#include <array>
#include <functional>
#include <memory>
#include <new>

#include "engine/host/avx2_sort.h"
#include "engine/host/bit_folds.h"

#if SORTCL_HAVE_HIGHWAY
#include <hwy/contrib/sort/vqsort.h>
#endif

namespace scl::host {
namespace {

// So many bytes take up to half a second, during which nothing looks at the cancel flag.
constexpr int64_t kMostBytesAtOnce = int64_t{1} << 28;

// Moves the words that are below `cut` to the front, and returns how many they are.
template <class Word>
int64_t move_to_front(Word* words, int64_t count, Word cut, EarlyStop* stop) {
  LowsFirst<Word> placed(words, cut);
  for_stretches(count, [&](int64_t begin, int64_t end) {
    if (EarlyStop::is_due(stop)) return;
    for (; begin < end; begin += placed.kMostAtOnce) {
      placed.add(words + begin, std::min(placed.kMostAtOnce, end - begin));
    }
  });
  return placed.lows();
}

template <class Word>
void sort_at_once(Word* words, int64_t count);

// Sets aside both words of each descent, which leaves the rest in order, and merges them back once
// they are sorted. If they are many it soon gives up, with the words in some other order.
template <class Word>
bool sort_nearly_sorted(Word* words, int64_t count) {
  constexpr int64_t kShortest = 1024;
  constexpr int64_t kFirstFew = 64;
  if (count < kShortest) return false;
  int descents = 0;
  for (int64_t i = 1; i < kFirstFew; ++i) descents += int(words[i] < words[i - 1]);
  if (descents > kFirstFew / 8) return false;
  const int64_t room = std::min<int64_t>(count / 16, 1 << 17);
  const std::unique_ptr<Word[]> strays(new (std::nothrow) Word[room]);
  if (strays == nullptr) return false;

  int64_t kept = 0;
  int64_t aside = 0;
  while (kept + aside < count) {
    Word* run = words + kept + aside;
    if (kept == 0 || *run >= words[kept - 1]) {
      Word* end = std::is_sorted_until(run, words + count);
      if (aside > 0) std::copy(run, end, words + kept);
      kept += end - run;
    } else if (aside + 2 <= std::min(room, kFirstFew + kept / 8)) {
      strays[aside++] = words[--kept];
      strays[aside++] = *run;
    } else {
      std::copy_n(strays.get(), aside, words + kept);
      return false;
    }
  }
  sort_at_once(strays.get(), aside);
  for (; aside > 0; --aside) {
    const Word stray = strays[aside - 1];
    int64_t reach = 16;
    while (reach < kept && words[kept - reach] > stray) reach *= 2;
    Word* place = std::upper_bound(words + std::max<int64_t>(kept - reach, 0), words + kept, stray);
    std::copy_backward(place, words + kept, words + kept + aside);
    kept = place - words;
    words[kept + aside - 1] = stray;
  }
  return true;
}

template <class Word>
void sort_at_once(Word* words, int64_t count) {
  // Below this, vqsort's set-up costs more than it saves: some versions make a system call.
  constexpr int64_t kFewestForVectors = 40;
  Word* end = words + count;
  if (count >= kFewestForVectors) {
    // On other input, these give up within a few words.
    if (std::is_sorted(words, end)) return;
    if (std::is_sorted(words, end, std::greater<>())) return std::reverse(words, end);
    if (sort_nearly_sorted(words, count)) return;
#if SORTCL_HAVE_AVX2_SORT
    // With AVX-512, this width is partitioned by a compressing store, which is microcode on Zen 4
    // and makes the sort seven times as slow.
    if constexpr (sizeof(Word) == 4) {
      if (__builtin_cpu_is("amdfam19h") && __builtin_cpu_supports("avx512f")) {
        return sort_with_avx2(words, size_t(count));
      }
    }
#endif
#if SORTCL_HAVE_HIGHWAY
    if constexpr (sizeof(Word) > 1) {
      thread_local const hwy::Sorter sorter;
      return sorter(words, size_t(count), hwy::SortAscending());
    }
#endif
  }
  std::sort(words, end);
}

// Cuts at sampled medians. `cuts` bounds the depth, against input that misleads every sample.
template <class Word>
void sort_in_parts(Word* words, int64_t count, int cuts, EarlyStop* stop) {
  Cancellable::check();
  if (EarlyStop::is_due(stop)) return;
  if (count <= kMostBytesAtOnce / int64_t{sizeof(Word)} || cuts == 0)
    return sort_at_once(words, count);
  std::array<Word, 255> sample{};
  for (size_t i = 0; i < sample.size(); ++i) sample[i] = words[int64_t(i) * (count / 255)];
  std::sort(sample.begin(), sample.end());
  const Word median = sample[127];
  const int64_t lows = move_to_front(words, count, median, stop);
  int64_t done = lows;
  if (median == Word(~Word{0})) {
    done = count;
  } else if (sample[128] == median) {
    done += move_to_front(words + lows, count - lows, Word(median + 1), stop);
  }
  sort_in_parts(words, lows, cuts - 1, stop);
  sort_in_parts(words + done, count - done, cuts - 1, stop);
}

}  // namespace

// The new lows take the places of the first highs, which move to the end.
template <class Word>
void LowsFirst<Word>::add(const Word* words, int64_t count) {
  Word sides[2][kMostAtOnce];
  const int64_t lows =
      BitFolds::of(sizeof(Word))
          .split(reinterpret_cast<std::byte*>(sides[0]), reinterpret_cast<std::byte*>(sides[1]),
                 reinterpret_cast<const std::byte*>(words), count, cut_);
  const int64_t moved = std::min(lows, count_ - lows_);
  std::copy_n(out_ + lows_, moved, out_ + count_ + lows - moved);
  std::copy_n(sides[0], lows, out_ + lows_);
  std::copy_n(sides[1], count - lows, out_ + count_ + lows);
  lows_ += lows;
  count_ += count;
}

// Long lines of narrower keys are counted.
template <class Word>
void sort_words(Word* words, int64_t count, EarlyStop* stop) {
  if constexpr (sizeof(Word) >= 4) {
    if (stop != nullptr || Cancellable::heeded() != nullptr)
      return sort_in_parts(words, count, 16, stop);
  }
  sort_at_once(words, count);
}

template class LowsFirst<uint32_t>;
template class LowsFirst<uint64_t>;
template void sort_words(uint8_t*, int64_t, EarlyStop*);
template void sort_words(uint16_t*, int64_t, EarlyStop*);
template void sort_words(uint32_t*, int64_t, EarlyStop*);
template void sort_words(uint64_t*, int64_t, EarlyStop*);

}  // namespace scl::host
