// A key's code with its position in its line, as an Item. No two in a line are equal.
//   RANKED  whether the position is there: in the word's low half, or else as its tag
#pragma once

#include "key_order.cl"
#include "slots.cl"

#define CODE_SHIFT (RANKED && !TAGGED ? 4 * (uint)sizeof(Word) : 0)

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

INLINE Key code_of(Item item) { return item.word >> CODE_SHIFT; }

INLINE uint position_of(Item item) {
#if TAGGED
  return item.tag;
#else
  return item.word & (((Word)1 << CODE_SHIFT) - 1);
#endif
}

INLINE Key key_of(KeyOrder order, Item item, const global Key* line) {
  const Key code = code_of(item);
  return is_ambiguous(order, code) ? line[position_of(item)] : decode(order, code);
}
