// Plans a later level, whose segments are the buckets of the level `above`.
#include "sort/sample_sort/plan.cl"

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
