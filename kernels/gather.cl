// Moves elements along the middle dim of dense [inner, length, outer] blocks, by indices.
//   Element  any type of the right size
#include "indices.cl"

typedef struct {
  long inner, picks, length;  // the indexed block has `length` where the other has `picks`
  long count;                 // of the other block's elements
  uint is_per_element;        // or an index serves a whole slice
  uint scatters;              // the target is the indexed block, not the source
} Gathering;

KERNEL gather(SPAN(Element, to), SPAN(const Element, from), INDICES(indices), Gathering job) {
  OPEN(to);
  OPEN(from);
  long far[ELEMENTS_PER_THREAD];
  FOR_EACH_ELEMENT (i, job.count) {
    const ulong slice = job.inner == 1 ? i : (ulong)i / job.inner;
    const ulong outer = slice < job.picks ? 0 : slice / job.picks;
    const ulong index = INDEX_AT(indices, job.is_per_element ? i : slice - outer * job.picks);
    far[k] = i + (outer * job.length + min(index, (ulong)job.length - 1) - slice) * job.inner;
  }
  Element held[ELEMENTS_PER_THREAD];
  FOR_EACH_ELEMENT (i, job.count) held[k] = from[job.scatters ? i : far[k]];
  FOR_EACH_ELEMENT (i, job.count) to[job.scatters ? far[k] : i] = held[k];
}
