// How keys map to their ordered bits. src/core/key_order.h explains the mapping.
#pragma once

#include "shared/prelude.h"

BEGIN_SHARED

SHARED_STRUCT(KeyOrder) {
  u64 flip;         // XORed into a key first: it holds the direction and an integer's sign
  u64 infinity;     // the largest magnitude that is not a NaN; 0 for integers
  u64 ordered_nan;  // the least ordered bits or the greatest
  u64 ignored;      // the ordered bits of an integer that a sort by a bit range takes as 0
};
CHECK_SIZE(KeyOrder, 32);

// Describes keys whose type is known only when the kernel runs.
SHARED_STRUCT(KeyFormat) {
  KeyOrder order;
  s32 bytes, unused;
};
CHECK_SIZE(KeyFormat, 40);

END_SHARED
