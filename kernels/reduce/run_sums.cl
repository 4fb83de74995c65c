// The sum of each run of one line, straight from the bitmap of the runs' heads. It is for integers,
// and for floats of up to 32 bits, which add in f64. THREADS is TILE_WORDS, and ITEMS WORD_FLAGS.
//   Head  any type of the size of a key
#include "common/group.cl"
#include "move/flagged_tiles.cl"
#include "reduce/tile_numbers.cl"

// The sums of a tile's terms before its first head, and from its last one on.
typedef struct {
  Total lead, tail;
} Ends;

#define BLOCK RUN_SUM_BLOCK

typedef struct {
  Number numbers[NUMBERS];
  Total tails[THREADS / BLOCK][BLOCK + 1];
  uint flags[THREADS];          // and from bit 16 on, the number of the earlier threads'
  uint heads[THREADS / BLOCK];  // a bit for each thread that has one
  Scan scan;
} Stage;

// Makes each thread's tail reach back to the last head in its block.
INLINE void join_tails(local Stage* s) {
  FOR_GROUP (block, THREADS / BLOCK) {
    Total sum = 0;
    uint heads = 0;
    FOR_EACH_IN (k, BLOCK) {
      const bool has_head = (ushort)s->flags[block * BLOCK + k] != 0;
      s->tails[block][k] = sum = (has_head ? 0 : sum) + s->tails[block][k];
      heads |= has_head ? 1 << k : 0;
    }
    s->heads[block] = heads;
  }
  LOCAL_BARRIER();
}

// The sum from the last head of the first `threads`, or else from the tile's start, to their end.
INLINE Total tail_of_first(const local Stage* s, uint threads) {
  Total sum = 0;
  while (threads != 0) {
    const uint block = (threads - 1) / BLOCK, last = (threads - 1) % BLOCK;
    sum += s->tails[block][last];
    threads = s->heads[block] & ((2 << last) - 1) ? 0 : block * BLOCK;
  }
  return sum;
}

// Copies the keys that are heads, where those are many. Adjacent threads take adjacent keys.
INLINE void copy_heads(const local Stage* s, global Head* heads, const global Head* keys) {
  const uint thread = THREAD, bit = 1 << thread % ITEMS;
  ADVANCE(keys, thread);
#define WORD(j) s->flags[(thread + (j)*THREADS) / ITEMS]
  Head held[ITEMS];
  FOR_EACH_IN (j, ITEMS) held[j] = WORD(j) & bit ? keys[j * THREADS] : 0;
  FOR_EACH_IN (j, ITEMS) {
    if (WORD(j) & bit) heads[(WORD(j) >> 16) + popcount(WORD(j) & (bit - 1))] = held[j];
  }
}

// A group takes a tile, and writes the sums of the runs that begin in it, but for the last. It
// also writes their keys, unless `heads` is null.
KERNEL sum_within_tiles(SPAN(uchar, out), SPAN(Head, heads), SPAN(const Head, keys),
                        global Ends* ends, SPAN(const uchar, in), const global ushort* bitmap,
                        const global long* earlier, ReduceParams job, long length) {
  local Stage stage;
  local Stage* s = &stage;
  local Number* numbers = s->numbers;
  const uint thread = THREAD, flags = bitmap[(long)GROUP * THREADS + thread];
  const long start = (long)GROUP * TILE, first_run = earlier[GROUP];
  OPEN(keys);
  const global Head* own_keys = keys + start + thread * ITEMS;
  const bool has_few = earlier[GROUP + 1] - first_run < THREADS / 2;
  Head first_head = 0;
  if (heads && flags != 0) {
    if (has_few) first_head = own_keys[31 - clz(flags & -flags)];
    if (!has_few) PREFETCH(own_keys, 1);
  }
  load_numbers(numbers, in, job, in_offset + start, min(length - start, (long)TILE));
  Number terms[ITEMS];
  FOR_EACH_IN (j, ITEMS) terms[j] = OWN(j);
  uint count;
  const uint before = group_exclusive_sum(&s->scan, popcount(flags), &count);

  // A head ends the run before it. A thread's first such run lacks the earlier threads' terms.
  Total sum = 0, lead = 0;
  uint passed = before;
  FOR_EACH_IN (j, ITEMS) {
    if (flags >> j & 1) {
      if (passed == before) lead = sum;
      if (passed != before) NUMBER(passed - 1) = sum;
      ++passed;
      sum = 0;
    }
    sum += terms[j];
  }
  s->tails[thread / BLOCK][thread % BLOCK] = sum;
  s->flags[thread] = flags | before << 16;
  LOCAL_BARRIER();
  if (heads && !has_few) copy_heads(s, heads + heads_offset + first_run, keys + start);
  for (uint rest = heads && has_few ? flags : 0, k = 0; rest != 0; rest &= rest - 1, ++k) {
    heads[heads_offset + first_run + before + k] =
        k == 0 ? first_head : own_keys[31 - clz(rest & -rest)];
  }
  join_tails(s);

  if (flags != 0) {
    lead += tail_of_first(s, thread);
    if (before != 0) NUMBER(before - 1) = lead;
    if (before == 0) ends[GROUP].lead = lead;
  }
  if (thread == THREADS - 1) {
    *(count != 0 ? &ends[GROUP].tail : &ends[GROUP].lead) = tail_of_first(s, THREADS);
  }
  store_numbers(numbers, out, job, out_offset + first_run, sub_sat(count, 1u));
}

// A block of threads takes a tile, and writes the sum of the last run that begins in it.
KERNEL sum_across_tiles(SPAN(uchar, out), const global Ends* ends, const global long* earlier,
                        ReduceParams job, uint tiles) {
  local Total sums[THREADS];
  const uint tile = min((uint)(GLOBAL_THREAD / BLOCK), tiles - 1), lane = THREAD % BLOCK;
  const bool has_run = GLOBAL_THREAD / BLOCK < tiles && earlier[tile + 1] != earlier[tile];
  const uint last = has_run ? min(next_flagged_tile(earlier, tiles, tile), tiles - 1) : tile;
  Total sum = 0;
  for (uint first = tile + 1 + lane; first <= last; first += BATCH * BLOCK) {
    Total leads[BATCH];
    FOR_EACH_IN (k, BATCH) leads[k] = first + k * BLOCK <= last ? ends[first + k * BLOCK].lead : 0;
    FOR_EACH_IN (k, BATCH) sum += leads[k];
  }
  sums[THREAD] = sum;
  LOCAL_BARRIER();
  if (!has_run || lane != 0) return;
  sum = ends[tile].tail;
  FOR_EACH_IN (k, BLOCK) sum += sums[THREAD + k];
  store_sum(job, out, out_offset + earlier[tile + 1] - 1, sum);
}
