#include "engine/host/word_sort.h"

#include <algorithm>
#include <type_traits>

#if SORTCL_HAVE_HIGHWAY
#include <hwy/contrib/sort/vqsort.h>
#endif

namespace scl::host {

template <class Word>
void sort_words(Word* words, int64_t count) {
#if SORTCL_HAVE_HIGHWAY
  // Below this, vqsort's set-up costs more than an insertion sort.
  constexpr int64_t kFewestForVectors = 12;
  if (count >= kFewestForVectors) {
    using Lane = std::conditional_t<std::is_same_v<Word, WidePair>, hwy::uint128_t, Word>;
    thread_local const hwy::Sorter sorter;
    sorter(reinterpret_cast<Lane*>(words), size_t(count), hwy::SortAscending());
    return;
  }
#endif
  std::sort(words, words + count);
}

template void sort_words(uint16_t*, int64_t);
template void sort_words(uint32_t*, int64_t);
template void sort_words(uint64_t*, int64_t);
template void sort_words(WidePair*, int64_t);

}  // namespace scl::host
