// The arguments of a compaction, and the layout of its flags.
#pragma once

#include "shared/key_order.h"

BEGIN_SHARED

// The bitmap is made of ushorts, and fills whole tiles. A tile's summary has the number of its
// flags, and from bit 16 on the place of the first.
SHARED_CONSTANT(WORD_FLAGS, 16);
SHARED_CONSTANT(TILE_WORDS, 256);
SHARED_CONSTANT(TILE_FLAGS, WORD_FLAGS* TILE_WORDS);

// How a flagged key stands to the one before it.
enum { DIFFERS, REPEATS, DESCENDS, IS_SET };

SHARED_STRUCT(HeadFlagParams) {
  KeyOrder order;
  s64 count, length;
  u32 relation;
  u32 adds;  // to the flags that the bitmap has
};
CHECK_SIZE(HeadFlagParams, 56);

SHARED_STRUCT(CompactParams) {
  s64 count, room;
  s64 record;  // in units
  u32 tiles;
  u32 shares;  // how many groups copy the records of one tile
  u32 unit_bytes, appends_end;
};
CHECK_SIZE(CompactParams, 40);

END_SHARED
