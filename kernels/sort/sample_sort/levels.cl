// What the kernels of the sample sort share. docs/architecture.md explains the algorithm.
//
// A level splits each of its segments into buckets, which are the segments of the next level.
// A segment is written as tiles, each grouped by bucket. So a bucket is not in one piece: it has a
// run in every tile, and whoever reads it gathers those runs.
//   STABLE   whether the levels keep equal keys in order. If not, they move only ordered bits
//   Word     uint or ulong, to hold ordered bits
//   TILE     the words in a tile
//   MAX_FAN  the most buckets in a segment, a power of two
#pragma once

#include "common/common.cl"
#include "common/key_order.cl"
#include "shared/sample_sort.h"

// Zeros and NaNs cannot be rebuilt from their ordered bits, so they are set aside in input order.
// The plan and the split are always compiled for one kind of key.
#define SETS_ASIDE (FLOAT_KEYS != 0 && !STABLE)

#define NOWHERE 0xFFFFFFFFu

#define RAMP_POINT 19  // the fraction bits of `scale`

INLINE Ramp make_ramp(Word low, Word high, uint cells) {
  Ramp ramp;
  ramp.low = low;
  ramp.shift = max(8 * (int)sizeof(Word) - (int)clz((Word)(high - low)) - 16, 0);
  const uint steps = (uint)((high - low) >> ramp.shift) + 1;
  ramp.scale = min((uint)(((ulong)cells << RAMP_POINT) - 1) / steps, 1u << RAMP_POINT);
  return ramp;
}

// The word is within the ramp's bounds.
INLINE uint ramp_cell(Ramp ramp, Word word) {
  return (uint)((word - (Word)ramp.low) >> ramp.shift) * ramp.scale >> RAMP_POINT;
}

// How a segment finds a word's bucket. The shared plan takes the greatest that any group asks for.
#define BY_RAMP 0
#define BY_SEARCH 1
#define BY_SEARCH_AND_EQUALITY 2  // words equal to a splitter are counted and dropped
#define BY_SEARCH_AND_POSITION 3  // they go by their position and its, so they are shared out
#define AS_IT_IS 4  // if STABLE, at the last level: every word is `high`, and the fan is 0

#define COUNTERS(work) ((global Counters*)(work))

INLINE global Segment* segment_at(global uint* work, Level level, uint segment) {
  return (global Segment*)(work + level.segments) + segment;
}

// Only a count on the device costs a read.
INLINE uint length_of_line(global uint* work, SortParams job, Level top) {
  return job.counted_bucket != 0 ? segment_at(work, top, 0)->size : job.length;
}

INLINE global Word* splitters_of(global uint* work, Level level, uint segment) {
  return (global Word*)(work + level.splitters) + segment * level.fan;
}

INLINE global uint* equals_of(global uint* work, Level level, uint segment) {
  return work + level.equals + segment * level.fan;
}

#define splitter_positions_of equals_of

// Where a line's zeros go, and then where its NaNs do. Each is NOWHERE if there are none.
INLINE global uint* aside_starts_of(global uint* work, SortParams job, uint line) {
  return work + job.aside_starts + ASIDE_KINDS * line;
}

INLINE global Tile* tiles_of(global uint* work, Level level) {
  return (global Tile*)(work + level.tiles);
}

// The index in `runs` of a bucket's first run. Each segment may end with a short tile, so each adds
// one. Set-aside words count as two buckets after the last.
INLINE uint first_run_of(Level level, uint start, uint segment, uint bucket) {
  return bucket * level.bucket_step + (start / TILE + segment) * level.tile_step;
}

// The beginning of a run of zeros that were all +0, and so were only counted.
#define ONLY_COUNTED 0xFFFF

INLINE uint make_run(uint begin, uint size) { return begin | size << 16; }
INLINE uint run_begin(uint run) { return run & 0xFFFF; }
INLINE uint run_size(uint run) { return run >> 16; }

// Notes that `count` copies of a splitter belong at `start`. The whole group calls it.
INLINE void request_fill(global uint* work, SortParams job, Word word, uint start, uint count) {
  if (count == 0) return;
  if (SETS_ASIDE && THREAD == 0 && is_ambiguous(job.order, word)) {
    aside_starts_of(work, job, start / job.length)[word != ORDERED_ZERO] = start;
  }
  FOR_GROUP (piece, CEIL_DIV(count, job.fill_size)) {
    const uint done = piece * job.fill_size;
    const Fill fill = {word, start + done, min(count - done, job.fill_size)};
    ((global Fill*)(work + job.fills))[atomic_inc(&COUNTERS(work)->fills)] = fill;
  }
}

// This thread's share of the words dropped ahead of a bucket.
INLINE uint equals_before(const global uint* equals, uint bucket) {
  uint sum = 0;
  FOR_GROUP (b, bucket) sum += equals[b];
  return sum;
}
