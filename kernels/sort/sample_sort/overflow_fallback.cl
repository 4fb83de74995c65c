// Sorts the buckets that were too large for the bucket sort, whatever their size. Splitters come
// from a random sample, so on any input these are few and little above the capacity. A group
// gathers one into its place in the output, sorts chunks of it on chip and merges them by the
// bitonic network.
//   SLOTS  a power of two here
#include "common/group.cl"
#include "common/merge.cl"
#include "sort/sample_sort/fill.cl"

typedef struct {
  Slots slots;
  Scan scan;
} Fallback;

INLINE void gather_runs(local Fallback* s, global Word* bucket, const global Word* tiles,
                        const global uint* runs, uint step, uint count) {
  uint size = 0, first = 0;
  do {
    const uint r = first + THREAD, run = r < count ? runs[r * step] : 0;
    uint total;
    const uint place = size + group_exclusive_sum(&s->scan, run_size(run), &total);
    for (uint done = 0; done < run_size(run); done += RUN) {
      Word word[RUN];
      UNROLL for (uint j = 0; j < RUN; ++j) {
        if (done + j < run_size(run)) word[j] = tiles[r * TILE + run_begin(run) + done + j];
      }
      UNROLL for (uint j = 0; j < RUN; ++j) {
        if (done + j < run_size(run)) bucket[place + done + j] = word[j];
      }
    }
    size += total;
    GLOBAL_BARRIER();
  } while ((first += THREADS) < count);
}

// Sorts each chunk. That also completes a merge whose steps across chunks are done.
INLINE void sort_chunks(local Fallback* s, global Word* bucket, uint size) {
  uint first = 0;
  do {
    const uint count = min(size - first, (uint)SLOTS);
    for (uint i = THREAD; i < count; i += THREADS) s->slots.words[PADDED(i)] = bucket[first + i];
    pad_slots(&s->slots, count);
    LOCAL_BARRIER();
    merge_sort(&s->slots, count);
    for (uint i = THREAD; i < count; i += THREADS) bucket[first + i] = s->slots.words[PADDED(i)];
    GLOBAL_BARRIER();
  } while ((first += SLOTS) < size);
}

// The steps of the merge of sorted lengths that compare words in different chunks.
INLINE void merge_across_chunks(global Word* bucket, uint size, uint length) {
  for (uint gap = length; gap >= SLOTS; gap /= 2) {
    FOR_GROUP (i, size) {
      const uint other = gap == length ? i ^ (2 * length - 1) : i ^ gap;
      if (other < i || other >= size) continue;
      const Word a = bucket[i], b = bucket[other];
      bucket[i] = min(a, b);
      bucket[other] = max(a, b);
    }
    GLOBAL_BARRIER();
  }
}

// It also does the fills, which saves a launch.
KERNEL sort_overflows(global uint* work, SortParams job, Level level, SPAN(Key, keys_out),
                      SPAN(const Word, words), SPAN(const Word, saved)) {
  local Fallback s;
  OPEN(words);
  OPEN(keys_out);
  fill_equals(work, job, keys_out, saved + saved_offset);
  for (uint o = GROUP; o < COUNTERS(work)->overflows; o += GROUPS) {
    const Overflow overflow = ((const global Overflow*)(work + job.overflows))[o];
    const Segment segment = *segment_at(work, level, overflow.segment);
    global Word* bucket = keys_out + overflow.start;
    gather_runs(
        &s, bucket, words + segment.start,
        work + level.runs + first_run_of(level, segment.start, overflow.segment, overflow.bucket),
        level.tile_step, CEIL_DIV(segment.size, TILE));
    ulong sorted = SLOTS / 2;
    do {
      merge_across_chunks(bucket, overflow.size, sorted);
      sort_chunks(&s, bucket, overflow.size);
    } while ((sorted *= 2) < overflow.size);
    FOR_GROUP (i, overflow.size) bucket[i] = decode(job.order, bucket[i]);
  }
}
