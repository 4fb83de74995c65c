// Chooses how a crew sorts a line.
#pragma once

#include "engine/host/counting_sort.h"
#include "engine/host/deal.h"
#include "engine/host/halving_sort.h"
#include "engine/host/key_sort.h"
#include "engine/host/ordered_line.h"
#include "engine/host/pair_sort.h"
#include "engine/host/splitters.h"

namespace scl::host {

template <class Key, bool kFloat>
class LineSort {
 public:
  LineSort(KeyCodec<Key, kFloat> codec, const Tuning& tuning) : codec_(codec), tuning_(tuning) {}

  void operator()(const Line& line, const Crew& crew) const {
    if (OrderedLine(line, codec_, crew).sort()) return;
    const bool fits_a_desk = crew.threads() == 1 && line.length <= crew.room();
    if constexpr (sizeof(Key) <= 2) {
      if (suits_counting(sizeof(Key), line.to.value_bytes, line.length) &&
          sort_by_counting(line, codec_, crew)) {
        return;
      }
      if (!fits_a_desk || (line.has_payload() && line.length >= kFewestForDigits)) {
        return sort_by_digits(line, crew);
      }
    } else {
      const bool halves = !line.has_payload() && crew.threads() > 1 &&
                          crew.threads() <= tuning_.host_halving_threads;
      if (halves && sort_by_halving(line, codec_, crew)) return;
      if (!fits_a_desk) return sort_by_buckets(line, crew);
    }
    sort_at_desk(line, crew.desk(0));
  }

 private:
  // A deal has a cost for each of its buckets, however few the keys.
  static constexpr int64_t kFewestForDigits = 1024 * sizeof(Key);

  void sort_at_desk(const Line& line, std::byte* desk) const {
    line.has_payload() ? sort_pairs(line, codec_, desk) : sort_keys(line, codec_, desk);
  }

  // A stable deal by each byte of the code, from the lowest.
  void sort_by_digits(const Line& line, const Crew& crew) const {
    for (int shift = 0; shift < 8 * int{sizeof(Key)}; shift += 8) {
      const auto classify = [&](const std::byte* bytes, int64_t count, uint8_t* digits) {
        const auto* keys = reinterpret_cast<const Key*>(bytes);
        std::transform(keys, keys + count, digits,
                       [codec = codec_, shift](Key key) { return codec.encode(key) >> shift; });
      };
      Deal(shift == 0 ? line : line.in_place(), crew, kMostBuckets, classify)
          .collect([](int64_t) { return false; }, nullptr);
    }
  }

  // A bucket is sorted as it is collected, while it is in the cache. One that a poor sample has
  // made too large for a desk waits until the deal's scratch is free again.
  void sort_by_buckets(const Line& line, const Crew& crew) const {
    const Splitters<Key, kFloat> splitters(line, codec_, tuning_.oversampling);
    const Deal deal(line, crew, splitters.buckets(),
                    [&](const std::byte* keys, int64_t count, uint8_t* buckets) {
                      splitters.classify(reinterpret_cast<const Key*>(keys), count, buckets);
                    });
    const auto fits = [&](int64_t b) { return deal.bucket(b).length <= crew.room(); };
    deal.collect(
        [&](int64_t b) { return !splitters.has_one_code(b) && fits(b); },
        [&](const Line& bucket, int64_t worker) { sort_at_desk(bucket, crew.desk(worker)); });
    for (int64_t b = 0; b < splitters.buckets(); ++b) {
      if (!splitters.has_one_code(b) && !fits(b)) (*this)(deal.bucket(b), crew);
    }
  }

  KeyCodec<Key, kFloat> codec_;
  const Tuning& tuning_;
};

}  // namespace scl::host
