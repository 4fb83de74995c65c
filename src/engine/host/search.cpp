// Searches on the host.
#include <algorithm>
#include <limits>

#include "engine/host/integers.h"
#include "engine/host/key_loops.h"

namespace scl::host {
namespace {

constexpr int64_t kSearchGrain = kGrain / 8;
constexpr int64_t kSearchBatch = 16;

// Moves each place past the keys whose ordered bits are below its limit, among the `length` keys
// from there. The searches take turns and have no branch, so that their reads overlap. Unlike
// std::lower_bound, this is defined for unsorted keys.
template <class Key, class Codec>
void bisect(const Key* keys, int64_t length, Codec codec, const Key* __restrict limits,
            int64_t* __restrict places, int64_t count) {
  for (; length > 0; length /= 2) {
    const int64_t step = (length + 1) / 2;
    const Key* probes = keys + step - 1;
    for (int64_t k = 0; k < count; ++k) {
      places[k] += step & -int64_t(codec.encode(probes[places[k]]) < limits[k]);
    }
  }
}

template <class Key, bool kFloat>
void search_keys(Mapper& mapper, const SearchJob& job, KeyCodec<Key, kFloat> codec) {
  constexpr int64_t kQueriesAtOnce = KeyLoops::kSearches;
  const Key* keys = mapper.map<Key>(job.keys);
  const Key* queries = mapper.map<Key>(job.queries);
  const Integers positions(mapper, job.positions);
  const auto start_of = [&](int64_t i) {
    return job.lines == 1 ? 0 : i / job.queries_per_line * job.length;
  };
  const auto search_block = [&](int64_t first, int64_t count) {
    // The upper bound of a key is the lower bound of the next, unless there is none.
    Key limits[kQueriesAtOnce];
    Key ends[2] = {std::numeric_limits<Key>::max(), 0};
    for (int64_t k = 0; k < count; ++k) {
      limits[k] = codec.encode(queries[first + k]) + Key(job.is_upper);
      ends[0] = std::min(ends[0], limits[k]);
      ends[1] = std::max(ends[1], limits[k]);
    }
    // Queries that are close together, as sorted ones are, need only a part of the line.
    int64_t part[2] = {0, job.length};
    if (job.lines == 1 && count == kQueriesAtOnce)
      bisect(keys, std::exchange(part[1], 0), codec, ends, part, 2);
    // A part that is not much shorter would only spoil the cache, which holds the first probes.
    if (part[1] - part[0] > job.length / 8) {
      part[0] = 0;
      part[1] = job.length;
    }
    int64_t places[kQueriesAtOnce];
    for (int64_t k = 0; k < count; ++k) places[k] = start_of(first + k) + part[0];
    if (count == kQueriesAtOnce && job.elements() <= INT32_MAX) {
      KeyLoops::of(sizeof(Key), job.order)
          .bisect(reinterpret_cast<const std::byte*>(keys), part[1] - part[0], job.order,
                  reinterpret_cast<const std::byte*>(limits), places);
    } else {
      bisect(keys, part[1] - part[0], codec, limits, places, count);
    }
    for (int64_t k = 0; k < count; ++k) {
      places[k] = job.is_upper && limits[k] == 0 ? job.length : places[k] - start_of(first + k);
    }
    positions.write(first, reinterpret_cast<const uint64_t*>(places), count);
  };
  parallel_ranges(job.lines * job.queries_per_line, kSearchGrain, [&](int64_t first, int64_t end) {
    for (; first < end; first += kQueriesAtOnce)
      search_block(first, std::min(kQueriesAtOnce, end - first));
  });
}

template <class Key, bool kFloat>
void bound_keys(Mapper& mapper, const BoundsJob& job, KeyCodec<Key, kFloat> codec) {
  const Key* keys = mapper.map<Key>(job.keys);
  const Integers lower(mapper, job.lower);
  const Integers upper(mapper, job.upper);
  const Integers counts(mapper, job.counts);
  parallel_ranges(job.count, kSearchGrain, [&](int64_t first, int64_t end) {
    // Place k is the lower bound of key first + k. The type may lack the last ones.
    const int64_t count = end - first;
    const uint64_t greatest = job.greatest_key();
    const int64_t known =
        uint64_t(first) > greatest ? 0 : int64_t(std::min(uint64_t(count), greatest - first)) + 1;
    int64_t places[kSearchGrain + 1];
    std::fill_n(places, known, 0);
    std::fill(places + known, places + count + 1, job.length);
    const auto search = [&](int64_t from, int64_t size, int64_t start, int64_t length) {
      Key limits[kSearchBatch];
      for (int64_t k = 0; k < size; ++k) limits[k] = codec.encode(Key(first + from + k));
      std::fill_n(places + from, size, start);
      bisect(keys, length, codec, limits, places + from, size);
    };
    if (known > 0) search(0, 1, 0, job.length);
    if (known > 1) search(known - 1, 1, 0, job.length);
    const int64_t start = places[0];
    const int64_t length = known > 1 ? places[known - 1] - start : 0;
    if (length > 8 * known) {
      for (int64_t k = 1; k < known; k += kSearchBatch)
        search(k, std::min(kSearchBatch, known - k), start, length);
    } else if (known > 1) {
      // Few keys are quicker to read than to search. The last of each value marks where it ends.
      for (int64_t i = start; i < start + length; ++i) {
        places[1 + std::min(uint64_t(keys[i]) - uint64_t(first), uint64_t(known - 2))] = i + 1;
      }
      int64_t reached = start;
      for (int64_t k = 1; k < known; ++k) places[k] = reached = std::max(reached, places[k]);
    }
    auto* table = reinterpret_cast<uint64_t*>(places);
    if (lower) lower.write(first, table, count);
    if (upper) upper.write(first, table + 1, count);
    for (int64_t k = 0; k < count; ++k) table[k] = table[k + 1] - table[k];
    if (counts) counts.write(first, table, count);
  });
}

}  // namespace

void HostEngine::search(const SearchJob& job) {
  Mapper mapper(context_);
  with_codec(job.key_bytes, job.order, [&](auto codec) { search_keys(mapper, job, codec); });
}

void HostEngine::find_key_bounds(const BoundsJob& job) {
  Mapper mapper(context_);
  with_codec(job.key_bytes, job.order, [&](auto codec) { bound_keys(mapper, job, codec); });
}

}  // namespace scl::host
