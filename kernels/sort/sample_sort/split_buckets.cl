// Splits a later level, whose tiles it gathers from the runs of the level above.
#include "sort/sample_sort/split.cl"

// A group takes one of the listed tiles.
KERNEL split_buckets(global uint* work, SortParams job, Level level, Level above, SPAN(Word, out),
                     SPAN(const Word, words)) {
  local Split s;
  OPEN(words);
  const uint listed = COUNTERS(work)->tiles;
  const Tile tile = tiles_of(work, level)[GROUP];
  clear_counts(&s);
  clear_heads(s.heads, TILE);
  LOCAL_BARRIER();
  if (GROUP >= listed) return;

  const uint size = tile.size;
  const Segment segment = *segment_at(work, level, tile.segment);
  mark_tile_runs(s.heads, s.shifts, work, level, above, tile);
  LOCAL_BARRIER();

  Word word[ITEMS];
#define SOURCE(j) source_of(s.heads, s.shifts, FIRST_ITEM, (j)*SUBGROUP_SIZE)
  if (size == TILE) {
    FOR_EACH_ITEM (j) word[j] = words[SOURCE(j)];
  } else {
    FOR_EACH_ITEM (j) word[j] = IS_HELD(j) ? words[SOURCE(j)] : 0;
  }
  load_splitters(&s, segment, splitters_of(work, level, tile.segment));
  LOCAL_BARRIER();

  uint pairs[ITEMS / 2];
  count_buckets(&s, pairs, word, size, segment);
  LOCAL_BARRIER();
  const uint kept = place_runs(&s, work, job, level, segment, tile.segment, tile.index);
  const long start = out_offset + segment.start + tile.index * TILE;
  stage_words(&s, word, pairs);
  write_tile(&s, out + start, kept, (uint)start % SUBGROUP_SIZE);
}
