// Chooses how to split each segment, from a sample that one group draws and sorts.
#include "bitonic.cl"
#include "group.cl"
#include "partition/levels.cl"

// Samples are taken this many at a time, so that their reads overlap.
#define BATCH 8

typedef struct {
  Slots sample;
  Scan scan;
  uint before, is_uneven, has_ties;
} Plan;

// Every `oversampling`-th word of the sorted sample becomes a splitter.
INLINE uint oversampling_for(Job job, uint fan) { return min(job.oversampling, SLOTS / fan); }
INLINE uint sample_size(Job job, uint fan) { return fan * oversampling_for(job, fan) - 1; }

// A random position in the k-th of `count` equal parts of [0, size).
INLINE uint sample_position(Job job, uint k, uint count, uint size) {
  uint random = (k + GROUP * SLOTS) * 0x9E3779B1u + job.seed;
  random = (random ^ random >> 16) * 0x85EBCA6Bu;
  random = (random ^ random >> 13) * 0xC2B2AE35u;
  const uint part = 0xFFFFFFFFu / count;
  return mul_hi(k * part + mul_hi(random, part), size);
}

#define SAMPLE(i) s->sample.words[PADDED(i)]

// Sorts the sample and completes the segment. A ramp is much the cheapest way to find a bucket, so
// it is used wherever the sample shows no bucket that would be far above the mean.
INLINE void choose_buckets(local Plan* s, global uint* work, Job job, Level level, Segment segment,
                           bool needs_equality) {
  const uint fan = segment.fan, step = oversampling_for(job, fan), count = sample_size(job, fan);
  pad_slots(&s->sample, count);
  if (THREAD == 0) s->is_uneven = s->has_ties = 0;
  LOCAL_BARRIER();
  bitonic_sort(&s->sample, count, ceil_log2(count));

  // Margins of four gaps of the sample leave few words outside the bounds.
  const uint margin = min(4u, count - 1);
  const Word least = SAMPLE(0), greatest = SAMPLE(count - 1);
  const Word low = sub_sat(least, (Word)(SAMPLE(margin) - least));
  const Word high = add_sat(greatest, (Word)(greatest - SAMPLE(count - 1 - margin)));
  const Ramp ramp = make_ramp(low, high, fan);

  const uint crowd = step * 7 / 4;
  FOR_GROUP (i, sub_sat(count, crowd)) {
    if (ramp_cell(ramp, SAMPLE(i)) == ramp_cell(ramp, SAMPLE(i + crowd))) s->is_uneven = 1;
  }
  FOR_GROUP (b, fan - 1) {
    const uint i = (b + 1) * step - 1;
    if (SAMPLE(i) == SAMPLE(i - 1) || SAMPLE(i) == SAMPLE(i + 1)) s->has_ties = 1;
  }
  LOCAL_BARRIER();

  segment.ramp = ramp;
  segment.high = high;
  segment.method = s->has_ties && !DISTINCT_WORDS ? BY_SEARCH_AND_EQUALITY : BY_SEARCH;
  if (!s->is_uneven) segment.method = BY_RAMP;
  if (needs_equality) segment.method = BY_SEARCH_AND_EQUALITY;
  if (THREAD == 0) *segment_at(work, level, GROUP) = segment;

  FOR_GROUP (b, fan) {
    Word splitter = WORD_MAX;
    if (b + 1 < fan && segment.method == BY_RAMP) {
      const Word steps = CEIL_DIV((b + 1) << RAMP_POINT, ramp.scale);
      splitter = steps > (high - low) >> ramp.shift ? high : low + (steps << ramp.shift) - 1;
    } else if (b + 1 < fan) {
      splitter = SAMPLE((b + 1) * step - 1);
    }
    splitters_of(work, level, GROUP)[b] = splitter;
    equals_of(work, level, GROUP)[b] = 0;
  }
}

// The first level, whose segments are the lines.
KERNEL plan_lines(global uint* work, Job job, Level level, SPAN(const Key, keys)) {
  local Plan plan;
  local Plan* s = &plan;
  Segment segment = {0};
  segment.start = GROUP * job.length;
  segment.size = job.length;
  segment.fan = level.fan;
  keys += keys_offset + segment.start;
  if (THREAD == 0) {
    if (GROUP == 0) FILL_COUNT(work) = OVERFLOW_COUNT(work) = 0;
    work[job.aside_starts + 2 * GROUP] = work[job.aside_starts + 2 * GROUP + 1] = NOWHERE;
  }

  // A word that fills a whole step of the sample is sure to become a splitter.
  const uint step = oversampling_for(job, segment.fan), count = sample_size(job, segment.fan);
  const uint drawn = SETS_ASIDE ? count - 2 * step : count;
  FOR_GROUP (i, count - drawn) SAMPLE(drawn + i) = i < step ? ZERO_CODE : (Key)job.order.nan_code;

  for (uint first = THREAD; first < drawn; first += BATCH * THREADS) {
    Word word[BATCH];
    UNROLL for (uint j = 0; j < BATCH; ++j) {
      const uint k = min(first + j * THREADS, drawn - 1);
      const uint position = sample_position(job, k, drawn, segment.size);
      word[j] = make_word(job, keys[position], position);
    }
    UNROLL for (uint j = 0; j < BATCH; ++j) {
      if (first + j * THREADS < drawn) SAMPLE(first + j * THREADS) = word[j];
    }
  }
  choose_buckets(s, work, job, level, segment, SETS_ASIDE);
}

// For each of BATCH positions in a segment, the run that holds it.
INLINE void find_runs(uint* run, const uint* position, const global uint* run_starts, uint runs) {
  UNROLL for (uint j = 0; j < BATCH; ++j) run[j] = 0;
  for (uint step = 1u << (31 - clz(runs)); step != 0; step /= 2) {
    UNROLL for (uint j = 0; j < BATCH; ++j) {
      const uint probe = min(run[j] + step, runs - 1);
      if (run_starts[probe] <= position[j]) run[j] = probe;
    }
  }
}

// Writes where each run starts in its bucket, and returns the bucket's size. Adds this thread's
// share of the words in earlier buckets to `before`.
INLINE uint scan_runs(local Plan* s, global uint* run_starts, const global uint* runs, uint count,
                      uint* before) {
  uint size = 0;
  for (uint first = 0; first < count; first += BATCH * THREADS) {
    const uint mine = first + THREAD * BATCH;
    uint run[BATCH], sum = 0, total;
    UNROLL for (uint j = 0; j < BATCH; ++j) run[j] = mine + j < count ? runs[mine + j] : 0;
    UNROLL for (uint j = 0; j < BATCH; ++j) {
      sum += run_size(run[j]);
      *before += run_begin(run[j]);
    }
    uint start = size + group_exclusive_sum(&s->scan, sum, &total);
    UNROLL for (uint j = 0; j < BATCH; ++j) {
      if (mine + j < count) run_starts[mine + j] = start;
      start += run_size(run[j]);
    }
    size += total;
    GLOBAL_BARRIER();
  }
  return size;
}

// A later level, whose segments are the buckets of the level `above`.
KERNEL plan_buckets(global uint* work, Job job, Level level, Level above, SPAN(const Word, words)) {
  local Plan plan;
  local Plan* s = &plan;
  OPEN(words);
  const uint parent_index = GROUP / above.fan, bucket = GROUP % above.fan;
  const Segment parent = *segment_at(work, above, parent_index);
  Segment segment = {0};
  if (bucket >= parent.fan) {
    if (THREAD == 0) *segment_at(work, level, GROUP) = segment;
    return;
  }
  segment.source_start = parent.start;
  segment.source_runs = CEIL_DIV(parent.size, TILE);
  segment.source_column = column_at(above, parent.start, parent_index, bucket);
  const global uint* runs = work + above.runs + segment.source_column;
  global uint* run_starts = work + level.run_starts + segment.source_column;
  const global uint* equals = equals_of(work, above, parent_index);

  if (THREAD == 0) s->before = 0;
  uint before = equals_before(equals, bucket);
  segment.size = scan_runs(s, run_starts, runs, segment.source_runs, &before);
  group_add(&s->before, before);
  LOCAL_BARRIER();
  segment.start = parent.start + s->before;
  request_fill(work, job, splitters_of(work, above, parent_index)[bucket],
               segment.start + segment.size, equals[bucket]);
  if (segment.size == 0) {
    if (THREAD == 0) *segment_at(work, level, GROUP) = segment;
    return;
  }
  segment.fan = min(CEIL_DIV(segment.size, level.bucket_size), level.fan);

  uint position[BATCH], run[BATCH];
  const uint tiles = CEIL_DIV(segment.size, TILE);
  global uint* first_runs = work + level.first_runs + first_row(segment.start, GROUP);
  for (uint first = THREAD * BATCH; first < tiles; first += BATCH * THREADS) {
    UNROLL for (uint j = 0; j < BATCH; ++j) position[j] = (first + j) * TILE;
    find_runs(run, position, run_starts, segment.source_runs);
    UNROLL for (uint j = 0; j < BATCH; ++j) {
      if (first + j < tiles) first_runs[first + j] = run[j];
    }
  }

  const uint count = sample_size(job, segment.fan);
  for (uint first = THREAD; first < count; first += BATCH * THREADS) {
    UNROLL for (uint j = 0; j < BATCH; ++j) {
      position[j] = sample_position(job, min(first + j * THREADS, count - 1), count, segment.size);
    }
    find_runs(run, position, run_starts, segment.source_runs);
    Word word[BATCH];
    UNROLL for (uint j = 0; j < BATCH; ++j) {
      word[j] = words[parent.start + run[j] * TILE + run_begin(runs[run[j]]) + position[j] -
                      run_starts[run[j]]];
    }
    UNROLL for (uint j = 0; j < BATCH; ++j) {
      if (first + j * THREADS < count) SAMPLE(first + j * THREADS) = word[j];
    }
  }
  choose_buckets(s, work, job, level, segment, false);
}
