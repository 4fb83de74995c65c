// Selection by one group, which narrows a range with histograms until it holds only a few items.
// Each histogram spans the bin that the last one found, or the positions of the one key that is
// left. It reads the row for each, so it is the slow way, which serves where the others have no
// room. With weights, the includer defines Measure, and amount_of(), with which 0 leaves an item
// out.
#pragma once

#include "select/histograms.cl"

#if !WEIGHTED
typedef uint Measure;
#define amount_of(measure, item) 1u
#endif

// Runs a statement for this thread's share of the first `size` keys that are in question.
#define FOR_ITEMS(item, statement)                                            \
  UNROLL_BY_4 for (uint i = THREAD; i < size; i += THREADS) {                 \
    const Item item = item_in_row(row, position_at(row, s->lists.blocks, i)); \
    statement                                                                 \
  }

INLINE void find_among_few(local Selection* s, uint count, Amount wanted) {
  FOR_GROUP (i, count) {
    const Item mine = s->few[i];
    Amount before = 0;
    UNROLL_BY_4 for (uint other = 0; other < count; ++other) {
      before += precedes(s->few[other], mine) ? (WEIGHTED ? s->amounts[other] : 1) : 0;
    }
    if (wanted - 1 - before < (WEIGHTED ? s->amounts[i] : 1)) s->found = mine;
  }
}

// Adds an item to its bin. With `gathers` it also joins the few, if there is room.
INLINE void tally(local Selection* s, Item item, uint amount, uint bin, bool gathers) {
  if (amount == 0) return;
#if WEIGHTED
  ATOMIC_ADD_WIDE(&s->sums[0][bin], &s->sums[1][bin], amount);
#else
  atomic_inc(&s->sums[0][bin]);
#endif
  const uint place = gathers ? atomic_inc(&s->inside) : FEW_ITEMS;
  if (place >= FEW_ITEMS) return;
  s->few[place] = item;
  if (WEIGHTED) s->amounts[place] = amount;
}

// Returns the item with which the amounts of `size` items, in order, first reach `wanted`. Without
// weights it may return any bound that lets through so many, and up to `spare` more. It also finds
// the items' extent, and ends with a barrier.
INLINE Item histogram_select(local Selection* s, Extent* extent, Row row, uint size,
                             Measure measure, Amount wanted, uint spare) {
  clear_histogram(s);
  *extent = (Extent)NO_EXTENT;
  FOR_ITEMS(item, extend(extent, item););
  share_extent(s, extent);

  // The range is of keys, or else of the positions of one key.
  KeySpan base = extent->least, span = extent->greatest - base, only_key = 0;
  bool is_of_keys = true;
  Item found = make_item((Key)-1, UINT_MAX);
  uint few = 0;
  for (bool gathers = size <= FEW_ITEMS;; gathers = true) {
    if (is_of_keys && span == 0) {
      is_of_keys = false;
      only_key = base;
      base = extent->first;
      span = extent->last - extent->first;
    }
    const uint shift = shift_for(span);
    FOR_ITEMS(item, {
      const KeySpan key = ordered_of(item);
      const KeySpan distance = (is_of_keys ? key : position_of(item)) - base;
      if (distance <= span && (is_of_keys || key == only_key)) {
        tally(s, item, amount_of(measure, item), distance >> shift, gathers);
      }
    });
    LOCAL_BARRIER();
    if (gathers && s->inside <= FEW_ITEMS) {
      few = s->inside;
      break;
    }
    narrow_to_bin(s, &base, &span, shift, &wanted);
    found = choose(is_of_keys, make_item(base + span, UINT_MAX), make_item(only_key, base + span));
    if (!WEIGHTED && s->amount - wanted <= spare) break;
  }
  find_among_few(s, few, wanted);
  LOCAL_BARRIER();
  return choose(few != 0, s->found, found);
}
