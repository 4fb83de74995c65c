// Lets the stable sort pack keys as it first reads them, and unpack them as it last writes them.
//   HALVES  whether the given keys and the sorted ones are each two arrays of uint. The keys'
//           parameter then has the high halves, and `lows` the low ones.
#pragma once

#include "partition/levels.cl"

#define LOWS SPAN(uint, lows)

INLINE Key join_halves(Job job, uint high, uint low) { return (ulong)high << job.low_bits | low; }
INLINE uint high_half(Job job, Key key) { return (ulong)key >> job.low_bits; }
INLINE uint low_half(Job job, Key key) { return key & ((1UL << job.low_bits) - 1); }

#if HALVES
typedef uint Given;
#else
typedef Key Given;
#endif

// A half was above its greatest, so nothing is to be written.
#define IS_REFUSED(work) (work)[3]
