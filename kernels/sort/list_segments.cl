// Classes segments by length. A short one goes on a list, grouped by the log2 of its padded length.
// A long one goes in the table of its tier, at its start over the tier's least length, where no
// other can be. Wrong offsets list nothing, so nothing later needs to distrust a segment.
#include "common/indices.cl"
#include "sort/segment_classes.cl"

#define NO_CLASS (CLASSES + TIERS)

// A short segment's class, or CLASSES plus a long one's tier.
INLINE uint class_of(SegmentListing listing, uint length) {
  uint found = length == 0 ? NO_CLASS : ceil_log2(length);
  UNROLL for (uint tier = 0; tier < TIERS; ++tier) {
    if (length > listing.above[tier]) found = CLASSES + tier;
  }
  return found;
}

// `histogram` starts as 0.
KERNEL count_segments(global SizeHistogram* histogram, INDICES(offsets), SegmentListing listing) {
  local uint counts[CLASSES];
  FOR_GROUP (c, CLASSES) counts[c] = 0;
  LOCAL_BARRIER();
  FOR_EACH_ELEMENT (i, listing.segments + 1) {
    const ulong end = INDEX_AT(offsets, i), start = i == 0 ? end : INDEX_AT(offsets, i - 1);
    const uint found = class_of(listing, end - start);
    if (end > listing.elements || start > end) {
      atomic_or(&histogram->is_wrong, 1);
    } else if (found < CLASSES) {
      atomic_inc(&counts[found]);
    } else if (found != NO_CLASS) {
      atomic_max(&histogram->longest[found - CLASSES], end - start);
    }
  }
  LOCAL_BARRIER();
  FOR_GROUP (c, CLASSES) {
    if (counts[c] != 0) atomic_add(&histogram->counts[c], counts[c]);
  }
}

// `tables` starts as 0.
KERNEL list_segments(global SizeHistogram* histogram, global uint2* lines, global uint2* tables,
                     INDICES(offsets), SegmentListing listing) {
  local uint places[CLASSES];
  const long segments = histogram->is_wrong ? 0 : listing.segments;
  FOR_GROUP (c, CLASSES) places[c] = 0;
  LOCAL_BARRIER();
  uint2 line[ELEMENTS_PER_THREAD];
  uint rank[ELEMENTS_PER_THREAD];
  FOR_EACH_ELEMENT (i, segments) {
    line[k].x = INDEX_AT(offsets, i);
    line[k].y = INDEX_AT(offsets, i + 1) - line[k].x;
    const uint found = class_of(listing, line[k].y);
    if (found < CLASSES) rank[k] = atomic_inc(&places[found]);
    UNROLL for (uint tier = 0; tier < TIERS; ++tier) {
      if (found != CLASSES + tier) continue;
      tables[listing.tables[tier] + line[k].x / listing.above[tier]] = line[k];
    }
  }
  LOCAL_BARRIER();
  FOR_GROUP (c, CLASSES) {
    if (places[c] != 0)
      places[c] = first_of_class(histogram, c) + atomic_add(&histogram->listed[c], places[c]);
  }
  LOCAL_BARRIER();
  FOR_EACH_ELEMENT (i, segments) {
    const uint found = class_of(listing, line[k].y);
    if (found < CLASSES) lines[places[found] + rank[k]] = line[k];
  }
}

// Copies the bytes that lie before the first segment and after the last.
KERNEL copy_outside(SPAN(uchar, to), SPAN(const uchar, from), INDICES(offsets),
                    SegmentListing listing, long element_bytes) {
  const long size = listing.elements * element_bytes;
  const long head = min(INDEX_AT(offsets, 0), (ulong)listing.elements) * element_bytes;
  const long tail =
      min(INDEX_AT(offsets, listing.segments), (ulong)listing.elements) * element_bytes;
  to += to_offset * element_bytes;
  from += from_offset * element_bytes;
  for (long i = GLOBAL_THREAD; i < head; i += GLOBAL_THREADS) to[i] = from[i];
  for (long i = max(head, tail) + GLOBAL_THREAD; i < size; i += GLOBAL_THREADS) to[i] = from[i];
}
