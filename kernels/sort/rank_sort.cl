// A stable sort for too few keys to fill the device. It does far more work than any other, but
// shares it among all groups, and nothing in it takes long: a key's place is the number of keys
// that come before it. A group takes a row of keys, one for each lane, and its subgroups share out
// the counting. The outputs are apart from the inputs.
//   Word  uint or ulong, to hold ordered bits
//   TILE  the most keys that the first pass sorts, a multiple of THREADS
#include "common/group.cl"
#include "common/key_order.cl"
#include "shared/payload.h"
#include "shared/sort.h"
#include "sort/device_count.cl"

// The runs that a thread searches at once, so that the reads overlap.
#define SEARCHES MIN(CEIL_DIV(16, SUBGROUPS), 4)

typedef struct {
  uint start, size;  // of the merged run, from the first line on
  uint index;        // in that, where it may be past the end
  Key key;
  Word ordered;
  Value value;
} Held;

// An idle group reads what the first does, and then holds nothing.
INLINE Held hold(RankPass pass, bool is_idle, const global Key* keys, const global Value* values) {
  const uint group = is_idle ? 0 : GROUP;
  const uint rows = CEIL_DIV(pass.length, SUBGROUP_SIZE);
  const uint position = group % rows * SUBGROUP_SIZE + LANE, first = position & -pass.merged;
  Held held = {group / rows * pass.length + first, min(pass.length - first, pass.merged),
               position - first};
  const uint at = held.start + min(held.index, held.size - 1);
  held.key = keys[at];
  held.ordered = encode(pass.order, held.key);
  if (PAYLOAD == PAYLOAD_POSITIONS && pass.run == 1) {
    held.value = position;
  } else if (PAYLOAD != PAYLOAD_NONE && SUBGROUP == 0) {
    held.value = values[at];
  }
  if (is_idle) held.size = 0;
  return held;
}

// Adds up the subgroups' counts, and writes the row. The last pass has no `ordered_keys_out`.
INLINE void place(local uint* counts, global Key* keys_out, global Value* values_out,
                  global Word* ordered_keys_out, Held held, uint count) {
  counts[THREAD] = count;
  LOCAL_BARRIER();
  if (SUBGROUP == 0 && held.index < held.size) {
    uint at = held.start;
    UNROLL for (uint subgroup = 0; subgroup < SUBGROUPS; ++subgroup) at +=
        counts[subgroup * SUBGROUP_SIZE + LANE];
    keys_out[at] = held.key;
    if (ordered_keys_out != 0) ordered_keys_out[at] = held.ordered;
    if (PAYLOAD != PAYLOAD_NONE) values_out[at] = held.value;
  }
}

#define RANK_PARAMETERS                                                                          \
  RankPass pass, const global uchar *device_count, SPAN(Key, keys_out), SPAN(Value, values_out), \
      global Word *ordered_keys_out

// With a count there is one line, and the groups beyond its end have nothing to do. PoCL
// miscompiles their early return.
#define CUT_TO_COUNT(pass)                                                 \
  const int device_count_format = pass.count_format;                       \
  const long device_count_offset = pass.count_offset;                      \
  pass.length = COUNTED(pass.length);                                      \
  const bool is_idle = IS_COUNTED && GROUP * SUBGROUP_SIZE >= pass.length; \
  if (!ON_CPU && is_idle) return;                                          \
  pass.length = max(pass.length, (uint)ON_CPU)

// The first pass compares each key with every other in its tile.
KERNEL rank_in_tiles(RANK_PARAMETERS, SPAN(const Key, keys), SPAN(const Value, values)) {
  local Word tile[TILE] __attribute__((aligned(16)));
  local uint counts[THREADS];
  CUT_TO_COUNT(pass);
  OPEN(keys);
  const Held held = hold(pass, is_idle, keys, values + values_offset);
  Key key[TILE / THREADS];
  ADVANCE(keys, held.start + THREAD);
#define FOR_EACH_OWN(j, end) \
  UNROLL for (int j = 0; j < TILE / THREADS; ++j) if (j * THREADS < (int)((end)-THREAD))
  FOR_EACH_OWN(j, held.size) key[j] = keys[j * THREADS];
  FOR_EACH_OWN(j, held.size) tile[j * THREADS + THREAD] = encode(pass.order, key[j]);
  if (THREAD < -held.size % SUBGROUP_SIZE) tile[held.size + THREAD] = WORD_MAX;
  LOCAL_BARRIER();

  const Word ordered = held.ordered;
  const uint own_row = held.index - LANE;
  uint count = 0;
#define COUNT_IN_ROW(condition) UNROLL for (uint k = 0; k < SUBGROUP_SIZE; ++k) count += condition
  NO_UNROLL for (uint row = SUBGROUP * SUBGROUP_SIZE; row < held.size; row += THREADS) {
    if (row < own_row) {
      COUNT_IN_ROW(tile[row + k] <= ordered);
    } else {
      COUNT_IN_ROW(tile[row + k] < ordered);
    }
    if (row == own_row) COUNT_IN_ROW((tile[row + k] == ordered) & (k < LANE));
  }
  place(counts, keys_out + keys_out_offset, values_out + values_out_offset, ordered_keys_out, held,
        count);
}

// A later pass finds each key's place in every other run by bisection.
KERNEL rank_in_runs(RANK_PARAMETERS, const global Key* keys, const global Value* values,
                    const global Word* ordered_keys) {
  local uint counts[THREADS];
  CUT_TO_COUNT(pass);
  const Held held = hold(pass, is_idle, keys, values);
  ADVANCE(ordered_keys, held.start);
  const uint own_run = held.index & -pass.run, spacing = SUBGROUPS * pass.run;
  uint count = SUBGROUP == 0 ? held.index - own_run : 0;
  NO_UNROLL for (uint first = SUBGROUP * pass.run; first < held.size; first += SEARCHES * spacing) {
    uint at[SEARCHES], end[SEARCHES];
    Word bound[SEARCHES];  // the least ordered bits that do not come before the key
    UNROLL for (uint s = 0; s < SEARCHES; ++s) {
      const uint begin = min(first + s * spacing, held.size);
      const bool is_earlier = begin < own_run;
      end[s] = min(begin + pass.run, held.size);
      bound[s] = held.ordered + is_earlier;
      at[s] = begin == own_run || bound[s] < held.ordered ? end[s] : begin;
      count -= begin == own_run ? end[s] : begin;
    }
    NO_UNROLL for (uint step = pass.run; step != 0; step /= 2) {
      Word probe[SEARCHES];
      UNROLL for (uint s = 0; s < SEARCHES; ++s) probe[s] =
          ordered_keys[min(at[s] + step, end[s]) - 1];
      UNROLL for (uint s = 0; s < SEARCHES; ++s) {
        if (probe[s] < bound[s]) at[s] = min(at[s] + step, end[s]);
      }
    }
    UNROLL for (uint s = 0; s < SEARCHES; ++s) count += at[s];
  }
  place(counts, keys_out + keys_out_offset, values_out + values_out_offset, ordered_keys_out, held,
        count);
}
