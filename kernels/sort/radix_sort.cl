// A stable radix sort of lines of any length, 8 bits a pass from the least significant. A pass
// counts the digits in chunks of tiles, scans the chunks' counts and scatters each tile, so no
// group waits for another. Adjacent tiles are scattered at the same time and so complete each
// other's cache lines; a group that kept to one chunk would be three times as slow. Passes over a
// digit that all keys share do nothing.
//   Position  uint, or ulong for lines too long for it
//   TILE      how many keys a group ranks at once
#include "common/key_order.cl"
#include "shared/payload.h"
#include "shared/sort.h"
#include "sort/subgroup_rank.cl"

#define DIGITS RADIX_DIGITS
#define PASSES ((uint)sizeof(Key))
#define ITEMS (TILE / THREADS)

// `counts` has a row of DIGITS for each chunk of a line, then one for the line's totals.
INLINE global Position* counts_row(global Position* counts, RadixPass pass, uint line, uint chunk) {
  return counts + ((ulong)line * (pass.chunks + 1) + chunk) * DIGITS;
}

// `tile_counts` has a row for each tile: the counts of the earlier tiles in its chunk.
INLINE global uint* tile_row(global uint* tile_counts, RadixPass pass, uint line, uint tile) {
  return tile_counts + ((ulong)line * pass.tiles + tile) * DIGITS;
}

INLINE uint digit_of(RadixPass pass, Key key) {
  return (uint)(encode(pass.order, key) >> 8 * pass.pass) % DIGITS;
}

// The passes that run, as bits, from the bits of the digits that vary.
INLINE uint active_passes(RadixPass pass, uint varying) {
  const uint active = max(varying, 1u);
  return pass.in_place && popcount(active) % 2 ? active | (active + 1) : active;
}

// Data alternates between the spare buffer and the output, so as to end in the output.
INLINE bool is_first(RadixPass pass, uint active) { return (active & ((1 << pass.pass) - 1)) == 0; }
INLINE bool writes_output(RadixPass pass, uint active) { return popcount(active >> pass.pass) % 2; }
#define SOURCE(in, spare, out) \
  (is_first(pass, active) ? (in) : writes_output(pass, active) ? (spare) : (out))
#define TARGET(spare, out) (writes_output(pass, active) ? (out) : (spare))

// Pass 0 always counts, as it also finds which digits vary.
KERNEL radix_count(global Position* counts, global uint* tile_counts, global uint* varying,
                   SPAN(const Key, keys), const global Key* spare_keys, SPAN(const Key, keys_out),
                   RadixPass pass) {
  local uint histogram[DIGITS], varying_here;
  OPEN(keys);
  OPEN(keys_out);
  const uint active = pass.pass == 0 ? 1 : active_passes(pass, *varying);
  if (!(active >> pass.pass & 1)) return;
  const uint line = GROUP / pass.chunks, chunk = GROUP % pass.chunks;
  const uint last_tile = min((chunk + 1) * pass.chunk_tiles, pass.tiles);
  const global Key* source = SOURCE(keys, spare_keys, keys_out) + line * pass.length;

  FOR_GROUP (d, DIGITS) histogram[d] = 0;
  if (THREAD == 0) varying_here = 0;

  const Key reference = pass.pass == 0 ? encode(pass.order, keys[0]) : 0;
  Key differences = 0;
  for (uint tile = chunk * pass.chunk_tiles; tile < last_tile; ++tile) {
    const long first = (long)tile * TILE + THREAD;
    const int left = min(pass.length - first, (long)TILE);
    Key key[ITEMS];
    UNROLL for (int j = 0; j < ITEMS; ++j) key[j] =
        j * THREADS < left ? (source + first)[j * THREADS] : 0;
    LOCAL_BARRIER();
    FOR_GROUP (d, DIGITS) tile_row(tile_counts, pass, line, tile)[d] = histogram[d];
    LOCAL_BARRIER();
    UNROLL for (int j = 0; j < ITEMS; ++j) {
      if (j * THREADS >= left) continue;
      atomic_inc(&histogram[digit_of(pass, key[j])]);
      differences |= encode(pass.order, key[j]) ^ reference;
    }
  }
  if (pass.pass == 0) {
    uint digits = 0;
    UNROLL for (uint p = 0; p < PASSES; ++p) digits |= (uint)((uchar)(differences >> 8 * p) != 0)
                                                       << p;
    atomic_or(&varying_here, digits);
  }
  LOCAL_BARRIER();

  FOR_GROUP (d, DIGITS) counts_row(counts, pass, line, chunk)[d] = histogram[d];
  if (THREAD == 0 && varying_here != 0) atomic_or(varying, varying_here);
}

// Turns each digit's counts into the number in earlier chunks. A group takes SUBGROUP_SIZE digits
// of one line, and each subgroup a share of the chunks.
KERNEL radix_scan(global Position* counts, const global uint* varying, RadixPass pass) {
  local Position shares[SUBGROUPS][SUBGROUP_SIZE];
  if (!(active_passes(pass, *varying) >> pass.pass & 1)) return;
  const uint line = GROUP / (DIGITS / SUBGROUP_SIZE);
  const uint digit = GROUP % (DIGITS / SUBGROUP_SIZE) * SUBGROUP_SIZE + LANE;
  global Position* column = counts_row(counts, pass, line, 0) + digit;
  const uint share = CEIL_DIV(pass.chunks, SUBGROUPS);
  const uint first = SUBGROUP * share, last = min(first + share, pass.chunks);

  Position sum = 0;
  for (uint chunk = first; chunk < last; ++chunk) sum += column[chunk * DIGITS];
  shares[SUBGROUP][LANE] = sum;
  LOCAL_BARRIER();

  sum = 0;
  for (uint subgroup = 0; subgroup < SUBGROUP; ++subgroup) sum += shares[subgroup][LANE];
  for (uint chunk = first; chunk < last; chunk += 8) {
    Position count[8];
    UNROLL for (uint j = 0; j < 8; ++j) count[j] =
        chunk + j < last ? column[(chunk + j) * DIGITS] : 0;
    UNROLL for (uint j = 0; j < 8; ++j) {
      if (chunk + j < last) column[(chunk + j) * DIGITS] = sum;
      sum += count[j];
    }
  }
  if (SUBGROUP == SUBGROUPS - 1) column[pass.chunks * DIGITS] = sum;
}

typedef struct {
  union {
    Key keys[TILE];
    Value values[TILE];
    uint peers[SUBGROUPS][SUBGROUP_BALLOT ? 1 : DIGITS];  // for each digit, the lanes that hold it
  };
  ushort counts[SUBGROUPS][DIGITS];
  Position shifts[DIGITS];  // from a place in the tile to one in the line
  Scan scan;
} Scatter;

#define OWN_DIGITS CEIL_DIV(DIGITS, THREADS)
#define FOR_EACH_OWN_DIGIT(d) \
  UNROLL for (uint k = 0, d = THREAD * OWN_DIGITS; k < OWN_DIGITS; ++k, ++d) if (d < DIGITS)

// Sets each digit's shift to where the tile's first key with that digit goes.
INLINE void find_targets(local Scatter* s, const global Position* totals,
                         const global Position* chunk_counts, const global uint* tile_counts) {
  Position sum = 0;
  FOR_EACH_OWN_DIGIT(d) sum += totals[d];
  uint total;
  Position lesser = group_exclusive_sum(&s->scan, sizeof sum == 4 ? sum : sum % (1 << 20), &total);
  if (sizeof sum > 4) {
    LOCAL_BARRIER();
    lesser += (Position)group_exclusive_sum(&s->scan, sum >> 20, &total) << 20;
  }
  FOR_EACH_OWN_DIGIT(d) {
    s->shifts[d] = lesser + chunk_counts[d] + tile_counts[d];
    lesser += totals[d];
  }
}

KERNEL radix_scatter(global Position* counts, global uint* tile_counts, const global uint* varying,
                     SPAN(Key, keys), global Key* spare_keys, SPAN(Key, keys_out),
                     SPAN(Value, values), global Value* spare_values, SPAN(Value, values_out),
                     RadixPass pass) {
  local Scatter s;
  OPEN(keys);
  OPEN(keys_out);
  OPEN(values);
  OPEN(values_out);
  const uint active = active_passes(pass, *varying);
  if (!(active >> pass.pass & 1)) return;
  const uint line = GROUP / pass.tiles, tile = GROUP % pass.tiles;
  const uint size = min(pass.length - (long)tile * TILE, (long)TILE);

  // A subgroup holds adjacent keys. Only a line's last tile is short, and its padding ranks last.
  const uint mine = SUBGROUP * (SUBGROUP_SIZE * ITEMS) + LANE;
  const long first = (long)tile * TILE + mine;
#define IS_HELD(j) ((int)((j)*SUBGROUP_SIZE) < (int)(size - mine))
  const global Key* from_keys = SOURCE(keys, spare_keys, keys_out);
  const global Value* from_values = SOURCE(values, spare_values, values_out);
  global Key* to_keys = TARGET(spare_keys, keys_out);
  global Value* to_values = TARGET(spare_values, values_out);
  ADVANCE(from_keys, line * pass.length + first);
  ADVANCE(from_values, line * pass.length + first);
  ADVANCE(to_keys, line * pass.length);
  ADVANCE(to_values, line * pass.length);

  Key key[ITEMS];
  UNROLL for (uint j = 0; j < ITEMS; ++j) key[j] = IS_HELD(j) ? from_keys[j * SUBGROUP_SIZE] : 0;
  UNROLL for (uint k = 0; k < DIGITS / SUBGROUP_SIZE; ++k) {
    s.counts[SUBGROUP][k * SUBGROUP_SIZE + LANE] = 0;
    if (!HAS_BALLOT) s.peers[SUBGROUP][k * SUBGROUP_SIZE + LANE] = 0;
  }
  find_targets(&s, counts_row(counts, pass, line, pass.chunks),
               counts_row(counts, pass, line, tile / pass.chunk_tiles),
               tile_row(tile_counts, pass, line, tile));

#define DIGIT(j) (IS_HELD(j) ? digit_of(pass, key[j]) : DIGITS - 1)
  uint place[ITEMS];
  UNROLL_BARRIERS for (uint j = 0; j < ITEMS; ++j) {
    place[j] = rank_in_subgroup(s.counts[SUBGROUP], s.peers[SUBGROUP], DIGIT(j), DIGITS);
  }
  LOCAL_BARRIER();
  place_subgroups(s.counts[0], DIGITS, DIGITS, &s.scan);
  FOR_EACH_OWN_DIGIT(d) s.shifts[d] -= s.counts[0][d];
  LOCAL_BARRIER();
  UNROLL for (uint j = 0; j < ITEMS; ++j) place[j] += s.counts[SUBGROUP][DIGIT(j)];
  UNROLL for (uint j = 0; j < ITEMS; ++j) s.keys[place[j]] = key[j];

#if PAYLOAD != PAYLOAD_NONE
  Value value[ITEMS];
  UNROLL for (uint j = 0; j < ITEMS; ++j) value[j] = first + j * SUBGROUP_SIZE;
  if (PAYLOAD == PAYLOAD_VALUES || !is_first(pass, active)) {
    UNROLL for (uint j = 0; j < ITEMS; ++j) {
      if (IS_HELD(j)) value[j] = from_values[j * SUBGROUP_SIZE];
    }
  }
#endif
  LOCAL_BARRIER();

#define IS_STAGED(j) ((int)((j)*THREADS) < (int)(size - THREAD))
  Position target[ITEMS];
  UNROLL for (uint j = 0; j < ITEMS; ++j) {
    const Key staged = (s.keys + THREAD)[j * THREADS];
    target[j] = s.shifts[digit_of(pass, staged)] + j * THREADS + THREAD;
    if (IS_STAGED(j)) to_keys[target[j]] = staged;
  }

#if PAYLOAD != PAYLOAD_NONE
  LOCAL_BARRIER();
  UNROLL for (uint j = 0; j < ITEMS; ++j) s.values[place[j]] = value[j];
  LOCAL_BARRIER();
  UNROLL for (uint j = 0; j < ITEMS; ++j) {
    const Value staged = (s.values + THREAD)[j * THREADS];
    if (IS_STAGED(j)) to_values[target[j]] = staged;
  }
#endif
}
