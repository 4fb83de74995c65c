// The first items of a row, found by one group that reads only the blocks which may hold them.
//   BATCH  how many packs a thread reads at once, at most 32 / PACK
#pragma once

#include "select/bin_sort.cl"
#include "select/choose_blocks.cl"
#include "select/histogram_select.cl"

// A thread reads this many candidates at once. The largest k leaves a little over half of the slots
// filled.
#define OWN_CANDIDATES MAX(1, MIN(5, 5 * SLOTS / 8 / THREADS))

// A candidate's slot first holds only its number among the keys in question.
INLINE void note_candidate(local Selection* s, uint number) {
  const uint slot = atomic_inc(&s->kept);
  if (slot < SLOTS) s->slots[slot].word = number;
}

// Notes the keys in question whose ordered bits are at most `greatest`, as far as they fit. It ends
// with a barrier.
INLINE void note_up_to_key(local Selection* s, Row row, Key greatest) {
  const Limit limit = limit_for(row.order, greatest);
  const uint packs = chosen_keys(row) / PACK;

  NO_UNROLL for (uint first = THREAD; first < packs; first += BATCH * THREADS) {
#if IS_SAMPLED
    const uint ahead = first - THREAD + BATCH * (THREADS + THREAD);
    if (ahead + BATCH <= packs) PREFETCH(row.line + row.start + ahead * PACK, BATCH * PACK);
#endif
    Pack pack[BATCH];
    UNROLL for (uint j = 0; j < BATCH; ++j) {
      const uint number = min(first + j * THREADS, packs - 1) * PACK;
      pack[j].bits = PACK_AT(row.line, position_in_blocks(row, s->lists.blocks, number));
    }
    uint hits = 0;
    UNROLL for (uint j = 0; j < BATCH; ++j) {
      UNROLL for (uint k = 0; k < PACK; ++k) {
        if (loose_bits_of(row.order, pack[j].keys[k]) <= limit.greatest)
          hits |= 1u << (j * PACK + k);
      }
    }
    const uint held = min(CEIL_DIV(packs - first, THREADS), (uint)BATCH) * PACK;
    hits &= ~0u >> (32 - held);
    if (hits == 0) continue;
    uint slot = atomic_add(&s->kept, popcount(hits));
    NO_UNROLL for (; hits != 0 && slot < SLOTS; ++slot) {
      const uint bit = 31 - clz(hits);
      hits ^= 1u << bit;
      s->slots[slot].word = (first + bit / PACK * THREADS) * PACK + bit % PACK;
    }
  }
  FOR_GROUP (i, row.blocks != 0 ? edge_keys(row) : 0) {
    const Key key = row.line[position_in_edges(row, i)];
    if (encode(row.order, key) <= greatest) note_candidate(s, chosen_keys(row) + i);
  }
  LOCAL_BARRIER();
}

// The slow way, for the first `size` keys in question. Histograms find a bound that lets few enough
// through, however many tie. It ends with a barrier.
INLINE void note_exactly(local Selection* s, Extent* extent, Row row, uint size, uint count) {
  const Item last =
      histogram_select(s, extent, row, size, 0, count, min(count / 2 + 32, SLOTS - count));
  extent->greatest = min(extent->greatest, (KeySpan)ordered_of(last));
  clear_histogram(s);
  FOR_ITEMS(item, if (!precedes(last, item)) note_candidate(s, i););
  LOCAL_BARRIER();
}

// Replaces the candidates' numbers by their items, and counts those into the bins. It ends with a
// barrier.
INLINE void read_candidates(local Selection* s, const Bins* bins, Row row, uint size) {
  NO_UNROLL for (uint first = THREAD; first < size; first += OWN_CANDIDATES * THREADS) {
    uint position[OWN_CANDIDATES];
    Key key[OWN_CANDIDATES];
    UNROLL for (uint j = 0; j < OWN_CANDIDATES; ++j) {
      const uint slot = first + j * THREADS < size ? first + j * THREADS : first;
      position[j] = position_at(row, s->lists.blocks, s->slots[slot].word);
      key[j] = row.line[position[j]];
    }
    UNROLL for (uint j = 0; j < OWN_CANDIDATES; ++j) {
      if (first + j * THREADS >= size) break;
      const Item item = make_item(encode(row.order, key[j]), position[j]);
      s->slots[first + j * THREADS] = item;
      atomic_inc(&s->sums[0][bin_of(bins, item)]);
    }
  }
  LOCAL_BARRIER();
}

// Ranks the row's first `count` items. Its blocks have been chosen, if it has any, and the bins are
// clear. It ends with a barrier.
INLINE void select_first(local Selection* s, Row row, Prospect prospect, uint count, bool sorts) {
  Extent extent = {prospect.least, prospect.greatest, row.first, row.first + row.size - 1};
  note_up_to_key(s, row, prospect.greatest);
  uint size = row.blocks != 0 ? s->kept : UINT_MAX;
  const bool is_slow = size > SLOTS || size < count;
  if (ON_CPU || UNLIKELY(is_slow)) {
    Extent exact;
    LOCAL_BARRIER();
    note_exactly(s, &exact, row, is_slow ? chosen_keys(row) + edge_keys(row) : 0, count);
    if (is_slow) {
      extent = exact;
      size = min(s->kept, (uint)SLOTS);
    }
  }

  Bins bins;
  fit_bins(&bins, extent);
  read_candidates(s, &bins, row, size);
  bin_sort(s, &bins, size, count, sorts);
}
