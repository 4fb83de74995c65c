// The running sums of dense lines of real or complex numbers. A logical subgroup takes one chunk of
// a line. The output may be the input.
//
// A scan of the sums comes first, and then one of their clamps. The chunks' totals go through the
// same scans, which gives neighbouring chunks the same result at their border.
#include "reduce/clamps.cl"
#include "reduce/totals.cl"

INLINE Clamp clamp_for(Sum term, Real sum) {
  const Real sign = significand_of(term);
  return (Clamp){sign > 0 ? sum : -INFINITY, sign < 0 ? sum : INFINITY};
}

// The steps of a scan use the two halves in turn.
typedef struct {
  Sum sums[2][THREADS];
  Clamp clamps[2][THREADS];
} Stage;

// Each returns the total of the lower lanes, and sets `all` to the total of every lane. Another
// barrier must come between two uses of one.
#define DEFINE_SCAN(name, Type, join, nothing)                                      \
  INLINE Type name(local Type(*shared)[THREADS], Type own, uint width, Type* all) { \
    const uint lane = THREAD % width;                                               \
    uint distance = 1, side = 0;                                                    \
    shared[side][THREAD] = own;                                                     \
    LOCAL_BARRIER();                                                                \
    do {                                                                            \
      if (lane >= distance) own = join(shared[side][THREAD - distance], own);       \
      side ^= 1;                                                                    \
      shared[side][THREAD] = own;                                                   \
      LOCAL_BARRIER();                                                              \
    } while ((distance *= 2) < width);                                              \
    *all = shared[side][THREAD - lane + width - 1];                                 \
    own = nothing;                                                                  \
    if (lane > 0) own = shared[side][THREAD - 1];                                   \
    return own;                                                                     \
  }

DEFINE_SCAN(scan_sums, Sum, plus, sum_of(0))
DEFINE_SCAN(scan_clamps, Clamp, compose, NO_CLAMP)

// Where the tiles so far have got to.
typedef struct {
  Sum sum;
  Real value;
} Carry;

// Sets the results before each of a thread's terms and after its last, and returns the sum before
// its first.
INLINE Sum scan_tile(local Stage* stage, Carry* carry, Real* values, const Sum* terms, uint width) {
  Sum sum = terms[0], all_sums;
  FOR_EACH_IN (k, BATCH - 1) sum = plus(sum, terms[k + 1]);
  const Sum start = plus(carry->sum, scan_sums(stage->sums, sum, width, &all_sums));
  carry->sum = plus(carry->sum, all_sums);

  Clamp own = NO_CLAMP, all_clamps;
  sum = start;
  FOR_EACH_IN (k, BATCH) {
    sum = plus(sum, terms[k]);
    values[k + 1] = value_of(sum);
    own = compose(own, clamp_for(terms[k], values[k + 1]));
  }
  Real value = clamped(carry->value, scan_clamps(stage->clamps, own, width, &all_clamps));
  carry->value = clamped(carry->value, all_clamps);

  values[0] = isnan(start.high) ? NAN : value;
  FOR_EACH_IN (k, BATCH) {
    value = clamped(value, clamp_for(terms[k], values[k + 1]));
    values[k + 1] = isnan(values[k + 1]) ? NAN : value;
  }
  return start;
}

// Returns where a chunk starts, and sets where it ends. `count` totals lead up to its end.
INLINE Carry find_borders(local Stage* stage, Real* end, const global Total* totals, uint count,
                          uint part, uint chunk, uint width) {
  const uint lane = THREAD % width;
  Carry carry = {sum_of(0), 0};
  Sum before;
  Clamp borders;
  uint done = 0;
  do {
    const uint first = done + lane * BATCH;
    Sum terms[BATCH];
    Real values[BATCH + 1];
    FOR_EACH_IN (k, BATCH) {
      terms[k] = sum_of(0);
      if (first + k < count) terms[k] = totals[first + k].parts[part].sum;
    }
    before = scan_tile(stage, &carry, values, terms, width);
    borders = NO_CLAMP;
    FOR_EACH_IN (k, BATCH) {
      if (first + k < chunk) before = plus(before, terms[k]);
      if (first + k == chunk) borders = (Clamp){values[k], values[k + 1]};
    }
  } while ((done += BATCH * width) <= chunk);

  LOCAL_BARRIER();
  stage->sums[0][THREAD] = before;
  stage->clamps[0][THREAD] = borders;
  LOCAL_BARRIER();
  const uint holder = THREAD - lane + chunk / BATCH % width;
  carry = (Carry){stage->sums[0][holder], stage->clamps[0][holder].least};
  *end = stage->clamps[0][holder].most;
  LOCAL_BARRIER();
  return carry;
}

// A chunk's running sum at `position`, made to arrive at the `end` from which the next chunk
// starts. It cannot pass that end where it can only rise, or only fall.
INLINE Real steered(Real value, long position, RunningTotal chunk, Real end) {
  const bool has_passed = (position >= chunk.last_negative && value > end) ||
                          (position >= chunk.last_positive && value < end);
  return has_passed ? end : value;
}

KERNEL running_sums(RESULT_PARAMETERS, const global Total* chunk_totals, SPAN(const uchar, in),
                    ReduceParams job, long length, long lines, long chunk_size, uint chunks,
                    uint log_width, uint is_exclusive) {
  local Stage stage;
  const uint width = 1 << log_width, lane = THREAD % width, chunk = GROUP % chunks;
  const long number = (long)(GROUP / chunks) * (THREADS >> log_width) + (THREAD >> log_width);
  const long origin = chunk * chunk_size, start = number * length + origin;
  const long size = number < lines ? min(chunk_size, length - origin) : 0;
  const Line all = {in, 0, in_offset, 0, 0, 1, 0, 1};
  const uint parts = IS_COMPLEX ? 2 : 1, totals = chunks > 1 && size > 0 ? chunk + 1 : 0;
  chunk_totals += totals > 0 ? number * chunks : 0;

  Carry carry[PARTS];
  Real end[PARTS];
  RunningTotal own[PARTS];
  uint part = 0;
  UNROLL_BARRIERS do {
    carry[part] = (Carry){sum_of(0), 0};
    end[part] = NAN;
    if (ON_CPU || chunks > 1) {
      carry[part] = find_borders(&stage, end + part, chunk_totals, totals, part, chunk, width);
    }
    own[part] = (RunningTotal){LONG_MAX, LONG_MAX, sum_of(0), 0};
    if (totals > 0) own[part] = chunk_totals[chunk].parts[part];
  }
  while (++part < parts)
    ;

  long done = 0;
  do {
    const long first = done + lane * BATCH;
    const uint held = clamp(size - first, 0L, (long)BATCH);
    Element batch[BATCH];
    read_batch(batch, job, all, start + first, 1, held);
    part = 0;
    UNROLL_BARRIERS do {
      Sum terms[BATCH];
      Real values[BATCH + 1];
      FOR_EACH_IN (k, BATCH) terms[k] = sum_of(part_of(job, batch[k], part));
      scan_tile(&stage, carry + part, values, terms, width);
      FOR_EACH_IN (k, BATCH) {
        const Real value = steered(is_exclusive ? values[k] : values[k + 1],
                                   origin + first + k - is_exclusive, own[part], end[part]);
        const long at = (out_offset + start + first + k) * parts + part;
        if (k < held) store_real(out, job.out_type, at, value);
      }
    }
    while (++part < parts)
      ;
  } while ((done += BATCH * width) < chunk_size);
}
