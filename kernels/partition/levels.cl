// What the kernels of the partition sort share. docs/architecture.md explains the algorithm.
//
// A level splits each of its segments into buckets, which are the segments of the next level.
// A segment is written as tiles, each grouped by bucket. So a bucket is not in one piece: it has a
// run in every tile, and whoever reads it gathers those runs.
//   STABLE   whether the levels keep equal keys in order and move keys; or else they move codes
//   Word     uint or ulong, to hold a code
//   TILE     the words in a tile
//   MAX_FAN  the most buckets in a segment, a power of two
#pragma once

#include "common.cl"
#include "key_order.cl"

// Zeros and NaNs have codes that lose their bits. They are set aside in input order. The plan and
// the split are always compiled for one kind of key.
#define SETS_ASIDE (FLOAT_KEYS != 0 && !STABLE)

#define NOWHERE 0xFFFFFFFFu

// A rising map from words onto a number of equal cells, at most 2^13.
typedef struct {
  ulong low;
  uint shift, scale;
} Ramp;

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

typedef struct {
  Ramp ramp;  // its low bound and `high` enclose the sample, not every word
  ulong high;
  uint start, size;  // its place in the result
  uint fan, method;
  // The bucket of the level above that it is:
  uint source_start, source_runs, source_run;
} Segment;

// A listed tile, and the runs that it is gathered from.
typedef struct {
  uint segment, index, size;
  uint first_run, runs;  // in the tables of runs
  uint source;           // of the first run's tile
} Tile;

// Where a level's tables are in the workspace, in uints.
typedef struct {
  uint segments;    // a Segment each
  uint splitters;   // for each bucket, its greatest word
  uint equals;      // for each bucket, how many copies of that word were dropped; or if STABLE, its
                    // position
  uint runs;        // for each bucket and tile, where the one is in the other
  uint run_starts;  // like the level above's `runs`: where in the segment each run begins
  uint tiles;       // a Tile for each, in the order to split them
  uint fan;
  uint bucket_step, tile_step;  // the strides of `runs`
  uint bucket_size;             // the mean to aim for
  uint groups;                  // how many work-groups share a segment
  uint is_ragged;               // a first level whose segments differ, so its tiles are listed
  uint is_last;
} Level;

// What is left to do at the end: to write copies of a word, or to sort a bucket that overflowed.
typedef struct {
  ulong word;
  uint start, size;
} Fill;
typedef struct {
  uint segment, bucket, start, size;
} Overflow;

typedef struct {
  KeyOrder order;
  uint length;  // of a line
  uint seed, oversampling;
  uint fill_size;  // the most words in one Fill
  // In the workspace, which begins with the counts below:
  uint fills, overflows;
  uint aside_starts;  // for each line, where its zeros and its NaNs go, or NOWHERE
  uint low_bits, greatest_high, greatest_low;  // see halves.cl
  uint ahead;                                  // how many tiles ahead a split prefetches
} Job;

#define FILL_COUNT(work) (work)[0]
#define OVERFLOW_COUNT(work) (work)[1]
#define TILE_COUNT(work) (work)[2]

INLINE global Segment* segment_at(global uint* work, Level level, uint segment) {
  return (global Segment*)(work + level.segments) + segment;
}

INLINE global Word* splitters_of(global uint* work, Level level, uint segment) {
  return (global Word*)(work + level.splitters) + segment * level.fan;
}

INLINE global uint* equals_of(global uint* work, Level level, uint segment) {
  return work + level.equals + segment * level.fan;
}

#define splitter_positions_of equals_of

INLINE global Tile* tiles_of(global uint* work, Level level) {
  return (global Tile*)(work + level.tiles);
}

// The index in `runs` of a bucket's first run. Each segment may end with a short tile, so each adds
// one. Set-aside words count as two buckets after the last.
INLINE uint first_run_of(Level level, uint start, uint segment, uint bucket) {
  return bucket * level.bucket_step + (start / TILE + segment) * level.tile_step;
}

INLINE uint make_run(uint begin, uint size) { return begin | size << 16; }
INLINE uint run_begin(uint run) { return run & 0xFFFF; }
INLINE uint run_size(uint run) { return run >> 16; }

// Notes that `count` copies of a splitter belong at `start`. The whole group calls it.
INLINE void request_fill(global uint* work, Job job, Word word, uint start, uint count) {
  if (count == 0) return;
  if (SETS_ASIDE && THREAD == 0 && is_ambiguous(job.order, word)) {
    work[job.aside_starts + start / job.length * 2 + (word != ZERO_CODE)] = start;
  }
  FOR_GROUP (piece, CEIL_DIV(count, job.fill_size)) {
    const uint done = piece * job.fill_size;
    const Fill fill = {word, start + done, min(count - done, job.fill_size)};
    ((global Fill*)(work + job.fills))[atomic_inc(&FILL_COUNT(work))] = fill;
  }
}

// This thread's share of the words dropped ahead of a bucket.
INLINE uint equals_before(const global uint* equals, uint bucket) {
  uint sum = 0;
  FOR_GROUP (b, bucket) sum += equals[b];
  return sum;
}
