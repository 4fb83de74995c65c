// Where many rows each want a large k, their chosen blocks would be much of the data, and out of
// the cache by the time that they are read again. There a sample gives the bound, and the group
// reads its whole row once.
#pragma once

#include "common/sample.cl"
#include "select/register_select.cl"

// The row's blocks are its packs, and all are chosen. It ends with a barrier, and leaves the bins
// clear.
INLINE void sample_packs(local Selection* s, Prospect* prospect, Row* row, BlockSelectParams job) {
  KeySpan sample[OWN_BLOCKS];
  UNROLL for (uint j = 0; j < OWN_BLOCKS / PACK; ++j) {
    const uint at = sample_position(job.seed, j * THREADS + THREAD, BLOCKS / PACK, row->blocks);
    Pack pack;
    pack.bits = ON_CPU && row->blocks == 0 ? NO_BITS : PACK_AT(row->line + row->start, at * PACK);
    UNROLL for (uint k = 0; k < PACK; ++k) sample[j * PACK + k] = encode(row->order, pack.keys[k]);
  }
  const float rank = beyond_chance((float)job.count * BLOCKS / max(row->size, 1u), job.margin);
  register_select(s, prospect, row->order, sample, BLOCKS, min(rank, (float)BLOCKS));
  row->chosen = row->blocks;
}
