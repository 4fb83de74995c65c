// What the scans of long lines share: a tile on chip, and the totals of all that comes before each
// of its threads. Totals nest: a subgroup's threads, a tile's subgroups, 32 tiles, 32 of those
// blocks, and so on. The order of joining is fixed, so no bit of a result depends on which group
// runs first.
//   Number      the type of a term on chip, and of a result
//   ADDS_REALS  whether that is Real
//   OUT_TYPE    an scl_dtype, as IN_TYPE of elements.cl is
//   ITEMS       to a thread, a power of two
//   LOOKS_BACK  whether a group waits for the totals of earlier tiles, which makes one pass. If
//               not, earlier launches have written them
// The file that includes this one has defined Total, and for each of its phases, nothing and join.
// If it sets FROM_THE_LEFT, each level is joined so. Otherwise joins are dear, and go in trees.
#pragma once

#include "common/group.cl"
#include "reduce/elements.cl"

#define TILE (ITEMS * THREADS)
#define LEVELS SCAN_LEVELS
#define FAN (1 << LOG_SCAN_FAN)
#define READS MIN(ITEMS, 16)  // that a thread has in flight

typedef struct {
  Total lanes[SUBGROUPS][SUBGROUP_SIZE + 1];  // the total before each thread, then the subgroup's
  Total siblings[LEVELS][FAN], carries[LEVELS];
  Number numbers[TILE + THREADS];  // a gap after each thread's keeps them in different banks
} Stage;

// A thread adds adjacent numbers, but reads and writes memory in stripes.
#define OWN(j) s->numbers[thread * (ITEMS + 1) + (j)]
#define STRIPED(j)                                                                              \
  s->numbers[THREADS % ITEMS == 0 ? thread + thread / ITEMS + (j) * (THREADS + THREADS / ITEMS) \
                                  : (j)*THREADS + thread + ((j)*THREADS + thread) / ITEMS]
#define IS_HELD(j) ((int)((j)*THREADS) < (int)(size - thread))

INLINE Number term_of(ReduceParams job, ulong bits) {
  if (!ADDS_REALS) return IN_TYPE == B8 ? bits != 0 : bits;
  const Real term = to_real(IN_TYPE, bits);
  return SKIPS_NAN && isnan(term) ? 0 : term;
}

INLINE void store_sum(ReduceParams job, global uchar* out, long i, Number sum) {
  if (ADDS_REALS) {
    store_real(out, WIDE ? F64 : F32, i, sum);
  } else {
    store_integer(out, format_of(OUT_TYPE), i, sum);
  }
}

INLINE long tile_start(ScanParams scan) {
  return GROUP / scan.tiles * scan.length + (long)(GROUP % scan.tiles) * TILE;
}

INLINE uint tile_size(ScanParams scan) {
  return min(scan.length - (long)(GROUP % scan.tiles) * TILE, (long)TILE);
}

INLINE void load_tile(local Stage* s, SPAN(const uchar, in), ReduceParams job, ScanParams scan) {
  const uint thread = THREAD, size = tile_size(scan);
  ADVANCE(in, (in_offset + tile_start(scan) + thread) * abs(format_of(IN_TYPE)));
  UNROLL for (uint first = 0; first < ITEMS; first += READS) {
    ulong bits[READS];
    FOR_EACH_IN (k, READS) {
      bits[k] =
          IS_HELD(first + k) ? load_integer(in, format_of(IN_TYPE), (first + k) * THREADS) : 0;
    }
    FOR_EACH_IN (k, READS) STRIPED(first + k) = term_of(job, bits[k]);
  }
  LOCAL_BARRIER();
}

INLINE void store_tile(local Stage* s, SPAN(uchar, out), ReduceParams job, ScanParams scan) {
  LOCAL_BARRIER();
  const uint thread = THREAD, size = tile_size(scan);
  ADVANCE(out, (out_offset + tile_start(scan) + thread) * abs(format_of(OUT_TYPE)));
  FOR_EACH_IN (j, ITEMS) {
    if (IS_HELD(j)) store_sum(job, out, j * THREADS, STRIPED(j));
  }
}

// In memory, each word has 32 bits of a total and a mark that it has been written. So a reader
// needs no fence.
#define WORDS (sizeof(Total) / sizeof(uint))
#define MARK (1UL << 32)

typedef union {
  Total total;
  uint parts[WORDS];
} Published;

INLINE global ulong* totals_of(global ulong* totals, ScanParams scan, uint phase, long line) {
  return totals + (phase * scan.lines + line) * scan.totals * WORDS;
}

INLINE volatile global ulong* total_at(global ulong* totals, ScanParams scan, uint level, uint i) {
  UNROLL for (uint below = 0; below + 1 < LEVELS; ++below) {
    if (below < level) i += scan.tiles >> LOG_SCAN_FAN * below;
  }
  return totals + WORDS * (ulong)i;
}

INLINE void publish(volatile global ulong* words, Total total) {
  Published published;
  published.total = total;
  FOR_EACH_IN (w, WORDS) words[w] = MARK | published.parts[w];
}

INLINE Total await(volatile global ulong* words) {
  Published published;
  ulong marks;
  do {
    marks = MARK;
    FOR_EACH_IN (w, WORDS) {
      const ulong word = words[w];
      published.parts[w] = word;
      marks &= word;
    }
  } while (LOOKS_BACK && marks == 0);
  return published.total;
}

// Returns the tile's total. `before` gets that of the earlier subgroups.
INLINE Total fold_tile(local Stage* s, uint phase, Total own, Total* before) {
  local Total* lanes = s->lanes[SUBGROUP];
  lanes[LANE + 1] = own;
  Total total = nothing(phase);
  if (LANE == 0) lanes[0] = total;
#if FROM_THE_LEFT
  SUBGROUP_BARRIER();
  if (LANE == 0) {
    FOR_EACH_IN (lane, SUBGROUP_SIZE) lanes[lane + 1] = total = join(phase, total, lanes[lane + 1]);
  }
#else
  uint step = 1;
  do {
    SUBGROUP_BARRIER();
    own = join(phase, lanes[sub_sat(LANE + 1u, step)], own);
    SUBGROUP_BARRIER();
    lanes[LANE + 1] = own;
  } while ((step *= 2) < SUBGROUP_SIZE);
#endif
  LOCAL_BARRIER();

  const uint own_subgroup = SUBGROUP;
  *before = total = nothing(phase);
  FOR_EACH_IN (subgroup, SUBGROUPS) {
    if (subgroup == own_subgroup) *before = total;
    total = join(phase, total, s->lanes[subgroup][SUBGROUP_SIZE]);
  }
  return total;
}

// A level's siblings are read by adjacent threads, which a narrow subgroup does not hold all of.
#define SIBLINGS_BARRIER()     \
  do {                         \
    if (SUBGROUP_SIZE < FAN) { \
      LOCAL_BARRIER();         \
    } else {                   \
      SUBGROUP_BARRIER();      \
    }                          \
  } while (0)

// Gives `carries` the total of the earlier parts at each level, from the thread's subgroup outward.
// The last tile of a block publishes the block's total. For the lowest level it does not first wait
// for the others, as the blocks would then wait for each other in a chain.
INLINE void find_carries(local Stage* s, global ulong* totals, ScanParams scan, uint phase,
                         Total own, Total* carries) {
  Total total = fold_tile(s, phase, own, &carries[1]);
  carries[0] = s->lanes[SUBGROUP][LANE];
  totals = totals_of(totals, scan, phase, GROUP / scan.tiles);
  const uint tile = GROUP % scan.tiles;
  const bool publishes = LOOKS_BACK && tile + 1 < scan.tiles;
  if (publishes && THREAD == 0) publish(total_at(totals, scan, 0, tile), total);
  FOR_GROUP (i, LEVELS * FAN) {
    const uint level = i / FAN, part = tile >> LOG_SCAN_FAN * level;
    Total sibling = nothing(phase);
    if (i % FAN < part % FAN)
      sibling = await(total_at(totals, scan, level, part / FAN * FAN + i % FAN));
    s->siblings[level][i % FAN] = sibling;
  }
  SIBLINGS_BARRIER();
#if !FROM_THE_LEFT
  uint step = 1;
  do {
    FOR_GROUP (i, LEVELS * FAN) {
      local Total* part = &s->siblings[i / FAN][i % FAN];
      if ((i & (2 * step - 1)) == 0) *part = join(phase, *part, part[step]);
    }
    SIBLINGS_BARRIER();
  } while ((step *= 2) < FAN);
#endif
  FOR_GROUP (i, LEVELS * FAN) {
    if (i % FAN != 0) continue;
    Total carry = s->siblings[i / FAN][0];
    UNROLL for (uint k = 1; k < (FROM_THE_LEFT ? FAN - 1 : 1); ++k) carry =
        join(phase, carry, s->siblings[i / FAN][k]);
    s->carries[i / FAN] = carry;
    if (publishes && i == 0 && (tile + 1) % FAN == 0) {
      publish(total_at(totals, scan, 1, tile / FAN), join(phase, carry, total));
    }
  }
  LOCAL_BARRIER();
  FOR_EACH_IN (level, LEVELS) carries[level + 2] = s->carries[level];
  if (publishes && THREAD == 0) {
    for (uint level = 1; level < LEVELS && (tile + 1) % (1 << LOG_SCAN_FAN * level) == 0; ++level) {
      total = join(phase, s->carries[level - 1], total);
      if (level > 1) publish(total_at(totals, scan, level, tile >> LOG_SCAN_FAN * level), total);
    }
  }
}

#define CARRIES (LEVELS + 2)

// The total of all that comes before the thread.
INLINE Total join_carries(uint phase, const Total* carries) {
  Total total = carries[0];
  FOR_EACH_IN (level, CARRIES - 1) total = join(phase, carries[level + 1], total);
  return total;
}

#if !LOOKS_BACK
INLINE void publish_tile(local Stage* s, global ulong* totals, ScanParams scan, uint phase,
                         Total own) {
  Total before;
  const Total total = fold_tile(s, phase, own, &before);
  totals = totals_of(totals, scan, phase, GROUP / scan.tiles);
  if (THREAD == 0) publish(total_at(totals, scan, 0, GROUP % scan.tiles), total);
}

// A thread takes one whole block of a level, and joins it in the order that find_carries does.
KERNEL total_blocks(global ulong* totals, ScanParams scan, uint phase, uint level) {
  const uint blocks = scan.tiles >> LOG_SCAN_FAN * level, block = GLOBAL_THREAD % blocks;
  const long line = GLOBAL_THREAD / blocks;
  if (line >= scan.lines) return;
  totals = totals_of(totals, scan, phase, line);
#define PART(k) await(total_at(totals, scan, level - 1, block * FAN + (k)))
#if FROM_THE_LEFT
  Total carry = nothing(phase);
  FOR_EACH_IN (k, FAN - 1) carry = join(phase, carry, PART(k));
#else
  Total siblings[FAN];
  NO_UNROLL for (uint k = 0; k + 1 < FAN; ++k) siblings[k] = PART(k);
  siblings[FAN - 1] = nothing(phase);
  NO_UNROLL for (uint step = 1; step < FAN; step *= 2) {
    NO_UNROLL for (uint k = 0; k < FAN; k += 2 * step) {
      siblings[k] = join(phase, siblings[k], siblings[k + step]);
    }
  }
  const Total carry = siblings[0];
#endif
  publish(total_at(totals, scan, level, block), join(phase, carry, PART(FAN - 1)));
}
#endif
