// The local memory of a group that selects from a row, and the steps that its histograms share.
//   BLOCKS    how many blocks it can choose among, a power of two
//   WEIGHTED  whether items have amounts other than 1
#pragma once

#include "common/group_bounds.cl"
#include "common/ranked_item.cl"
#include "common/wide_sums.cl"
#include "select/blocks.cl"

#if ON_CPU
#define UNROLL_BY_4 NO_UNROLL
#else
#define UNROLL_BY_4 _Pragma("unroll 4")
#endif

// Keeps rare code out of the way of the usual.
#define UNLIKELY(condition) (ALLOW_PTX ? __builtin_expect(condition, 0) : (condition))

#define BINS MIN(BLOCKS / 2, MOST_BINS)
#define OWN_BINS (BINS / THREADS)

#if WEIGHTED
typedef ulong Amount;
#else
typedef uint Amount;
#endif

typedef struct {
  Item slots[SLOTS];
  union {
    uint blocks[SLOTS];  // the chosen ones, until the slots have been filled
    struct {
      ushort by_bin[SLOTS], by_rank[SLOTS];
    } slots;
  } lists;
  uint sums[1 + WEIGHTED][BINS + 2];  // low halves, and then high ones; bin BINS is a sink
  Scan scans[LIMBS];
  Item few[FEW_ITEMS], found;
  Amount before, amount;  // below the bin that was found, and in it
  uint amounts[FEW_ITEMS];
  Bounds keys, positions;
  uint inside, bin, kept;
} Selection;

INLINE Item item_in_row(Row row, uint position) {
  return make_item(encode(row.order, row.line[position]), position);
}

// It ends with a barrier.
INLINE void clear_histogram(local Selection* s) {
  if (THREAD == 0) {
    clear_bounds(&s->keys);
    clear_bounds(&s->positions);
    s->sums[0][BINS] = 0;
    s->kept = s->inside = s->bin = s->before = s->amount = 0;
  }
  UNROLL for (uint k = 0; k < OWN_BINS; ++k) {
    s->sums[0][k * THREADS + THREAD] = s->sums[WEIGHTED][k * THREADS + THREAD] = 0;
  }
  LOCAL_BARRIER();
}

// The bounds of some items' keys and positions.
typedef struct {
  KeySpan least, greatest;
  uint first, last;
} Extent;

#define NO_EXTENT \
  { (KeySpan) - 1, 0, UINT_MAX, 0 }

INLINE void extend(Extent* extent, Item item) {
  extent->least = min(extent->least, (KeySpan)ordered_of(item));
  extent->greatest = max(extent->greatest, (KeySpan)ordered_of(item));
  extent->first = min(extent->first, position_of(item));
  extent->last = max(extent->last, position_of(item));
}

// Makes each thread's extent that of the group. It ends with a barrier.
INLINE void share_extent(local Selection* s, Extent* extent) {
  group_min(s->positions.least, extent->first);
  group_max(s->positions.greatest, extent->last);
  find_bounds(&s->keys, extent->least, extent->greatest, TAGGED);
  extent->least = joined(s->keys.least);
  extent->greatest = joined(s->keys.greatest);
  extent->first = s->positions.least[0];
  extent->last = s->positions.greatest[0];
}

INLINE uint bits_in(KeySpan span) { return 8 * sizeof span - clz(span); }

// The shift that takes any distance up to `span` to a bin.
INLINE uint shift_for(KeySpan span) { return sub_sat(bits_in(span), ceil_log2(BINS)); }

INLINE Amount sum_in_bin(const local Selection* s, uint bin) {
  return WEIGHTED ? upsample(s->sums[WEIGHTED][bin], s->sums[0][bin]) : s->sums[0][bin];
}

// Finds the bin in which the amounts reach `wanted`, and narrows the range from `base` to
// `base + span` to it. The last bin reaches to the end of the range. It clears the bins and the
// count of the few, and ends with a barrier.
INLINE void narrow_to_bin(local Selection* s, KeySpan* base, KeySpan* span, uint shift,
                          Amount* wanted) {
  Amount sum = 0, total;
  UNROLL for (uint k = 0; k < OWN_BINS; ++k) sum += sum_in_bin(s, THREAD * OWN_BINS + k);
#if WEIGHTED
  Amount before = group_exclusive_sum_wide(s->scans, sum, &total);
#else
  Amount before = group_exclusive_sum(s->scans, sum, &total);
#endif
  UNROLL for (uint k = 0; k < OWN_BINS; ++k) {
    const Amount amount = sum_in_bin(s, THREAD * OWN_BINS + k);
    s->sums[0][THREAD * OWN_BINS + k] = s->sums[WEIGHTED][THREAD * OWN_BINS + k] = 0;
    if (*wanted - 1 - before < amount) {
      s->bin = THREAD * OWN_BINS + k;
      s->before = before;
      s->amount = amount;
    }
    before += amount;
  }
  if (THREAD == 0) s->inside = 0;
  LOCAL_BARRIER();

  const KeySpan from = (KeySpan)s->bin << shift;
  *span = min(s->bin != BINS - 1 ? ((KeySpan)1 << shift) - 1 : *span, *span - from);
  *base += from;
  *wanted -= s->before;
}
