// A row that is cut into blocks: equal runs of whole packs. A block's minimum is the least of its
// ordered bits. The row's first k keys all lie in the k blocks with the first minima, or in its
// edges, which are the keys before the first block and after the last.
//   KeySpan  uint or ulong, whichever holds a key
#pragma once

#include "select/loose_bits.cl"
#include "shared/block_select.h"

#define PACK (PACK_BYTES / (uint)sizeof(Key))
#define LOG_PACK ceil_log2(PACK)

#if SPLITS_VECTORS
typedef uint4 PackBits;
#define NO_BITS 0
#else
typedef struct {
  Key keys[PACK];
} PackBits;
#define NO_BITS ((PackBits){{0}})
#endif

typedef union {
  PackBits bits;
  Key keys[PACK];
} Pack;

#define PACK_AT(line, position) (*(const global PackBits*)((line) + (position)))

INLINE Key least_loose_in(KeyOrder order, const Pack* pack) {
  Key least = (Key)-1;
  UNROLL for (uint k = 0; k < PACK; ++k) least = min(least, loose_bits_of(order, pack->keys[k]));
  return least;
}

typedef struct {
  KeyOrder order;
  const global Key* line;
  uint first, size;   // the positions that it offers
  uint start, packs;  // its whole packs
  uint blocks, log_block;
  uint chosen;  // how many blocks are on the list of those that may hold winners
} Row;

// Blocks are of no use unless there is one for each of the `count` winners. Then all is edge.
INLINE Row row_of(KeyOrder order, const global Key* line, uint first, uint size, uint count,
                  uint most_blocks) {
  const uint head = min((uint)(-(size_t)(line + first) % PACK_BYTES / sizeof(Key)), size);
  const uint body = size - head;
  const uint log_block = max(sub_sat(ceil_log2(body), ceil_log2(most_blocks)), LOG_PACK);
  const bool is_cut = most_blocks != 0 && count != 0 && body >> log_block >= count;
  const Row row = {order,
                   line,
                   first,
                   size,
                   first + head,
                   body / PACK,
                   is_cut ? body >> log_block : 0,
                   is_cut ? log_block : LOG_PACK,
                   0};
  return row;
}

// The keys that are still in question are numbered: those of the chosen blocks, and then the edges.
INLINE uint chosen_keys(Row row) { return row.chosen << row.log_block; }
INLINE uint edge_keys(Row row) { return row.size - (row.blocks << row.log_block); }

// Where a sample gives the bound, all blocks are chosen, and there is no list.
INLINE uint position_in_blocks(Row row, const local uint* list, uint i) {
#if IS_SAMPLED
  return row.start + i;
#else
  return row.start + (list[i >> row.log_block] << row.log_block) + (i & ((1 << row.log_block) - 1));
#endif
}

INLINE uint position_in_edges(Row row, uint i) {
  return row.first + i + (row.first + i < row.start ? 0 : row.blocks << row.log_block);
}

INLINE uint position_at(Row row, const local uint* list, uint i) {
  if (i < chosen_keys(row)) return position_in_blocks(row, list, i);
  return position_in_edges(row, i - chosen_keys(row));
}
