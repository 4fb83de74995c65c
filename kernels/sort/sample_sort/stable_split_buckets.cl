// Splits a later level in order, whose tiles it gathers from the runs of the level above.
#include "sort/sample_sort/stable_split.cl"

// Gathers a tile of equal keys, which is in order already. The bucket sort can write the keys
// without reading them, unless they are zeros or NaNs.
INLINE void pass_on(local Split* s, KeyOrder order, Segment segment, uint size,
                    global Key* keys_out, global Value* values_out, const global Key* keys,
                    const global Value* values) {
#define PASS_ON(Type, to, from)                                                        \
  {                                                                                    \
    Type held[ITEMS];                                                                  \
    FOR_EACH_ITEM (j) {                                                                \
      if (IS_HELD(j))                                                                  \
        held[j] = from[source_of(s->heads, s->shifts, FIRST_ITEM, j * SUBGROUP_SIZE)]; \
    }                                                                                  \
    FOR_EACH_ITEM (j) {                                                                \
      if (IS_HELD(j)) (to + FIRST_ITEM)[j * SUBGROUP_SIZE] = held[j];                  \
    }                                                                                  \
  }
  if (is_ambiguous(order, segment.high)) PASS_ON(Key, keys_out, keys);
  if (HAS_VALUES) PASS_ON(Value, values_out, values);
}

// A group takes one of the listed tiles.
KERNEL split_buckets(global uint* work, SortParams job, Level level, Level above,
                     SPLIT_PARAMETERS(Key)) {
  local Split s;
  OPEN(keys);
  OPEN(values);
  const uint listed = COUNTERS(work)->tiles;
  const Tile tile = tiles_of(work, level)[GROUP];
  // PoCL may return only after the barrier.
  if (!ON_CPU && GROUP >= listed) return;
  clear_counts(&s);
  clear_heads(s.heads, TILE);
  LOCAL_BARRIER();
  if (GROUP >= listed) return;

  const uint size = tile.size;
  const Segment segment = *segment_at(work, level, tile.segment);
  const uint start = segment.start + tile.index * TILE;
  mark_tile_runs(s.heads, s.shifts, work, level, above, tile);
  LOCAL_BARRIER();
  if (segment.method == AS_IT_IS) {
    pass_on(&s, job.order, segment, size, keys_out + keys_out_offset + start,
            values_out + values_out_offset + start, keys, values);
    return;
  }

  Key key[ITEMS];
  Value value[ITEMS];
  FOR_EACH_ITEM (j) {
    const uint found = source_of(s.heads, s.shifts, FIRST_ITEM, j * SUBGROUP_SIZE);
    const uint source = IS_HELD(j) ? found : tile.source;
    key[j] = keys[source];
    if (HAS_VALUES) value[j] = values[source];
  }
  if (!HAS_BALLOT) LOCAL_BARRIER();  // before `lanes` takes the place of `shifts`
  split_tile(&s, work, job, level, segment, tile, key, value, keys_out + keys_out_offset + start,
             values_out + values_out_offset + start);
}
