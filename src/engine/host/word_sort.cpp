#include "engine/host/word_sort.h"

#include <algorithm>
#include <functional>

#include "engine/host/avx2_sort.h"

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

template void sort_words(uint8_t*, int64_t);
template void sort_words(uint16_t*, int64_t);
template void sort_words(uint32_t*, int64_t);
template void sort_words(uint64_t*, int64_t);

}  // namespace scl::host
