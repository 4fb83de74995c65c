// The steps of Floyd and Rivest's selection for which one group takes a whole task.
//   Value  the type of a position
#include "common/sample.cl"
#include "select/radix_select.cl"
#include "select/threshold_test.cl"
#include "select/winners.cl"

#define BATCH 8

typedef struct {
  Slots slots;
  RadixSelect radix;
  uint kept, below, has_nan;
} Selection;

#define SLOT(i) load_item(&s->slots, PADDED(i))

// Finds bounds that enclose the window, from a sample and with a margin for chance. select_plan.cpp
// uses the same formula to predict how many items will lie between them. Where there is `room` for
// many more, the bounds are looser, and so found sooner.
INLINE Bounds sample_bounds(local Selection* s, SelectParams job, Source source, uint samples,
                            uint room) {
  for (uint first = THREAD; first < samples; first += BATCH * THREADS) {
    Item item[BATCH];
    UNROLL for (uint j = 0; j < BATCH; ++j) {
      const uint k = min(first + j * THREADS, samples - 1);
      item[j] = item_at(job, source, sample_position(job.seed, k, samples, source.size));
    }
    UNROLL for (uint j = 0; j < BATCH; ++j) {
      if (first + j * THREADS < samples)
        store_item(&s->slots, PADDED(first + j * THREADS), item[j]);
    }
  }
  const float share = (float)samples / source.size, margin = job.margin / 10.0f;
  const float2 ends = (float2)(source.first, source.first + job.count) * share;
  const float2 reach = margin * (sqrt(max(ends * (1 - ends / samples), 0.0f)) + margin / 6);
  const int low = floor(ends.x - reach.x) - 1, high = ceil(ends.y + reach.y);
  const float spare = room * share - 2 * (high - max(low, 0)) - 16;
  return bound_ranks(&s->radix, job, source, &s->slots, true, samples, low, high,
                     clamp(spare / 4, 0.0f, reach.y / 2));
}

KERNEL bound_window(SelectParams job, SPAN(const Key, keys), const global long* firsts, ROUND(last),
                    global FilterState* next_states, uint samples) {
  local Selection s;
  const Source source = find_source(job, GROUP, keys + keys_offset, firsts, ROUND_ARGUMENTS(last));
  const Bounds bounds = sample_bounds(&s, job, source, samples, 0);
  if (THREAD == 0) next_states[GROUP] = empty_state(bounds, source);
}

// Filters the source into the slots. Returns whether they then hold the window.
INLINE bool collect(local Selection* s, SelectParams job, Source source, Bounds bounds) {
  if (THREAD == 0) s->kept = s->below = s->has_nan = 0;
  LOCAL_BARRIER();
  ThresholdTest test = make_test(job, bounds);
  HIDDEN for (uint tile = 0; tile < CEIL_DIV(source.size, TEST_TILE); ++tile) {
    uint hits = test_tile(&test, job, source, tile * TEST_TILE);
    if (hits == 0) continue;
    for (uint place = atomic_add(&s->kept, popcount(hits)); hits != 0 && place < SLOTS; ++place) {
      store_item(&s->slots, PADDED(place), take_hit(&hits, job, source, tile * TEST_TILE));
    }
  }
  if (!PREFIX) {
    group_add(&s->below, test.below);
    group_add(&s->has_nan, test.has_nan | source.has_nan);
  }
  LOCAL_BARRIER();
  const bool holds = s->kept <= SLOTS && s->below <= source.first &&
                     source.first + job.count <= s->below + s->kept;
  LOCAL_BARRIER();
  return holds;
}

// Finds the window, which fits in the slots, and writes it to the outputs that are not null.
// `last_item` gets bounds that reach from the start of the line to the end of the window.
KERNEL select_window(SelectParams job, SPAN(const Key, keys), const global long* firsts,
                     ROUND(last), uint samples, SPAN(Key, keys_out), SPAN(Value, positions_out),
                     global FilterState* last_item) {
  local Selection selection;
  local Selection* s = &selection;
  Source source = find_source(job, GROUP, keys + keys_offset, firsts, ROUND_ARGUMENTS(last));
  Bounds bounds = sample_bounds(s, job, source, samples, SLOTS);
  // Exact bounds cannot miss, so this loop runs once at most.
  while (!collect(s, job, source, bounds)) {
    bounds = bound_ranks(&s->radix, job, source, &s->slots, false, source.size, source.first,
                         source.first + job.count - 1, 0);
    ++source.misses;
  }

  const uint first = source.first - s->below;
  bounds = bound_ranks(&s->radix, job, source, &s->slots, true, s->kept, first,
                       first + job.count - 1, 0);
  compact(&s->slots, &s->radix.scan, s->kept, bounds.low, bounds.high);
  sort_winners(&s->slots, job.sorts ? job.count : 0);

  const bool gives_nan = job.propagates_nan && s->has_nan;
  const ulong start = (ulong)GROUP * job.count;
  FOR_GROUP (i, job.count) {
    const Item item = SLOT(i);
    if (keys_out) {
      keys_out[keys_out_offset + start + i] =
          gives_nan ? quiet_nan(job.order) : key_of(job.order, item, source.line);
    }
    if (positions_out) positions_out[positions_out_offset + start + i] = position_of(item);
  }
  if (last_item && THREAD == 0) {
    const Bounds up_to_last = {make_item(0, 0), SLOT(job.count - 1)};
    source.skipped = 0;
    last_item[GROUP] = empty_state(up_to_last, source);
  }
}

// Writes out lists that hold exactly their windows. If the job says to sort, it ranks each item by
// counting the lesser ones, and a group takes only as many items as a subgroup has lanes.
KERNEL write_lists(SelectParams job, SPAN(const Key, keys), const global ListedWord* words,
                   const global uint* tags, SPAN(Key, keys_out), SPAN(Value, positions_out),
                   uint groups) {
  local uint lesser[SUBGROUPS][SUBGROUP_SIZE];
  const uint task = GROUP / groups;
  const uint i =
      job.sorts ? GROUP % groups * SUBGROUP_SIZE + LANE : GROUP % groups * THREADS + THREAD;
  const ulong start = (ulong)task * job.count;
  ADVANCE(words, start);
  ADVANCE(tags, start);
  const Item item = listed_item(words, tags, min(i, job.count - 1));

  const uint share = job.sorts ? CEIL_DIV(job.count, SUBGROUPS) : 0;
  const int first = SUBGROUP * share, last = min(first + share, job.count);
  uint rank = 0;
  for (int other = first; other < last; ++other)
    rank += precedes(listed_item(words, tags, other), item);
  lesser[SUBGROUP][LANE] = rank;
  LOCAL_BARRIER();
  if (i >= job.count || (job.sorts && SUBGROUP != 0)) return;
  for (uint subgroup = 1; subgroup < SUBGROUPS; ++subgroup) rank += lesser[subgroup][LANE];

  const ulong at = start + (job.sorts ? rank : i);
  keys_out[keys_out_offset + at] = keys[keys_offset + (ulong)task * job.length + position_of(item)];
  if (positions_out) positions_out[positions_out_offset + at] = position_of(item);
}
