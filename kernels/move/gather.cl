// Moves elements along the middle dim of dense [inner, length, outer] blocks, by indices.
//   Element  any type of the right size
#include "common/indices.cl"
#include "shared/move.h"

// Unless `is_beyond` is null, it is set if an index is outside the line.
KERNEL gather(SPAN(Element, to), SPAN(const Element, from), INDICES(indices), GatherParams job,
              global uint* is_beyond) {
  OPEN(to);
  OPEN(from);
  long far[ELEMENTS_PER_THREAD];
  FOR_EACH_ELEMENT (i, job.count) {
    const ulong slice = job.inner == 1 ? i : (ulong)i / job.inner;
    const ulong outer = slice < job.picks ? 0 : slice / job.picks;
    const ulong index = INDEX_AT(indices, job.is_per_element ? i : slice - outer * job.picks);
    if (is_beyond && index >= job.length) atomic_or(is_beyond, 1);
    far[k] = i + (outer * job.length + min(index, (ulong)job.length - 1) - slice) * job.inner;
  }
  Element held[ELEMENTS_PER_THREAD];
  FOR_EACH_ELEMENT (i, job.count) held[k] = from[job.scatters ? i : far[k]];
  FOR_EACH_ELEMENT (i, job.count) to[job.scatters ? far[k] : i] = held[k];
}
