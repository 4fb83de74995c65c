// Chooses the blocks of a row that may hold its first keys, from their minima in registers.
//   IS_SHORT  whether a block is one pack, whose minimum the group finds itself
#pragma once

#include "select/register_select.cl"

INLINE KeySpan minimum_of(Row row, const global KeySpan* minima, uint block) {
  if (!IS_SHORT) return minima[block];
  Pack pack;
  pack.bits = PACK_AT(row.line + row.start, block * PACK);
  return ordered_from_loose(row.order, least_loose_in(row.order, &pack));
}

// Lists at least `count` blocks with the first minima, and not many more. It ends with a barrier,
// and leaves the bins clear.
INLINE void choose_blocks(local Selection* s, Prospect* prospect, Row* row,
                          const global KeySpan* minima, uint count) {
  const uint blocks = row->blocks;
  KeySpan minimum[OWN_BLOCKS];
  FOR_OWN_BLOCKS (j, i) {
    minimum[j] = ON_CPU && blocks == 0 ? 0 : minimum_of(*row, minima, min(i, blocks - 1));
  }
  const KeySpan bound = register_select(s, prospect, row->order, minimum, blocks, count);
  uint own = 0;
  FOR_OWN_BLOCKS (j, i) own += minimum[j] <= bound && i < blocks;
  uint place = group_exclusive_sum(s->scans, own, &row->chosen);
  FOR_OWN_BLOCKS (j, i) {
    if (minimum[j] <= bound && i < blocks) s->lists.blocks[place++] = i;
  }

  LOCAL_BARRIER();
}
