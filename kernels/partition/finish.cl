// Sorts each bucket of the last level on chip. Counting its words into bins on a ramp between its
// splitters leaves them nearly sorted, and two small networks do the rest. Where that turns out not
// to be enough, the full bitonic network runs.
//   SLOTS  a multiple of 4 * THREADS
//   BINS   a multiple of 8 * THREADS
#include "bitonic.cl"
#include "group.cl"
#include "partition/gather.cl"
#include "partition/result.cl"

#define ITEMS (SLOTS / THREADS)
#define OWN_QUADS (BINS / 8 / THREADS)

// A team takes blocks of four words to a thread. Buckets are about half full on average, so it
// stops at its first empty block; within a block nothing branches.
#define BLOCK (4 * TEAM_SIZE)
#define FIRST_ITEM (TEAM * BLOCK + LANE)
#define STEP(j) ((j) / 4 * 4 * THREADS + (j) % 4 * TEAM_SIZE)
#define IS_HELD(j) ((int)STEP(j) < (int)(size - FIRST_ITEM))
#define FOR_EACH_BLOCK(first)                            \
  UNROLL for (uint first = 0; first < ITEMS; first += 4) \
    if ((int)STEP(first) < (int)(size - TEAM * BLOCK))
#define FOR_EACH_ITEM(j, first) UNROLL for (uint j = first; j < first + 4; ++j)

typedef struct {
  union {
    uint4 bin_quads[BINS / 8];
    uint bin_pairs[BINS / 2];  // 16 bits to a bin
    ushort bins[BINS];
  };
  union {
    Slots slots;
    uint shifts[GATHER_SHIFTS(SLOTS)];
  };
  uint heads[GATHER_ROWS(SLOTS)];
  Scan scan;
  uint before, is_unsorted;
} Finish;

// Marks the bucket's runs for gathering and returns its size. Leaves the number of words in
// earlier buckets in s->before.
INLINE uint mark_runs(local Finish* s, const global uint* runs, Segment segment, uint before) {
  const uint count = CEIL_DIV(segment.size, TILE);
  uint size = 0, first = 0;
  do {
    const uint r = first + THREAD, run = r < count ? runs[r] : 0;
    uint total;
    const uint place = size + group_exclusive_sum(&s->scan, run_size(run), &total);
    mark_run(s->heads, s->shifts, SLOTS, min(place, (uint)SLOTS), run_size(run),
             segment.start + r * TILE + run_begin(run));
    group_add(&s->before, before + run_begin(run));
    before = 0;
    size += total;
    first += THREADS;
    LOCAL_BARRIER();
  } while (first < count);
  return size;
}

// Turns the bins' counts into their first slots. Multiplying a pair by 0x10001 adds its low half
// to its high half.
INLINE void scan_bins(local Finish* s) {
  uint4 quad[OWN_QUADS];
  uint pairs = 0, total;
  UNROLL for (uint k = 0; k < OWN_QUADS; ++k) {
    quad[k] = s->bin_quads[THREAD * OWN_QUADS + k];
    pairs += quad[k].x + quad[k].y + quad[k].z + quad[k].w;
  }
  uint first = group_exclusive_sum(&s->scan, pairs * 0x10001u >> 16, &total);
  UNROLL for (uint k = 0; k < OWN_QUADS; ++k) {
    const uint4 counts = quad[k], sums = counts * 0x10001u >> 16;
    const uint4 firsts = first + (uint4)(0, sums.x, sums.x + sums.y, sums.x + sums.y + sums.z);
    s->bin_quads[THREAD * OWN_QUADS + k] = firsts * 0x10001u + (counts << 16);
    first = firsts.w + sums.w;
  }
  LOCAL_BARRIER();
}

// Bounds only guide the ramp: a word outside them lands in some bin, and is caught unsorted later.
// The last bin is for the padding of the last block.
INLINE void gather_into_bins(local Finish* s, const global Word* words, uint size,
                             Ramp ramp) {
#define BIN(j) (IS_HELD(j) ? min(ramp_cell(ramp, word[j]), BINS - 2u) : BINS - 1u)
  Word word[ITEMS];
  UNROLL for (uint j = 0; j < ITEMS; ++j) word[j] = 0;
  FOR_EACH_BLOCK (first) {
    FOR_EACH_ITEM (j, first) {
      const uint source = source_of(s->heads, s->shifts, FIRST_ITEM, STEP(j));
      word[j] = words[IS_HELD(j) ? source : 0];
    }
  }
#if VARIANT & 1
  FOR_EACH_BLOCK (first) {
    FOR_EACH_ITEM (j, first) {
      const uint bin = BIN(j);
      atomic_add(&s->bin_pairs[bin / 2], 1u << 16 * (bin % 2));
    }
  }
  LOCAL_BARRIER();
  scan_bins(s);
  FOR_EACH_BLOCK (first) {
    uint slot[4];
    FOR_EACH_ITEM (j, first) {
      const uint bin = BIN(j), half_shift = 16 * (bin % 2);
      slot[j % 4] = (ushort)(atomic_add(&s->bin_pairs[bin / 2], 1u << half_shift) >> half_shift);
    }
    FOR_EACH_ITEM (j, first) s->slots.words[PADDED(slot[j % 4])] = IS_HELD(j) ? word[j] : WORD_MAX;
  }
#else
  uint ranked[ITEMS];
  UNROLL for (uint j = 0; j < ITEMS; ++j) ranked[j] = 0;
  FOR_EACH_BLOCK (first) {
    FOR_EACH_ITEM (j, first) {
      const uint bin = BIN(j), half_shift = 16 * (bin % 2);
      ranked[j] = (atomic_add(&s->bin_pairs[bin / 2], 1u << half_shift) >> half_shift << 16) | bin;
    }
  }
  LOCAL_BARRIER();
  scan_bins(s);
  FOR_EACH_BLOCK (first) {
    uint slot[4];
    FOR_EACH_ITEM (j, first) slot[j % 4] = s->bins[ranked[j] & 0xFFFF] + (ranked[j] >> 16);
    FOR_EACH_ITEM (j, first) s->slots.words[PADDED(slot[j % 4])] = IS_HELD(j) ? word[j] : WORD_MAX;
  }
#endif
  if (BLOCK < RUN) pad_slots(&s->slots, CEIL_DIV(size, BLOCK) * BLOCK);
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
  if (s->is_unsorted) bitonic_sort(&s->slots, size, ceil_log2(size));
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

  for (uint bucket = GROUP % level.groups; bucket < segment.fan; bucket += level.groups) {
    const Word splitter = splitters[bucket];
    const Word low = bucket == 0 ? (Word)segment.ramp.low : splitters[bucket - 1];
    UNROLL for (uint k = 0; k < OWN_QUADS; ++k) s.bin_quads[k * THREADS + THREAD] = 0;
    clear_heads(s.heads, SLOTS);
    if (THREAD == 0) s.before = s.is_unsorted = 0;

    const global uint* runs = work + level.runs + column_at(level, segment.start, index, bucket);
    const uint size = mark_runs(&s, runs, segment, has_equals ? equals_before(equals, bucket) : 0);
    const uint start = segment.start + s.before;
    if (has_equals) request_fill(work, job, splitter, start + size, equals[bucket]);

    if (size > SLOTS && THREAD == 0) {
      const Overflow overflow = {index, bucket, start, size};
      ((global Overflow*)(work + job.overflows))[atomic_inc(&OVERFLOW_COUNT(work))] = overflow;
    }
    if (size != 0 && size <= SLOTS) {
      gather_into_bins(&s, words, size, make_ramp(low, min(splitter, (Word)segment.high), BINS - 1));
      sort_binned(&s, size);
      const Result result = RESULT_AT(start);
      // The skew aligns the teams' stores with the cache lines.
      const uint skew = (uint)(keys_out_offset + start) % TEAM_SIZE;
      const uint first = (THREAD - skew) % THREADS;
      for (uint i = first; i < size; i += THREADS) store_result(result, job, i, s.slots.words[PADDED(i)]);
    }
    if (VARIANT & 2) break;
    LOCAL_BARRIER();
  }
}
