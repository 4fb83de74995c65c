// The arguments of the kernels that copy, gather and pack elements.
#pragma once

#include "shared/key_order.h"

BEGIN_SHARED

SHARED_CONSTANT(COPY_DIMS, 8);

// A copy between two layouts of one shape, in tiles that span dims 0 and 1.
SHARED_STRUCT(CopyTiles) {
  s64 dims[COPY_DIMS], to_strides[COPY_DIMS], from_strides[COPY_DIMS];
  s32 ndims;  // at least 2, and otherwise as few as can be
  s32 log_width, log_height;
  s32 transposes;  // the target runs along dim 0, but the source along dim 1
};
CHECK_SIZE(CopyTiles, 208);

SHARED_STRUCT(GatherParams) {
  s64 inner, picks, length;  // the indexed block has `length` where the other has `picks`
  s64 count;                 // of the other block's elements
  u32 is_per_element;        // or an index serves a whole slice
  u32 scatters;              // the target is the indexed block, not the source
};
CHECK_SIZE(GatherParams, 40);

// An index modulo the length of a line, or else the line's nearer end.
SHARED_FUNCTION u64 within_line(u64 index, bool is_signed, u64 length, bool wraps) {
  if (is_signed && (s64)index < 0) return wraps ? length - 1 - ~index % length : 0;
  if (index < length) return index;
  return wraps ? index % length : length - 1;
}

// Some bits of a packed word. In a field with no keys, the one bit says whether the key is a null.
SHARED_STRUCT(PackedField) {
  KeyFormat format;
  u64 greatest;
  u32 bits, nulls_first;
};
CHECK_SIZE(PackedField, 56);

END_SHARED
