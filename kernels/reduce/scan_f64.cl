// The running sums of long lines of f64, which has no wider type to add in. So the first phase
// scans sums that carry their errors and their exponents, and the second the clamps. The output may
// be the input.
#include "reduce/clamps.cl"
#include "shared/scaled.h"

enum { OF_SUMS, OF_CLAMPS };

// In the second phase, `high` and `low` hold a clamp.
typedef Sum Total;

INLINE Clamp as_clamp(Total total) { return (Clamp){total.high, total.low}; }
INLINE Total as_total(Clamp clamp) { return (Total){clamp.least, clamp.most, 0}; }

INLINE Total nothing(uint phase) { return phase == OF_SUMS ? sum_of(0) : as_total(NO_CLAMP); }

INLINE Total join(uint phase, Total earlier, Total later) {
  if (phase == OF_SUMS) return plus(earlier, later);
  return as_total(compose(as_clamp(earlier), as_clamp(later)));
}

#define FROM_THE_LEFT 0
#include "reduce/scan_tiles.cl"

// A bit for each of a thread's terms.
typedef struct {
  uint positive, negative;
} Signs;

// What term j, whose own sum is `sum`, makes of the result before it.
INLINE Real moved(Real before, Signs signs, uint j, Real sum) {
  const bool rises = (signs.positive >> j & 1) & (sum > before);
  const bool falls = (signs.negative >> j & 1) & (sum < before);
  return (rises | falls) ? sum : before;
}

INLINE Sum add_own(local Stage* s) {
  const uint thread = THREAD;
  Sum sum = sum_of(0);
  FOR_EACH_IN (j, ITEMS) sum = add_plainly(sum, OWN(j));
  if (isfinite(sum.low)) return sum;
  sum = sum_of(0);
  NO_UNROLL for (uint j = 0; j < ITEMS; ++j) sum = plus(sum, sum_of(OWN(j)));
  return sum;
}

// Puts each term's own sum in its place, and returns the clamp of all the thread's terms. `start`
// gets the sum before the first.
INLINE Total clamp_own(local Stage* s, global ulong* totals, ScanParams scan, Signs* signs,
                       Sum* start) {
  Total carries[CARRIES];
  find_carries(s, totals, scan, OF_SUMS, add_own(s), carries);
  Sum sum = *start = join_carries(OF_SUMS, carries);

  const uint thread = THREAD;
  Clamp clamp = NO_CLAMP;
  signs->positive = signs->negative = 0;
  FOR_EACH_IN (j, ITEMS) {
    const Real term = OWN(j);
    signs->positive |= term > 0 ? 1u << j : 0;
    signs->negative |= term < 0 ? 1u << j : 0;
    sum = plus(sum, sum_of(term));
    const Real value = OWN(j) = value_of(sum);
    clamp.least = moved(clamp.least, *signs, j, value);
    clamp.most = moved(clamp.most, *signs, j, value);
  }
  LOCAL_BARRIER();
  return as_total(clamp);
}

#if !LOOKS_BACK
KERNEL total_tiles(global ulong* totals, SPAN(const uchar, in), ReduceParams job, ScanParams scan) {
  local Stage stage;
  load_tile(&stage, in, in_offset, job, scan);
  publish_tile(&stage, totals, scan, OF_SUMS, add_own(&stage));
}

KERNEL clamp_tiles(global ulong* totals, SPAN(const uchar, in), ReduceParams job, ScanParams scan) {
  local Stage stage;
  load_tile(&stage, in, in_offset, job, scan);
  Signs signs;
  Sum start;
  publish_tile(&stage, totals, scan, OF_CLAMPS, clamp_own(&stage, totals, scan, &signs, &start));
}
#endif

// If it looks back, the totals start as 0.
KERNEL scan_lines(SPAN(uchar, out), global ulong* totals, SPAN(const uchar, in), ReduceParams job,
                  ScanParams scan) {
  local Stage stage;
  local Stage* s = &stage;
  load_tile(s, in, in_offset, job, scan);
  Signs signs;
  Sum start;
  Total carries[CARRIES];
  find_carries(s, totals, scan, OF_CLAMPS, clamp_own(s, totals, scan, &signs, &start), carries);

  const uint thread = THREAD;
  Real value = clamped(0, as_clamp(join_carries(OF_CLAMPS, carries)));
  Real last = isnan(start.high) ? NAN : value;
  FOR_EACH_IN (j, ITEMS) {
    const Real sum = OWN(j);
    value = moved(value, signs, j, sum);
    const Real result = isnan(sum) ? sum : value;
    OWN(j) = scan.is_exclusive ? last : result;
    last = result;
  }
  store_tile(s, out, out_offset, job, scan);
}
