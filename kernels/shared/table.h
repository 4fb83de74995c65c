// The words by which the rows of a table are sorted, and the arguments of the kernels that make
// them.
#pragma once

#include "shared/key_order.h"

BEGIN_SHARED

SHARED_STRUCT(Validity) {
  s64 first;  // the bit of row 0, in a bitmap
  u32 is_bitmap, nulls_first;
};
CHECK_SIZE(Validity, 16);

// Some bits of a word: those from `shift` up of the distance from `least` to a key's ordered bits.
// They are 0 for a null. A piece that ranks the nulls has one bit instead.
SHARED_STRUCT(WordPiece) {
  u64 least;
  u32 shift, bits;
  u32 column, ranks_nulls;
};
CHECK_SIZE(WordPiece, 24);

// The least and the greatest ordered bits of the keys that are valid.
SHARED_STRUCT(KeyRange) { u64 least, greatest; };
CHECK_SIZE(KeyRange, 16);

// A string view is its length and then either the string, if that is no longer than this, or its
// first four bytes, its buffer and its offset there.
SHARED_CONSTANT(INLINE_VIEW_BYTES, 12);

// Strings that tie so far are each compared with one of them, the pivot. A string's word has:
//
// - in its top 12 bits, which side of the pivot it is on, and how many more bytes match the
// pivot's;
// - then the STRING_STEP bytes after the match, and whether more follow or else how many there
// were.
//
// From LONG_MATCH bytes on, the match's length takes the place of those bytes. So the words have
// the strings' order, strings with one word share a known prefix, and no match is read twice.
SHARED_CONSTANT(STRING_STEP, 6);
SHARED_CONSTANT(LONG_MATCH, 1024);
SHARED_CONSTANT(STRING_TAIL_BITS, 52);
SHARED_CONSTANT(PIVOT_CODE, 2048);
SHARED_CONSTANT(LAST_STRING_CODE, 4095);  // this and 0 are for nulls

SHARED_FUNCTION u64 pivot_word(void) { return (u64)PIVOT_CODE << STRING_TAIL_BITS; }

// `head` is the next 8 bytes after the match, big-endian and padded with zeros, of `rest` in all.
SHARED_FUNCTION u64 string_word(bool is_less, u64 match, u64 head, u64 rest) {
  const u64 mask = ((u64)1 << STRING_TAIL_BITS) - 1;
  const u64 near = match < LONG_MATCH ? match : (u64)LONG_MATCH;
  const u64 code = (1 + near) ^ (((u64)is_less - 1) & LAST_STRING_CODE);
  const u64 step = head >> 16 << 4 | (rest <= STRING_STEP ? rest : STRING_STEP + 1);
  return code << STRING_TAIL_BITS | (near < LONG_MATCH ? step : is_less ? match : mask - match);
}

// How many more bytes the strings with this word are known to share, or 0 if they are equal.
SHARED_FUNCTION u64 shared_bytes(u64 word) {
  const u64 mask = ((u64)1 << STRING_TAIL_BITS) - 1;
  const u64 code = word >> STRING_TAIL_BITS;
  if (code % PIVOT_CODE == 0 || code >= LAST_STRING_CODE) return 0;  // the pivot, or a null
  const u64 near = code < PIVOT_CODE ? code - 1 : LAST_STRING_CODE - 1 - code;
  if (near == LONG_MATCH) return (code < PIVOT_CODE ? word : ~word) & mask;
  return (word & 15) > STRING_STEP ? near + STRING_STEP : 0;
}

// The values of scl_rank_method.
enum { RANK_AVERAGE, RANK_MIN, RANK_MAX, RANK_DENSE, RANK_ORDINAL };

END_SHARED
