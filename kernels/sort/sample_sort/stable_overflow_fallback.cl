// Sorts the buckets that were too large for the stable bucket sort. One goes in chunks, and each
// item's rank in its chunk is raised by the items of the other chunks that come before it. That
// takes quadratic time, but no scratch, and on any input such buckets are few and little above the
// capacity.
//   SLOTS  the size of a chunk here, a power of two
#include "common/merge.cl"
#include "shared/payload.h"
#include "sort/sample_sort/bucket_runs.cl"
#include "sort/sample_sort/packed_pair.cl"

typedef struct {
  Slots slots;
  uint shifts[GATHER_SHIFTS(SLOTS)], raises[SLOTS];
  Runs runs;
} Fallback;

INLINE void sort_chunk(local Fallback* s, KeyOrder order, const global Key* keys, uint size) {
  FOR_GROUP (i, size) {
    const Item item = {encode(order, keys[source_of(s->runs.heads, s->shifts, i, 0)]), i};
    store_item(&s->slots, PADDED(i), item);
    s->raises[i] = 0;
  }
  pad_slots(&s->slots, size);
  LOCAL_BARRIER();
  merge_sort(&s->slots, size);
}

// Counts, for each of the sorted chunk's `size` items, the items outside it that come before.
INLINE void count_others(local Fallback* s, KeyOrder order, const global Key* keys, Column column,
                         uint skip, uint size) {
  uint place = 0;
  NO_UNROLL for (uint r = 0; r < column.count; ++r) {
    const uint run = run_at(column, r);
    for (uint i = LANE; r % SUBGROUPS == SUBGROUP && i < run_size(run); i += SUBGROUP_SIZE) {
      if (place + i - skip < size) continue;
      const Word word = encode(order, keys[column.start + r * TILE + run_begin(run) + i]);
      uint low = 0;
      UNROLL for (uint level = 0; level <= ceil_log2(SLOTS); ++level) {
        const uint next = min(low + (SLOTS >> level), size);
        const Word probe = s->slots.words[PADDED(next - 1)];
        const bool follows = probe < word || (probe == word && place + i > skip);
        low = follows ? next : low;
      }
      if (low < size) atomic_inc(&s->raises[low]);
    }
    place += run_size(run);
  }
  LOCAL_BARRIER();

  const uint share = CEIL_DIV(size, THREADS), begin = THREAD * share,
             end = min(begin + share, size);
  uint sum = 0, total;
  for (uint i = begin; i < end; ++i) sum += s->raises[i];
  sum = group_exclusive_sum(&s->runs.scan, sum, &total);
  for (uint i = begin; i < end; ++i) s->raises[i] = sum += s->raises[i];
  LOCAL_BARRIER();
}

KERNEL sort_overflows(global uint* work, SortParams job, Level level, SPAN(Given, keys_out),
                      SPAN(Value, values_out), SPAN(const Key, keys), SPAN(const Value, values),
                      LOWS) {
  local Fallback fallback;
  local Fallback* s = &fallback;
  OPEN(keys);
  OPEN(values);
  OPEN(keys_out);
  OPEN(values_out);
  for (uint o = GROUP; o < COUNTERS(work)->overflows; o += GROUPS) {
    const Overflow overflow = ((const global Overflow*)(work + job.overflows))[o];
    const Column column = column_of(work, level, *segment_at(work, level, overflow.segment),
                                    overflow.segment, overflow.bucket);
    const uint run = run_at(column, THREAD);
    uint skip = 0;
    do {
      const uint size = min(overflow.size - skip, (uint)SLOTS);
      mark_runs(&s->runs, s->shifts, column, run, skip, size, 0);
      sort_chunk(s, job.order, keys, size);
      count_others(s, job.order, keys, column, skip, size);
      FOR_GROUP (i, size) {
        const uint source = source_of(s->runs.heads, s->shifts, s->slots.tags[PADDED(i)], 0);
        const uint target = overflow.start + i + s->raises[i];
        keys_out[target] = PACKED_PAIR ? high_part(job, keys[source]) : keys[source];
        if (PACKED_PAIR) lows[lows_offset + target] = low_part(job, keys[source]);
        if (PAYLOAD != PAYLOAD_NONE) values_out[target] = values[source];
      }
      LOCAL_BARRIER();
      skip += size;
    } while (skip < overflow.size);
  }
}
