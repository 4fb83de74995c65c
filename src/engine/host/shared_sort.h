// Sorts one long line on all threads: they deal its words into buckets between sampled splitters,
// then sort a bucket each.
#pragma once

#include <algorithm>
#include <array>
#include <random>
#include <utility>
#include <vector>

#include "core/integers.h"
#include "core/parallel.h"
#include "engine/host/word_sort.h"

namespace scl::host {

// Fills `words` with word_at(0) to word_at(length - 1), in ascending order.
template <class Word, class WordAt>
void sort_on_all_threads(Word* words, int64_t length, const WordAt& word_at) {
  constexpr int64_t kMostBuckets = 256;
  constexpr int64_t kOversampling = 64;
  using Counts = std::array<int64_t, kMostBuckets>;

  // Several buckets for each thread even out their sizes.
  const int64_t parts = thread_count();
  const int64_t buckets = std::min(ceil_pow2(4 * parts), kMostBuckets);
  std::vector<Word> sample(size_t(buckets * kOversampling));
  std::mt19937_64 random(std::random_device{}());
  for (Word& word : sample) word = word_at(int64_t(random() % uint64_t(length)));
  sort_words(sample.data(), int64_t(sample.size()));
  std::array<Word, kMostBuckets> least{};  // of each bucket
  for (int64_t b = 1; b < buckets; ++b) least[b] = sample[b * kOversampling];

  const auto for_each_word = [&](int64_t part, const auto& use) {
    const WordAt own_word_at = word_at;  // a copy that the stores in `use` cannot alias
    const int64_t end = length * (part + 1) / parts;
    for (int64_t i = length * part / parts; i < end; ++i) {
      const Word word = own_word_at(i);
      int64_t bucket = 0;
      for (int64_t step = buckets / 2; step > 0; step /= 2) {
        bucket += step & (int64_t(word < least[bucket + step]) - 1);
      }
      use(word, bucket);
    }
  };

  std::vector<Counts> places(size_t(parts), Counts{});
  parallel_for(parts, [&](int64_t part) {
    Counts counts{};
    for_each_word(part, [&](Word, int64_t bucket) { ++counts[bucket]; });
    places[part] = counts;
  });
  std::vector<int64_t> starts{0};
  for (int64_t b = 0; b < buckets; ++b) {
    int64_t place = starts.back();
    for (Counts& part : places) place += std::exchange(part[b], place);
    starts.push_back(place);
  }
  parallel_for(parts, [&](int64_t part) {
    Counts next = places[part];
    for_each_word(part, [&](Word word, int64_t bucket) { words[next[bucket]++] = word; });
  });
  parallel_for(buckets,
               [&](int64_t b) { sort_words(words + starts[b], starts[b + 1] - starts[b]); });
}

}  // namespace scl::host
