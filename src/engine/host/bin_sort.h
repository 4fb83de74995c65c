// Sorts 64-bit words that are spread about evenly, of which a vector holds too few to be quick. It
// counts them into as many bins as there are words, which brings each within a few places of its
// own.
#pragma once

#include <cstdint>

namespace scl::host {

constexpr int64_t kMostBinned = 1 << 14;

// `sort_crowd` is for a bin with many words. It returns false, with nothing done, if there is no
// memory for its scratch.
bool sort_by_bins(uint64_t* words, int64_t count, void (*sort_crowd)(uint64_t*, int64_t));

}  // namespace scl::host
