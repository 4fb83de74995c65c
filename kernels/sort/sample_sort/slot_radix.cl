// A stable radix sort of slot numbers by their keys, on chip. Its time depends on how many bits the
// keys differ in, and not on how they are spread.
#pragma once

#include "common/key_order.cl"
#include "sort/sample_sort/bins.cl"
#include "sort/subgroup_rank.cl"

#define LOG2_BELOW_16(x) ((x) >= 8 ? 3 : (x) >= 4 ? 2 : (x) >= 2)
#define LOG2_BELOW_256(x) ((x) >= 16 ? 4 + LOG2_BELOW_16((x) / 16) : LOG2_BELOW_16(x))
#define FLOOR_LOG2(x) ((x) >= 256 ? 8 + LOG2_BELOW_256((x) / 256) : LOG2_BELOW_256(x))
#define SLOT_BITS FLOOR_LOG2(2 * SLOTS - 1)
#define SLOT_OF(proxy) ((proxy) & ((1 << SLOT_BITS) - 1))

// A slot, its digit and its rank in the subgroup share a register, and the counts take the bins'
// room.
enum {
  RANK_BITS = FLOOR_LOG2(2 * SLOTS / SUBGROUPS - 1),
  DIGIT_BITS =
      MIN(32 - SLOT_BITS - RANK_BITS, FLOOR_LOG2(4 * BINS / SUBGROUPS / (HAS_BALLOT ? 2 : 6))),
  DIGITS = 1 << DIGIT_BITS
};

typedef struct {
  ushort counts[SUBGROUPS][DIGITS];
  uint lanes[SUBGROUPS][HAS_BALLOT ? 1 : DIGITS];
} DigitCounts;

// Sorts by the bits from `shift` up to `end` of each key's distance from `least`, in ordered bits.
// The slots start in their own order.
INLINE void sort_slots_by_digits(local Slots* slots, local DigitCounts* s, local Scan* scan,
                                 KeyOrder order, const local Key* keys, Key least, uint shift,
                                 uint end, uint size) {
  // Rows go in pairs, so that their latencies overlap.
  const uint rows = CEIL_DIV(size, 2 * THREADS) * 2, first_shift = shift;
  do {
    const uint first = SUBGROUP * SUBGROUP_SIZE * rows + LANE;
    local ushort* counts = s->counts[SUBGROUP];
    for (uint d = LANE; d < DIGITS; d += SUBGROUP_SIZE) {
      counts[d] = 0;
      if (!HAS_BALLOT) s->lanes[SUBGROUP][d] = 0;
    }
    uint item[ITEMS];
    UNROLL for (uint j = 0; j < ITEMS; ++j) {
      const uint i = first + j * SUBGROUP_SIZE;
      item[j] = 0;
      if (j / 2 * 2 >= rows) continue;
      const uint held = min(i, size - 1);
      const uint slot = shift == first_shift ? held : SLOT_OF(slots->words[PADDED(held)]);
      const uint digit = (uint)((Key)(encode(order, keys[slot]) - least) >> shift) % DIGITS;
      item[j] = slot | (i < size ? digit : DIGITS - 1) << SLOT_BITS;
    }
    SUBGROUP_BARRIER();
#define DIGIT(j) ((item[j] >> SLOT_BITS) % DIGITS)
    UNROLL_BARRIERS for (uint j = 0; j < ITEMS; ++j) {
      item[j] |= rank_in_subgroup(counts, s->lanes[SUBGROUP], DIGIT(j), DIGITS)
                 << (SLOT_BITS + DIGIT_BITS);
      KEEP_PACKED(item[j]);
      if (j % 2 == 1 && j + 1 >= rows) break;
    }
    LOCAL_BARRIER();
    place_subgroups(s->counts[0], DIGITS, DIGITS, scan);
    LOCAL_BARRIER();
    UNROLL for (uint j = 0; j < ITEMS; ++j) {
      if (j / 2 * 2 >= rows) continue;
      const uint place = counts[DIGIT(j)] + (item[j] >> (SLOT_BITS + DIGIT_BITS));
      slots->words[PADDED(place)] = item[j];
    }
    LOCAL_BARRIER();
  } while ((shift += DIGIT_BITS) < end);
}
