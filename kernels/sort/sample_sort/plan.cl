// Chooses how to split each segment, from a sample that one group draws and sorts.
// If STABLE, each sample is tagged with its number, which rises with its position.
#include "common/merge.cl"
#include "sort/sample_sort/planning.cl"

typedef struct {
  union {
    Slots sample;
    uint run_sizes[PADDED(SLOTS)];
  };
  Trial trial;
  Scan scan;
  uint before, has_ties;
} Plan;

// Every `oversampling`-th word of the sorted sample becomes a splitter.
INLINE uint oversampling_for(SortParams job, uint fan) {
  return min(job.oversampling, SLOTS / fan);
}
INLINE uint sample_size(SortParams job, uint fan) { return fan * oversampling_for(job, fan) - 1; }

#define SAMPLE(i) s->sample.words[PADDED(i)]

INLINE void set_sample(local Plan* s, uint k, Word word) {
  SAMPLE(k) = word;
#if STABLE
  s->sample.tags[PADDED(k)] = k;
#endif
}

INLINE void try_ramp(local Plan* s, SortParams job, Segment* segment) {
  const uint count = sample_size(job, segment->fan);
  clear_trial(&s->trial, segment->fan);
  if (THREAD == 0) s->has_ties = 0;
  LOCAL_BARRIER();
  Word least = WORD_MAX, greatest = 0;
  FOR_GROUP (i, count) {
    least = min(least, SAMPLE(i));
    greatest = max(greatest, SAMPLE(i));
  }
  spread_ramp(&s->trial, segment, least, greatest, count);
  FOR_GROUP (i, count) count_on_ramp(&s->trial, segment->ramp, SAMPLE(i));
  judge_ramp(&s->trial, segment->fan, oversampling_for(job, segment->fan));
}

// Completes the segment from its sample, and publishes it.
INLINE void choose_buckets(local Plan* s, global uint* work, SortParams job, Level level,
                           Segment segment, bool needs_equality) {
  const uint fan = segment.fan, step = oversampling_for(job, fan), count = sample_size(job, fan);
  pad_slots(&s->sample, count);
  try_ramp(s, job, &segment);
  const bool searches = s->trial.is_uneven || needs_equality;
  merge_sort(&s->sample, searches ? count : 0);
  FOR_GROUP (b, fan) {
    Word splitter = WORD_MAX;
    uint position = STABLE ? NOWHERE : 0;
    if (b + 1 < fan && searches) {
      const uint i = (b + 1) * step - 1;
      splitter = SAMPLE(i);
      if (splitter == SAMPLE(i - 1) || splitter == SAMPLE(i + 1)) {
        atomic_or(&s->has_ties, 1);
#if STABLE
        position = sample_position(job.seed, s->sample.tags[PADDED(i)], count, segment.size);
#endif
      }
    } else if (b + 1 < fan) {
      splitter = ramp_splitter(segment, b);
    }
    splitters_of(work, level, GROUP)[b] = splitter;
    equals_of(work, level, GROUP)[b] = position;
  }
  LOCAL_BARRIER();
  segment.method = searches ? BY_SEARCH : BY_RAMP;
  if (needs_equality || s->has_ties) segment.method = BY_SEARCH_WITH_TIES;
  if (THREAD == 0) *segment_at(work, level, GROUP) = segment;
}

INLINE void list_own_tiles(local Plan* s, global uint* work, Level level, Segment segment) {
  const uint tiles = level.is_ragged ? CEIL_DIV(segment.size, TILE) : 0;
  if (THREAD == 0 && tiles != 0) s->before = atomic_add(&COUNTERS(work)->tiles, tiles);
  LOCAL_BARRIER();
  FOR_GROUP (t, tiles) {
    const Tile tile = {GROUP, t, min(segment.size - t * TILE, (uint)TILE),
                       0,     0, segment.start + t * TILE};
    tiles_of(work, level)[s->before + t] = tile;
  }
}

// The first level, whose segments are the lines. If it is ragged, `lines` has each one's start and
// length, in order, with some of length 0; and the count of tiles starts as 0.
KERNEL plan_lines(global uint* work, SortParams job, Level level, SPAN(const Given, keys), LOWS,
                  SPAN(const uint2, lines), COUNT) {
  local Plan plan;
  local Plan* s = &plan;
  Segment segment = {0};
  segment.start = GROUP * job.length;
  segment.size = SIZE_OF_LINE;
  segment.fan = fan_of_line(job, level, segment.size);
  if (STABLE && level.is_ragged) {
    segment.start = lines[lines_offset + GROUP].x;
    segment.size = lines[lines_offset + GROUP].y;
    segment.fan = min(CEIL_DIV(segment.size, level.bucket_size), level.fan);
  }
  keys += keys_offset + segment.start;
  if (THREAD == 0) begin_line(work, job, level, GROUP, segment);
  if (STABLE) list_own_tiles(s, work, level, segment);
  if (STABLE && level.is_ragged && segment.size == 0) return;

  const uint step = oversampling_for(job, segment.fan), count = sample_size(job, segment.fan);
  for (uint first = THREAD; first < count; first += BATCH * THREADS) {
    Word word[BATCH];
    uint position;
    UNROLL for (uint j = 0; j < BATCH; ++j) {
      word[j] = draw(job, keys, lows + lows_offset, segment, first + j * THREADS, step, &position);
    }
    UNROLL for (uint j = 0; j < BATCH; ++j) {
      if (first + j * THREADS < count) set_sample(s, first + j * THREADS, word[j]);
    }
  }
  choose_buckets(s, work, job, level, segment, SETS_ASIDE);
}

// For each of `count` positions in a segment, the run that holds it.
INLINE void find_runs(uint* run, const uint* position, uint count, const global uint* run_starts,
                      uint runs) {
  UNROLL for (uint j = 0; j < count; ++j) run[j] = 0;
  HIDDEN for (uint step = 1u << (31 - clz(runs)); step != 0; step /= 2) {
    UNROLL for (uint j = 0; j < count; ++j) {
      const uint probe = min(run[j] + step, runs - 1);
      run[j] = run_starts[probe] <= position[j] ? probe : run[j];
    }
  }
}

// Writes where each run starts in its bucket, and returns the bucket's size. Adds this thread's
// share of the words in earlier buckets to `before`.
INLINE uint scan_runs(local Plan* s, global uint* run_starts, const global uint* runs, uint count,
                      uint* before) {
  uint size = 0, first = 0;
  do {
    const uint here = min(count - first, (uint)SLOTS), share = CEIL_DIV(here, THREADS);
    for (uint i = THREAD; i < here; i += BATCH * THREADS) {
      uint run[BATCH];
      UNROLL for (uint j = 0; j < BATCH; ++j) run[j] = runs[first + min(i + j * THREADS, here - 1)];
      UNROLL for (uint j = 0; j < BATCH; ++j) {
        if (i + j * THREADS >= here) continue;
        s->run_sizes[PADDED(i + j * THREADS)] = run_size(run[j]);
        *before += run_begin(run[j]);
      }
    }
    LOCAL_BARRIER();
    const uint begin = THREAD * share, end = min(begin + share, here);
    uint sum = 0, total;
    for (uint i = begin; i < end; ++i) sum += s->run_sizes[PADDED(i)];
    uint start = size + group_exclusive_sum(&s->scan, sum, &total);
    for (uint i = begin; i < end; ++i) {
      const uint length = s->run_sizes[PADDED(i)];
      s->run_sizes[PADDED(i)] = start;
      start += length;
    }
    LOCAL_BARRIER();
    for (uint i = THREAD; i < here; i += THREADS) run_starts[first + i] = s->run_sizes[PADDED(i)];
    size += total;
    GLOBAL_BARRIER();
  } while ((first += SLOTS) < count);
  return size;
}

// A later level, whose segments are the buckets of the level `above`.
KERNEL plan_buckets(global uint* work, SortParams job, Level level, Level above,
                    SPAN(const Key, words)) {
  local Plan plan;
  local Plan* s = &plan;
  OPEN(words);
  const uint parent_index = GROUP / above.fan, bucket = GROUP % above.fan;
  const Segment parent = *segment_at(work, above, parent_index);
  Segment segment = {0};
  if (GROUP == 0 && THREAD == 0) COUNTERS(work)->tiles = 0;
  if (bucket >= parent.fan) {
    if (THREAD == 0) *segment_at(work, level, GROUP) = segment;
    return;
  }
  segment.source_start = parent.start;
  segment.source_runs = CEIL_DIV(parent.size, TILE);
  segment.source_run = first_run_of(above, parent.start, parent_index, bucket);
  const global uint* runs = work + above.runs + segment.source_run;
  global uint* run_starts = work + level.run_starts + segment.source_run;
  const global uint* equals = equals_of(work, above, parent_index);

  if (THREAD == 0) s->before = 0;
  uint before = STABLE ? 0 : equals_before(equals, bucket);
  segment.size = scan_runs(s, run_starts, runs, segment.source_runs, &before);
  group_add(&s->before, before);
  LOCAL_BARRIER();
  segment.start = parent.start + s->before;
  const global Word* splitter = splitters_of(work, above, parent_index) + bucket;
  request_fill(work, job, *splitter, segment.start + segment.size, STABLE ? 0 : equals[bucket]);
  if (STABLE && level.is_last && bucket > 0 && splitter[-1] == *splitter) {
    segment.method = AS_IT_IS;
    segment.high = *splitter;
  }
  if (segment.size == 0 || segment.method == AS_IT_IS) {
    if (THREAD == 0) *segment_at(work, level, GROUP) = segment;
    return;
  }
  segment.fan = min(CEIL_DIV(segment.size, level.bucket_size), level.fan);

  const uint count = sample_size(job, segment.fan);
  for (uint first = THREAD; first < count; first += BATCH * THREADS) {
    uint position[BATCH], run[BATCH];
    UNROLL for (uint j = 0; j < BATCH; ++j) {
      position[j] =
          sample_position(job.seed, min(first + j * THREADS, count - 1), count, segment.size);
    }
    find_runs(run, position, BATCH, run_starts, segment.source_runs);
    Word word[BATCH];
    UNROLL for (uint j = 0; j < BATCH; ++j) {
      word[j] = words[parent.start + run[j] * TILE + run_begin(runs[run[j]]) + position[j] -
                      run_starts[run[j]]];
      if (STABLE) word[j] = encode(job.order, word[j]);
    }
    UNROLL for (uint j = 0; j < BATCH; ++j) {
      if (first + j * THREADS < count) set_sample(s, first + j * THREADS, word[j]);
    }
  }
  choose_buckets(s, work, job, level, segment, false);
}

// Lists the tiles of a later level. A thread takes one of `level.groups` equal shares of a segment,
// and its neighbours the same share of the next segments. So tiles that are split at the same time
// have their runs side by side, and the cache lines that they have in common are read once.
KERNEL list_tiles(global uint* work, Level level, Level above, uint segments) {
  local Scan scan;
  local uint base;
  const uint id = GLOBAL_THREAD;
  const uint share = id / above.fan % level.groups;
  const uint index = id / above.fan / level.groups * above.fan + id % above.fan;
  Segment segment = {0};
  if (index < segments) segment = *segment_at(work, level, index);
  const uint tiles = CEIL_DIV(segment.size, TILE);
  const uint first = (ulong)tiles * share / level.groups;
  const uint last = (ulong)tiles * (share + 1) / level.groups;

  uint total;
  const uint before = group_exclusive_sum(&scan, last - first, &total);
  if (THREAD == 0) base = atomic_add(&COUNTERS(work)->tiles, total);
  LOCAL_BARRIER();

  for (uint t = first; t < last; ++t) {
    const uint size = min(segment.size - t * TILE, (uint)TILE);
    const uint ends[2] = {t * TILE, t * TILE + size - 1};
    uint run[2];
    find_runs(run, ends, 2, work + level.run_starts + segment.source_run, segment.source_runs);
    const Tile tile = {index,
                       t,
                       size,
                       segment.source_run + run[0],
                       run[1] - run[0] + 1,
                       segment.source_start + run[0] * TILE};
    tiles_of(work, level)[base + before + t - first] = tile;
  }
}
