// Groups each tile of a segment by bucket, writes it back whole, and notes where its runs are.
// No tile depends on another, and no bucket has a capacity to exceed.
#pragma once

#include "sort/sample_sort/splitters.cl"

// Buckets go by their padded index, in bytes of a counter. Past them are counters for the words
// that are not kept: one for each lane, as atomics on one address take turns, and a branch around
// each would cost more.
#define BUCKETS PADDED(MAX_FAN)
#define NO_BUCKET (4 * (BUCKETS + LANE))
#define DROPPED (BUCKETS + SUBGROUP_SIZE)
#define COUNTER(bucket) ((local uint*)((local char*)s->counts + (bucket)))
#define SPLITTER(bucket) SPLITTER_IN(s->splitters, bucket)

typedef struct {
  union {
    Word words[TILE];
    uint shifts[GATHER_SHIFTS(TILE)];
  };
  Word splitters[BUCKETS + SUBGROUP_SIZE];
  uint counts[2 * (BUCKETS + SUBGROUP_SIZE)];  // of kept words, then of dropped ones
  uint heads[GATHER_ROWS(TILE)];
  Scan scan;
  uint zeros, keeps_bits;  // it does if the tile has a -0 or a NaN
} Split;

INLINE void clear_counts(local Split* s) {
  FOR_GROUP (b, BUCKETS + SUBGROUP_SIZE) {
    s->counts[b] = b < BUCKETS ? 0 : TILE;
    s->counts[DROPPED + b] = 0;
  }
  if (THREAD == 0) s->zeros = s->keeps_bits = 0;
}

INLINE void load_splitters(local Split* s, Segment segment, const global Word* splitters) {
  if (segment.method == BY_RAMP) return;
  FOR_GROUP (b, 1 << ceil_log2(segment.fan)) {
    s->splitters[PADDED(b)] = b < segment.fan ? splitters[b] : WORD_MAX;
  }
  if (THREAD < SUBGROUP_SIZE) SPLITTER(NO_BUCKET) = 0;
}

// Finds and counts each word's bucket. Two share a register, so that more groups fit at once.
INLINE void count_buckets(local Split* s, uint* pairs, const Word* word, uint size,
                          Segment segment) {
  FOR_EACH_BATCH(first) {
    uint bucket[BATCH];
    if (segment.method == BY_RAMP) {
      const Word low = segment.ramp.low, high = segment.high;
      FOR_EACH_IN_BATCH(k)
      bucket[k] = 4 * PADDED(ramp_cell(segment.ramp, clamp(word[first + k], low, high)));
    } else {
      search_splitters(s->splitters, bucket, word + first, segment.fan);
    }
    if (size < TILE) {
      FOR_EACH_IN_BATCH(k) bucket[k] = IS_HELD(first + k) ? bucket[k] : NO_BUCKET;
    }
    if (segment.method == BY_SEARCH_AND_EQUALITY) {
      bool is_equal[BATCH];
      FOR_EACH_IN_BATCH(k) is_equal[k] = word[first + k] == SPLITTER(bucket[k]);
      FOR_EACH_IN_BATCH(k) {
        atomic_inc(COUNTER(bucket[k] + (is_equal[k] ? 4 * DROPPED : 0)));
        bucket[k] = is_equal[k] ? NO_BUCKET : bucket[k];
      }
    } else {
      FOR_EACH_IN_BATCH(k) atomic_inc(COUNTER(bucket[k]));
    }
    UNROLL for (uint k = 0; k < BATCH; k += 2) pairs[(first + k) / 2] =
        bucket[k] + (bucket[k + 1] << 16);
  }
}

// Turns the counts into the runs' beginnings and publishes them. Returns the words kept.
INLINE uint place_runs(local Split* s, global uint* work, SortParams job, Level level,
                       Segment segment, uint index, uint tile) {
  uint count[OWN_BUCKETS], sum = 0, kept;
  UNROLL for (uint k = 0; k < OWN_BUCKETS; ++k) {
    const uint b = THREAD * OWN_BUCKETS + k;
    sum += count[k] = b < segment.fan ? s->counts[PADDED(b)] : 0;
  }
  uint begin = group_exclusive_sum(&s->scan, sum, &kept);
  UNROLL for (uint k = 0; k < OWN_BUCKETS; ++k) {
    const uint b = THREAD * OWN_BUCKETS + k;
    if (b >= segment.fan) break;
    s->counts[PADDED(b)] = begin;
    work[level.runs + first_run_of(level, segment.start, index, b) + tile * level.tile_step] =
        make_run(begin, count[k]);
    begin += count[k];
    if (s->counts[DROPPED + PADDED(b)] == 0) continue;
    atomic_add(&equals_of(work, level, index)[b], s->counts[DROPPED + PADDED(b)]);
    if (!SETS_ASIDE) continue;
    if (s->splitters[PADDED(b)] == ORDERED_ZERO) s->zeros = s->counts[DROPPED + PADDED(b)];
    if (s->splitters[PADDED(b)] == (Key)job.order.ordered_nan) s->keeps_bits = 1;
  }
  LOCAL_BARRIER();
  return kept;
}

// A word that is not kept gets a slot of TILE or more.
INLINE void stage_words(local Split* s, const Word* word, const uint* pairs) {
#define BUCKET(j) ((j) % 2 ? pairs[(j) / 2] >> 16 : pairs[(j) / 2] & 0xFFFF)
  uint differences = 0;
  UNROLL for (uint p = 0; p < ITEMS / 2; ++p) differences |= pairs[p] ^ BUCKET(0) * 0x10001;
  if (differences != 0) {
    FOR_EACH_BATCH(first) {
      uint slot[BATCH];
      FOR_EACH_IN_BATCH(k) slot[k] = atomic_inc(COUNTER(BUCKET(first + k)));
      FOR_EACH_IN_BATCH(k) {
        if (slot[k] < TILE) s->words[slot[k]] = word[first + k];
      }
    }
  } else if (BUCKET(0) != NO_BUCKET) {
    // One atomic takes all the slots. Rotating them spreads the subgroup's stores over the banks.
    const uint first = atomic_add(COUNTER(BUCKET(0)), ITEMS);
    FOR_EACH_ITEM (j) s->words[first + (j + LANE * ITEMS / 32) % ITEMS] = word[j];
  }
  LOCAL_BARRIER();
}

INLINE void write_tile(local Split* s, global Word* out, uint kept, uint skew) {
  // The skew aligns the subgroups' stores with the cache lines.
  const uint mine = (THREAD - skew) % THREADS;
  ADVANCE(out, mine);
  FOR_EACH_BATCH(first) {
    Word staged[BATCH];
    FOR_EACH_IN_BATCH(k) staged[k] = (s->words + mine)[(first + k) * THREADS];
    FOR_EACH_IN_BATCH(k) {
      if ((int)((first + k) * THREADS) < (int)(kept - mine)) out[(first + k) * THREADS] = staged[k];
    }
  }
}
