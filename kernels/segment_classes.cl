// What list_segments.cl finds out, for the sorts and the host to read.
#pragma once

#include "common.cl"

#define CLASSES 15  // of short segments: class c has the lengths above 2^(c-1), up to 2^c
#define TIERS 4     // of long ones

typedef struct {
  uint is_wrong;
  uint longest[TIERS];
  uint counts[CLASSES];
  uint listed[CLASSES];  // the counts again, or 0 if the offsets are wrong
} Census;

// Where a class begins in the list of short segments, each of which is a start and a length.
INLINE uint first_of_class(const global Census* census, uint c) {
  uint first = 0;
  NO_UNROLL for (uint earlier = 0; earlier < c; ++earlier) first += census->counts[earlier];
  return first;
}
