// The running sums of long lines of integers, or of floats of up to 32 bits, which add in f64 and
// so never leave its range. The output may be the input.
//
// The sums nest: a thread's elements, a subgroup's threads, a tile's subgroups, 32 tiles, 32 of
// those blocks, and so on. At each level the parts are added from the left, and a result is
// (before its block) + ((before its tile) + (... + its thread's own sum)). Rounding never reverses
// an order, and each part ends on the very sum from which the next one starts. So a result never
// moves against its element, and its bits do not depend on which group runs first.
//   Number      the type of a result on chip: float, uint or ulong
//   ADDS_REALS  whether that is float
//   OUT_TYPE    an scl_dtype, as IN_TYPE of elements.cl is
//   ITEMS       to a thread, a power of two
//   LOOKS_BACK  whether a group waits for the totals of earlier tiles, which makes one pass. If
//               not, total_tiles and total_blocks have written them beforehand
#include "common/group.cl"
#include "reduce/elements.cl"

#if ADDS_REALS
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double Sum;
#define as_sum as_double
#else
typedef ulong Sum;
#define as_sum as_ulong
#endif

#define TILE (ITEMS * THREADS)
#define LEVELS SCAN_LEVELS
#define FAN (1 << LOG_SCAN_FAN)
#define READS MIN(ITEMS, 16)  // that a thread has in flight

INLINE Number term_of(ReduceParams job, ulong bits) {
#if ADDS_REALS
  const float term = to_real(IN_TYPE, bits);
  return SKIPS_NAN && isnan(term) ? 0 : term;
#else
  return IN_TYPE == B8 ? bits != 0 : bits;
#endif
}

INLINE void store_sum(ReduceParams job, global uchar* out, long i, Number sum) {
#if ADDS_REALS
  store_real(out, F32, i, sum);
#else
  store_integer(out, format_of(OUT_TYPE), i, sum);
#endif
}

// A total is two words, each with half of its bits and a mark that it has been written. So a reader
// needs no fence.
#define MARK (1UL << 32)

INLINE volatile global ulong* total_at(global ulong* totals, ScanParams scan, uint level, uint i) {
  UNROLL for (uint below = 0; below + 1 < LEVELS; ++below) {
    if (below < level) i += scan.tiles >> LOG_SCAN_FAN * below;
  }
  return totals + 2 * (ulong)i;
}

INLINE void publish(volatile global ulong* total, Sum sum) {
  total[0] = MARK | (uint)as_ulong(sum);
  total[1] = MARK | as_ulong(sum) >> 32;
}

INLINE Sum await(volatile global ulong* total) {
  ulong low, high;
  do {
    low = total[0];
    high = total[1];
  } while (LOOKS_BACK && (low & high & MARK) == 0);
  return as_sum(upsample((uint)high, (uint)low));
}

typedef struct {
  Sum lanes[SUBGROUPS][SUBGROUP_SIZE + 1];  // the sum before each thread, then the subgroup's
  Sum siblings[LEVELS][FAN], carries[LEVELS];
  Number numbers[TILE + THREADS];  // a gap after each thread's keeps them in different banks
} Stage;

// A thread adds adjacent numbers, but reads and writes memory in stripes.
#define OWN(j) s->numbers[thread * (ITEMS + 1) + (j)]
#define STRIPED(j)                                                                              \
  s->numbers[THREADS % ITEMS == 0 ? thread + thread / ITEMS + (j) * (THREADS + THREADS / ITEMS) \
                                  : (j)*THREADS + thread + ((j)*THREADS + thread) / ITEMS]
#define IS_HELD(j) ((int)((j)*THREADS) < (int)(size - thread))

// Stages a tile and returns its total. `before` gets the total of the earlier subgroups.
INLINE Sum add_tile(local Stage* s, ReduceParams job, const global uchar* in, long start, uint size,
                    Sum* before) {
  const uint thread = THREAD;
  ADVANCE(in, (start + thread) * abs(format_of(IN_TYPE)));
  UNROLL for (uint first = 0; first < ITEMS; first += READS) {
    ulong bits[READS];
    FOR_EACH_IN (k, READS) {
      bits[k] =
          IS_HELD(first + k) ? load_integer(in, format_of(IN_TYPE), (first + k) * THREADS) : 0;
    }
    FOR_EACH_IN (k, READS) STRIPED(first + k) = term_of(job, bits[k]);
  }
  LOCAL_BARRIER();

  Sum sum = 0;
  FOR_EACH_IN (j, ITEMS) sum += OWN(j);
  local Sum* lanes = s->lanes[SUBGROUP];
  lanes[LANE + 1] = sum;
  SUBGROUP_BARRIER();
  if (LANE == 0) {
    lanes[0] = sum = 0;
    FOR_EACH_IN (lane, SUBGROUP_SIZE) lanes[lane + 1] = sum += lanes[lane + 1];
  }
  LOCAL_BARRIER();

  *before = sum = 0;
  FOR_EACH_IN (subgroup, SUBGROUPS) {
    if (subgroup == thread / SUBGROUP_SIZE) *before = sum;
    sum += s->lanes[subgroup][SUBGROUP_SIZE];
  }
  return sum;
}

// Sets each level's carry: the total of the earlier parts of the same block. The last tile of a
// block publishes the block's total, and does so for the lowest level without waiting for the
// others, as the blocks would otherwise wait for each other in a chain.
INLINE void find_carries(local Stage* s, global ulong* totals, ScanParams scan, uint tile,
                         Sum total) {
  const bool publishes = LOOKS_BACK && tile + 1 < scan.tiles;
  if (publishes && THREAD == 0) publish(total_at(totals, scan, 0, tile), total);
  FOR_GROUP (i, LEVELS * FAN) {
    const uint level = i / FAN, part = tile >> LOG_SCAN_FAN * level;
    Sum sibling = 0;
    if (i % FAN < part % FAN)
      sibling = await(total_at(totals, scan, level, part / FAN * FAN + i % FAN));
    s->siblings[level][i % FAN] = sibling;
  }
  SUBGROUP_BARRIER();
  FOR_GROUP (i, LEVELS * FAN) {
    if (i % FAN != 0) continue;
    Sum carry = 0;
    FOR_EACH_IN (k, FAN - 1) carry += s->siblings[i / FAN][k];
    s->carries[i / FAN] = carry;
    if (publishes && i == 0 && (tile + 1) % FAN == 0) {
      publish(total_at(totals, scan, 1, tile / FAN), carry + total);
    }
  }
  LOCAL_BARRIER();
  if (publishes && THREAD == 0) {
    for (uint level = 1; level < LEVELS && (tile + 1) % (1 << LOG_SCAN_FAN * level) == 0; ++level) {
      total = s->carries[level - 1] + total;
      if (level > 1) publish(total_at(totals, scan, level, tile >> LOG_SCAN_FAN * level), total);
    }
  }
}

#define OPEN_TILE                                                     \
  local Stage stage;                                                  \
  local Stage* s = &stage;                                            \
  const uint line = GROUP / scan.tiles, tile = GROUP % scan.tiles;    \
  const long start = line * scan.length + (long)tile * TILE;          \
  const uint size = min(scan.length - (long)tile * TILE, (long)TILE); \
  totals += 2 * (ulong)line * scan.totals;                            \
  Sum before_subgroup;                                                \
  const Sum total = add_tile(s, job, in, in_offset + start, size, &before_subgroup)

#if !LOOKS_BACK
KERNEL total_tiles(global ulong* totals, SPAN(const uchar, in), ReduceParams job, ScanParams scan) {
  OPEN_TILE;
  if (THREAD == 0) publish(total_at(totals, scan, 0, tile), total);
}

// A thread takes one whole block of a level.
KERNEL total_blocks(global ulong* totals, ScanParams scan, uint level) {
  const uint blocks = scan.tiles >> LOG_SCAN_FAN * level, block = GLOBAL_THREAD % blocks;
  const long line = GLOBAL_THREAD / blocks;
  if (line >= scan.lines) return;
  totals += 2 * line * scan.totals;
  Sum sum = 0;
  FOR_EACH_IN (k, FAN) sum += await(total_at(totals, scan, level - 1, block * FAN + k));
  publish(total_at(totals, scan, level, block), sum);
}
#endif

// If it looks back, the totals start as 0.
KERNEL scan_lines(SPAN(uchar, out), global ulong* totals, SPAN(const uchar, in), ReduceParams job,
                  ScanParams scan) {
  OPEN_TILE;
  find_carries(s, totals, scan, tile, total);

  const uint thread = THREAD;
  Sum carries[LEVELS + 2] = {s->lanes[SUBGROUP][LANE], before_subgroup};
  FOR_EACH_IN (level, LEVELS) carries[level + 2] = s->carries[level];
  Sum own = 0, all_carries = 0;
  FOR_EACH_IN (level, LEVELS + 2) all_carries = carries[level] + all_carries;
  Number last = all_carries;
  FOR_EACH_IN (j, ITEMS) {
    Sum sum = own += OWN(j);
    FOR_EACH_IN (level, ADDS_REALS ? LEVELS + 2 : 0) sum = carries[level] + sum;
    if (!ADDS_REALS) sum += all_carries;
    OWN(j) = scan.is_exclusive ? last : (Number)sum;
    last = sum;
  }
  LOCAL_BARRIER();

  ADVANCE(out, (out_offset + start + thread) * abs(format_of(OUT_TYPE)));
  FOR_EACH_IN (j, ITEMS) {
    if (IS_HELD(j)) store_sum(job, out, j * THREADS, STRIPED(j));
  }
}

// For lines along the middle dim of dense [inner, length, outer] blocks. A thread takes one.
KERNEL scan_across(SPAN(uchar, out), SPAN(const uchar, in), ReduceParams job, ScanParams scan,
                   long inner) {
  const long line = GLOBAL_THREAD;
  if (line >= scan.lines) return;
  const long start = line / inner * inner * (scan.length - 1) + line;
  Sum sum = 0;
  for (long first = 0; first < scan.length; first += BATCH) {
    const long at = start + first * inner;
    const uint held = min(scan.length - first, (long)BATCH);
    ulong bits[BATCH];
    FOR_EACH_IN (k, BATCH) {
      bits[k] = k < held ? load_integer(in, format_of(IN_TYPE), in_offset + at + k * inner) : 0;
    }
    FOR_EACH_IN (k, BATCH) {
      const Sum before = sum;
      sum += term_of(job, bits[k]);
      if (k < held)
        store_sum(job, out, out_offset + at + k * inner, scan.is_exclusive ? before : sum);
    }
  }
}
