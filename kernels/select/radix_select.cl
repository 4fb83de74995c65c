// Radix selection by one group, on the items in its slots or on a whole source.
#pragma once

#include "select/rounds.cl"

#define DIGIT_BITS SELECT_DIGIT_BITS
#define DIGITS (1 << DIGIT_BITS)
#define OWN_DIGITS (DIGITS / THREADS)

typedef struct {
  uint counts[DIGITS];
  Scan scan;
  uint digit, before, count;  // of the digit that holds the rank
} RadixSelect;

// Finds the digit that holds a rank, and clears the counts.
INLINE void find_digit(local RadixSelect* s, uint rank) {
  local uint* own = s->counts + THREAD * OWN_DIGITS;
  uint sum = 0, total;
  UNROLL for (uint k = 0; k < OWN_DIGITS; ++k) sum += own[k];
  uint before = group_exclusive_sum(&s->scan, sum, &total);
  UNROLL for (uint k = 0; k < OWN_DIGITS; ++k) {
    const uint count = own[k];
    own[k] = 0;
    if (rank - before < count) {
      s->digit = THREAD * OWN_DIGITS + k;
      s->before = before;
      s->count = count;
    }
    before += count;
  }
  LOCAL_BARRIER();
}

enum { LOW_END = 1, HIGH_END = 2 };

// Returns a range in which the item of this rank is within `slack` items of each of the `ends`. The
// items come from the slots or from the source. Digits are taken from the key and then from the
// position, and only until that holds.
INLINE Bounds radix_select(local RadixSelect* s, SelectParams job, Source source,
                           const local Slots* slots, bool in_slots, uint size, uint rank, uint ends,
                           uint slack) {
  const uint position_bits = ceil_log2(job.length);
  const uint last_position = (1UL << position_bits) - 1;
  Bounds range = {make_item(0, 0), make_item((Key)-1, last_position)};
  FOR_GROUP (d, DIGITS) s->counts[d] = 0;
  LOCAL_BARRIER();

  uint bits = KEY_BITS + position_bits;  // not yet decided
  bool is_done;
  do {
    const bool in_key = bits > position_bits;
    const uint field_bits = in_key ? bits - position_bits : bits;
    const uint width = min(field_bits, (uint)DIGIT_BITS), shift = field_bits - width;
    for (uint i = THREAD; i < size; i += THREADS) {
      const Item item = in_slots ? load_item(slots, PADDED(i)) : item_at(job, source, i);
      const uint digit = in_key ? ordered_of(item) >> shift : position_of(item) >> shift;
      if (is_within(range, item)) atomic_inc(&s->counts[digit & ((1 << width) - 1)]);
    }
    LOCAL_BARRIER();
    find_digit(s, rank);

    const ulong found = (ulong)s->digit << shift, undecided = (1UL << shift) - 1;
    const Key ordered = ordered_of(range.low) | (in_key ? found : 0);
    const uint position = position_of(range.low) | (in_key ? 0 : found);
    range.low = make_item(ordered, position);
    range.high = in_key ? make_item(ordered | undecided, last_position)
                        : make_item(ordered, position | undecided);
    rank -= s->before;
    bits -= width;
    // A sample may hold an item twice, and then the bits run out.
    const uint beyond = max(ends & LOW_END ? rank : 0, ends & HIGH_END ? s->count - 1 - rank : 0);
    is_done = beyond <= slack || bits == 0;
  } while (!is_done);
  return range;
}

// Returns bounds of the ranks from `low` to `high`, with at most `slack` more items at each end. An
// end beyond the items is left open.
INLINE Bounds bound_ranks(local RadixSelect* s, SelectParams job, Source source,
                          const local Slots* slots, bool in_slots, uint size, long low, long high,
                          uint slack) {
  Bounds bounds = {make_item(0, 0), make_item((Key)-1, job.length - 1)};
  uint open = (PREFIX || low < 0 ? 0 : LOW_END) | (high < size ? HIGH_END : 0);
  _Pragma("unroll 1") while (open != 0) {
    const uint ends = low == high ? open : open & -open;
    const Bounds range = radix_select(s, job, source, slots, in_slots, size,
                                      ends & LOW_END ? low : high, ends, slack);
    bounds.low = choose(ends & LOW_END, range.low, bounds.low);
    bounds.high = choose(ends & HIGH_END, range.high, bounds.high);
    open ^= ends;
  }
  return bounds;
}
