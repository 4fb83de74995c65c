// Chooses how to split each segment, from a sample that one group draws and sorts.
// If STABLE, each sample is tagged with its number, which rises with its position.
#pragma once

#include "common/merge.cl"
#include "sort/sample_sort/planning.cl"

typedef struct {
  union {
    Slots sample;
    uint run_sizes[PADDED(SLOTS)];
  };
  Trial trial;
  Scan scan;
  uint before, has_ties;
} Plan;

// Every `oversampling`-th word of the sorted sample becomes a splitter.
INLINE uint oversampling_for(SortParams job, uint fan) {
  return min(job.oversampling, SLOTS / fan);
}
INLINE uint sample_size(SortParams job, uint fan) { return fan * oversampling_for(job, fan) - 1; }

#define SAMPLE(i) s->sample.words[PADDED(i)]

INLINE void set_sample(local Plan* s, uint k, Word word) {
  SAMPLE(k) = word;
#if STABLE
  s->sample.tags[PADDED(k)] = k;
#endif
}

INLINE void try_ramp(local Plan* s, SortParams job, Segment* segment) {
  const uint count = sample_size(job, segment->fan);
  clear_trial(&s->trial, segment->fan);
  if (THREAD == 0) s->has_ties = 0;
  LOCAL_BARRIER();
  Word least = WORD_MAX, greatest = 0;
  FOR_GROUP (i, count) {
    least = min(least, SAMPLE(i));
    greatest = max(greatest, SAMPLE(i));
  }
  spread_ramp(&s->trial, segment, least, greatest, count);
  FOR_GROUP (i, count) count_on_ramp(&s->trial, segment->ramp, SAMPLE(i));
  judge_ramp(&s->trial, segment->fan, oversampling_for(job, segment->fan));
}

// Completes the segment from its sample, and publishes it.
INLINE void choose_buckets(local Plan* s, global uint* work, SortParams job, Level level,
                           Segment segment, bool needs_equality) {
  const uint fan = segment.fan, step = oversampling_for(job, fan), count = sample_size(job, fan);
  pad_slots(&s->sample, count);
  try_ramp(s, job, &segment);
  const bool searches = s->trial.is_uneven || needs_equality;
  merge_sort(&s->sample, searches ? count : 0);
  FOR_GROUP (b, fan) {
    Word splitter = WORD_MAX;
    uint position = STABLE ? NOWHERE : 0;
    if (b + 1 < fan && searches) {
      const uint i = (b + 1) * step - 1;
      splitter = SAMPLE(i);
      if (splitter == SAMPLE(i - 1) || splitter == SAMPLE(i + 1)) {
        atomic_or(&s->has_ties, 1);
#if STABLE
        position = sample_position(job.seed, s->sample.tags[PADDED(i)], count, segment.size);
#endif
      }
    } else if (b + 1 < fan) {
      splitter = ramp_splitter(segment, b);
    }
    splitters_of(work, level, GROUP)[b] = splitter;
    equals_of(work, level, GROUP)[b] = position;
  }
  LOCAL_BARRIER();
  segment.method = searches ? BY_SEARCH : BY_RAMP;
  if (needs_equality || s->has_ties) segment.method = BY_SEARCH_WITH_TIES;
  if (THREAD == 0) *segment_at(work, level, GROUP) = segment;
}
