// Sorts each bucket of the last level on chip. Counting its words into bins on a ramp between its
// splitters leaves them nearly sorted, and two small networks do the rest. Where that turns out not
// to be enough, a merge sort runs.
//   SLOTS and BINS are multiples of 4 * THREADS. An odd multiple is best for BINS, as threads
//   then scan their bins in different banks.
#include "group.cl"
#include "merge.cl"
#include "partition/gather.cl"
#include "partition/result.cl"

#define ITEMS (SLOTS / THREADS)
#define OWN_QUADS (BINS / 4 / THREADS)

// A team takes whole blocks, of four words to a thread, and within one nothing branches. The words
// after the last whole block are the tail.
#define BLOCK (4 * TEAM_SIZE)
#define FIRST_ITEM (TEAM * BLOCK + LANE)
#define STEP(j) ((j) / 4 * 4 * THREADS + (j) % 4 * TEAM_SIZE)
#define FOR_EACH_BLOCK(first)                \
  UNROLL for (uint first = 0; first < ITEMS; \
              first += 4) if ((int)(STEP(first) + BLOCK) <= (int)(size - TEAM * BLOCK))
#define FOR_EACH_ITEM(j, first) UNROLL for (uint j = first; j < first + 4; ++j)
#define TAIL_ITEMS CEIL_DIV(BLOCK, THREADS)
#define FOR_EACH_IN_TAIL(k) \
  UNROLL for (uint k = 0; k < TAIL_ITEMS; ++k) if (k * THREADS + THREAD < size % BLOCK)

typedef struct {
  union {
    uint4 bin_quads[BINS / 4];
    uint bins[BINS];
  };
  union {
    Slots slots;
    uint shifts[GATHER_SHIFTS(SLOTS)];
  };
  uint heads[GATHER_ROWS(SLOTS)];
  Scan scan;
  uint before, is_unsorted;
} Finish;

// Marks the bucket's runs, of which `run` is this thread's first, and returns its size. Leaves the
// number of words in earlier buckets in s->before.
INLINE uint mark_runs(local Finish* s, const global uint* runs, uint step, uint run,
                      Segment segment, uint before) {
  const uint count = CEIL_DIV(segment.size, TILE);
  uint size = 0, first = 0;
  do {
    const uint r = first + THREAD;
    uint total;
    const uint place = size + group_exclusive_sum(&s->scan, run_size(run), &total);
    mark_run(s->heads, s->shifts, SLOTS, min(place, (uint)SLOTS), run_size(run),
             segment.start + r * TILE + run_begin(run));
    group_add(&s->before, before + run_begin(run));
    before = 0;
    size += total;
    first += THREADS;
    run = r + THREADS < count ? runs[(r + THREADS) * step] : 0;
    LOCAL_BARRIER();
  } while (first < count);
  return size;
}

// Turns the bins' counts into their first slots.
INLINE void scan_bins(local Finish* s) {
  local uint4* own = s->bin_quads + THREAD * OWN_QUADS;
  uint sum = 0, total;
  UNROLL for (uint k = 0; k < OWN_QUADS; ++k) {
    const uint4 counts = own[k];
    sum += counts.x + counts.y + counts.z + counts.w;
  }
  uint first = group_exclusive_sum(&s->scan, sum, &total);
  UNROLL for (uint k = 0; k < OWN_QUADS; ++k) {
    const uint4 counts = own[k];
    uint4 firsts = first;
    firsts.y = firsts.x + counts.x;
    firsts.z = firsts.y + counts.y;
    firsts.w = firsts.z + counts.z;
    first = firsts.w + counts.w;
    own[k] = firsts;
  }
  LOCAL_BARRIER();
}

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

INLINE local uint* bin_of(local Finish* s, Binning binning, Word word) {
  return s->bins + mul_hi((uint)(word >> binning.shift) * binning.scale + binning.bias, BINS + 0u);
}

// Counting twice costs less than keeping each word's rank, which would halve the groups that fit.
INLINE void gather_into_bins(local Finish* s, const global Word* words, uint size,
                             Binning binning) {
  Word word[ITEMS], tail[TAIL_ITEMS];
  UNROLL for (uint j = 0; j < ITEMS; ++j) word[j] = 0;
  UNROLL for (uint k = 0; k < TAIL_ITEMS; ++k) tail[k] = 0;
  FOR_EACH_BLOCK(first) {
    FOR_EACH_ITEM (j, first) word[j] = words[source_of(s->heads, s->shifts, FIRST_ITEM, STEP(j))];
  }
  FOR_EACH_IN_TAIL(k) {
    tail[k] = words[source_of(s->heads, s->shifts, size - size % BLOCK + THREAD, k * THREADS)];
  }

  FOR_EACH_BLOCK(first) {
    FOR_EACH_ITEM (j, first) atomic_inc(bin_of(s, binning, word[j]));
  }
  FOR_EACH_IN_TAIL(k) atomic_inc(bin_of(s, binning, tail[k]));
  LOCAL_BARRIER();
  scan_bins(s);

  FOR_EACH_BLOCK(first) {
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

INLINE void sort_binned(local Finish* s, uint size) {
  sort_nearly_sorted(&s->slots, size);
  // Disorder can only remain in the middle of a run.
  FOR_GROUP (r, CEIL_DIV(size, RUN)) {
    const local Word* middle = &s->slots.words[PADDED(r * RUN) + RUN / 2];
    if (middle[0] < middle[-1]) s->is_unsorted = 1;
  }
  LOCAL_BARRIER();
  if (s->is_unsorted) merge_sort(&s->slots, size);
}

// The skew aligns the teams' stores with the cache lines.
INLINE void store_bucket(local Finish* s, Result result, Job job, uint size, uint skew) {
  NO_UNROLL for (uint first = (THREAD - skew) % THREADS; first < size; first += 4 * THREADS) {
    const Result from_first = advance_result(result, first);
    UNROLL for (uint k = 0; k < 4; ++k) {
      const uint step = k * THREADS;
      const uint at = step % 32 == 0 ? PADDED(first) + PADDED(step) : PADDED(first + step);
      if (first + step < size) store_result(from_first, job, step, s->slots.words[(int)at]);
    }
  }
}

KERNEL finish_buckets(global uint* work, Job job, Level level, SPAN(const Word, words),
                      RESULT_PARAMETERS) {
  local Finish s;
  OPEN(words);
  const uint index = GROUP / level.groups;
  const Segment segment = *segment_at(work, level, index);
  const global Word* splitters = splitters_of(work, level, index);
  const global uint* equals = equals_of(work, level, index);
  const bool has_equals = !DISTINCT_WORDS && segment.method == BY_SEARCH_AND_EQUALITY;

  const global uint* columns = work + level.runs + first_run_of(level, segment.start, index, 0);

  // Each bucket's runs are read while the one before it is sorted.
#define FIRST_RUN(b)                                               \
  ((b) < segment.fan && THREAD < CEIL_DIV(segment.size, TILE)      \
       ? columns[(b)*level.bucket_step + THREAD * level.tile_step] \
       : 0)
  uint next_run = FIRST_RUN(GROUP % level.groups);
  for (uint bucket = GROUP % level.groups; bucket < segment.fan; bucket += level.groups) {
    const Word splitter = splitters[bucket];
    const Word low = bucket == 0 ? (Word)segment.ramp.low : splitters[bucket - 1];
    UNROLL for (uint k = 0; k < OWN_QUADS; ++k) s.bin_quads[k * THREADS + THREAD] = 0;
    clear_heads(s.heads, SLOTS);
    if (THREAD == 0) s.before = s.is_unsorted = 0;

    const uint size = mark_runs(&s, columns + bucket * level.bucket_step, level.tile_step, next_run,
                                segment, has_equals ? equals_before(equals, bucket) : 0);
    next_run = FIRST_RUN(bucket + level.groups);
    const uint start = segment.start + s.before;
    if (has_equals) request_fill(work, job, splitter, start + size, equals[bucket]);

    if (size > SLOTS && THREAD == 0) {
      const Overflow overflow = {index, bucket, start, size};
      ((global Overflow*)(work + job.overflows))[atomic_inc(&OVERFLOW_COUNT(work))] = overflow;
    }
    if (size != 0 && size <= SLOTS) {
      gather_into_bins(&s, words, size, make_binning(low, min(splitter, (Word)segment.high)));
      sort_binned(&s, size);
      store_bucket(&s, RESULT_AT(start), job, size, (uint)(keys_out_offset + start) % TEAM_SIZE);
    }
    LOCAL_BARRIER();
  }
}
