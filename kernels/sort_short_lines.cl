// Sorts lines that fit on chip, in one launch, or selects the first `keep` of each sorted line.
// Each line is padded to a power of two, and a group takes as many as fill its slots. Where all is
// kept, the outputs may be the inputs.
//   BITONIC_LEVELS  log2 of the length that the bitonic network sorts; merging does the rest
#include "bitonic.cl"
#include "merge.cl"
#include "payload.cl"
#include "ranked_item.cl"

#define ITEMS (SLOTS / THREADS)

KERNEL sort_short_lines(SPAN(Key, keys_out), SPAN(Value, values_out), SPAN(const Key, keys),
                        SPAN(const Value, values), KeyOrder order, uint length, uint keep,
                        long lines) {
  local Slots slots;
  const uint levels = ceil_log2(length);
  const long first_line = (long)GROUP * (SLOTS >> levels);
  const uint own_lines = min(lines - first_line, (long)(SLOTS >> levels));
  ADVANCE(keys, keys_offset + first_line * length);
  ADVANCE(keys_out, keys_out_offset + first_line * keep);
  ADVANCE(values, values_offset + first_line * length);
  ADVANCE(values_out, values_out_offset + first_line * keep);

#define SLOT(j) ((j)*THREADS + THREAD)
#define LINE(j) ((SLOT(j) >> levels) * length)
#define POSITION(j) (SLOT(j) & ((1 << levels) - 1))
#define IS_HELD(j) (POSITION(j) < length && SLOT(j) >> levels < own_lines)
#define IS_KEPT(j) (POSITION(j) < keep && SLOT(j) >> levels < own_lines)

  Key key[ITEMS];
  UNROLL for (uint j = 0; j < ITEMS; ++j) key[j] = IS_HELD(j) ? keys[LINE(j) + POSITION(j)] : 0;
  UNROLL for (uint j = 0; j < ITEMS; ++j) {
    const Item item = make_item(encode(order, key[j]), POSITION(j));
    store_item(&slots, PADDED(SLOT(j)), IS_HELD(j) ? item : greatest_item());
  }

  const uint size = ((own_lines - 1) << levels) + length;
  const uint kept = max(ceil_log2(keep), (uint)LOG_RUN),
             by_network = min(min(levels, kept), (uint)BITONIC_LEVELS);
  bitonic_sort(&slots, size, by_network);
  merge_levels(&slots, size, by_network, levels, kept);

  Value value[ITEMS];
  UNROLL for (uint j = 0; j < ITEMS; ++j) {
    if (!IS_KEPT(j)) continue;
    const Item item = load_item(&slots, PADDED(SLOT(j)));
    key[j] = key_of(order, item, keys + LINE(j));
    if (PAYLOAD == PAYLOAD_POSITIONS) value[j] = position_of(item);
    if (PAYLOAD == PAYLOAD_VALUES) value[j] = values[LINE(j) + position_of(item)];
  }
  GLOBAL_BARRIER();
  UNROLL for (uint j = 0; j < ITEMS; ++j) {
    if (!IS_KEPT(j)) continue;
    const uint at = (SLOT(j) >> levels) * keep + POSITION(j);
    keys_out[at] = key[j];
    if (PAYLOAD != PAYLOAD_NONE) values_out[at] = value[j];
  }
}
