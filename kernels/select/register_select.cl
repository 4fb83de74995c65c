// Finds a bound for the first of some ordered bits that a group holds in registers.
#pragma once

#include "select/histograms.cl"

// A thread's j-th value is the group's i-th.
#define OWN_BLOCKS (BLOCKS / THREADS)
#define FOR_OWN_BLOCKS(j, i) UNROLL for (uint j = 0, i = THREAD; j < OWN_BLOCKS; ++j, i += THREADS)

// The winners' ordered bits are at most `greatest`, and hardly any are below `least`.
typedef struct {
  KeySpan least, greatest;
} Prospect;

// Returns a bound that lets at least `count` of the `size` values through, and not many more. To
// break ties it may replace the values, and those beyond `size` must repeat another. It leaves the
// bins clear.
INLINE KeySpan register_select(local Selection* s, Prospect* prospect, KeyOrder order,
                               KeySpan* value, uint size, uint count) {
  KeySpan least = (KeySpan)-1, greatest = 0;
  clear_histogram(s);
  FOR_OWN_BLOCKS (j, i) {
    least = min(least, value[j]);
    greatest = max(greatest, value[j]);
    if (i >= size) value[j] = (KeySpan)-1;
  }
  find_bounds(&s->keys, least, greatest, TAGGED);
  prospect->least = joined(s->keys.least);

  KeySpan base = prospect->least, span = (KeySpan)joined(s->keys.greatest) - base, only_key = 0;
  bool is_of_keys = true;
  uint wanted = size != 0 ? count : 0;
  const uint spare = count / 8 + 8;
  // The few floats near zero take up most of the ordered bits. So the first histogram spans only
  // four binades, and its last bin takes the rest.
  const KeySpan infinity = IS_FLOAT(order) ? order.infinity : 0;
  uint shift = shift_for(min(span, 4 * (infinity & -infinity) - 1));
  KeySpan last_bin = BINS - 1;
  do {
    // Once the range is one key, the values' places stand in for it.
    if (UNLIKELY(is_of_keys && span == 0)) {
      FOR_OWN_BLOCKS (j, i) {
        value[j] = value[j] < base ? 0 : value[j] == base ? i + 1 : (KeySpan)-1;
      }
      is_of_keys = false;
      only_key = base;
      base = 1;
      span = size - 1;
      shift = shift_for(span);
      last_bin = BINS;
    }
    FOR_OWN_BLOCKS (j, i) atomic_inc(&s->sums[0][min((value[j] - base) >> shift, last_bin)]);
    LOCAL_BARRIER();
    narrow_to_bin(s, &base, &span, shift, &wanted);
    shift = shift_for(span);
    last_bin = BINS;
  } while (s->amount - wanted > spare);

  prospect->greatest = is_of_keys ? base + span : only_key;
  return base + span;
}
