// A stable sort for too few keys to fill the device. It does far more work than any other, but
// shares it among all groups, and nothing in it takes long: a key's place is the number of keys
// that come before it. A group takes a row of keys, one for each lane, and its teams share out the
// counting. The outputs are apart from the inputs.
//   Word  uint or ulong, to hold a code
//   TILE  the most keys that the first pass sorts, a multiple of THREADS
#include "group.cl"
#include "key_order.cl"
#include "payload.cl"

// The runs that a thread searches at once, so that the reads overlap.
#define SEARCHES MIN(CEIL_DIV(16, TEAMS), 4)

// A pass turns sorted runs into longer ones. Their lengths are powers of two.
typedef struct {
  KeyOrder order;
  uint length;  // of a line
  uint run, merged;
  uint unused;
} Pass;

typedef struct {
  uint start, size;  // of the merged run, from the first line on
  uint index;        // in that, where it may be past the end
  Key key;
  Word code;
  Value value;
} Held;

INLINE Held hold(Pass pass, const global Key* keys, const global Value* values) {
  const uint rows = CEIL_DIV(pass.length, TEAM_SIZE);
  const uint position = GROUP % rows * TEAM_SIZE + LANE, first = position & -pass.merged;
  Held held = {GROUP / rows * pass.length + first, min(pass.length - first, pass.merged),
               position - first};
  const uint at = held.start + min(held.index, held.size - 1);
  held.key = keys[at];
  held.code = encode(pass.order, held.key);
  if (PAYLOAD == PAYLOAD_POSITIONS && pass.run == 1) {
    held.value = position;
  } else if (PAYLOAD != PAYLOAD_NONE && TEAM == 0) {
    held.value = values[at];
  }
  return held;
}

// Adds up the teams' counts, and writes the row. The last pass has no `codes_out`.
INLINE void place(local uint* counts, global Key* keys_out, global Value* values_out,
                  global Word* codes_out, Held held, uint count) {
  counts[THREAD] = count;
  LOCAL_BARRIER();
  if (TEAM == 0 && held.index < held.size) {
    uint at = held.start;
    UNROLL for (uint team = 0; team < TEAMS; ++team) at += counts[team * TEAM_SIZE + LANE];
    keys_out[at] = held.key;
    if (codes_out != 0) codes_out[at] = held.code;
    if (PAYLOAD != PAYLOAD_NONE) values_out[at] = held.value;
  }
}

#define RANK_PARAMETERS                                                                        \
  SPAN(Key, keys_out), SPAN(Value, values_out), global Word *codes_out, SPAN(const Key, keys), \
      SPAN(const Value, values), const global Word *codes

// The first pass compares each key with every other in its tile.
KERNEL rank_in_tiles(Pass pass, RANK_PARAMETERS) {
  local Word tile[TILE] __attribute__((aligned(16)));
  local uint counts[THREADS];
  OPEN(keys);
  const Held held = hold(pass, keys, values + values_offset);
  Key key[TILE / THREADS];
  ADVANCE(keys, held.start + THREAD);
#define FOR_EACH_OWN(j, end) \
  UNROLL for (int j = 0; j < TILE / THREADS; ++j) if (j * THREADS < (int)((end)-THREAD))
  FOR_EACH_OWN(j, held.size) key[j] = keys[j * THREADS];
  FOR_EACH_OWN(j, held.size) tile[j * THREADS + THREAD] = encode(pass.order, key[j]);
  if (THREAD < -held.size % TEAM_SIZE) tile[held.size + THREAD] = WORD_MAX;
  LOCAL_BARRIER();

  const Word code = held.code;
  const uint own_row = held.index - LANE;
  uint count = 0;
#define COUNT_IN_ROW(condition) UNROLL for (uint k = 0; k < TEAM_SIZE; ++k) count += condition
  NO_UNROLL for (uint row = TEAM * TEAM_SIZE; row < held.size; row += THREADS) {
    if (row < own_row) {
      COUNT_IN_ROW(tile[row + k] <= code);
    } else {
      COUNT_IN_ROW(tile[row + k] < code);
    }
    if (row == own_row) COUNT_IN_ROW((tile[row + k] == code) & (k < LANE));
  }
  place(counts, keys_out + keys_out_offset, values_out + values_out_offset, codes_out, held, count);
}

// A later pass finds each key's place in every other run by bisection.
KERNEL rank_in_runs(Pass pass, RANK_PARAMETERS) {
  local uint counts[THREADS];
  OPEN(keys);
  const Held held = hold(pass, keys, values + values_offset);
  ADVANCE(codes, held.start);
  const uint own_run = held.index & -pass.run, spacing = TEAMS * pass.run;
  uint count = TEAM == 0 ? held.index - own_run : 0;
  NO_UNROLL for (uint first = TEAM * pass.run; first < held.size; first += SEARCHES * spacing) {
    uint at[SEARCHES], end[SEARCHES];
    Word bound[SEARCHES];  // the least code that does not come before
    UNROLL for (uint s = 0; s < SEARCHES; ++s) {
      const uint begin = min(first + s * spacing, held.size);
      const bool is_earlier = begin < own_run;
      end[s] = min(begin + pass.run, held.size);
      bound[s] = held.code + is_earlier;
      at[s] = begin == own_run || bound[s] < held.code ? end[s] : begin;
      count -= begin == own_run ? end[s] : begin;
    }
    NO_UNROLL for (uint step = pass.run; step != 0; step /= 2) {
      Word probe[SEARCHES];
      UNROLL for (uint s = 0; s < SEARCHES; ++s) probe[s] = codes[min(at[s] + step, end[s]) - 1];
      UNROLL for (uint s = 0; s < SEARCHES; ++s) {
        if (probe[s] < bound[s]) at[s] = min(at[s] + step, end[s]);
      }
    }
    UNROLL for (uint s = 0; s < SEARCHES; ++s) count += at[s];
  }
  place(counts, keys_out + keys_out_offset, values_out + values_out_offset, codes_out, held, count);
}
