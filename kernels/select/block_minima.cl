// Finds the minima of a row's blocks. Each group reads one tile, which no block is longer than.
//   OWN_PACKS  how many packs a thread reads
#pragma once

#include "select/blocks.cl"

#define TILE_PACKS (OWN_PACKS * THREADS)
#define LOG_WIDEST_FAN 4

// Gives `least` the least loose bits of each of the tile's packs, and returns the least of this
// thread's.
INLINE Key read_packs(local KeySpan* least, Row row, uint tile) {
  const uint first = tile * TILE_PACKS + THREAD;
  const global Key* keys = row.line;
  ADVANCE(keys, row.start + (ulong)first * PACK);
  Pack pack[OWN_PACKS];
  UNROLL for (uint j = 0; j < OWN_PACKS; ++j) {
    pack[j].bits = NO_BITS;
    if (first + j * THREADS < row.packs) pack[j].bits = PACK_AT(keys, j * THREADS * PACK);
  }
  Key own = (Key)-1;
  UNROLL for (uint j = 0; j < OWN_PACKS; ++j) {
    const Key loose = least_loose_in(row.order, &pack[j]);
    least[j * THREADS + THREAD] = loose;
    if (first + j * THREADS < row.packs) own = min(own, loose);
  }
  return own;
}

// Folds those into blocks, by a tree. It begins with a barrier.
INLINE void write_minima(global KeySpan* minima, local KeySpan* least, Row row, uint tile) {
  const uint log_packs = row.log_block - LOG_PACK, first = tile * (TILE_PACKS >> log_packs);
  uint log_stride = 0;
  do {
    LOCAL_BARRIER();
    const uint log_fan = min(log_packs - log_stride, (uint)LOG_WIDEST_FAN), fan = 1 << log_fan;
    FOR_GROUP (i, TILE_PACKS >> (log_stride + log_fan)) {
      // Neighbours start at different places, and so in different banks.
      KeySpan loose = (KeySpan)-1;
      for (uint k = i; k < i + fan; ++k) {
        loose = min(loose, least[(i * fan + (k & (fan - 1))) << log_stride]);
      }
      least[i * fan << log_stride] = loose;
      if (log_stride + log_fan == log_packs && first + i < row.blocks) {
        minima[first + i] = ordered_from_loose(row.order, loose);
      }
    }
    log_stride += log_fan;
  } while (log_stride < log_packs);
}
