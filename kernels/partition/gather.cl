// Finds where each word of a gathered stretch comes from, at two local reads a word. The stretch is
// in rows of 32. `heads` has a bit for each place where a run begins, and `shifts` holds, at each
// such place and at the start of each row, the distance from a place to its source.
#include "common.cl"

#define GATHER_ROWS(places) ((places) / 32)
#define GATHER_SHIFTS(places) ((places) / 32 * 33)  // padded against bank conflicts

// A run of `size` words from `source` lands at `place`, which may be before the stretch or after
// it. `heads` starts out zero.
INLINE void mark_run(local uint* heads, local uint* shifts, uint places, int place, uint size,
                     uint source) {
  const int begin = max(place, 0), end = min(place + (int)size, (int)places);
  if (begin >= end) return;
  const uint shift = source - place;
  atomic_or(&heads[begin / 32], 1u << begin % 32);
  shifts[begin + begin / 32] = shift;
  NO_UNROLL for (uint row = begin / 32 + 1; row * 32 < end; ++row) shifts[row * 33] = shift;
}

INLINE uint source_of(const local uint* heads, const local uint* shifts, uint row, uint column) {
  const uint head = 31 - clz((heads[row] & (0xFFFFFFFFu >> (31 - column))) | 1);
  return shifts[row * 33 + head] + row * 32 + column;
}

// The same for place base + step, where `step` is a constant. With whole rows to a step, the column
// is the same for all steps and most of the arithmetic folds away.
#define SOURCE_OF(heads, shifts, base, step)                                     \
  ((step) % 32 == 0 ? source_of(heads, shifts, (base) / 32 + (step) / 32, (base) % 32) \
                    : source_of(heads, shifts, ((base) + (step)) / 32, ((base) + (step)) % 32))
