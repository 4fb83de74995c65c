// The arguments and the state of selection.
#pragma once

#include "shared/key_order.h"

BEGIN_SHARED

SHARED_STRUCT(SelectParams) {
  KeyOrder order;
  u32 length, windows;  // of a line
  u32 first, count;     // of a window; `first` is unused if there are firsts for each task
  u32 has_firsts, propagates_nan;
  u32 seed, margin;
  u32 sorts;  // whether the window must be put in order
  u32 unused;
};
CHECK_SIZE(SelectParams, 72);

// A task's bounds, which include both ends, and what the filter has found between them.
SHARED_STRUCT(FilterState) {
  u64 low_ordered, high_ordered;
  u32 low_position, high_position;
  u32 below, kept;  // so the list holds the ranks from `below` on
  u32 has_nan;
  u32 misses;  // how often the bounds missed the window, for the log
};
CHECK_SIZE(FilterState, 40);

// Radix selection takes digits of this many bits.
SHARED_CONSTANT(SELECT_DIGIT_BITS, 10);

SHARED_STRUCT(WindowParams) {
  KeyOrder order;
  s64 length, windows, first, count, elements;
  s64 propagates_nan;
};
CHECK_SIZE(WindowParams, 80);

END_SHARED
