// Splits the first level, and turns its keys into ordered bits.
#include "sort/sample_sort/split.cl"

#if SETS_ASIDE
// Copies the tile's zeros and then its NaNs, in order, to the room that dropping them has left.
// Returns the two counts, as 16 bits each.
INLINE uint set_aside(local Split* s, SortParams job, global Word* out, const global Key* keys,
                      uint size) {
  FOR_GROUP (i, size) s->words[i] = keys[i];
  GLOBAL_BARRIER();
  // An odd share puts the threads' reads in different banks.
  const uint first = THREAD * (ITEMS | 1), last = min(first + (ITEMS | 1), size);
  uint counts = 0, totals;
  for (uint i = first; i < last; ++i) {
    const Key ordered = encode(job.order, s->words[i]);
    if (is_ambiguous(job.order, ordered)) counts += ordered == ORDERED_ZERO ? 1 : 1 << 16;
  }
  const uint before = group_exclusive_sum(&s->scan, counts, &totals);
  uint zero_place = before & 0xFFFF, nan_place = (totals & 0xFFFF) + (before >> 16);
  for (uint i = first; i < last && counts != 0; ++i) {
    const Key ordered = encode(job.order, s->words[i]);
    if (is_ambiguous(job.order, ordered))
      out[ordered == ORDERED_ZERO ? zero_place++ : nan_place++] = s->words[i];
  }
  LOCAL_BARRIER();
  return totals;
}
#endif

// A group takes one tile of a line. `out` may be `keys`.
KERNEL split_lines(global uint* work, SortParams job, Level level, SPAN(Word, out),
                   SPAN(const Key, keys)) {
  local Split s;
  const uint index = GROUP / level.groups, tile = GROUP % level.groups;
  const uint start = index * job.length + tile * TILE;
  const uint size = min(sub_sat(length_of_line(work, job, level), tile * TILE), (uint)TILE);
  if (size == 0) return;
  keys += keys_offset + start;
  out += out_offset + start;

  Word word[ITEMS];
  const global Key* own_keys = keys;
  ADVANCE(own_keys, FIRST_ITEM);
  FOR_EACH_ITEM (j) word[j] = IS_HELD(j) ? own_keys[j * SUBGROUP_SIZE] : 0;
  const Segment segment = *segment_at(work, level, index);
  load_splitters(&s, segment, splitters_of(work, level, index));
  clear_counts(&s);
  LOCAL_BARRIER();

  uint pairs[ITEMS / 2];
  bool has_negative_zero = false;
  FOR_EACH_ITEM (j) {
    has_negative_zero |= word[j] == KEY_SIGN;
    word[j] = encode(job.order, word[j]);
  }
  if (SETS_ASIDE && has_negative_zero && atomic_or(&s.keeps_bits, 1) == 0) {
    atomic_or(&COUNTERS(work)->has_negative_zero, 1);
  }
  count_buckets(&s, pairs, word, size, segment);
  GLOBAL_BARRIER();
  const uint kept = place_runs(&s, work, job, level, segment, index, tile);

#if SETS_ASIDE
  uint aside = s.zeros;
  if (s.keeps_bits) aside = set_aside(&s, job, out + kept, keys, size);
  if (THREAD == 0) {
    global uint* runs =
        work + level.runs + first_run_of(level, segment.start, index, level.fan) + tile;
    runs[0] = make_run(s.keeps_bits ? kept : ONLY_COUNTED, aside & 0xFFFF);
    runs[level.bucket_step] = make_run(kept + (aside & 0xFFFF), aside >> 16);
  }
#endif
  stage_words(&s, word, pairs);
  write_tile(&s, out, kept, (uint)(out_offset + start) % SUBGROUP_SIZE);
}
