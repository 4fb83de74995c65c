// What the planners share: a line's sample, and the ramp that may save sorting it.
#pragma once

#include "common/group_bounds.cl"
#include "common/sample.cl"
#include "sort/device_count.cl"
#include "sort/sample_sort/packed_pair.cl"

// Samples are taken this many at a time, so that their reads overlap.
#define BATCH 8

// The k-th word of a line's sample, and its position. The sample ends with enough zeros and NaNs to
// fill a whole step each, which makes sure that they become splitters.
INLINE Word draw(SortParams job, const global Given* keys, const global uint* lows, Segment line,
                 uint k, uint step, uint* position) {
  const uint drawn = (line.fan - (SETS_ASIDE ? ASIDE_KINDS : 0)) * step - 1;
  const uint i = *position = sample_position(job.seed, min(k, drawn - 1), drawn, line.size);
  const Word word = encode(job.order, PACKED_PAIR ? pack_pair(job, keys[i], lows[i]) : keys[i]);
  if (!SETS_ASIDE || k < drawn) return word;
  return k < drawn + step ? ORDERED_ZERO : (Key)job.order.ordered_nan;
}

INLINE uint size_of_line(SortParams job, uint count) {
  const bool is_left = count < job.least_count || (count > job.length && job.leaves_more);
  return is_left ? 0 : min(count, job.length);
}
#define SIZE_OF_LINE size_of_line(job, COUNTED(job.length + 1))

// A line that a count has cut short needs no more buckets than the last level would give it.
INLINE uint fan_of_line(SortParams job, Level level, uint size) {
  if (job.counted_bucket == 0) return level.fan;
  return min(size / job.counted_bucket + 1 + (SETS_ASIDE ? ASIDE_KINDS : 0), level.fan);
}

// One thread calls it for each line.
INLINE void begin_line(global uint* work, SortParams job, Level level, uint index, Segment line) {
  global Counters* counters = COUNTERS(work);
  if (index == 0)
    counters->fills = counters->overflows = counters->is_refused = counters->has_negative_zero = 0;
  for (uint kind = 0; kind < ASIDE_KINDS; ++kind) aside_starts_of(work, job, index)[kind] = NOWHERE;
  *segment_at(work, level, index) = line;
}

// A ramp is spread over the sample's range. If that leaves no bucket far above the mean, the sample
// need not be sorted, and words find their buckets with no search.
typedef struct {
  Bounds bounds;
  uint counts[MAX_FAN];
  uint is_uneven;
} Trial;

// A barrier follows.
INLINE void clear_trial(local Trial* s, uint fan) {
  FOR_GROUP (b, fan) s->counts[b] = 0;
  if (THREAD == 0) {
    clear_bounds(&s->bounds);
    s->is_uneven = 0;
  }
}

// Each thread brings the bounds of its share of the `count` words.
INLINE void spread_ramp(local Trial* s, Segment* segment, Word least, Word greatest, uint count) {
  find_bounds(&s->bounds, least, greatest, sizeof(Word) == 8);
  least = joined(s->bounds.least);
  greatest = joined(s->bounds.greatest);
  // Margins of about four of the sample's gaps leave few words outside the bounds.
  const Word margin = (greatest - least) >> ceil_log2(count / 4 + 1);
  segment->high = add_sat(greatest, margin);
  segment->ramp = make_ramp(sub_sat(least, margin), segment->high, segment->fan);
}

INLINE void count_on_ramp(local Trial* s, Ramp ramp, Word word) {
  atomic_inc(&s->counts[ramp_cell(ramp, word)]);
}

// Sets `is_uneven` once all words are counted, with a mean of `step` to a bucket.
INLINE void judge_ramp(local Trial* s, uint fan, uint step) {
  LOCAL_BARRIER();
  FOR_GROUP (b, fan) {
    if (s->counts[b] > step * 15 / 8) atomic_or(&s->is_uneven, 1);
  }
  LOCAL_BARRIER();
}

// The greatest word of a bucket on the segment's ramp.
INLINE Word ramp_splitter(Segment segment, uint bucket) {
  const Word low = segment.ramp.low, high = segment.high;
  const Word steps = CEIL_DIV((bucket + 1) << RAMP_POINT, segment.ramp.scale);
  return steps > (high - low) >> segment.ramp.shift ? high
                                                    : low + (steps << segment.ramp.shift) - 1;
}

// How to search splitters of which some are common words.
#define BY_SEARCH_WITH_TIES (STABLE ? BY_SEARCH_AND_POSITION : BY_SEARCH_AND_EQUALITY)
