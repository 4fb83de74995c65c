// The step of a round that reads all of the data, on many groups.
#include "select/rounds.cl"

// `groups` share a task. They are enough for the source that is expected, and loop over a longer.
KERNEL sift(Job job, SPAN(const Key, keys), const global long* firsts, ROUND(last), ROUND(next),
            uint groups) {
  local Scan scan;
  local uint base, below;
  const uint task = GROUP / groups;
  const Source source = find_source(job, task, keys + keys_offset, firsts, ROUND_ARGUMENTS(last));
  global Sieve* sieve = next_sieves + task;
  Sieve ends = {sieve->low_code, sieve->high_code, sieve->low_position, sieve->high_position};
  const Bracket bracket = bracket_of(ends);
  ADVANCE(next_words, (ulong)task * next_capacity);
  ADVANCE(next_tags, (ulong)task * next_capacity);

  if (THREAD == 0) below = 0;
  Tally tally = {0, 0};
  for (uint tile = GROUP % groups; tile < CEIL_DIV(source.size, SIFT_TILE); tile += groups) {
    Item item[ITEMS];
    const uint hits = sift_items(job, source, bracket, tile * SIFT_TILE, item, &tally);
    uint total;
    uint place = group_exclusive_sum(&scan, popcount(hits), &total);
    if (THREAD == 0) base = total != 0 ? atomic_add(&sieve->kept, total) : 0;
    LOCAL_BARRIER();
    place += base;
    if (hits == 0 || place + popcount(hits) > next_capacity) continue;
    UNROLL for (uint j = 0; j < ITEMS; ++j) {
      if (!(hits >> j & 1)) continue;
      next_words[place] = item[j].word;
#if TAGGED
      next_tags[place] = item[j].tag;
#endif
      ++place;
    }
  }

#if !PREFIX
  LOCAL_BARRIER();
  group_add(&below, tally.below);
  if (tally.has_nan && !sieve->has_nan) atomic_or(&sieve->has_nan, 1);
  LOCAL_BARRIER();
  if (THREAD == 0 && below != 0) atomic_add(&sieve->below, below);
#endif
}
