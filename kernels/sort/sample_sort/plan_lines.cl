// Plans the first level, whose segments are the lines.
#include "sort/sample_sort/plan.cl"

INLINE void list_own_tiles(local Plan* s, global uint* work, Level level, Segment segment) {
  const uint tiles = level.is_ragged ? CEIL_DIV(segment.size, TILE) : 0;
  if (THREAD == 0 && tiles != 0) s->before = atomic_add(&COUNTERS(work)->tiles, tiles);
  LOCAL_BARRIER();
  FOR_GROUP (t, tiles) {
    const Tile tile = {GROUP, t, min(segment.size - t * TILE, (uint)TILE),
                       0,     0, segment.start + t * TILE};
    tiles_of(work, level)[s->before + t] = tile;
  }
}

// If the level is ragged, `lines` has each line's start and length, in order, with some of length
// 0; and the count of tiles starts as 0.
KERNEL plan_lines(global uint* work, SortParams job, Level level, SPAN(const Given, keys), LOWS,
                  SPAN(const uint2, lines), COUNT) {
  local Plan plan;
  local Plan* s = &plan;
  Segment segment = {0};
  segment.start = GROUP * job.length;
  segment.size = SIZE_OF_LINE;
  segment.fan = fan_of_line(job, level, segment.size);
  if (STABLE && level.is_ragged) {
    segment.start = lines[lines_offset + GROUP].x;
    segment.size = lines[lines_offset + GROUP].y;
    segment.fan = min(CEIL_DIV(segment.size, level.bucket_size), level.fan);
  }
  keys += keys_offset + segment.start;
  if (THREAD == 0) begin_line(work, job, level, GROUP, segment);
  if (STABLE) list_own_tiles(s, work, level, segment);
  if (STABLE && level.is_ragged && segment.size == 0) return;

  const uint step = oversampling_for(job, segment.fan), count = sample_size(job, segment.fan);
  for (uint first = THREAD; first < count; first += BATCH * THREADS) {
    Word word[BATCH];
    uint position;
    UNROLL for (uint j = 0; j < BATCH; ++j) {
      word[j] = draw(job, keys, lows + lows_offset, segment, first + j * THREADS, step, &position);
    }
    UNROLL for (uint j = 0; j < BATCH; ++j) {
      if (first + j * THREADS < count) set_sample(s, first + j * THREADS, word[j]);
    }
  }
  choose_buckets(s, work, job, level, segment, SETS_ASIDE);
}
