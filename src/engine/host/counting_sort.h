// Sorts 8- and 16-bit keys with no payload: it counts each value, and writes that many.
#pragma once

#include "engine/host/workers.h"

namespace scl::host {

// Whether a line is long enough to repay reading a count for every value.
inline bool suits_counting(int key_bytes, int value_bytes, int64_t length) {
  return value_bytes == 0 && key_bytes <= 2 && length >= (key_bytes == 1 ? 32 : 1 << 16);
}

// A thread's scratch must hold a count and an end for each value.
inline int64_t counting_bytes(const SortJob& job, int64_t longest) {
  if (!suits_counting(job.key_bytes, job.value_bytes, longest)) return 0;
  return int64_t{2 * sizeof(int64_t)} << (8 * job.key_bytes);
}

// Returns false, with nothing written, if there is a -0 or a NaN: those must keep their order.
template <class Key, bool kFloat>
bool sort_by_counting(const Line& line, KeyCodec<Key, kFloat> codec, const Workers& workers) {
  constexpr int64_t kValues = int64_t{1} << (8 * sizeof(Key));
  const int64_t parts =
      std::min(workers.threads(), ceil_div(line.length, std::max(kGrain, 4 * kValues)));
  const auto counts_of = [&](int64_t part) {
    return reinterpret_cast<int64_t*>(workers.thread_scratch(part));
  };
  workers.for_each(parts, [&](int64_t part, int64_t /*worker*/) {
    int64_t* counts = counts_of(part);
    std::fill_n(counts, kValues, 0);
    const int64_t first = line.length * part / parts;
    const Key* keys = line.from.keys_as<Key>() + first;
    for_stretches(line.length * (part + 1) / parts - first, [&](int64_t begin, int64_t end) {
      if (workers.must_stop()) return;
      for (int64_t i = begin; i < end; ++i) ++counts[keys[i]];
    });
  });
  if (workers.must_stop()) return true;
  int64_t* totals = counts_of(0);
  workers.for_ranges(kValues, kGrain / 4, [&](int64_t begin, int64_t end) {
    for (int64_t part = 1; part < parts; ++part) {
      const int64_t* counts = counts_of(part);
      for (int64_t key = begin; key < end; ++key) totals[key] += counts[key];
    }
  });

  const auto key_of = [codec](int64_t ordered) {
    return kFloat && ordered == codec.kOrderedZero ? Key{0} : codec.decode(Key(ordered));
  };
  int64_t* ends = totals + kValues;
  int64_t placed = 0;
  for (int64_t ordered = 0; ordered < kValues; ++ordered) {
    const Key key = key_of(ordered);
    if (!codec.is_nan(key) && codec.encode(key) == ordered) placed += totals[key];
    ends[ordered] = placed;
  }
  if (placed < line.length) return false;

  workers.for_ranges(line.length, 16 * kGrain, [&](int64_t begin, int64_t end) {
    Key* out = line.to.keys_as<Key>();
    for (int64_t ordered = std::upper_bound(ends, ends + kValues, begin) - ends; begin < end;
         ++ordered) {
      const int64_t stop = std::min(ends[ordered], end);
      std::fill(out + begin, out + stop, key_of(ordered));
      begin = stop;
    }
  });
  return true;
}

}  // namespace scl::host
