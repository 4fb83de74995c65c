// The split that keeps the order within each bucket, and moves a payload.
#pragma once

#include "shared/payload.h"
#include "sort/rank_items.cl"
#include "sort/sample_sort/packed_pair.cl"
#include "sort/sample_sort/splitters.cl"

#define HAS_VALUES (PAYLOAD != PAYLOAD_NONE)
#define ROW_WORDS (BANK_ROW_BYTES / (uint)sizeof(Word))

typedef struct {
  union {
    struct {
      Value values[HAS_VALUES ? TILE : 1];
      Key keys[TILE];
    };
    uint shifts[GATHER_SHIFTS(TILE)];
    uint lanes[SUBGROUPS][HAS_BALLOT ? 1 : MAX_FAN];
  };
  union {
    ushort counts[SUBGROUPS][MAX_FAN];
    uint4 count_octets[SUBGROUPS * MAX_FAN / 8];
  };
  Word splitters[PADDED(MAX_FAN)];
  uint ties[MAX_FAN];  // splitters within the tile: a padded index, and above it the place
  uint heads[GATHER_ROWS(TILE)];
  Scan scan;
  uint first_bucket, tie_count;
} Split;

INLINE void clear_counts(local Split* s) {
  FOR_GROUP (i, SUBGROUPS * MAX_FAN / 8) s->count_octets[i] = 0;
  if (THREAD == 0) s->first_bucket = s->tie_count = 0;
}

// A splitter that lies before the tile has all of the tile's equals after it, so it acts as the
// next lower word. Only one that lies within the tile needs its position.
INLINE void load_splitters(local Split* s, global uint* work, Level level, Segment segment,
                           uint index, uint tile) {
  if (!HAS_BALLOT) {
    FOR_GROUP (i, SUBGROUPS * MAX_FAN) s->lanes[i / MAX_FAN][i % MAX_FAN] = 0;
  }
  if (segment.method == BY_RAMP) return;
  FOR_GROUP (b, 1 << ceil_log2(segment.fan)) {
    Word splitter = b < segment.fan ? splitters_of(work, level, index)[b] : WORD_MAX;
    if (segment.method == BY_SEARCH_AND_POSITION && b + 1 < segment.fan) {
      const uint position = splitter_positions_of(work, level, index)[b];
      if (position / TILE == tile) {
        s->ties[atomic_inc(&s->tie_count)] = PADDED(b) | position % TILE << 16;
      } else if (position / TILE < tile && splitter != 0) {
        --splitter;
      } else if (position / TILE < tile) {
        atomic_max(&s->first_bucket, b + 1);
      }
    }
    s->splitters[PADDED(b)] = splitter;
  }
}

// Only a segment's last tile is short, and its padding goes at the end of the last bucket.
INLINE void find_buckets(local Split* s, uint* buckets, KeyOrder order, const Key* key, uint size,
                         Segment segment) {
  const uint first_bucket = s->first_bucket, tie_count = s->tie_count;
  FOR_EACH_BATCH(first) {
    uint* bucket = buckets + first;
    Word word[BATCH];
    FOR_EACH_IN_BATCH(k) word[k] = encode(order, key[first + k]);
    if (segment.method == BY_RAMP) {
      const Word low = segment.ramp.low, high = segment.high;
      FOR_EACH_IN_BATCH(k) bucket[k] = ramp_cell(segment.ramp, clamp(word[k], low, high));
    } else {
      search_splitters(s->splitters, bucket, word, segment.fan);
      FOR_EACH_IN_BATCH(k) {
        const uint gaps = bucket[k] * CEIL_DIV(1 << 20, 4 * (ROW_WORDS + 1)) >> 20;
        bucket[k] = max(bucket[k] / 4 - gaps, first_bucket);
      }
    }
    NO_UNROLL for (uint t = 0; t < tie_count; ++t) {
      const int passed = (s->ties[t] >> 16) - (FIRST_ITEM + first * SUBGROUP_SIZE);
      if (passed >= (BATCH - 1) * SUBGROUP_SIZE) continue;
      const Word splitter = s->splitters[s->ties[t] & 0xFFFF];
      FOR_EACH_IN_BATCH(k) bucket[k] += (word[k] == splitter) & ((int)(k * SUBGROUP_SIZE) > passed);
    }
    if (size < TILE) {
      FOR_EACH_IN_BATCH(k) bucket[k] = IS_HELD(first + k) ? bucket[k] : segment.fan - 1;
    }
  }
}

// Turns the subgroups' counts into places in the tile, and publishes the runs.
INLINE void place_runs(local Split* s, global uint* work, Level level, Segment segment, uint index,
                       uint tile, uint size) {
  uint end = min(place_subgroups(s->counts[0], MAX_FAN, segment.fan, &s->scan), size);
  UNROLL for (int k = OWN_BUCKETS - 1; k >= 0; --k) {
    const uint b = THREAD * OWN_BUCKETS + k;
    if (b >= segment.fan) continue;
    const uint begin = s->counts[0][b];
    work[level.runs + first_run_of(level, segment.start, index, b) + tile * level.tile_step] =
        make_run(begin, end - begin);
    end = begin;
  }
  LOCAL_BARRIER();
}

// The outputs point at the tile.
INLINE void split_tile(local Split* s, global uint* work, SortParams job, Level level,
                       Segment segment, Tile tile, const Key* key, const Value* value,
                       global Key* keys_out, global Value* values_out) {
  const uint size = tile.size;
  load_splitters(s, work, level, segment, tile.segment, tile.index);
  LOCAL_BARRIER();
  uint bucket[ITEMS];
  find_buckets(s, bucket, job.order, key, size, segment);
  local ushort* counts = s->counts[SUBGROUP];
  rank_items(counts, s->lanes[SUBGROUP], bucket, MAX_FAN);
  GLOBAL_BARRIER();
  place_runs(s, work, level, segment, tile.segment, tile.index, size);

  FOR_EACH_BATCH(first) {
    uint place[BATCH];
    FOR_EACH_IN_BATCH(k) place[k] = counts[bucket[first + k] & 0xFFFF] + (bucket[first + k] >> 16);
    FOR_EACH_IN_BATCH(k) {
      s->keys[place[k]] = key[first + k];
      if (HAS_VALUES) s->values[place[k]] = value[first + k];
    }
  }
  LOCAL_BARRIER();

  // The skew aligns the subgroups' stores with the cache lines.
  const uint mine = (THREAD - segment.start % SUBGROUP_SIZE) % THREADS;
  ADVANCE(keys_out, mine);
  if (HAS_VALUES) ADVANCE(values_out, mine);
  FOR_EACH_ITEM (j) {
    const Key staged_key = (s->keys + mine)[j * THREADS];
    const Value staged_value = HAS_VALUES ? (s->values + mine)[j * THREADS] : 0;
    if ((int)(j * THREADS) < (int)(size - mine)) {
      keys_out[j * THREADS] = staged_key;
      if (HAS_VALUES) values_out[j * THREADS] = staged_value;
    }
  }
}

#define SPLIT_PARAMETERS(Input)                                          \
  SPAN(Key, keys_out), SPAN(Value, values_out), SPAN(const Input, keys), \
      SPAN(const Value, values), LOWS
