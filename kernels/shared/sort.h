// The arguments of the sorts other than the sample sort.
#pragma once

#include "shared/key_order.h"

BEGIN_SHARED

// The counting sort reads and writes memory in aligned packs.
SHARED_CONSTANT(PACK_BYTES, 16);
SHARED_CONSTANT(PACKS_WRITTEN, 8);  // by a thread

SHARED_STRUCT(CountingParams) {
  KeyOrder order;
  u32 length;              // of a line
  u32 chunks, chunk_size;  // in a line
  u32 line_size;           // of the table, in uints
};
CHECK_SIZE(CountingParams, 48);

SHARED_CONSTANT(RADIX_DIGITS, 256);

SHARED_CONSTANT(SCANNED_DIGITS, 8);  // by one group; their counts fill a sector of memory

SHARED_STRUCT(RadixPass) {
  KeyOrder order;
  s64 length;                        // of a line
  s64 counts, tile_counts, varying;  // the positions of these tables in the workspace, in uints
  u32 lines;
  u32 tiles, chunks;  // in a line
  u32 pass;
  u32 low_bit;     // of the first digit, unless it is a trial
  u32 in_place;    // then the number of passes must be even
  u32 is_trial;    // it sorts its one line only if the keys differ in no more than two digits
  u32 digit_bits;  // up to 8; fewer make longer runs
};
CHECK_SIZE(RadixPass, 96);

// What the first pass finds out.
SHARED_STRUCT(RadixState) {
  u32 left;    // the keys that a trial has not sorted: all or none
  u32 active;  // a bit for each pass that runs
  u32 low_bit;
  u32 gives_up;  // a trial, on its sample alone
};
CHECK_SIZE(RadixState, 16);

// The steps between a line's keys. With none of the first it is in order, and with none of the
// second in reverse.
enum { FALLS = 1, RISES = 2 };

// A pass of the rank sort turns sorted runs into longer ones. Their lengths are powers of two.
SHARED_STRUCT(RankPass) {
  KeyOrder order;
  u32 length;  // of a line
  u32 run, merged;
  // These are here as each argument adds to the time of a launch through OpenCL.
  s32 count_format;
  s64 count_offset;
};
CHECK_SIZE(RankPass, 56);

END_SHARED
