// Puts back the words that were dropped for being equal to a splitter.
#pragma once

#include "common/group.cl"
#include "sort/sample_sort/levels.cl"

// Whether a dropped word stands for several bit patterns in this job.
INLINE bool needs_saving(global uint* work, KeyOrder order, Word word) {
  return is_ambiguous(order, word) && (word != ORDERED_ZERO || COUNTERS(work)->has_negative_zero);
}

// Moves the zeros and NaNs from the ends of the first level's tiles to their final places, but in
// `saved`. Nothing else is ever written to those places. Each group takes a share of a line.
KERNEL collect_aside(global uint* work, SortParams job, Level level, SPAN(Word, saved),
                     SPAN(const Word, words), uint groups_per_line) {
  local uint before[ASIDE_KINDS];
  const uint line = GROUP / groups_per_line, start = line * job.length;
  const global uint* places = aside_starts_of(work, job, line);
  const uint tiles = CEIL_DIV(length_of_line(work, job, level), TILE),
             share = CEIL_DIV(tiles, groups_per_line);
  const uint first = min(GROUP % groups_per_line * share, tiles), last = min(first + share, tiles);
  OPEN(saved);
  words += words_offset + start;
#define RUNS(kind) (work + level.runs + first_run_of(level, start, line, level.fan + (kind)))

#define IS_SAVED(kind) (places[kind] != NOWHERE && (kind != 0 || COUNTERS(work)->has_negative_zero))

  if (THREAD == 0) before[0] = before[1] = 0;
  LOCAL_BARRIER();
  for (uint kind = 0; kind < ASIDE_KINDS; ++kind) {
    uint sum = 0;
    if (IS_SAVED(kind)) {
      for (uint tile = THREAD; tile < first; tile += THREADS) sum += run_size(RUNS(kind)[tile]);
    }
    group_add(&before[kind], sum);
  }
  LOCAL_BARRIER();

  for (uint kind = 0; kind < ASIDE_KINDS; ++kind) {
    if (!IS_SAVED(kind)) continue;
    uint place = places[kind] + before[kind];
    for (uint tile = first; tile < last; ++tile) {
      const uint run = RUNS(kind)[tile];
      for (uint i = THREAD; i < run_size(run); i += THREADS) {
        const bool is_written = run_begin(run) != ONLY_COUNTED;
        const Word word = words[tile * TILE + (is_written ? run_begin(run) + i : 0)];
        saved[place + i] = is_written ? word : 0;
      }
      place += run_size(run);
    }
  }
}

// Each of the launch's subgroups takes its share of the fills, which may be many and short.
INLINE void fill_equals(global uint* work, SortParams job, global Key* keys_out,
                        const global Word* saved) {
  const uint count = COUNTERS(work)->fills;
  NO_UNROLL for (uint f = SUBGROUP * GROUPS + GROUP; f < count; f += SUBGROUPS * GROUPS) {
    const Fill fill = ((const global Fill*)(work + job.fills))[f];
    const uint end = fill.start + fill.size;
    if (needs_saving(work, job.order, fill.word)) {
      for (uint i = fill.start + LANE; i < end; i += SUBGROUP_SIZE) keys_out[i] = saved[i];
    } else {
      const Key key = is_ambiguous(job.order, fill.word) ? 0 : decode(job.order, fill.word);
      for (uint i = fill.start + LANE; i < end; i += SUBGROUP_SIZE) keys_out[i] = key;
    }
  }
}
