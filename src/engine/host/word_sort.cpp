#include "engine/host/word_sort.h"

#include <algorithm>
#include <functional>

#if SORTCL_HAVE_HIGHWAY
#include <hwy/contrib/sort/vqsort.h>
#endif

namespace scl::host {

template <class Word>
void sort_words(Word* words, int64_t count) {
  // Below this, vqsort's set-up costs more than it saves: some versions make a system call.
  constexpr int64_t kFewestForVectors = 40;
  Word* end = words + count;
  if (count >= kFewestForVectors) {
    // On other input, these give up within a few words.
    if (std::is_sorted(words, end)) return;
    if (std::is_sorted(words, end, std::greater<>())) return std::reverse(words, end);
#if SORTCL_HAVE_HIGHWAY
    if constexpr (sizeof(Word) > 1) {
      thread_local const hwy::Sorter sorter;
      return sorter(words, size_t(count), hwy::SortAscending());
    }
#endif
  }
  std::sort(words, end);
}

template void sort_words(uint8_t*, int64_t);
template void sort_words(uint16_t*, int64_t);
template void sort_words(uint32_t*, int64_t);
template void sort_words(uint64_t*, int64_t);

}  // namespace scl::host
