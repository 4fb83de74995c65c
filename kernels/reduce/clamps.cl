// Sums that are added in different orders round differently, so a running sum could fall at a
// positive element, or change at a zero. Instead each element only clamps the result before it: a
// positive one raises it to that element's own sum, if it is lower, and a negative one lowers it.
// Clamps compose exactly, so a second scan applies them.
#pragma once

#include "reduce/elements.cl"

typedef struct {
  Real least, most;
} Clamp;

#define NO_CLAMP ((Clamp){-INFINITY, INFINITY})

INLINE Real clamped(Real value, Clamp by) { return fmin(fmax(value, by.least), by.most); }

INLINE Clamp compose(Clamp first, Clamp second) {
  return (Clamp){clamped(first.least, second), clamped(first.most, second)};
}
