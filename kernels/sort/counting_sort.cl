// Sorts keys of 8 or 16 bits that have no payload, by counting each value and writing that many
// copies. Zeros and NaNs cannot be rebuilt from their ordered bits, so they are saved in input
// order, unless there are only positive zeros. The output may be the input.
//   WINDOW  how many values a group counts. Each chunk of a line has a group for each window.
#include "common/group.cl"
#include "common/key_order.cl"
#include "shared/sort.h"

#define VALUES (1 << KEY_BITS)
#define WINDOWS CEIL_DIV(VALUES, WINDOW)

#define PACK (PACK_BYTES / (uint)sizeof(Key))
#define READS 4  // packs that a thread has in flight

// A line's table holds a count for each value, then the place where each value ends, then the
// number of zeros and of NaNs in each chunk, and then whether any zero is negative.
INLINE global uint* table_of(global uint* tables, CountingParams job, uint line) {
  return tables + (ulong)line * job.line_size;
}
#define ENDS(table) ((table) + VALUES)
#define AMBIGUOUS(table, chunk) ((table) + 2 * (VALUES + (chunk)))
#define HAS_NEGATIVE_ZERO(table) AMBIGUOUS(table, job.chunks)[0]

INLINE uint keys_before_pack(const global Key* keys) {
  return -(uint)(size_t)keys % PACK_BYTES / sizeof(Key);
}

INLINE void count_key(local uint* counts, uint low, uint key) {
  if (WINDOWS == 1 || key - low < WINDOW) atomic_inc(&counts[key - low]);
}

INLINE void count_word(local uint* counts, uint low, uint word) {
  UNROLL for (uint bit = 0; bit < 32; bit += KEY_BITS) count_key(counts, low, (Key)(word >> bit));
}

// The tables start as 0.
KERNEL count_values(global uint* tables, CountingParams job, SPAN(const Key, keys)) {
  local uint counts[WINDOW];
  const uint low = GROUP % WINDOWS * WINDOW, chunk = GROUP / WINDOWS % job.chunks;
  const uint line = GROUP / WINDOWS / job.chunks, first = chunk * job.chunk_size;
  ADVANCE(keys, keys_offset + (long)line * job.length + first);
  const uint size = min(job.length - first, job.chunk_size);
  const uint head = min(keys_before_pack(keys), size), packs = (size - head) / PACK;
  FOR_GROUP (v, WINDOW) counts[v] = 0;
  LOCAL_BARRIER();

  FOR_GROUP (i, size - packs * PACK) count_key(counts, low, keys[i < head ? i : i + packs * PACK]);
  NO_UNROLL for (uint p = THREAD; p < packs; p += READS * THREADS) {
    uint4 pack[READS];
    UNROLL for (uint j = 0; j < READS; ++j) {
      pack[j] = ((const global uint4*)(keys + head))[min(p + j * THREADS, packs - 1)];
    }
    UNROLL for (uint j = 0; j < READS; ++j) {
      if (p + j * THREADS >= packs) continue;
      count_word(counts, low, pack[j].x);
      count_word(counts, low, pack[j].y);
      count_word(counts, low, pack[j].z);
      count_word(counts, low, pack[j].w);
    }
  }
  LOCAL_BARRIER();

  global uint* table = table_of(tables, job, line);
  FOR_GROUP (v, WINDOW) {
    if (counts[v] == 0) continue;
    const Key ordered = encode(job.order, low + v);
    atomic_add(&table[ordered], counts[v]);
    if (!is_ambiguous(job.order, ordered)) continue;
    atomic_add(&AMBIGUOUS(table, chunk)[ordered != ORDERED_ZERO], counts[v]);
    if (low + v == KEY_SIGN) atomic_or(&HAS_NEGATIVE_ZERO(table), 1);
  }
}

// A thread takes four values, and a group first adds up the counts before its own. Tables are
// aligned to four counts.
KERNEL scan_values(global uint* tables, CountingParams job) {
  local Scan scan;
  local uint before;
  const uint groups = CEIL_DIV(VALUES / 4, THREADS), first = GROUP % groups * THREADS;
  global uint* table = table_of(tables, job, GROUP / groups);
  const global uint4* counts = (const global uint4*)table;
  if (THREAD == 0) before = 0;
  LOCAL_BARRIER();
  uint4 earlier = 0;
  for (uint i = THREAD; i < first; i += THREADS) earlier += counts[i];
  group_add(&before, earlier.x + earlier.y + earlier.z + earlier.w);

  const bool has_values = first + THREAD < VALUES / 4;
  uint4 ends = has_values ? counts[first + THREAD] : 0;
  ends.y += ends.x;
  ends.z += ends.y;
  ends.w += ends.z;
  uint total;
  ends += group_exclusive_sum(&scan, ends.w, &total);
  if (has_values) ((global uint4*)ENDS(table))[first + THREAD] = ends + before;
}

// Copies a chunk's zeros and NaNs to their final places, but in `saved`.
KERNEL save_ambiguous(global uint* tables, CountingParams job, global Key* saved,
                      SPAN(const Key, keys)) {
  local Scan scan;
  const uint line = GROUP / job.chunks, chunk = GROUP % job.chunks;
  const global uint* table = table_of(tables, job, line);
  uint left = AMBIGUOUS(table, chunk)[0] + AMBIGUOUS(table, chunk)[1];
  if ((HAS_NEGATIVE_ZERO(table) ? left : AMBIGUOUS(table, chunk)[1]) == 0) return;
  ADVANCE(keys, keys_offset + (long)line * job.length);
  ADVANCE(saved, (long)line * job.length);
  uint zero_place = ENDS(table)[ORDERED_ZERO], nan_place = ENDS(table)[(Key)job.order.ordered_nan];
  NO_UNROLL for (uint later = chunk; later < job.chunks; ++later) {
    zero_place -= AMBIGUOUS(table, later)[0];
    nan_place -= AMBIGUOUS(table, later)[1];
  }

  const uint end =
      min(job.length - chunk * job.chunk_size, job.chunk_size) + chunk * job.chunk_size;
  uint first = chunk * job.chunk_size + THREAD * PACK;
  do {
    Key key[PACK];
    uint counts = 0, totals;  // of zeros, and above them of NaNs
    UNROLL for (uint j = 0; j < PACK; ++j) key[j] = first + j < end ? keys[first + j] : 1;
    UNROLL for (uint j = 0; j < PACK; ++j) {
      const Key ordered = encode(job.order, key[j]);
      if (is_ambiguous(job.order, ordered)) counts += ordered == ORDERED_ZERO ? 1 : 1 << 16;
    }
    const uint before = group_exclusive_sum(&scan, counts, &totals);
    uint zero = zero_place + (before & 0xFFFF), nan = nan_place + (before >> 16);
    UNROLL for (uint j = 0; j < PACK; ++j) {
      const Key ordered = encode(job.order, key[j]);
      if (is_ambiguous(job.order, ordered))
        saved[ordered == ORDERED_ZERO ? zero++ : nan++] = key[j];
    }
    zero_place += totals & 0xFFFF;
    nan_place += totals >> 16;
    left -= (totals & 0xFFFF) + (totals >> 16);
    first += THREADS * PACK;
    LOCAL_BARRIER();
  } while (left != 0 && first - THREAD * PACK < end);
}

// The ordered bits at some place of the output, and the place where they end.
typedef struct {
  uint ordered, end;
} Cursor;

INLINE void move_to(Cursor* cursor, const global uint* ends, uint place) {
  if (place < cursor->end) return;
  uint ordered = 0;
  NO_UNROLL for (uint step = VALUES / 2; step != 0; step /= 2) {
    ordered += ends[ordered + step - 1] <= place ? step : 0;
  }
  cursor->ordered = ordered;
  cursor->end = ends[ordered];
}

INLINE bool is_saved(KeyOrder order, uint ordered, bool saves_zeros) {
  return is_ambiguous(order, ordered) && (saves_zeros || ordered != ORDERED_ZERO);
}

INLINE Key rebuilt(KeyOrder order, uint ordered) {
  return IS_FLOAT(order) && ordered == ORDERED_ZERO ? 0 : decode(order, ordered);
}

// A line is shared among `groups`, which cover it with a pack to spare.
KERNEL write_values(global uint* tables, CountingParams job, const global Key* saved,
                    SPAN(Key, keys_out), uint groups) {
  const uint line = GROUP / groups;
  const global uint* table = table_of(tables, job, line);
  const global uint* ends = ENDS(table);
  const bool saves_zeros = HAS_NEGATIVE_ZERO(table);
  ADVANCE(keys_out, keys_out_offset + (long)line * job.length);
  const uint head = keys_before_pack(keys_out);
  const uint first_pack =
      (GROUP % groups * SUBGROUPS + SUBGROUP) * (SUBGROUP_SIZE * PACKS_WRITTEN) + LANE;
  Cursor cursor = {0, 0};
  NO_UNROLL for (uint j = 0; j < PACKS_WRITTEN; ++j) {
    const uint pack_end = head + (first_pack + j * SUBGROUP_SIZE) * PACK;
    const uint begin = sub_sat(pack_end, PACK), end = min(pack_end, job.length);
    if (begin >= end) continue;
    move_to(&cursor, ends, begin);
    if (end - begin == PACK && end <= cursor.end &&
        !is_saved(job.order, cursor.ordered, saves_zeros)) {
      *(global uint4*)(keys_out + begin) =
          rebuilt(job.order, cursor.ordered) * (~0u / (VALUES - 1));
      continue;
    }
    NO_UNROLL for (uint i = begin; i < end; ++i) {
      move_to(&cursor, ends, i);
      keys_out[i] = is_saved(job.order, cursor.ordered, saves_zeros)
                        ? saved[(long)line * job.length + i]
                        : rebuilt(job.order, cursor.ordered);
    }
  }
}
