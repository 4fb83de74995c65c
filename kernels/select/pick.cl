// The steps of selection that take one group to a task.
//   Value  the type of a position
#include "merge.cl"
#include "sample.cl"
#include "select/rounds.cl"

#define BATCH 4
#define DIGITS 256

typedef struct {
  Slots slots;
  uint counts[DIGITS];
  uint kept, below, has_nan;
} Pick;

#define SLOT(i) load_item(&s->slots, PADDED(i))

// Brackets the window by `samples` items, with a margin for chance. select_plan.cpp predicts from
// the same formula how many items will be inside.
INLINE Bracket sample_bracket(local Pick* s, Job job, Source source, uint samples) {
  for (uint first = THREAD; first < samples; first += BATCH * THREADS) {
    Item item[BATCH];
    UNROLL for (uint j = 0; j < BATCH; ++j) {
      const uint k = min(first + j * THREADS, samples - 1);
      item[j] = item_at(job, source, sample_position(job.seed, k, samples, source.size));
    }
    UNROLL for (uint j = 0; j < BATCH; ++j) {
      if (first + j * THREADS < samples) store_item(&s->slots, PADDED(first + j * THREADS), item[j]);
    }
  }
  const float share = (float)samples / source.size, margin = job.margin / 10.0f;
  const float2 ends = (float2)(source.first, source.first + job.count) * share;
  const float2 reach = margin * (sqrt(max(ends * (1 - ends / samples), 0.0f)) + margin / 6);
  const int low = floor(ends.x - reach.x) - 1, high = ceil(ends.y + reach.y);
  LOCAL_BARRIER();
  sort_least(&s->slots, samples, min((uint)high + 1, samples));

  Bracket bracket = {make_item(0, 0), make_item((Key)-1, ~0u)};
  if (low >= 0) bracket.low = SLOT((uint)low);
  if (high < samples) bracket.high = SLOT((uint)high);
  LOCAL_BARRIER();
  return bracket;
}

KERNEL bracket_window(Job job, SPAN(const Key, keys), const global long* firsts, ROUND(last),
                      global Sieve* next_sieves, uint samples) {
  local Pick s;
  const Source source = find_source(job, GROUP, keys + keys_offset, firsts, ROUND_ARGUMENTS(last));
  const Bracket bracket = sample_bracket(&s, job, source, samples);
  if (THREAD == 0) next_sieves[GROUP] = empty_sieve(bracket, source);
}

// The item of a rank, exactly, by radix selection on its code and then its position.
INLINE Item radix_select(local Pick* s, Job job, Source source, uint rank) {
  ulong2 found = 0, decided = 0;  // bits of the code and of the position
  for (int byte = sizeof(Key) + 3; byte >= 0; --byte) {
    const bool in_code = byte >= 4;
    const uint shift = 8 * (in_code ? byte - 4 : byte);
    FOR_GROUP (d, DIGITS) s->counts[d] = 0;
    LOCAL_BARRIER();
    for (uint i = THREAD; i < source.size; i += THREADS) {
      const Item item = item_at(job, source, i);
      const ulong2 bits = (ulong2)(code_of(item), position_of(item));
      if (all((bits & decided) == found)) atomic_inc(&s->counts[(uchar)((in_code ? bits.x : bits.y) >> shift)]);
    }
    LOCAL_BARRIER();
    ulong digit = 0;
    while (rank >= s->counts[digit]) rank -= s->counts[digit++];
    found |= (in_code ? (ulong2)(digit, 0) : (ulong2)(0, digit)) << shift;
    decided |= (in_code ? (ulong2)(0xFF, 0) : (ulong2)(0, 0xFF)) << shift;
    LOCAL_BARRIER();
  }
  return make_item(found.x, found.y);
}

// Sifts the source into the slots. Returns whether they then hold the window.
INLINE bool collect(local Pick* s, Job job, Source source, Bracket bracket) {
  if (THREAD == 0) s->kept = s->below = s->has_nan = 0;
  LOCAL_BARRIER();
  Tally tally = {0, source.has_nan};
  for (uint tile = 0; tile < CEIL_DIV(source.size, SIFT_TILE); ++tile) {
    Item item[ITEMS];
    const uint hits = sift_items(job, source, bracket, tile * SIFT_TILE, item, &tally);
    if (hits == 0) continue;
    uint place = atomic_add(&s->kept, popcount(hits));
    if (place + popcount(hits) > SLOTS) continue;
    UNROLL for (uint j = 0; j < ITEMS; ++j) {
      if (!(hits >> j & 1)) continue;
      store_item(&s->slots, PADDED(place), item[j]);
      ++place;
    }
  }
  if (!PREFIX) {
    group_add(&s->below, tally.below);
    group_add(&s->has_nan, tally.has_nan);
  }
  LOCAL_BARRIER();
  const bool holds = s->kept <= SLOTS && s->below <= source.first &&
                     source.first + job.count <= s->below + s->kept;
  LOCAL_BARRIER();
  return holds;
}

// Finds the window, which fits in the slots, and writes it to the outputs that are not null.
// `last_item` gets a bracket from the start of the line to the end of the window.
KERNEL pick_window(Job job, SPAN(const Key, keys), const global long* firsts, ROUND(last),
                   uint samples, SPAN(Key, keys_out), SPAN(Value, positions_out),
                   global Sieve* last_item) {
  local Pick pick;
  local Pick* s = &pick;
  Source source = find_source(job, GROUP, keys + keys_offset, firsts, ROUND_ARGUMENTS(last));
  Bracket bracket = sample_bracket(s, job, source, samples);
  // An exact bracket cannot miss, so this goes round once at most.
  while (!collect(s, job, source, bracket)) {
    for (uint end = PREFIX; end < 2; ++end) {
      const Item item = radix_select(s, job, source, source.first + end * (job.count - 1));
      if (end == 0) bracket.low = item;
      bracket.high = item;
    }
    ++source.misses;
  }

  const uint first = source.first - s->below;
  pad_slots(&s->slots, s->kept);
  LOCAL_BARRIER();
  sort_least(&s->slots, s->kept, first + job.count);

  const bool gives_nan = job.propagates_nan && s->has_nan;
  const ulong start = (ulong)GROUP * job.count;
  FOR_GROUP (i, job.count) {
    const Item item = SLOT(first + i);
    if (keys_out) {
      keys_out[keys_out_offset + start + i] = gives_nan ? quiet_nan(job.order) : key_of(job.order, item, source.line);
    }
    if (positions_out) positions_out[positions_out_offset + start + i] = position_of(item);
  }
  if (last_item && THREAD == 0) {
    const Bracket up_to_last = {make_item(0, 0), SLOT(first + job.count - 1)};
    source.skipped = 0;
    last_item[GROUP] = empty_sieve(up_to_last, source);
  }
}

// Writes out lists that hold exactly their windows.
KERNEL write_lists(Job job, SPAN(const Key, keys), const global Word* words,
                   const global uint* tags, SPAN(Key, keys_out), SPAN(Value, positions_out),
                   uint groups) {
  const uint task = GROUP / groups, i = GROUP % groups * THREADS + THREAD;
  if (i >= job.count) return;
  const ulong start = (ulong)task * job.count;
  const Item item = listed_item(words + start, tags + start, i);
  keys_out[keys_out_offset + start + i] = key_of(job.order, item, keys + keys_offset + (ulong)task * job.length);
  if (positions_out) positions_out[positions_out_offset + start + i] = position_of(item);
}
