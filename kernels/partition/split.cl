// Groups each tile of a segment by bucket, writes it back whole, and notes where its runs are.
// No tile depends on another, and no bucket has a capacity to exceed.
#include "group.cl"
#include "partition/gather.cl"
#include "partition/levels.cl"

#define ITEMS (TILE / THREADS)
#define OWN_BUCKETS CEIL_DIV(MAX_FAN, THREADS)
#define NO_BUCKET MAX_FAN

// A team holds adjacent words, so in sorted input most threads have only one bucket.
#define FIRST_ITEM (TEAM * (TEAM_SIZE * ITEMS) + LANE)
#define FOR_EACH_ITEM(j) UNROLL for (uint j = 0; j < ITEMS; ++j)
// Accesses to local memory go in batches, so that their latencies overlap.
#define BATCH MIN(ITEMS, 4)
#define FOR_EACH_BATCH(first) UNROLL for (uint first = 0; first < ITEMS; first += BATCH)
#define FOR_EACH_IN_BATCH(k) UNROLL for (uint k = 0; k < BATCH; ++k)
#define IS_HELD(j) ((int)((j)*TEAM_SIZE) < (int)(size - FIRST_ITEM))

typedef struct {
  union {
    Word words[TILE];
    uint shifts[GATHER_SHIFTS(TILE)];
  };
  Word splitters[MAX_FAN + 1];
  Word tree[MAX_FAN];  // the splitters again, breadth first from index 1
  uint counts[MAX_FAN + 1], equals[MAX_FAN + 1];
  uint heads[GATHER_ROWS(TILE)];
  Scan scan;
  uint has_ambiguous;
} Split;

INLINE uint tree_depth(Segment segment) { return 32 - clz(segment.fan - 1); }

INLINE void load_splitters(local Split* s, Segment segment, const global Word* splitters) {
  if (segment.method == BY_RAMP) return;
  const uint depth = tree_depth(segment);
  FOR_GROUP (b, 1 << depth) {
    const Word splitter = b < segment.fan ? splitters[b] : (Word)-1;
    // The height of a splitter's node is the number of trailing ones in its index.
    const uint height = popcount(b & ~(b + 1));
    s->splitters[b] = splitter;
    s->tree[((1 << depth) + b) >> (height + 1)] = splitter;
  }
}

INLINE void clear_counts(local Split* s) {
  FOR_GROUP (b, MAX_FAN) s->counts[b] = s->equals[b] = 0;
  if (THREAD == 0) {
    s->counts[NO_BUCKET] = TILE;
    s->splitters[NO_BUCKET] = s->equals[NO_BUCKET] = s->has_ambiguous = 0;
  }
}

INLINE void find_buckets(local Split* s, uint* bucket, const Word* word, uint size,
                         Segment segment) {
  if (segment.method == BY_RAMP) {
    FOR_EACH_ITEM (j) {
      bucket[j] = ramp_cell(segment.ramp, clamp(word[j], (Word)segment.ramp.low, (Word)segment.high));
    }
  } else {
    const uint depth = tree_depth(segment);
    FOR_EACH_ITEM (j) bucket[j] = 1;
    NO_UNROLL for (uint d = 0; d < depth; ++d) {
      FOR_EACH_ITEM (j) bucket[j] = 2 * bucket[j] + (s->tree[bucket[j]] < word[j]);
    }
    FOR_EACH_ITEM (j) bucket[j] -= 1 << depth;
  }
  if (size < TILE) {
    FOR_EACH_ITEM (j) bucket[j] = IS_HELD(j) ? bucket[j] : NO_BUCKET;
  }
  if (!DISTINCT_WORDS && segment.method == BY_SEARCH_AND_EQUALITY) {
    FOR_EACH_BATCH (first) {
      bool is_equal[BATCH];
      FOR_EACH_IN_BATCH (k) is_equal[k] = word[first + k] == s->splitters[bucket[first + k]];
      FOR_EACH_IN_BATCH (k) {
        if (is_equal[k]) atomic_inc(&s->equals[bucket[first + k]]);
        bucket[first + k] = is_equal[k] ? NO_BUCKET : bucket[first + k];
      }
    }
  }
}

// Adds each word's rank in its bucket, shifted by 16 bits, to `bucket`.
INLINE void rank_words(local Split* s, uint* bucket) {
  uint differences = 0;
  FOR_EACH_ITEM (j) differences |= bucket[j] ^ bucket[0];
  if (differences != 0) {
    FOR_EACH_BATCH (first) {
      uint rank[BATCH];
      FOR_EACH_IN_BATCH (k) rank[k] = bucket[first + k] == NO_BUCKET ? 0 : atomic_inc(&s->counts[bucket[first + k]]);
      FOR_EACH_IN_BATCH (k) bucket[first + k] += rank[k] << 16;
    }
  } else if (bucket[0] != NO_BUCKET) {
    // Atomics on one address take turns, so take all ranks with one. Rotating them spreads the
    // team's stores over the banks.
    const uint first = atomic_add(&s->counts[bucket[0]], ITEMS);
    FOR_EACH_ITEM (j) bucket[j] += (first + (j + LANE * ITEMS / 32) % ITEMS) << 16;
  }
}

// Turns the counts into the runs' beginnings and publishes them. Returns the words kept.
INLINE uint place_runs(local Split* s, global uint* work, Job job, Level level, Segment segment,
                       uint index, uint tile) {
  uint count[OWN_BUCKETS], sum = 0, kept;
  UNROLL for (uint k = 0; k < OWN_BUCKETS; ++k) {
    const uint b = THREAD * OWN_BUCKETS + k;
    sum += count[k] = b < segment.fan ? s->counts[b] : 0;
  }
  uint begin = group_exclusive_sum(&s->scan, sum, &kept);
  UNROLL for (uint k = 0; k < OWN_BUCKETS; ++k) {
    const uint b = THREAD * OWN_BUCKETS + k;
    if (b >= segment.fan) break;
    s->counts[b] = begin;
    work[level.runs + column_at(level, segment.start, index, b) + tile] = make_run(begin, count[k]);
    begin += count[k];
    if (DISTINCT_WORDS || s->equals[b] == 0) continue;
    atomic_add(&equals_of(work, level, index)[b], s->equals[b]);
    if (SETS_ASIDE && is_ambiguous(job.order, s->splitters[b])) s->has_ambiguous = 1;
  }
  LOCAL_BARRIER();
  return kept;
}

INLINE void write_tile(local Split* s, global Word* out, const Word* word, const uint* bucket,
                       uint kept, uint skew) {
  FOR_EACH_BATCH (first) {
    uint slot[BATCH];
    FOR_EACH_IN_BATCH (k) slot[k] = s->counts[bucket[first + k] & 0xFFFF] + (bucket[first + k] >> 16);
    FOR_EACH_IN_BATCH (k) {
      if (slot[k] < TILE) s->words[slot[k]] = word[first + k];
    }
  }
  LOCAL_BARRIER();
  // The skew aligns the teams' stores with the cache lines.
  const uint mine = (THREAD - skew) % THREADS;
  FOR_EACH_BATCH (first) {
    Word staged[BATCH];
    FOR_EACH_IN_BATCH (k) staged[k] = (s->words + mine)[(first + k) * THREADS];
    FOR_EACH_IN_BATCH (k) {
      if ((int)((first + k) * THREADS) < (int)(kept - mine)) (out + mine)[(first + k) * THREADS] = staged[k];
    }
  }
}

#if SETS_ASIDE
// Copies the tile's zeros and then its NaNs, in order, to the room that dropping them has left.
// Returns the two counts, as 16 bits each.
INLINE uint set_aside(local Split* s, Job job, global Word* out, const global Key* keys,
                      uint size) {
  FOR_GROUP (i, size) s->words[i] = keys[i];
  GLOBAL_BARRIER();
  // An odd share puts the threads' reads in different banks.
  const uint first = THREAD * (ITEMS | 1), last = min(first + (ITEMS | 1), size);
  uint counts = 0, totals;
  for (uint i = first; i < last; ++i) {
    const Key code = encode(job.order, s->words[i]);
    if (is_ambiguous(job.order, code)) counts += code == ZERO_CODE ? 1 : 1 << 16;
  }
  const uint before = group_exclusive_sum(&s->scan, counts, &totals);
  uint zero_place = before & 0xFFFF, nan_place = (totals & 0xFFFF) + (before >> 16);
  for (uint i = first; i < last && counts != 0; ++i) {
    const Key code = encode(job.order, s->words[i]);
    if (is_ambiguous(job.order, code)) out[code == ZERO_CODE ? zero_place++ : nan_place++] = s->words[i];
  }
  LOCAL_BARRIER();
  return totals;
}
#endif

// The first level. A group takes one tile of a line. `out` may be `keys`.
KERNEL split_lines(global uint* work, Job job, Level level, SPAN(Word, out),
                   SPAN(const Key, keys)) {
  local Split s;
  const uint index = GROUP / level.groups, tile = GROUP % level.groups;
  const uint start = index * job.length + tile * TILE;
  const uint size = min(job.length - tile * TILE, (uint)TILE);
  keys += keys_offset + start;
  out += out_offset + start;

  Word word[ITEMS];
  FOR_EACH_ITEM (j) word[j] = IS_HELD(j) ? (keys + FIRST_ITEM)[j * TEAM_SIZE] : 0;
  const Segment segment = *segment_at(work, level, index);
  load_splitters(&s, segment, splitters_of(work, level, index));
  clear_counts(&s);
  LOCAL_BARRIER();

  uint bucket[ITEMS];
  FOR_EACH_ITEM (j) word[j] = make_word(job, word[j], tile * TILE + FIRST_ITEM + j * TEAM_SIZE);
  find_buckets(&s, bucket, word, size, segment);
  rank_words(&s, bucket);
  GLOBAL_BARRIER();
  const uint kept = place_runs(&s, work, job, level, segment, index, tile);

#if SETS_ASIDE
  uint aside = 0;
  if (s.has_ambiguous) aside = set_aside(&s, job, out + kept, keys, size);
  if (THREAD == 0) {
    global uint* runs = work + level.runs + column_at(level, segment.start, index, level.fan) + tile;
    runs[0] = make_run(kept, aside & 0xFFFF);
    runs[level.rows] = make_run(kept + (aside & 0xFFFF), aside >> 16);
  }
#endif
  write_tile(&s, out, word, bucket, kept, (uint)(out_offset + start) % TEAM_SIZE);
}

// A later level. Groups that run together take the same fraction of different segments, so their
// runs lie side by side in the same tiles of `words`.
KERNEL split_buckets(global uint* work, Job job, Level level, Level above, SPAN(Word, out),
                     SPAN(const Word, words)) {
  local Split s;
  OPEN(words);
  const uint share = GROUP / above.fan % level.groups;
  const uint index = GROUP / above.fan / level.groups * above.fan + GROUP % above.fan;
  const Segment segment = *segment_at(work, level, index);
  const uint tiles = CEIL_DIV(segment.size, TILE);
  const uint first_tile = (ulong)tiles * share / level.groups;
  const uint last_tile = (ulong)tiles * (share + 1) / level.groups;
  if (first_tile == last_tile) return;

  const global uint* runs = work + above.runs + segment.source_column;
  const global uint* run_starts = work + level.run_starts + segment.source_column;
  const global uint* first_runs = work + level.first_runs + first_row(segment.start, index);
  load_splitters(&s, segment, splitters_of(work, level, index));

  for (uint tile = first_tile; tile < last_tile; ++tile) {
    const uint size = min(segment.size - tile * TILE, (uint)TILE);
    const uint first_run = first_runs[tile];
    const uint last_run = tile + 1 < tiles ? first_runs[tile + 1] + 1 : segment.source_runs;
    clear_counts(&s);
    clear_heads(s.heads, TILE);
    LOCAL_BARRIER();
    FOR_GROUP (i, last_run - first_run) {
      const uint r = first_run + i, run = runs[r];
      mark_run(s.heads, s.shifts, size, run_starts[r] - tile * TILE, run_size(run),
               segment.source_start + r * TILE + run_begin(run));
    }
    LOCAL_BARRIER();

    Word word[ITEMS];
    uint bucket[ITEMS];
    FOR_EACH_ITEM (j) {
      const uint source = source_of(s.heads, s.shifts, FIRST_ITEM, j * TEAM_SIZE);
      word[j] = words[IS_HELD(j) ? source : 0];
    }
    find_buckets(&s, bucket, word, size, segment);
    rank_words(&s, bucket);
    LOCAL_BARRIER();
    const uint kept = place_runs(&s, work, job, level, segment, index, tile);
    const long start = out_offset + segment.start + tile * TILE;
    write_tile(&s, out + start, word, bucket, kept, (uint)start % TEAM_SIZE);
  }
}
