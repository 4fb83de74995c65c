// A stable radix sort of lines of any length, up to 8 bits a pass from the least significant. A
// pass counts the digits in chunks of tiles, scans the chunks' counts and scatters each tile, so no
// group waits for another. Adjacent tiles are scattered at the same time and so complete each
// other's cache lines; a group that kept to one chunk would be three times as slow. Passes over a
// digit that all keys share do nothing.
//
// A trial has two passes, for the 16 bits from the lowest that varies in a sample. If any higher or
// lower bit varies, it writes nothing and leaves the keys to another sort.
//   Position  uint, or ulong for lines too long for it
//   TILE      how many keys a group ranks at once
#include "common/key_order.cl"
#include "shared/payload.h"
#include "shared/sort.h"
#include "sort/device_count.cl"
#include "sort/rank_items.cl"

#define DIGITS RADIX_DIGITS
#define ITEMS (TILE / THREADS)
#define TOO_WIDE 4u  // among a trial's varying digits

// `counts` has a row of DIGITS for each chunk of a line, then one for the line's totals.
INLINE global Position* counts_row(global Position* counts, RadixPass pass, uint line, uint chunk) {
  return counts + ((ulong)line * (pass.chunks + 1) + chunk) * DIGITS;
}

// `tile_counts` has a row for each tile: the counts of the earlier tiles in its chunk.
INLINE global uint* tile_row(global uint* tile_counts, RadixPass pass, uint line, uint tile) {
  return tile_counts + ((ulong)line * pass.tiles + tile) * DIGITS;
}

INLINE uint digit_of(RadixPass pass, uint shift, Key key) {
  return (uint)(encode(pass.order, key) >> shift) & ((1 << pass.digit_bits) - 1);
}

INLINE uint tiles_in_chunk(RadixPass pass, long length) {
  const uint tiles = CEIL_DIV(length, TILE);
  return max(CEIL_DIV(tiles, pass.chunks), 1u);
}

// Data alternates between the spare buffer and the output, so as to end in the output.
INLINE bool is_first(RadixPass pass, uint active) { return (active & ((1 << pass.pass) - 1)) == 0; }
INLINE bool writes_output(RadixPass pass, uint active) { return popcount(active >> pass.pass) % 2; }
#define SOURCE(in, spare, out) \
  (is_first(pass, active) ? (in) : writes_output(pass, active) ? (spare) : (out))
#define TARGET(spare, out) (writes_output(pass, active) ? (out) : (spare))

// A bit for each digit from `low_bit` on that has any of these bits.
INLINE uint varying_digits(RadixPass pass, uint low_bit, Key differences) {
  const ulong rest = differences >> low_bit;
  if (pass.is_trial && (rest >> 16 != 0 || rest << low_bit != differences)) return TOO_WIDE;
  uint digits = 0;
  UNROLL for (uint d = 0; d < sizeof(Key); ++d) digits |=
      (rest >> pass.digit_bits * d & ((1 << pass.digit_bits) - 1)) != 0 ? 1 << d : 0;
  return digits;
}

typedef struct {
  uint histogram[DIGITS];
  uint sampled[2], varying;
} Count;

// The bits that vary in a sample, which is the same for every group.
INLINE Key sample_differences(local Count* s, RadixPass pass, const global Key* keys, long length) {
  Key differences = 0;
  FOR_GROUP (i, pass.is_trial && pass.pass == 0 ? DIGITS : 0) {
    differences |= encode(pass.order, keys[length * i / DIGITS]) ^ encode(pass.order, keys[0]);
  }
  group_or(&s->sampled[0], differences);
  if (sizeof(Key) == 8) group_or(&s->sampled[1], (ulong)differences >> 32);
  LOCAL_BARRIER();
  return upsample(s->sampled[1], s->sampled[0]);
}

// Pass 0 always counts, as it also finds which digits vary in each chunk.
KERNEL radix_count(global Position* counts, global uint* tile_counts, global uint* varying,
                   global RadixState* state, SPAN(const Key, keys), const global Key* spare_keys,
                   SPAN(const Key, keys_out), RadixPass pass, COUNT) {
  local Count s;
  OPEN(keys);
  OPEN(keys_out);
  const uint active = pass.pass == 0 ? 1 : state->active;
  if (!(active >> pass.pass & 1)) return;
  const long length = COUNTED(pass.length);
  FOR_GROUP (d, DIGITS) s.histogram[d] = 0;
  if (THREAD == 0) s.sampled[0] = s.sampled[1] = s.varying = 0;
  LOCAL_BARRIER();

  Key differences = sample_differences(&s, pass, keys, length);
  uint low_bit = pass.pass == 0 ? pass.low_bit : state->low_bit;
  if (differences != 0)
    low_bit = min(KEY_BITS - 1 - (uint)clz((Key)(differences & -differences)), KEY_BITS - 16);
  const bool gives_up = pass.is_trial && varying_digits(pass, low_bit, differences) == TOO_WIDE;

  const uint line = GROUP / pass.chunks, chunk = GROUP % pass.chunks;
  const uint share = tiles_in_chunk(pass, length), shift = low_bit + pass.digit_bits * pass.pass;
  const uint last_tile = gives_up ? 0 : min((chunk + 1) * share, (uint)CEIL_DIV(length, TILE));
  const global Key* source = SOURCE(keys, spare_keys, keys_out) + line * pass.length;
  const Key reference = pass.pass == 0 ? encode(pass.order, keys[0]) : 0;
  for (uint tile = chunk * share; tile < last_tile; ++tile) {
    const long first = (long)tile * TILE + THREAD;
    const int left = min(length - first, (long)TILE);
    const global Key* own = source;
    ADVANCE(own, first);
    Key key[ITEMS];
    UNROLL for (int j = 0; j < ITEMS; ++j) key[j] = j * THREADS < left ? own[j * THREADS] : 0;
    LOCAL_BARRIER();
    FOR_GROUP (d, DIGITS) tile_row(tile_counts, pass, line, tile)[d] = s.histogram[d];
    LOCAL_BARRIER();
    UNROLL for (int j = 0; j < ITEMS; ++j) {
      if (j * THREADS >= left) continue;
      atomic_inc(&s.histogram[digit_of(pass, shift, key[j])]);
      differences |= encode(pass.order, key[j]) ^ reference;
    }
  }
  group_or(&s.varying, varying_digits(pass, low_bit, differences));
  LOCAL_BARRIER();

  FOR_GROUP (d, gives_up ? 0 : DIGITS) counts_row(counts, pass, line, chunk)[d] = s.histogram[d];
  if (THREAD == 0 && pass.pass == 0) {
    varying[GROUP] = s.varying;
    if (GROUP == 0) *state = (RadixState){length, 0, low_bit, gives_up};
  }
}

#define COLUMNS MIN(THREADS, SCANNED_DIGITS)
#define SHARES (THREADS / COLUMNS)
#define READS 8  // that a thread has in flight

// Turns each digit's counts into the number in earlier chunks. A group takes COLUMNS digits of one
// line, and each thread a share of the chunks. In pass 0, group 0 also decides which passes run.
KERNEL radix_scan(global Position* counts, const global uint* varying, global RadixState* state,
                  RadixPass pass) {
  local Position sums[SHARES][COLUMNS];
  local uint all_varying;
  if (pass.pass == 0 ? state->gives_up : !(state->active >> pass.pass & 1)) return;
  const bool decides = pass.pass == 0 && GROUP == 0;
  const uint line = GROUP / (DIGITS / COLUMNS), own = THREAD / COLUMNS;
  global Position* column =
      counts_row(counts, pass, line, 0) + GROUP % (DIGITS / COLUMNS) * COLUMNS + THREAD % COLUMNS;
  const uint share = CEIL_DIV(pass.chunks, SHARES);
  const uint first = own * share, last = min(first + share, pass.chunks);

  uint digits = 0;
  for (uint i = THREAD; decides && i < pass.lines * pass.chunks; i += THREADS) digits |= varying[i];
  Position sum = 0;
  for (uint chunk = first; chunk < last; chunk += READS) {
    UNROLL for (uint j = 0; j < READS; ++j) sum +=
        chunk + j < last ? column[(chunk + j) * DIGITS] : 0;
  }
  sums[own][THREAD % COLUMNS] = sum;
  if (THREAD == 0) all_varying = 0;
  LOCAL_BARRIER();

  group_or(&all_varying, digits);
  sum = 0;
  for (uint other = 0; other < own; ++other) sum += sums[other][THREAD % COLUMNS];
  for (uint chunk = first; chunk < last; chunk += READS) {
    Position count[READS];
    UNROLL for (uint j = 0; j < READS; ++j) count[j] =
        chunk + j < last ? column[(chunk + j) * DIGITS] : 0;
    UNROLL for (uint j = 0; j < READS; ++j) {
      if (chunk + j < last) column[(chunk + j) * DIGITS] = sum;
      sum += count[j];
    }
  }
  if (own == SHARES - 1) column[pass.chunks * DIGITS] = sum;
  LOCAL_BARRIER();

  if (decides && THREAD == 0) {
    const bool gives_up = pass.is_trial && (all_varying & TOO_WIDE) != 0;
    uint active = max(all_varying, 1u);
    if (pass.in_place && popcount(active) % 2) active |= active + 1;
    state->active = gives_up ? 0 : active;
    if (!gives_up) state->left = 0;
  }
}

typedef struct {
  union {
    Key keys[TILE];
    Value values[TILE];
    uint peers[SUBGROUPS][HAS_BALLOT ? 1 : DIGITS];  // for each digit, the lanes that hold it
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

// A subgroup holds adjacent keys. Only a line's last tile is short, and its padding ranks last.
#define FIRST_ITEM (SUBGROUP * (SUBGROUP_SIZE * ITEMS) + LANE)
#define IS_HELD(j) ((int)((j)*SUBGROUP_SIZE) < (int)(size - mine))

// The sources point at the tile, and the targets at its line. Without values to read, a key's value
// is `origin` plus its place in the tile. The shifts are set.
INLINE void scatter_tile(local Scatter* s, RadixPass pass, uint shift, uint size, const Key* key,
                         global Key* to_keys, global Value* to_values,
                         const global Value* from_values, bool reads_values, long origin) {
  const uint mine = FIRST_ITEM;
  uint place[ITEMS];
  UNROLL for (uint j = 0; j < ITEMS; ++j) place[j] =
      IS_HELD(j) ? digit_of(pass, shift, key[j]) : DIGITS - 1;
  local ushort* counts = s->counts[SUBGROUP];
  rank_items(counts, s->peers[SUBGROUP], place, DIGITS);
  LOCAL_BARRIER();
  place_subgroups(s->counts[0], DIGITS, DIGITS, &s->scan);
  FOR_EACH_OWN_DIGIT(d) s->shifts[d] -= s->counts[0][d];
  LOCAL_BARRIER();
  UNROLL for (uint j = 0; j < ITEMS; ++j) place[j] = counts[place[j] & 0xFFFF] + (place[j] >> 16);
  UNROLL for (uint j = 0; j < ITEMS; ++j) s->keys[place[j]] = key[j];

#if PAYLOAD != PAYLOAD_NONE
  Value value[ITEMS];
  ADVANCE(from_values, mine);
  UNROLL for (uint j = 0; j < ITEMS; ++j) value[j] = origin + mine + j * SUBGROUP_SIZE;
  if (reads_values) {
    UNROLL for (uint j = 0; j < ITEMS; ++j) {
      if (IS_HELD(j)) value[j] = from_values[j * SUBGROUP_SIZE];
    }
  }
#endif
  LOCAL_BARRIER();

  // Four digits share a register until the values follow.
  const uint thread = THREAD;
#define IS_STAGED(j) ((int)((j)*THREADS) < (int)(size - thread))
  uint digits[CEIL_DIV(ITEMS, 4)] = {0};
  UNROLL for (uint j = 0; j < ITEMS; ++j) {
    const Key staged = (s->keys + thread)[j * THREADS];
    const uint digit = digit_of(pass, shift, staged);
    digits[j / 4] += digit << j % 4 * 8;
    KEEP_PACKED(digits[j / 4]);
    if (IS_STAGED(j)) to_keys[s->shifts[digit] + j * THREADS + thread] = staged;
  }
  LOCAL_BARRIER();

#if PAYLOAD != PAYLOAD_NONE
  UNROLL for (uint j = 0; j < ITEMS; ++j) s->values[place[j]] = value[j];
  LOCAL_BARRIER();
  UNROLL for (uint j = 0; j < ITEMS; ++j) {
    const Value staged = (s->values + thread)[j * THREADS];
    const uint digit = (digits[j / 4] >> j % 4 * 8) % DIGITS;
    if (IS_STAGED(j)) to_values[s->shifts[digit] + j * THREADS + thread] = staged;
  }
  LOCAL_BARRIER();
#endif
}

// A line has `groups`, which take its tiles in turn.
KERNEL radix_scatter(global Position* counts, global uint* tile_counts,
                     const global RadixState* state, SPAN(Key, keys), global Key* spare_keys,
                     SPAN(Key, keys_out), SPAN(Value, values), global Value* spare_values,
                     SPAN(Value, values_out), RadixPass pass, uint groups, COUNT) {
  local Scatter s;
  const uint active = state->active, shift = state->low_bit + pass.digit_bits * pass.pass;
  const long length = COUNTED(pass.length);
  const uint line = GROUP / groups;
  uint tile = GROUP % groups;
  if (!(active >> pass.pass & 1) || (long)tile * TILE >= length) return;
  const bool reads_values = PAYLOAD == PAYLOAD_VALUES || !is_first(pass, active);
  do {
    const long start = line * pass.length, origin = (long)tile * TILE;
    const uint size = min(length - origin, (long)TILE), mine = FIRST_ITEM;
    const global Key* from_keys =
        SOURCE(keys + keys_offset, spare_keys, keys_out + keys_out_offset);
    const global Value* from_values =
        SOURCE(values + values_offset, spare_values, values_out + values_out_offset) + start +
        origin;
    global Key* to_keys = TARGET(spare_keys, keys_out + keys_out_offset);
    global Value* to_values = TARGET(spare_values, values_out + values_out_offset);
    ADVANCE(from_keys, start + origin + mine);
    ADVANCE(to_keys, start);
    ADVANCE(to_values, start);

    Key key[ITEMS];
    UNROLL for (uint j = 0; j < ITEMS; ++j) key[j] = IS_HELD(j) ? from_keys[j * SUBGROUP_SIZE] : 0;
    if (PAYLOAD != PAYLOAD_NONE && reads_values && size == TILE) {
      PREFETCH(from_values + THREAD * ITEMS, ITEMS);
    }
    UNROLL for (uint k = 0; k < DIGITS / SUBGROUP_SIZE; ++k) {
      s.counts[SUBGROUP][k * SUBGROUP_SIZE + LANE] = 0;
      if (!HAS_BALLOT) s.peers[SUBGROUP][k * SUBGROUP_SIZE + LANE] = 0;
    }
    find_targets(&s, counts_row(counts, pass, line, pass.chunks),
                 counts_row(counts, pass, line, tile / tiles_in_chunk(pass, length)),
                 tile_row(tile_counts, pass, line, tile));
    scatter_tile(&s, pass, shift, size, key, to_keys, to_values, from_values, reads_values, origin);
  } while ((long)(tile += groups) * TILE < length);
}
