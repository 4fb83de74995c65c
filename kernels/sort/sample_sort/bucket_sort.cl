// Sorts each bucket of the last level on chip, with bins on a ramp between its splitters.
#include "sort/sample_sort/bins.cl"
#include "sort/sample_sort/bucket_runs.cl"

// The words after the last whole block are the tail.
#define TAIL_ITEMS CEIL_DIV(BLOCK, THREADS)
#define FOR_EACH_IN_TAIL(k) \
  UNROLL for (uint k = 0; k < TAIL_ITEMS; ++k) if (k * THREADS + THREAD < size % BLOCK)

// Looking for crowded bins pays only where the networks are dear.
#define FINDS_CROWD (sizeof(Word) == 8)

typedef struct {
  Bins bins;
  union {
    Slots slots;
    uint shifts[GATHER_SHIFTS(SLOTS)];
  };
  Runs runs;
  uint crowd, is_unsorted;
} BucketSort;

// Stretches the words from `low` to `high` over 32 bits, which are then scaled to the bins. A word
// outside those bounds wraps around into some bin, and is caught unsorted later.
typedef struct {
  uint shift, scale, bias;
} Binning;

INLINE Binning make_binning(Word low, Word high) {
  Binning binning;
  binning.shift = sizeof(Word) == 4 ? 0 : max(40 - (int)clz((Word)(high - low)), 0);
  // A bin for each value is enough; spreading them further would put them all in one bank.
  const uint steps = max((uint)((high >> binning.shift) - (low >> binning.shift)), BINS + 0u);
  binning.scale = 0xFFFFFFFFu / steps;
  binning.bias = -(uint)(low >> binning.shift) * binning.scale;
  return binning;
}

INLINE local uint* bin_of(local BucketSort* s, Binning binning, Word word) {
  return s->bins.counts +
         mul_hi((uint)(word >> binning.shift) * binning.scale + binning.bias, BINS + 0u);
}

// Counting twice costs less than keeping each word's rank, which would halve the groups that fit.
INLINE void gather_into_bins(local BucketSort* s, const global Word* words, uint size,
                             Binning binning) {
  Word word[ITEMS], tail[TAIL_ITEMS];
  UNROLL for (uint j = 0; j < ITEMS; ++j) word[j] = 0;
  UNROLL for (uint k = 0; k < TAIL_ITEMS; ++k) tail[k] = 0;
  FOR_EACH_BLOCK(first, size) {
    FOR_EACH_ITEM (j, first)
      word[j] = words[source_of(s->runs.heads, s->shifts, FIRST_ITEM, STEP(j))];
  }
  FOR_EACH_IN_TAIL(k) {
    tail[k] = words[source_of(s->runs.heads, s->shifts, size - size % BLOCK + THREAD, k * THREADS)];
  }

  FOR_EACH_BLOCK(first, size) {
    FOR_EACH_ITEM (j, first) atomic_inc(bin_of(s, binning, word[j]));
  }
  FOR_EACH_IN_TAIL(k) atomic_inc(bin_of(s, binning, tail[k]));
  LOCAL_BARRIER();
  scan_bins(&s->bins, &s->runs.scan, FINDS_CROWD, &s->crowd);

  FOR_EACH_BLOCK(first, size) {
    uint slot[4];
    FOR_EACH_ITEM (j, first) slot[j % 4] = atomic_inc(bin_of(s, binning, word[j]));
    FOR_EACH_ITEM (j, first) s->slots.words[PADDED(slot[j % 4])] = word[j];
  }
  FOR_EACH_IN_TAIL(k) {
    const uint slot = atomic_inc(bin_of(s, binning, tail[k]));
    s->slots.words[PADDED(slot)] = tail[k];
  }
  pad_slots(&s->slots, size);
  LOCAL_BARRIER();
}

KERNEL sort_buckets(global uint* work, SortParams job, Level level, SPAN(Key, keys_out),
                    SPAN(const Word, words)) {
  local BucketSort s;
  OPEN(words);
  const uint index = GROUP / level.groups;
  const Segment segment = *segment_at(work, level, index);
  const global Word* splitters = splitters_of(work, level, index);
  const global uint* equals = equals_of(work, level, index);
  const bool has_equals = segment.method == BY_SEARCH_AND_EQUALITY;
  uint bucket = GROUP % level.groups;
  if (bucket >= segment.fan) return;

  // Each bucket's runs are read while the one before it is sorted.
  uint next_run = run_at(column_of(work, level, segment, index, bucket), THREAD);
  do {
    const Word splitter = splitters[bucket];
    const Word low = bucket == 0 ? (Word)segment.ramp.low : splitters[bucket - 1];
    clear_bins(&s.bins);
    if (THREAD == 0) s.crowd = s.is_unsorted = 0;

    const uint size = mark_runs(&s.runs, s.shifts, column_of(work, level, segment, index, bucket),
                                next_run, 0, SLOTS, has_equals ? equals_before(equals, bucket) : 0);
    next_run = run_at(column_of(work, level, segment, index, bucket + level.groups), THREAD);
    const uint start = segment.start + s.runs.before;
    if (has_equals) request_fill(work, job, splitter, start + size, equals[bucket]);

    if (size > SLOTS) report_overflow(work, job, (Overflow){index, bucket, start, size});
    if (size != 0 && size <= SLOTS) {
      gather_into_bins(&s, words, size, make_binning(low, min(splitter, (Word)segment.high)));
      // Only the outermost buckets have words beyond their bounds.
      const bool has_bin_for_each =
          bucket != 0 && splitter < segment.high && splitter - low <= BINS;
      const bool is_crowded = FINDS_CROWD && !has_bin_for_each && s.crowd > 4 * RUN;
      sort_nearly_sorted(&s.slots, &s.is_unsorted, has_bin_for_each || is_crowded ? 0 : size);
      if (is_crowded || s.is_unsorted) merge_sort(&s.slots, size);
      STORE_SLOTS(Key, keys_out + keys_out_offset + start, s.slots, size,
                  (uint)(keys_out_offset + start) % SUBGROUP_SIZE, decode(job.order, word));
    }
    LOCAL_BARRIER();
  } while ((bucket += level.groups) < segment.fan);
}
