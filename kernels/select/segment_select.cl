// Selects windows from segments. An item is a key's ordered bits and its position, so no two tie.
// In a short segment each item counts those before it. The long ones are cut into tiles, and all of
// them take a radix select together, a digit at a time.
#include "common/any_key.cl"
#include "shared/segment_select.h"

#define DIGITS (1 << SEGMENT_DIGIT_BITS)
#define KEY_AT(i) ordered_at(keys, job.format, keys_offset + (i))
#define FIRST_OF(task) (firsts ? firsts[task] : 0)

INLINE bool is_before(ulong a, uint a_position, ulong b, uint b_position) {
  return a < b || (a == b && a_position < b_position);
}

INLINE bool is_within(LongSegment s, ulong ordered, uint position) {
  return !is_before(ordered, position, s.low, s.low_position) &&
         !is_before(s.high, s.high_position, ordered, position);
}

// A thread to a key.
KERNEL select_in_short_segments(INDICES(found), SPAN(const uchar, keys), INDICES(offsets),
                                const global long* firsts, SegmentWindows job) {
  const long i = GLOBAL_THREAD;
  if (i >= job.length) return;
  long segment = 0;
  for (long beyond = job.segments; beyond - segment > 1;) {
    const long middle = (segment + beyond) / 2;
    const bool is_later = INDEX_AT(offsets, middle) > i;
    beyond = is_later ? middle : beyond;
    segment = is_later ? segment : middle;
  }
  const long start = INDEX_AT(offsets, segment), end = INDEX_AT(offsets, segment + 1);
  if (start <= i && i < end && end - start <= SHORT_SEGMENT) {
    const ulong own = KEY_AT(i);
    const uint enough = firsts ? SHORT_SEGMENT : job.count;
    uint rank = 0;
    for (uint j = start; j < end && rank < enough; ++j) rank += is_before(KEY_AT(j), j, own, i);
    for (long task = segment * job.windows; task < (segment + 1) * job.windows; ++task) {
      const long first = FIRST_OF(task);
      if (first >= 0 && rank >= first && rank - first < job.count) {
        SET_INDEX(found, task * job.count + rank - first, i);
      }
    }
  }
}

KERNEL list_long_segments(global LongSegment* list, global uint* count, INDICES(offsets),
                          long segments) {
  const long segment = GLOBAL_THREAD;
  if (segment >= segments) return;
  const uint start = INDEX_AT(offsets, segment), length = INDEX_AT(offsets, segment + 1) - start;
  if (length > SHORT_SEGMENT) {
    const LongSegment listed = {segment, 0, 0, 0, 0, start, length, 0, 0};
    list[atomic_inc(count)] = listed;
  }
}

// Begins the search for one element of one window. Where that slot is unused, no item is within the
// bounds.
KERNEL start_search(global LongSegment* list, uint count, const global long* firsts,
                    SegmentWindows job, long window, uint element) {
  if (GLOBAL_THREAD >= count) return;
  global LongSegment* s = list + GLOBAL_THREAD;
  const long first = FIRST_OF(s->segment * job.windows + window);
  const bool is_used = first >= 0 && first + element < s->length;
  s->low = s->low_position = !is_used;
  s->high = is_used ? ULONG_MAX : 0;
  s->high_position = UINT_MAX;
  s->rank = first + element;
  s->is_done = !is_used;
}

// A group to a tile. The digit is of the ordered bits or, once those are known, of the position.
KERNEL count_segment_digits(global uint* counts, const global LongSegment* list,
                            const global SegmentTile* tiles, SPAN(const uchar, keys),
                            SegmentWindows job, uint in_key, uint shift) {
  local uint own[DIGITS];
  const SegmentTile tile = tiles[GROUP];
  const LongSegment s = list[tile.listed];
  FOR_GROUP (d, DIGITS) own[d] = 0;
  LOCAL_BARRIER();
  FOR_GROUP (j, s.is_done ? 0 : min(s.length - tile.first, (uint)SEGMENT_TILE)) {
    const uint position = tile.first + j;
    const ulong ordered = KEY_AT(s.start + position);
    if (is_within(s, ordered, position)) {
      atomic_inc(&own[((in_key ? ordered : position) >> shift) % DIGITS]);
    }
  }
  LOCAL_BARRIER();
  FOR_GROUP (d, DIGITS) {
    if (own[d] != 0) atomic_add(&counts[(ulong)tile.listed * DIGITS + d], own[d]);
  }
}

// Narrows the bounds to the digit that holds the rank, and clears the counts. The search ends when
// one item is left or, for a prefix, when the wanted one is the last that is left.
KERNEL choose_segment_digits(global uint* counts, global LongSegment* list, uint count, uint in_key,
                             uint shift, uint is_prefix) {
  if (GLOBAL_THREAD >= count) return;
  global LongSegment* s = list + GLOBAL_THREAD;
  global uint* own = counts + GLOBAL_THREAD * DIGITS;
  uint rank = s->rank, digit = 0, left = 0;
  for (uint d = 0; d < (s->is_done ? 0 : DIGITS); ++d) {
    const uint items = own[d];
    own[d] = 0;
    if (left == 0) {
      digit = d;
      left = rank < items ? items : 0;
      rank -= rank < items ? 0 : items;
    }
  }
  if (left != 0) {
    const ulong chosen = (ulong)digit << shift, undecided = (1UL << shift) - 1;
    if (in_key) {
      s->low |= chosen;
      s->high = s->low | undecided;
    } else {
      s->low_position |= chosen;
      s->high_position = s->low_position | undecided;
    }
    s->rank = rank;
    s->is_done = is_prefix ? rank == left - 1 : left == 1;
  }
}

// For a prefix, it lists each segment's `winners` in any order. If those are null, it writes the
// one item that is left to the slot with this number in its segment.
KERNEL collect_from_segments(INDICES(found), global uint* winners, global uint* won,
                             const global LongSegment* list, const global SegmentTile* tiles,
                             SPAN(const uchar, keys), SegmentWindows job, long slot) {
  const SegmentTile tile = tiles[GROUP];
  LongSegment s = list[tile.listed];
  if (winners) s.low = s.low_position = 0;
  FOR_GROUP (j, min(s.length - tile.first, (uint)SEGMENT_TILE)) {
    const uint i = s.start + tile.first + j;
    if (!is_within(s, KEY_AT(i), tile.first + j)) continue;
    if (winners) {
      winners[tile.listed * job.count + atomic_inc(&won[tile.listed])] = i;
    } else {
      SET_INDEX(found, s.segment * job.windows * job.count + slot, i);
    }
  }
}

// A thread to a winner.
KERNEL rank_segment_winners(INDICES(found), const global uint* winners,
                            const global LongSegment* list, uint count, SPAN(const uchar, keys),
                            SegmentWindows job) {
  const long listed = GLOBAL_THREAD / job.count;
  if (listed >= count) return;
  const uint i = winners[GLOBAL_THREAD];
  const ulong own = KEY_AT(i);
  uint rank = 0;
  for (long j = listed * job.count; j < (listed + 1) * job.count; ++j) {
    rank += is_before(KEY_AT(winners[j]), winners[j], own, i);
  }
  SET_INDEX(found, list[listed].segment * job.count + rank, i);
}

// A thread to a slot. `found` has a position for each slot or, if it `has_all`, for each rank.
KERNEL take_segment_windows(SPAN(uchar, values_out), INDICES(positions_out),
                            SPAN(const uchar, values), INDICES(found), uint has_all,
                            INDICES(offsets), const global long* firsts, SegmentWindows job) {
  const long slot = GLOBAL_THREAD, task = slot / job.count, segment = task / job.windows;
  if (segment >= job.segments) return;
  const long first = FIRST_OF(task), place = INDEX_AT(offsets, segment) + first + slot % job.count;
  const bool is_used = first >= 0 && place < INDEX_AT(offsets, segment + 1);
  const long position = is_used ? INDEX_AT(found, has_all ? place : slot) : -1;
  if (values_out) {
    store_integer(values_out, job.format.bytes, values_out_offset + slot,
                  is_used ? load_integer(values, job.format.bytes, values_offset + position) : 0);
  }
  if (positions_out) SET_INDEX(positions_out, slot, position);
}
