// Chooses the blocks of a row that may hold its first keys, from their minima in registers.
//   IS_SHORT  whether a block is one pack, whose minimum the group finds itself
#pragma once

#include "select/histograms.cl"

#define OWN_BLOCKS (BLOCKS / THREADS)
#define FOR_OWN_BLOCKS(j, i) UNROLL for (uint j = 0, i = THREAD; j < OWN_BLOCKS; ++j, i += THREADS)

// The winners' ordered bits are at most `greatest`, and hardly any are below `least`.
typedef struct {
  KeySpan least, greatest;
} Prospect;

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
  KeySpan minimum[OWN_BLOCKS], least = (KeySpan)-1, greatest = 0;
  FOR_OWN_BLOCKS (j, i) {
    minimum[j] = ON_CPU && blocks == 0 ? 0 : minimum_of(*row, minima, min(i, blocks - 1));
  }
  clear_histogram(s);
  FOR_OWN_BLOCKS (j, i) {
    least = min(least, minimum[j]);
    greatest = max(greatest, minimum[j]);
    if (i >= blocks) minimum[j] = (KeySpan)-1;
  }
  find_bounds(&s->keys, least, greatest, TAGGED);
  prospect->least = joined(s->keys.least);

  KeySpan base = prospect->least, span = (KeySpan)joined(s->keys.greatest) - base, only_key = 0;
  bool is_of_keys = true;
  uint wanted = blocks != 0 ? count : 0;
  const uint spare = count / 8 + 8;
  // The few floats near zero take up most of the ordered bits. So the first histogram spans only
  // four binades, and its last bin takes the rest.
  const KeySpan infinity = IS_FLOAT(row->order) ? row->order.infinity : 0;
  uint shift = shift_for(min(span, 4 * (infinity & -infinity) - 1));
  KeySpan last_bin = BINS - 1;
  do {
    // Once the range is one key, the blocks' numbers stand in for it.
    if (UNLIKELY(is_of_keys && span == 0)) {
      FOR_OWN_BLOCKS (j, i) {
        minimum[j] = minimum[j] < base ? 0 : minimum[j] == base ? i + 1 : (KeySpan)-1;
      }
      is_of_keys = false;
      only_key = base;
      base = 1;
      span = blocks - 1;
      shift = shift_for(span);
      last_bin = BINS;
    }
    FOR_OWN_BLOCKS (j, i) atomic_inc(&s->sums[0][min((minimum[j] - base) >> shift, last_bin)]);
    LOCAL_BARRIER();
    narrow_to_bin(s, &base, &span, shift, &wanted);
    shift = shift_for(span);
    last_bin = BINS;
  } while (s->amount - wanted > spare);

  const KeySpan bound = base + span;
  uint own = 0;
  FOR_OWN_BLOCKS (j, i) own += minimum[j] <= bound && i < blocks;
  uint place = group_exclusive_sum(s->scans, own, &row->chosen);
  FOR_OWN_BLOCKS (j, i) {
    if (minimum[j] <= bound && i < blocks) s->lists.blocks[place++] = i;
  }
  prospect->greatest = is_of_keys ? bound : only_key;
  LOCAL_BARRIER();
}
