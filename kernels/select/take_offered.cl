// A ragged top-k from whole lines that are sorted already, for a k that no group can hold.
#include "common/group.cl"
#include "select/offered.cl"

#define ITEMS 8  // adjacent ones, that a thread tests at a time

// A group takes a line.
KERNEL take_offered(long length, long count, const global Key* keys, INDICES(sorted_positions),
                    INDICES(starts), INDICES(lengths), SPAN(Key, keys_out), INDICES(positions)) {
  local Scan scan;
  const Offered part = OFFERED(GROUP, length);
  const long in = GROUP * length, out = GROUP * count, wanted = min(count, part.size);
  long taken = 0, first = 0;
  do {
    const long own = first + THREAD * ITEMS;
    uint hits = 0, total;
    UNROLL for (uint j = 0; j < ITEMS; ++j) {
      const ulong position = INDEX_AT(sorted_positions, in + min(own + j, length - 1));
      if (own + j < length && position - part.first < part.size) hits |= 1 << j;
    }
    long place = taken + group_exclusive_sum(&scan, popcount(hits), &total);
    for (; hits != 0 && place < count; hits &= hits - 1, ++place) {
      const long i = in + own + 31 - clz(hits & -hits);
      keys_out[keys_out_offset + out + place] = keys[i];
      if (positions) SET_INDEX(positions, out + place, INDEX_AT(sorted_positions, i));
    }
    taken += total;
    first += ITEMS * THREADS;
    LOCAL_BARRIER();
  } while (taken < wanted);
  NO_UNROLL for (long place = wanted + THREAD; place < count; place += THREADS) {
    keys_out[keys_out_offset + out + place] = 0;
    if (positions) SET_INDEX(positions, out + place, ULONG_MAX);
  }
}
