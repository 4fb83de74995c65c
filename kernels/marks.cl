// Finds the keys that stand in some relation to the one before. A group takes a chunk: first to
// count its marks, and again, when the host has summed those, to list them.
#include "any_key.cl"
#include "group.cl"

#define ITEMS 8
#define TILE (ITEMS * THREADS)

// The values of Relation in src/engine/jobs/search.h.
#define DIFFERS 0
#define REPEATS 1
#define DESCENDS 2

typedef struct {
  Coding coding, minor_coding;
  long count, length;
  long chunk;  // a multiple of TILE
  long relation;
} Marking;

#define MARK_PARAMETERS SPAN(const uchar, keys), SPAN(const uchar, minor), Marking job
#define MARKS_FROM(first) marks_from(keys, keys_offset, minor, minor_offset, job, first)

// A bit for each of ITEMS keys.
INLINE uint marks_from(MARK_PARAMETERS, long first) {
  if (first >= job.count) return 0;
  uint marks = 0;
  ulong last = 0, last_minor = 0;
  UNROLL for (int j = -1; j < ITEMS; ++j) {
    const long i = first + j, at = clamp(i, 0L, job.count - 1);
    const ulong code = code_at(keys, job.coding, keys_offset + at);
    const ulong minor_code = minor ? code_at(minor, job.minor_coding, minor_offset + at) : 0;
    const bool repeats = i > 0 && code == last && minor_code == last_minor;
    const bool is_marked = job.relation == DESCENDS ? code < last && i % job.length != 0
                                                    : repeats == (job.relation == REPEATS);
    if (j >= 0 && i < job.count && is_marked) marks |= 1 << j;
    last = code;
    last_minor = minor_code;
  }
  return marks;
}

KERNEL count_marks(global long* counts, MARK_PARAMETERS) {
  local uint total;
  if (THREAD == 0) total = 0;
  LOCAL_BARRIER();
  uint count = 0;
  for (long i = THREAD * ITEMS; i < job.chunk; i += TILE) {
    count += popcount(MARKS_FROM(GROUP * job.chunk + i));
  }
  group_add(&total, count);
  LOCAL_BARRIER();
  if (THREAD == 0) counts[GROUP] = total;
}

// `positions` gets the marks and then the number of keys. Unless it is null, `runs` gets for each
// key the number of the last mark up to it.
KERNEL list_marks(INDICES(positions), INDICES(runs), const global long* earlier, MARK_PARAMETERS) {
  local Scan scan;
  long listed = earlier[GROUP], done = 0;
  do {
    const long first = GROUP * job.chunk + done + THREAD * ITEMS;
    const uint marks = MARKS_FROM(first);
    uint total;
    long place = listed + group_exclusive_sum(&scan, popcount(marks), &total);
    UNROLL for (uint j = 0; j < ITEMS; ++j) {
      if (marks >> j & 1) SET_INDEX(positions, place++, first + j);
      if (runs && first + j < job.count) SET_INDEX(runs, first + j, place - 1);
      if (first + j == job.count - 1) SET_INDEX(positions, place, job.count);
    }
    listed += total;
    LOCAL_BARRIER();
  } while ((done += TILE) < job.chunk);
}
