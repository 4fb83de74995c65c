// Sorts slots in local memory. A thread takes 16 into registers, where it does four steps of the
// bitonic network for each trip through memory. Every comparison ascends, so slots past the end
// act as the greatest value and never move.
//   Word    uint or ulong
//   TAGGED  whether a 16-bit tag goes with each word and breaks ties
//   SLOTS   the capacity, a multiple of 32
#include "common.cl"

#define RUN 16
#define LOG_RUN 4
#define WORD_MAX ((Word)-1)

// A gap after every 128 bytes lets adjacent threads read adjacent runs without a bank conflict.
#define PADDED(i) ((i) + (i) / (128 / (uint)sizeof(Word)))

typedef struct {
  Word word;
#if TAGGED
  uint tag;
#endif
} Item;

typedef struct {
  Word words[PADDED(SLOTS)];
#if TAGGED
  ushort tags[PADDED(SLOTS)];
#endif
} Slots;

// `at` is a padded index.
INLINE Item load_item(const local Slots* slots, uint at) {
  Item item;
  item.word = slots->words[at];
#if TAGGED
  item.tag = slots->tags[at];
#endif
  return item;
}

INLINE void store_item(local Slots* slots, uint at, Item item) {
  slots->words[at] = item.word;
#if TAGGED
  slots->tags[at] = item.tag;
#endif
}

INLINE Item greatest_item(void) {
  Item item;
  item.word = WORD_MAX;
#if TAGGED
  item.tag = 0xFFFF;
#endif
  return item;
}

INLINE void put_in_order(Item* a, Item* b) {
  const Item x = *a, y = *b;
#if TAGGED
  const bool swap = (y.word < x.word) | ((y.word == x.word) & (y.tag < x.tag));
  a->tag = swap ? y.tag : x.tag;
  b->tag = swap ? x.tag : y.tag;
#else
  const bool swap = y.word < x.word;
#endif
  a->word = swap ? y.word : x.word;
  b->word = swap ? x.word : y.word;
}

// Merges sorted lengths of 2^level in pairs, by Batcher's odd-even network: a whole run takes 63
// comparisons to the bitonic network's 80.
INLINE void merge_in_registers(Item* run, uint level) {
  UNROLL for (uint step = 0; step < LOG_RUN; ++step) {
    if (step > level) continue;
    const uint length = 1 << level, gap = length >> step;
    UNROLL for (uint i = 0; i < RUN; ++i) {
      const uint within = i % (2 * length);
      const bool compares = step == 0 ? within < length : (i & gap) && within + gap < 2 * length;
      if (compares) put_in_order(&run[i], &run[i + gap]);
    }
  }
}

// Sorts each aligned 2^min(levels, LOG_RUN) slots. Slots from `size` to the end of their run must
// hold greatest_item().
INLINE void sort_runs(local Slots* slots, uint size, uint levels) {
  FOR_GROUP (r, CEIL_DIV(size, RUN)) {
    const uint at = PADDED(r * RUN);
    Item run[RUN];
    UNROLL for (uint j = 0; j < RUN; ++j) run[j] = load_item(slots, at + j);
    UNROLL for (uint level = 0; level < LOG_RUN; ++level) {
      if (level < levels) merge_in_registers(run, level);
    }
    UNROLL for (uint j = 0; j < RUN; ++j) store_item(slots, at + j, run[j]);
  }
  LOCAL_BARRIER();
}

// Does the steps of the network for index bits low + steps - 1 down to low. The first step of a
// merge is `mirrored`: it compares the two halves back to front.
INLINE void bitonic_steps(local Slots* slots, uint size, uint low, uint steps, bool mirrored) {
  const uint low_bits = (1 << low) - 1;
  FOR_GROUP (r, CEIL_DIV(size, RUN << low) << low) {
    const uint lower = ((r & ~low_bits) << LOG_RUN) | (r & low_bits);
    const uint upper = mirrored ? lower ^ low_bits : lower;
    Item run[RUN];
    UNROLL for (uint j = 0; j < RUN; ++j) {
      const uint i = (j < RUN / 2 ? lower : upper) + (j << low);
      run[j] = i < size ? load_item(slots, PADDED(i)) : greatest_item();
    }
    if (mirrored) {
      UNROLL for (uint j = 0; j < RUN / 2; ++j) put_in_order(&run[j], &run[RUN - 1 - j]);
    }
    UNROLL for (int bit = LOG_RUN - 1; bit >= 0; --bit) {
      if (bit >= steps - mirrored) continue;
      UNROLL for (uint j = 0; j < RUN; ++j) {
        if (!(j >> bit & 1)) put_in_order(&run[j], &run[j | 1 << bit]);
      }
    }
    UNROLL for (uint j = 0; j < RUN; ++j) {
      const uint i = (j < RUN / 2 ? lower : upper) + (j << low);
      if (i < size) store_item(slots, PADDED(i), run[j]);
    }
  }
  LOCAL_BARRIER();
}

// Sorts each aligned 2^levels of the first `size` slots, which are padded as sort_runs asks.
// A barrier must come before it; it ends with one.
INLINE void bitonic_sort(local Slots* slots, uint size, uint levels) {
  sort_runs(slots, size, levels);
  // `left` counts the steps that the merge at `level` still needs.
  uint level = LOG_RUN + 1, left = level;
  while (level <= levels) {
    const uint steps = min(left, (uint)LOG_RUN);
    bitonic_steps(slots, size, left - steps, steps, left == level);
    left -= steps;
    if (left == 0) left = ++level;
  }
}

INLINE uint ceil_log2(uint x) { return x <= 1 ? 0 : 32 - clz(x - 1); }

// Pads the first `size` slots for any sort here.
INLINE void pad_slots(local Slots* slots, uint size) {
  FOR_GROUP (i, -size % RUN) store_item(slots, PADDED(size + i), greatest_item());
}

// Sorts slots that are each within half a run of their place, in two trips through memory. Other
// input comes out merely permuted.
INLINE void sort_nearly_sorted(local Slots* slots, uint size) {
  sort_runs(slots, size, LOG_RUN);
  FOR_GROUP (r, CEIL_DIV(size, RUN) - 1) {
    const uint lower = PADDED(r * RUN + RUN / 2), upper = PADDED(r * RUN + RUN) - RUN / 2;
    Item run[RUN];
    UNROLL for (uint j = 0; j < RUN; ++j) {
      run[j] = load_item(slots, (j < RUN / 2 ? lower : upper) + j);
    }
    merge_in_registers(run, LOG_RUN - 1);
    UNROLL for (uint j = 0; j < RUN; ++j) {
      store_item(slots, (j < RUN / 2 ? lower : upper) + j, run[j]);
    }
  }
  LOCAL_BARRIER();
}
