// Sorts unsigned words in place with Highway, on the calling thread.
#pragma once

#include <cstdint>

namespace scl::host {

// Word is an unsigned integer.
template <class Word>
void sort_words(Word* words, int64_t count);

}  // namespace scl::host
