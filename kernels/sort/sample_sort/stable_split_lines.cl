// Splits the first level in order. Only here may a payload be positions, or a key a packed pair.
#include "sort/sample_sort/stable_split.cl"

// A group takes one tile of a line. The outputs may be the inputs.
KERNEL split_lines(global uint* work, SortParams job, Level level, SPLIT_PARAMETERS(Given)) {
  local Split s;
  Tile tile = {GROUP / level.groups, GROUP % level.groups};
  uint start = tile.segment * job.length + tile.index * TILE;
  const uint length = length_of_line(work, job, level);
  if (!level.is_ragged && tile.index * TILE >= length) return;
  tile.size = min(length - tile.index * TILE, (uint)TILE);
  if (level.is_ragged) {
    const Tile none = {0};
    tile = GROUP < COUNTERS(work)->tiles ? tiles_of(work, level)[GROUP] : none;
    start = tile.source;
  }
  const uint size = tile.size;
  ADVANCE(keys, keys_offset + start + FIRST_ITEM);
  ADVANCE(values, values_offset + start + FIRST_ITEM);

  Key key[ITEMS];
  Value value[ITEMS];
  uint low[ITEMS];
  ADVANCE(lows, lows_offset + start + FIRST_ITEM);
  FOR_EACH_ITEM (j) {
    key[j] = IS_HELD(j) ? keys[j * SUBGROUP_SIZE] : 0;
    low[j] = PACKED_PAIR && IS_HELD(j) ? lows[j * SUBGROUP_SIZE] : 0;
  }
  FOR_EACH_ITEM (j) {
    value[j] = tile.index * TILE + FIRST_ITEM + j * SUBGROUP_SIZE;
    if (PAYLOAD == PAYLOAD_VALUES) value[j] = IS_HELD(j) ? values[j * SUBGROUP_SIZE] : 0;
  }
  if (job.ahead != 0 && !level.is_ragged && (length - 1) / TILE - tile.index > job.ahead) {
    const uint distance = job.ahead * TILE + THREAD * ITEMS - FIRST_ITEM;
    PREFETCH(keys + distance, ITEMS);
    if (PAYLOAD == PAYLOAD_VALUES) PREFETCH(values + distance, ITEMS);
  }
  const Segment segment = *segment_at(work, level, tile.segment);
#if PACKED_PAIR
  uint high_most = 0, low_most = 0;
  FOR_EACH_ITEM (j) {
    high_most = max(high_most, (uint)key[j]);
    low_most = max(low_most, low[j]);
    key[j] = pack_pair(job, key[j], low[j]);
  }
  if (high_most > job.greatest_high || low_most > job.greatest_low)
    atomic_or(&COUNTERS(work)->is_refused, 1);
#endif
  clear_counts(&s);
  LOCAL_BARRIER();
  if (size == 0) return;
  split_tile(&s, work, job, level, segment, tile, key, value, keys_out + keys_out_offset + start,
             values_out + values_out_offset + start);
}
