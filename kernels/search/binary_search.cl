// Insertion points in sorted lines. Whatever the order of the keys, every probe is within a line.
//   TOP  how many keys of the tree a group keeps on chip, a power of two
#include "common/indices.cl"
#include "common/key_order.cl"
#include "shared/search.h"

#define ITEMS QUERIES_PER_THREAD

#define EACH(k, items) UNROLL for (uint k = 0; k < (items); ++k)

INLINE bool goes_after(SearchParams job, Key ordered_query, Key ordered) {
  return job.is_upper ? ordered <= ordered_query : ordered < ordered_query;
}

// Moves each place past the keys that its query goes after, among the `length` keys from there.
INLINE void bisect(SearchParams job, const global Key* keys, long* place, const Key* ordered,
                   uint items, long length) {
  HIDDEN while (length > 0) {
    const long step = (length + 1) / 2;
    EACH (k, items) {
      if (goes_after(job, ordered[k], encode(job.order, keys[place[k] + step - 1]))) {
        place[k] += step;
      }
    }
    length /= 2;
  }
}

// For few queries to a line.
KERNEL search_lines(INDICES(positions), SPAN(const Key, keys), SPAN(const Key, queries),
                    SearchParams job) {
  const long i = GLOBAL_THREAD;
  if (i >= job.count) return;
  const long start = i / job.queries * job.length;
  const Key ordered = encode(job.order, queries[queries_offset + i]);
  long place = start;
  bisect(job, keys + keys_offset, &place, &ordered, 1, job.length);
  SET_INDEX(positions, i, place - start);
}

// Level 0 is the line itself. The others lie end to end in `tree`, as ordered bits.
INLINE long level_start(SearchParams job, uint level) {
  long start = 0;
  NO_UNROLL for (uint l = 1; l < level; ++l) start += job.length >> LOG_NODE * l;
  return start;
}

KERNEL build_tree(global Key* tree, SPAN(const Key, keys), SearchParams job) {
  long end = (GLOBAL_THREAD + 1) << LOG_NODE, start = 0, size = job.length;
  if (end > size) return;
  const Key ordered = encode(job.order, keys[keys_offset + end - 1]);
  do {
    end >>= LOG_NODE;
    size >>= LOG_NODE;
    tree[start + end - 1] = ordered;
    start += size;
  } while (end % (1 << LOG_NODE) == 0);
}

// For many queries in one line. A group finds the stretch that its queries span, and keeps the
// lowest level of it that fits. So sorted queries never leave the chip, and random ones read one
// node of each lower level.
KERNEL search_tree(INDICES(positions), SPAN(const Key, keys), SPAN(const Key, queries),
                   const global Key* tree, SearchParams job) {
  local Key top[MAX(TOP + TOP / 32, 2 * THREADS)];
  local long ends[2];
  OPEN(keys);
  const long first = (long)GROUP * (ITEMS * THREADS) + THREAD;
  Key ordered[ITEMS], least = -1, greatest = 0;
  EACH (k, ITEMS) {
    ordered[k] =
        encode(job.order, queries[queries_offset + min(first + k * THREADS, job.count - 1)]);
    least = min(least, ordered[k]);
    greatest = max(greatest, ordered[k]);
  }
  top[THREAD] = least;
  top[THREADS + THREAD] = greatest;
  LOCAL_BARRIER();
  FOR_GROUP (end, 2) {
    Key bound = top[end * THREADS];
    UNROLL for (uint t = 1; t < THREADS; ++t) {
      const Key other = top[end * THREADS + t];
      bound = end ? max(bound, other) : min(bound, other);
    }
    long place = 0;
    bisect(job, keys, &place, &bound, 1, job.length);
    ends[end] = place;
  }
  LOCAL_BARRIER();

  const long low = ends[0], high = max(low, ends[1]);
  uint level = 0;
  HIDDEN while ((high >> LOG_NODE * level) - (low >> LOG_NODE * level) >= TOP)++ level;
  const long base = low >> LOG_NODE * level;
  const uint size = (high >> LOG_NODE * level) - base;
  const global Key* row = (level == 0 ? keys : tree + level_start(job, level)) + base;
#define TOP_AT(i) top[(i) + (i) / 32]
  for (uint i = THREAD; i < size; i += THREADS)
    TOP_AT(i) = level == 0 ? encode(job.order, row[i]) : row[i];
  LOCAL_BARRIER();

  uint within[ITEMS];
  EACH (k, ITEMS) within[k] = 0;
  NO_UNROLL for (uint length = size; length > 0; length /= 2) {
    const uint step = (length + 1) / 2;
    EACH (k, ITEMS) {
      if (goes_after(job, ordered[k], TOP_AT(within[k] + step - 1))) within[k] += step;
    }
  }
  long place[ITEMS];
  EACH (k, ITEMS) place[k] = base + within[k];
  HIDDEN while (level-- > 0) {
    row = level == 0 ? keys : tree + level_start(job, level);
    const long row_size = job.length >> LOG_NODE * level;
    EACH (k, ITEMS) place[k] <<= LOG_NODE;
    NO_UNROLL for (uint step = 1 << (LOG_NODE - 1); step > 0; step /= 2) {
      Key probe[ITEMS];
      EACH (k, ITEMS) probe[k] = row[min(place[k] + step, row_size) - 1];
      EACH (k, ITEMS) {
        const Key probed = level == 0 ? encode(job.order, probe[k]) : probe[k];
        if (place[k] + step <= row_size && goes_after(job, ordered[k], probed)) place[k] += step;
      }
    }
  }
  EACH (k, ITEMS) {
    if (first + k * THREADS < job.count) SET_INDEX(positions, first + k * THREADS, place[k]);
  }
}

// The bounds of the keys from 0 to job.count - 1, of which those above `greatest` are beyond the
// type. A group finds one more than it writes. Any of the tables may be null.
#define BOUNDS (BOUNDS_PER_THREAD * THREADS)

// Up to this many keys for each bound, reading them all is faster than reading some at random.
#define SWEPT_KEYS 128

// A distance from the group's first key. In a sweep it fits the low half.
typedef union {
  long whole;
  uint low_half;
} Bound;

KERNEL find_key_bounds(INDICES(lower), INDICES(upper), INDICES(counts), SPAN(const Key, keys),
                       SearchParams job, ulong greatest) {
  local Bound bounds[BOUNDS];
  local long ends[2];
  OPEN(keys);
  const long first = (long)GROUP * (BOUNDS - 1);
  FOR_GROUP (end, 2) {
    const ulong key = first + end * (BOUNDS - 1);
    const Key ordered = encode(job.order, key);
    long place = 0;
    bisect(job, keys, &place, &ordered, 1, job.length);
    ends[end] = key > greatest ? job.length : place;
  }
  LOCAL_BARRIER();
  const long low = ends[0], size = max(ends[1] - low, 0L);
  const bool sweeps = size <= SWEPT_KEYS * BOUNDS;
  ADVANCE(keys, low);

  Key ordered[BOUNDS_PER_THREAD];
  long place[BOUNDS_PER_THREAD];
  EACH (k, BOUNDS_PER_THREAD) {
    ordered[k] = encode(job.order, first + k * THREADS + THREAD);
    place[k] = 0;
  }
  bisect(job, keys, place, ordered, BOUNDS_PER_THREAD, sweeps ? 0 : size);
  EACH (k, BOUNDS_PER_THREAD) {
    const uint i = k * THREADS + THREAD;
    bounds[i].whole = sweeps || first + i > greatest ? size : place[k];
  }
  LOCAL_BARRIER();

  // Where a key differs from the one before, it is the bound of all that lie between. Only unsorted
  // keys give a bound several writers.
  const uint swept = sweeps ? size : 0;
  for (uint base = THREAD; base < swept; base += ITEMS * THREADS) {
    uint changes = base == 0;
    EACH (k, ITEMS) {
      const uint i = min(base + k * THREADS, swept - 1);
      changes |= (uint)(keys[i] != keys[sub_sat(i, 1u)] && i == base + k * THREADS) << k;
    }
    for (; changes != 0; changes &= changes - 1) {
      const uint i = base + (31 - clz(changes & -changes)) * THREADS;
      const Key from = i == 0 ? 0 : (Key)(keys[i - 1] - first + 1);
      const uint last = min((ulong)(Key)(keys[i] - first), BOUNDS - 1UL);
      NO_UNROLL for (ulong b = from; b <= last; ++b) atomic_min(&bounds[b].low_half, i);
    }
  }
  LOCAL_BARRIER();

  FOR_GROUP (i, min(job.count - first, BOUNDS - 1L)) {
    const long begin = bounds[i].whole, end = bounds[i + 1].whole;
    if (lower) SET_INDEX(lower, first + i, low + begin);
    if (upper) SET_INDEX(upper, first + i, low + end);
    if (counts) SET_INDEX(counts, first + i, end - begin);
  }
}
