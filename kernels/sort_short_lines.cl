// Sorts lines that fit on chip, in one launch. Each line is padded to a power of two, and a group
// takes as many as fill its slots. The outputs may be the inputs.
//   BITONIC_LEVELS  log2 of the length that the bitonic network sorts; merging does the rest
//   RANKED  whether a key's position breaks ties: in the word's low half, or else as its tag
#include "bitonic.cl"
#include "key_order.cl"
#include "merge.cl"
#include "payload.cl"

#define CODE_SHIFT (RANKED && !TAGGED ? 4 * (uint)sizeof(Word) : 0)
#define ITEMS (SLOTS / THREADS)

INLINE Item make_item(Key code, uint position) {
  Item item;
  item.word = (Word)code << CODE_SHIFT;
#if TAGGED
  item.tag = position;
#elif RANKED
  item.word |= position;
#endif
  return item;
}

INLINE uint position_of(Item item) {
#if TAGGED
  return item.tag;
#else
  return (ushort)item.word;
#endif
}

KERNEL sort_short_lines(SPAN(Key, keys_out), SPAN(Value, values_out), SPAN(const Key, keys),
                        SPAN(const Value, values), KeyOrder order, uint length, long lines) {
  local Slots slots;
  const uint levels = ceil_log2(length);
  const long first_line = (long)GROUP * (SLOTS >> levels);
  const uint own_lines = min(lines - first_line, (long)(SLOTS >> levels));
  ADVANCE(keys, keys_offset + first_line * length);
  ADVANCE(keys_out, keys_out_offset + first_line * length);
  ADVANCE(values, values_offset + first_line * length);
  ADVANCE(values_out, values_out_offset + first_line * length);

#define SLOT(j) ((j)*THREADS + THREAD)
#define LINE(j) ((SLOT(j) >> levels) * length)
#define POSITION(j) (SLOT(j) & ((1 << levels) - 1))
#define IS_HELD(j) (POSITION(j) < length && SLOT(j) >> levels < own_lines)

  Key key[ITEMS];
  UNROLL for (uint j = 0; j < ITEMS; ++j) key[j] = IS_HELD(j) ? keys[LINE(j) + POSITION(j)] : 0;
  UNROLL for (uint j = 0; j < ITEMS; ++j) {
    const Item item = make_item(encode(order, key[j]), POSITION(j));
    store_item(&slots, PADDED(SLOT(j)), IS_HELD(j) ? item : greatest_item());
  }

  const uint size = ((own_lines - 1) << levels) + length;
  bitonic_sort(&slots, size, levels);
  merge_levels(&slots, size, BITONIC_LEVELS, levels);

  Value value[ITEMS];
  UNROLL for (uint j = 0; j < ITEMS; ++j) {
    if (!IS_HELD(j)) continue;
    const Item item = load_item(&slots, PADDED(SLOT(j)));
    const Key code = item.word >> CODE_SHIFT;
    key[j] = is_ambiguous(order, code) ? keys[LINE(j) + position_of(item)] : decode(order, code);
    if (PAYLOAD == PAYLOAD_POSITIONS) value[j] = position_of(item);
    if (PAYLOAD == PAYLOAD_VALUES) value[j] = values[LINE(j) + position_of(item)];
  }
  GLOBAL_BARRIER();
  UNROLL for (uint j = 0; j < ITEMS; ++j) {
    if (!IS_HELD(j)) continue;
    keys_out[LINE(j) + POSITION(j)] = key[j];
    if (PAYLOAD != PAYLOAD_NONE) values_out[LINE(j) + POSITION(j)] = value[j];
  }
}
