// The running sums of long lines of integers, or of floats of up to 32 bits, which add in f64 and
// so never leave its range. The output may be the input.
//
// A result is (before its block) + ((before its tile) + (... + its thread's own sum)). Rounding
// never reverses an order, and each part ends on the very sum from which the next one starts. So a
// result never moves against its element.
#include "reduce/tile_numbers.cl"

#define CHANNELS 1
typedef Total Carry;

INLINE Carry carry_of(Total total) { return total; }
INLINE Total total_of(Carry carry) { return carry; }
INLINE Carry advanced(Carry carry, Total total) { return carry + total; }

#include "reduce/scan_tiles.cl"

INLINE Total add_own(const local Number* numbers) {
  const uint thread = THREAD;
  Total sum = 0;
  FOR_EACH_IN (j, ITEMS) sum += OWN(j);
  return sum;
}

#if !LOOKS_BACK
KERNEL total_tiles(global ulong* totals, SPAN(const uchar, in), ReduceParams job, ScanParams scan) {
  local Stage stage;
  load_tile(&stage, in, in_offset, job, scan);
  const Total own = add_own(stage.numbers);
  fold_tile(&stage, totals, scan, &own, true);
}
#endif

// If it looks back, the totals start as 0.
KERNEL scan_lines(SPAN(uchar, out), global ulong* totals, SPAN(const uchar, in), ReduceParams job,
                  ScanParams scan) {
  local Stage stage;
  local Stage* s = &stage;
  local Number* numbers = s->numbers;
  load_tile(s, in, in_offset, job, scan);
  Total own = add_own(numbers);
  find_carries(s, totals, scan, &own);

  const uint thread = THREAD;
  Carry carries[CARRIES];
  Total before = own = 0;
  FOR_EACH_IN (level, CARRIES) {
    carries[level] = carry_at(s, 0, level);
    before = carries[level] + before;
  }
  Number last = before;
  FOR_EACH_IN (j, ITEMS) {
    Total sum = own += OWN(j);
    FOR_EACH_IN (level, ADDS_REALS ? CARRIES : 0) sum = carries[level] + sum;
    if (!ADDS_REALS) sum += before;
    OWN(j) = scan.is_exclusive ? last : (Number)sum;
    last = sum;
  }
  store_tile(s, out, out_offset, job, scan);
}

// For lines along the middle dim of dense [inner, length, outer] blocks. A thread takes one.
KERNEL scan_across(SPAN(uchar, out), SPAN(const uchar, in), ReduceParams job, ScanParams scan,
                   long inner) {
  const long line = GLOBAL_THREAD;
  if (line >= scan.lines) return;
  const long start = (line - line % inner) * (scan.length - 1) + line;
  Total sum = 0;
  for (long first = 0; first < scan.length; first += BATCH) {
    const long at = start + first * inner;
    const uint held = min(scan.length - first, (long)BATCH);
    ulong bits[BATCH];
    FOR_EACH_IN (k, BATCH) {
      bits[k] = k < held ? load_integer(in, format_of(IN_TYPE), in_offset + at + k * inner) : 0;
    }
    FOR_EACH_IN (k, BATCH) {
      const Total before = sum;
      sum += term_of(job, bits[k]);
      if (k < held)
        store_sum(job, out, out_offset + at + k * inner, scan.is_exclusive ? before : sum);
    }
  }
}
