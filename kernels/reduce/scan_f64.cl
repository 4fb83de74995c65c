// The running sums of long lines of f64, which has no wider type to add in. The output may be the
// input.
//
// They nest as in scan.cl, but each carry keeps what its rounding has left over, and adds that to
// the next part first. That too never reverses an order. Terms that could make a sum overflow are
// scaled down and added apart, as are infinities and NaNs.
#include "reduce/tile_numbers.cl"

enum { USUAL, HUGE_TERMS, CHANNELS };
#define LEAST_HUGE 0x1p960
#define HUGE_SCALE 0x1p64

// `low` is too small to change `high`.
typedef struct {
  Total high, low;
} Carry;

INLINE Carry carry_of(Total total) { return (Carry){total, 0}; }
INLINE Total total_of(Carry carry) { return carry.high; }
INLINE Total after(Carry carry, Total total) { return carry.high + (carry.low + total); }

// Dekker's sum, which is exact from the greater side. A scan waits on a long chain of these, and
// trying both sides makes each link shorter than Knuth's sum would.
INLINE Carry advanced_if_finite(Carry carry, Total total) {
  const Total added = carry.low + total, high = carry.high + added;
  const Total of_added = added - (high - carry.high), of_high = carry.high - (high - added);
  return (Carry){high, fabs(carry.high) >= fabs(added) ? of_added : of_high};
}

INLINE Carry advanced(Carry carry, Total total) {
  carry = advanced_if_finite(carry, total);
  return (Carry){carry.high, isfinite(carry.high) ? carry.low : 0};
}

#include "reduce/scan_tiles.cl"

INLINE void add_to_its_channel(Carry* sums, Total term) {
  const bool is_usual = fabs(term) < LEAST_HUGE;
  sums[USUAL] = advanced(sums[USUAL], is_usual ? term : 0);
  sums[HUGE_TERMS] = advanced(sums[HUGE_TERMS], is_usual ? 0 : term * (1 / HUGE_SCALE));
}

// Sets the thread's total in each channel, and returns whether it may have a huge term.
INLINE bool add_own(const local Number* numbers, Total* own) {
  const uint thread = THREAD;
  Carry sums[CHANNELS] = {carry_of(0), carry_of(0)};
  Total size = 0;
  FOR_EACH_IN (j, ITEMS) {
    sums[USUAL] = advanced_if_finite(sums[USUAL], OWN(j));
    size += fabs(OWN(j));
  }
  const bool has_huge = !(size < LEAST_HUGE);
  if (has_huge) {
    sums[USUAL] = carry_of(0);
    NO_UNROLL for (uint j = 0; j < ITEMS; ++j) add_to_its_channel(sums, OWN(j));
  }
  FOR_EACH_IN (channel, CHANNELS) own[channel] = total_of(sums[channel]);
  return has_huge;
}

INLINE void write_usual_sums(local Stage* s, bool is_exclusive) {
  local Number* numbers = s->numbers;
  const uint thread = THREAD;
  Total sums[ITEMS];
  Carry own = carry_of(0);
  FOR_EACH_IN (j, ITEMS) {
    const Total before = total_of(own);
    own = advanced_if_finite(own, OWN(j));
    sums[j] = is_exclusive ? before : total_of(own);
  }
  FOR_EACH_IN (level, CARRIES) {
    const Carry carry = carry_at(s, USUAL, level);
    FOR_EACH_IN (j, ITEMS) sums[j] = after(carry, sums[j]);
  }
  FOR_EACH_IN (j, ITEMS) OWN(j) = sums[j];
}

// With nothing huge, it gives the same bits.
INLINE void write_any_sums(local Stage* s, bool is_exclusive) {
  local Number* numbers = s->numbers;
  const uint thread = THREAD;
  Carry own[CHANNELS] = {carry_of(0), carry_of(0)};
  NO_UNROLL for (uint j = 0; j < ITEMS; ++j) {
    if (!is_exclusive) add_to_its_channel(own, OWN(j));
    Total usual = total_of(own[USUAL]), huge = total_of(own[HUGE_TERMS]);
    if (is_exclusive) add_to_its_channel(own, OWN(j));
    NO_UNROLL for (uint level = 0; level < CARRIES; ++level) {
      usual = after(carry_at(s, USUAL, level), usual);
      huge = after(carry_at(s, HUGE_TERMS, level), huge);
    }
    OWN(j) = fma(huge, HUGE_SCALE, usual);
  }
}

#if !LOOKS_BACK
KERNEL total_tiles(global ulong* totals, SPAN(const uchar, in), ReduceParams job, ScanParams scan) {
  local Stage stage;
  load_tile(&stage, in, in_offset, job, scan);
  Total own[CHANNELS];
  add_own(stage.numbers, own);
  fold_tile(&stage, totals, scan, own, true);
}
#endif

// If it looks back, the totals start as 0.
KERNEL scan_lines(SPAN(uchar, out), global ulong* totals, SPAN(const uchar, in), ReduceParams job,
                  ScanParams scan) {
  local Stage stage;
  local Stage* s = &stage;
  load_tile(s, in, in_offset, job, scan);
  Total own[CHANNELS];
  bool has_huge = add_own(s->numbers, own);
  find_carries(s, totals, scan, own);
  FOR_EACH_IN (level, CARRIES) has_huge |= total_of(carry_at(s, HUGE_TERMS, level)) != 0;
  if (has_huge) {
    write_any_sums(s, scan.is_exclusive);
  } else {
    write_usual_sums(s, scan.is_exclusive);
  }
  store_tile(s, out, out_offset, job, scan);
}
