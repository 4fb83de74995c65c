// Selects and sorts on chip in one step. A counting sort lists the slots by bin, and each item then
// counts the lesser ones in its bin. The items never move. No loop is unrolled, as a lone group
// spends more time fetching instructions than running them.
#pragma once

#include "select/histograms.cl"

// Beyond this many comparisons for each thread, a network is sooner done.
#define MOST_COMPARISONS (SLOTS < 1024 ? 64 : 512)

#define RANKED_ITEM(rank) s->slots[s->lists.slots.by_rank[rank]]

// Where there are fewer possible keys than bins, each key's bins are equal ranges of positions.
typedef struct {
  KeySpan least;
  uint shift, spare_bits, first, scale;
} Bins;

// Only a key that is less may lie outside the extent.
INLINE void fit_bins(Bins* bins, Extent extent) {
  const KeySpan span = extent.greatest - extent.least;
  bins->least = extent.least;
  bins->shift = shift_for(span);
  bins->spare_bits = sub_sat(ceil_log2(BINS), bits_in(span));
  bins->first = extent.first;
  const uint position_shift = sub_sat(bits_in(extent.last - extent.first), bins->spare_bits);
  bins->scale = 1u << (32 - max(position_shift, 1u));
}

INLINE uint bin_of(const Bins* bins, Item item) {
  const uint by_key = (ordered_of(item) - bins->least) >> bins->shift;
  const uint by_position = mul_hi(position_of(item) - bins->first, bins->scale);
  return ordered_of(item) < bins->least ? 0 : (by_key << bins->spare_bits) + by_position;
}

// Turns the bins' counts into their starts, and finds the bin of the last of `count` items. It sets
// `inside` if a bin that matters is crowded, and ends with a barrier.
INLINE void place_bins(local Selection* s, uint count, bool sorts) {
  local uint* own = s->sums[0] + THREAD * OWN_BINS;
  uint amounts[OWN_BINS], sum = 0, total;
  UNROLL for (uint k = 0; k < OWN_BINS; ++k) sum += amounts[k] = own[k];
  uint before = group_exclusive_sum(s->scans, sum, &total);
  bool is_crowded = false;
  UNROLL for (uint k = 0; k < OWN_BINS; ++k) {
    const uint amount = amounts[k];
    own[k] = before;
    const bool is_last = count - 1 - before < amount;
    if (is_last) {
      s->before = before;
      s->amount = amount;
    }
    const uint ranked = sorts && before < count ? max(count, amount) : is_last ? amount : 0;
    is_crowded |= amount * CEIL_DIV(ranked, THREADS) > MOST_COMPARISONS;
    before += amount;
  }
  if (is_crowded) atomic_or(&s->inside, 1);
  LOCAL_BARRIER();
}

// A bitonic sort of a list of slots, in the form that needs no padding. It ends with a barrier.
INLINE void sort_crowded(local ushort* list, const local Item* slots, uint size) {
  uint length = 1, gap = 1;
  do {
    FOR_GROUP (pair, size != 0 ? 1 << ceil_log2(size) >> 1 : 0) {
      const uint low = 2 * pair - (pair & (gap - 1));
      const uint high = low ^ (gap == length ? 2 * gap - 1 : gap);
      if (high >= size) continue;
      const ushort a = list[low], b = list[high];
      if (precedes(slots[a], slots[b])) continue;
      list[low] = b;
      list[high] = a;
    }
    LOCAL_BARRIER();
    length *= gap == 1 ? 2 : 1;
    gap = gap == 1 ? length : gap / 2;
  } while (length < size);
}

// Ranks the first `count` of `size` distinct items in the slots, in order if it `sorts`. They have
// been counted into their bins, and a barrier has followed. It ends with a barrier.
INLINE void bin_sort(local Selection* s, const Bins* bins, uint size, uint count, bool sorts) {
  local ushort* by_bin = s->lists.slots.by_bin;
  local ushort* by_rank = s->lists.slots.by_rank;
  local uint* ends = s->sums[0];
  place_bins(s, count, sorts);
  const uint first = sorts ? 0 : s->before, end = count != 0 ? s->before + s->amount : first;
  const bool is_crowded = s->inside != 0;
  FOR_GROUP (slot, size) {
    const uint at = atomic_inc(&ends[bin_of(bins, s->slots[slot])]);
    by_bin[at] = by_rank[at] = slot;
  }
  LOCAL_BARRIER();

  if (ON_CPU || is_crowded) sort_crowded(by_rank + first, s->slots, is_crowded ? end - first : 0);
  FOR_GROUP (i, is_crowded ? 0 : end - first) {
    const uint slot = by_bin[first + i];
    const Item item = s->slots[slot];
    const uint bin = bin_of(bins, item), bin_end = ends[bin];
    uint rank = bin != 0 ? ends[bin - 1] : 0;
    UNROLL_BY_4 for (uint other = rank; other < bin_end; ++other) {
      rank += precedes(s->slots[by_bin[other]], item);
    }
    by_rank[rank] = slot;
  }
  LOCAL_BARRIER();
}
