// The steps of selection that take one group to a task.
//   Value  the type of a position
#include "merge.cl"
#include "sample.cl"
#include "select/mesh.cl"
#include "select/narrow.cl"

#define BATCH 8
#define OWN_SLOTS (SLOTS / THREADS)

typedef struct {
  Slots slots;
  Narrowing narrowing;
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
      if (first + j * THREADS < samples)
        store_item(&s->slots, PADDED(first + j * THREADS), item[j]);
    }
  }
  const float share = (float)samples / source.size, margin = job.margin / 10.0f;
  const float2 ends = (float2)(source.first, source.first + job.count) * share;
  const float2 reach = margin * (sqrt(max(ends * (1 - ends / samples), 0.0f)) + margin / 6);
  const int low = floor(ends.x - reach.x) - 1, high = ceil(ends.y + reach.y);
  return bracket_ranks(&s->narrowing, job, source, &s->slots, true, samples, low, high);
}

KERNEL bracket_window(Job job, SPAN(const Key, keys), const global long* firsts, ROUND(last),
                      global Sieve* next_sieves, uint samples) {
  local Pick s;
  const Source source = find_source(job, GROUP, keys + keys_offset, firsts, ROUND_ARGUMENTS(last));
  const Bracket bracket = sample_bracket(&s, job, source, samples);
  if (THREAD == 0) next_sieves[GROUP] = empty_sieve(bracket, source);
}

// Sifts the source into the slots. Returns whether they then hold the window.
INLINE bool collect(local Pick* s, Job job, Source source, Bracket bracket) {
  if (THREAD == 0) s->kept = s->below = s->has_nan = 0;
  LOCAL_BARRIER();
  Mesh mesh = make_mesh(job, bracket);
  HIDDEN for (uint tile = 0; tile < CEIL_DIV(source.size, MESH_TILE); ++tile) {
    uint hits = test_tile(&mesh, job, source, tile * MESH_TILE);
    if (hits == 0) continue;
    for (uint place = atomic_add(&s->kept, popcount(hits)); hits != 0 && place < SLOTS; ++place) {
      store_item(&s->slots, PADDED(place), take_hit(&hits, job, source, tile * MESH_TILE));
    }
  }
  if (!PREFIX) {
    group_add(&s->below, mesh.below);
    group_add(&s->has_nan, mesh.has_nan | source.has_nan);
  }
  LOCAL_BARRIER();
  const bool holds = s->kept <= SLOTS && s->below <= source.first &&
                     source.first + job.count <= s->below + s->kept;
  LOCAL_BARRIER();
  return holds;
}

// Keeps, of the first `size` slots, only those in the bracket.
INLINE void compact(local Pick* s, uint size, Bracket bracket) {
  Item item[OWN_SLOTS];
  uint stays = 0, total;
  UNROLL for (uint j = 0; j < OWN_SLOTS; ++j) {
    item[j] = SLOT(min(j * THREADS + THREAD, size - 1));
    if (j * THREADS + THREAD < size && is_within(bracket, item[j])) ++stays;
  }
  uint place = group_exclusive_sum(&s->narrowing.scan, stays, &total);
  UNROLL for (uint j = 0; j < OWN_SLOTS; ++j) {
    if (j * THREADS + THREAD >= size || !is_within(bracket, item[j])) continue;
    store_item(&s->slots, PADDED(place), item[j]);
    ++place;
  }
  pad_slots(&s->slots, total);
  LOCAL_BARRIER();
}

// With a thread for each slot, counting the lesser ones is sooner done than a merge sort's levels.
INLINE void sort_few(local Pick* s, uint size) {
  const Item mine = SLOT(THREAD < size ? THREAD : 0);
  uint rank = 0;
  if (THREAD < size) {
    for (uint run = 0; run < size; run += RUN) {
      const int at = PADDED(run);
      UNROLL for (int j = 0; j < RUN; ++j) rank += precedes(load_item(&s->slots, at + j), mine);
    }
  }
  LOCAL_BARRIER();
  if (THREAD < size) store_item(&s->slots, PADDED(rank), mine);
  LOCAL_BARRIER();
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
    bracket = bracket_ranks(&s->narrowing, job, source, &s->slots, false, source.size, source.first,
                            source.first + job.count - 1);
    ++source.misses;
  }

  const uint first = source.first - s->below;
  compact(s, s->kept,
          bracket_ranks(&s->narrowing, job, source, &s->slots, true, s->kept, first,
                        first + job.count - 1));
  sort_few(s, job.sorts && job.count <= THREADS ? job.count : 0);
  merge_sort(&s->slots, job.sorts && job.count > THREADS ? job.count : 0);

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
    const Bracket up_to_last = {make_item(0, 0), SLOT(job.count - 1)};
    source.skipped = 0;
    last_item[GROUP] = empty_sieve(up_to_last, source);
  }
}

// Writes out lists that hold exactly their windows. If the job says to sort, it ranks each item by
// counting the lesser ones, and a group takes only as many items as a team has lanes.
KERNEL write_lists(Job job, SPAN(const Key, keys), const global ListedWord* words,
                   const global uint* tags, SPAN(Key, keys_out), SPAN(Value, positions_out),
                   uint groups) {
  local uint lesser[TEAMS][TEAM_SIZE];
  const uint task = GROUP / groups;
  const uint i = job.sorts ? GROUP % groups * TEAM_SIZE + LANE : GROUP % groups * THREADS + THREAD;
  const ulong start = (ulong)task * job.count;
  ADVANCE(words, start);
  ADVANCE(tags, start);
  const Item item = listed_item(words, tags, min(i, job.count - 1));

  const uint share = job.sorts ? CEIL_DIV(job.count, TEAMS) : 0;
  const int first = TEAM * share, last = min(first + share, job.count);
  uint rank = 0;
  for (int other = first; other < last; ++other)
    rank += precedes(listed_item(words, tags, other), item);
  lesser[TEAM][LANE] = rank;
  LOCAL_BARRIER();
  if (i >= job.count || (job.sorts && TEAM != 0)) return;
  for (uint team = 1; team < TEAMS; ++team) rank += lesser[team][LANE];

  const ulong at = start + (job.sorts ? rank : i);
  keys_out[keys_out_offset + at] = keys[keys_offset + (ulong)task * job.length + position_of(item)];
  if (positions_out) positions_out[positions_out_offset + at] = position_of(item);
}
