// Sorts each bucket of the last level on chip, stably, with its payload. What it sorts are 32-bit
// proxies: a prefix of each key's distance from the bucket's least, above the key's slot. Where a
// prefix does not tell keys apart, the few that are then out of order are fixed up. If they are not
// few, and spreading the prefixes does not help, a radix sort takes over.
//   Word  uint, whatever the key
#include "common/group_bounds.cl"
#include "shared/payload.h"
#include "sort/sample_sort/bucket_runs.cl"
#include "sort/sample_sort/full_bins.cl"
#include "sort/sample_sort/packed_pair.cl"
#include "sort/sample_sort/slot_radix.cl"

#define HAS_VALUES (PAYLOAD != PAYLOAD_NONE)
#define PADDING WORD_MAX
#define CROWD (2 * RUN)  // more proxies in one bin are worth spreading
#define PLACES_TO_A_SLOT ((1u << (32 - SLOT_BITS)) / (SLOTS + 2))
// Keys of 32 bits are soon sorted by their digits.
#define SPREADS_CLUSTERS (sizeof(Key) == 8)

typedef struct {
  union {
    Key keys[SLOTS];
    Value values[HAS_VALUES ? SLOTS : 1];
  };
  union {
    Bins bins;
    DigitCounts digit_counts;
    uint flags[SLOTS / RUN];  // for each run, which slots tie with the next, and which exceed it
  };
  union {
    Slots proxies;
    uint shifts[GATHER_SHIFTS(SLOTS)];
  };
  Runs runs;
  Bounds bounds;
  uint varying[2];                           // in halves, as the bounds are
  uint crowd, is_unsorted, needs_every_bit;  // one more word here slows floats by 8% on an H100
} BucketSort;

typedef struct {
  Key least;
  uint shift;
  uint low_bit, end_bit;  // of those in which distances differ
  uint greatest_prefix;
  bool is_exact;  // no two different keys have one prefix
} Prefixes;

// Each thread brings its own bounds, and the bits in which its keys differ from the bucket's first.
INLINE Prefixes find_prefixes(local BucketSort* s, Key least, Key greatest, Key varying) {
  group_or(&s->varying[0], varying);
  if (sizeof(Key) == 8) group_or(&s->varying[1], (ulong)varying >> 32);
  find_bounds(&s->bounds, least, greatest, sizeof(Key) == 8);
  least = joined(s->bounds.least);

  // Rounded numbers share their low bits, and would crowd into a few bins if those counted.
  const Key range = joined(s->bounds.greatest) - least, bits = joined(s->varying);
  const int shared = bits == 0 ? 0 : KEY_BITS - 1 - clz((Key)(bits & -bits));
  const int needed = (int)(KEY_BITS - clz(range)) - (int)(32 - SLOT_BITS);
  const uint shift = max(shared, needed);
  const Prefixes prefixes = {least,          shift,           shared, KEY_BITS - clz(range),
                             range >> shift, needed <= shared};
  return prefixes;
}

// Bins are even in prefix times size plus slot, so equal keys spread out too. The last is for the
// padding.
INLINE local uint* bin_of(local BucketSort* s, uint proxy, uint size, uint scale) {
  const uint dense = proxy - (proxy >> SLOT_BITS) * ((1 << SLOT_BITS) - size);
  return s->bins.counts + (proxy == PADDING ? BINS - 1 : mul_hi(dense, scale));
}

INLINE uint scale_of(uint greatest_prefix, uint size) {
  // Intel's CPU runtime lacks convert_uint_sat in subgroups of 32.
  return (uint)min((BINS - 1) * 4.2945e9f / max((greatest_prefix + 1.0f) * size, 1.0f),
                   0x1.fffffep31f);
}

// A new prefix for a key, from the bins' first slots: the place it would take if the keys of each
// bin were evenly spread. It never falls as the key rises.
INLINE uint likely_place(local BucketSort* s, Key distance, Prefixes prefixes, uint size,
                         uint scale) {
  const uint stretched = (Key)(distance << (KEY_BITS - prefixes.end_bit)) >> (KEY_BITS - 32);
  const uint dense = (ulong)stretched * size >> SLOT_BITS;
  const uint bin = mul_hi(dense, scale);
  const uint first = s->bins.counts[bin], count = s->bins.counts[bin + 1] - first;
  return first * PLACES_TO_A_SLOT + mul_hi(dense * scale, count * PLACES_TO_A_SLOT);
}

// Keys in clusters, such as a number above a float, crowd a few bins. If so, this gives them new
// proxies. It counts the proxies again, and returns the scale of that count.
INLINE uint spread_clusters(local BucketSort* s, KeyOrder order, uint* proxy, uint size,
                            uint padded, Prefixes prefixes, uint scale) {
  const bool is_crowded = s->crowd > CROWD;
  FOR_EACH_BLOCK(first, is_crowded ? padded : 0) {
    FOR_EACH_ITEM (j, first) {
      const uint slot = FIRST_ITEM + STEP(j);
      const Key distance = encode(order, s->keys[slot]) - prefixes.least;
      const uint prefix = likely_place(s, distance, prefixes, size, scale);
      proxy[j] = slot < size ? (prefix << SLOT_BITS) + slot : PADDING;
    }
  }
  LOCAL_BARRIER();
  clear_bins(&s->bins);
  if (THREAD == 0) s->crowd = 0;
  if (is_crowded) scale = scale_of(size * PLACES_TO_A_SLOT, size);
  LOCAL_BARRIER();
  FOR_EACH_BLOCK(first, padded) {
    FOR_EACH_ITEM (j, first) atomic_inc(bin_of(s, proxy[j], size, scale));
  }
  LOCAL_BARRIER();
  return scale;
}

// Returns false, having done nothing, if prefixes are no good for these keys.
INLINE bool sort_proxies(local BucketSort* s, KeyOrder order, const Key* key, uint size,
                         uint padded, Prefixes prefixes) {
  uint scale = scale_of(prefixes.greatest_prefix, size);
  uint proxy[ITEMS];
  UNROLL for (uint j = 0; j < ITEMS; ++j) proxy[j] = 0;
  FOR_EACH_BLOCK(first, padded) {
    FOR_EACH_ITEM (j, first) {
      const uint prefix = (Key)(encode(order, key[j]) - prefixes.least) >> prefixes.shift;
      const uint slot = FIRST_ITEM + STEP(j);
      proxy[j] = slot < size ? (prefix << SLOT_BITS) + slot : PADDING;
      atomic_inc(bin_of(s, proxy[j], size, scale));
    }
  }
  LOCAL_BARRIER();
  scan_bins(&s->bins, &s->runs.scan, !prefixes.is_exact, &s->crowd);
  if (SPREADS_CLUSTERS && (ON_CPU || s->crowd > CROWD)) {
    scale = spread_clusters(s, order, proxy, size, padded, prefixes, scale);
    scan_bins(&s->bins, &s->runs.scan, !prefixes.is_exact, &s->crowd);
  }
  // The ties among more would seldom be fixed up.
  const bool gives_up = s->crowd > 2 * CROWD;
  FOR_EACH_BLOCK(first, gives_up ? 0 : padded) {
    uint slot[4];
    FOR_EACH_ITEM (j, first) slot[j % 4] = atomic_inc(bin_of(s, proxy[j], size, scale));
    FOR_EACH_ITEM (j, first) s->proxies.words[PADDED(slot[j % 4])] = proxy[j];
  }
  if (BLOCK < RUN) pad_slots(&s->proxies, padded);
  LOCAL_BARRIER();
  sort_nearly_sorted(&s->proxies, &s->is_unsorted, gives_up ? 0 : size);
  if (s->is_unsorted) sort_full_bins(&s->proxies, &s->bins, &s->is_unsorted, size);
  return !gives_up;
}

#define PROXY(i) s->proxies.words[PADDED(i)]
#define ORDERED(proxy) encode(order, s->keys[SLOT_OF(proxy)])

INLINE uint lowest_bit(ulong bits) { return 63 - clz(bits & -bits); }

INLINE void flag_ties(local BucketSort* s, KeyOrder order, uint size) {
  FOR_GROUP (r, CEIL_DIV(size, RUN)) {
    const local uint* run = &PROXY(r * RUN);
    uint ties = 0;
    UNROLL for (uint j = 0; j < RUN; ++j) {
      const uint next = j + 1 < RUN ? run[j + 1] : PROXY(min(r * RUN + RUN, size - 1));
      if ((run[j] ^ next) >> SLOT_BITS == 0) ties |= 1 << j;
    }
    ties &= (1 << min(size - 1 - r * RUN, (uint)RUN)) - 1;
    uint flags = ties;
    for (; ties != 0; ties &= ties - 1) {
      const uint j = lowest_bit(ties);
      if (ORDERED(run[j]) > ORDERED(PROXY(r * RUN + j + 1))) flags |= 1 << RUN << j;
    }
    s->flags[r] = flags;
  }
  LOCAL_BARRIER();
}

INLINE void insertion_sort(local BucketSort* s, KeyOrder order, uint begin, uint end) {
  for (uint i = begin + 1; i < end; ++i) {
    const uint proxy = PROXY(i);
    uint to = i;
    for (; to > begin && ORDERED(PROXY(to - 1)) > ORDERED(proxy); --to) PROXY(to) = PROXY(to - 1);
    PROXY(to) = proxy;
  }
}

// A stretch of one prefix is sorted by the thread that has its first pair out of order.
INLINE void fix_up_ties(local BucketSort* s, KeyOrder order, uint size) {
  flag_ties(s, order, size);
  FOR_GROUP (r, CEIL_DIV(size, RUN)) {
    const ulong own = s->flags[r];
    if (own >> RUN == 0) continue;
    const ulong before = r > 0 ? s->flags[r - 1] : 0;
    const ulong after = (r + 1) * RUN < size ? s->flags[r + 1] : 0;
    const ulong ties = (ushort)before | (own & 0xFFFF) << RUN | (after & 0xFFFF) << 2 * RUN;
    const uint wrong = before >> RUN | own >> RUN << RUN;
    for (uint rest = own >> RUN << RUN; rest != 0; rest &= rest - 1) {
      const uint j = lowest_bit(rest);
      const uint first = j - clz(~(ties << (64 - j))), last = j + lowest_bit(~(ties >> j));
      if (last - first >= RUN) {
        atomic_or(&s->needs_every_bit, 1);
        break;
      }
      if ((wrong & ((1u << j) - (1u << first))) != 0) continue;
      insertion_sort(s, order, r * RUN + first - RUN, r * RUN + last + 1 - RUN);
    }
  }
  LOCAL_BARRIER();
}

// The lowest bit that a radix sort needs. A bucket between two common keys holds nothing else, and
// the highest bit parts those.
INLINE uint lowest_needed_bit(local BucketSort* s, KeyOrder order, Prefixes prefixes, uint size) {
  const Key greatest = joined(s->bounds.greatest);
  bool has_others = false;
  FOR_GROUP (i, has_others ? 0 : size) {
    const Key ordered = encode(order, s->keys[i]);
    has_others = ordered != prefixes.least && ordered != greatest;
  }
  LOCAL_BARRIER();  // as the caller has just read the flag
  group_or(&s->needs_every_bit, has_others);
  LOCAL_BARRIER();
  return s->needs_every_bit ? prefixes.low_bit : sub_sat(prefixes.end_bit, 1u);
}

INLINE void put(SortParams job, global Given* keys_out, global uint* lows, global Value* values_out,
                uint i, Key key, Value value) {
  keys_out[i] = PACKED_PAIR ? high_part(job, key) : key;
  if (PACKED_PAIR) lows[i] = low_part(job, key);
  if (HAS_VALUES) values_out[i] = value;
}

// Sorts a bucket whose runs are marked. A size of 0 does nothing.
INLINE void sort_bucket(local BucketSort* s, SortParams job, global Given* keys_out,
                        global uint* lows, global Value* values_out, const global Key* keys,
                        const global Value* values, uint size, uint skew) {
  const KeyOrder order = job.order;
  // The last block is filled up with copies of the first item.
  uint padded = CEIL_DIV(size, BLOCK) * BLOCK;
  const uint first_source = size != 0 ? s->shifts[0] : 0;
  Key key[ITEMS];
  Value value[ITEMS];
  UNROLL for (uint j = 0; j < ITEMS; ++j) key[j] = 0, value[j] = 0;
  // Encoding it at once would make the other reads wait for this one.
  const Key first_key = size != 0 ? keys[GUARDED(first_source)] : 0;
  FOR_EACH_BLOCK(first, padded) {
    FOR_EACH_ITEM (j, first) {
      const uint found = source_of(s->runs.heads, s->shifts, FIRST_ITEM, STEP(j));
      const uint source = FIRST_ITEM + STEP(j) < size ? found : first_source;
      key[j] = keys[source];
      if (HAS_VALUES) value[j] = values[source];
    }
  }
  const Key reference = encode(order, first_key);
  Key least = reference, greatest = reference, varying = 0;
  FOR_EACH_BLOCK(first, padded) {
    FOR_EACH_ITEM (j, first) {
      const Key ordered = encode(order, key[j]);
      least = min(least, ordered);
      greatest = max(greatest, ordered);
      varying |= ordered ^ reference;
      s->keys[FIRST_ITEM + STEP(j)] = key[j];
    }
  }
  const Prefixes prefixes = find_prefixes(s, least, greatest, varying);

  // Equal keys are in order already, and leave nothing for the steps below.
  const bool are_equal = prefixes.end_bit == 0;
  FOR_EACH_BLOCK(first, are_equal ? padded : 0) {
    FOR_EACH_ITEM (j, first) {
      const uint i = FIRST_ITEM + STEP(j);
      if (i < size) put(job, keys_out, lows, values_out, i, key[j], value[j]);
    }
  }
  if (!ON_CPU && are_equal) {
    LOCAL_BARRIER();
    return;
  }
  if (are_equal) size = padded = 0;

  // One pass of the radix sort costs less than the bins. Floats seldom differ in so few bits, and
  // have no registers to spare for the branch. PoCL compiles far sooner if no barrier is skipped.
  const bool has_one_digit =
      FLOAT_KEYS != 1 && size != 0 && prefixes.end_bit <= prefixes.low_bit + DIGIT_BITS;
  bool by_prefixes = false;
  if (ON_CPU || !has_one_digit) {
    by_prefixes = sort_proxies(s, order, key, size, padded, prefixes) && !has_one_digit;
  }
  const bool fixes_up = by_prefixes && !prefixes.is_exact;
  if (ON_CPU || fixes_up) fix_up_ties(s, order, fixes_up ? size : 0);
  if (!by_prefixes || s->needs_every_bit) {
    uint low_bit = prefixes.low_bit;
    if (ON_CPU || !has_one_digit) low_bit = lowest_needed_bit(s, order, prefixes, size);
    sort_slots_by_digits(&s->proxies, &s->digit_counts, &s->runs.scan, order, s->keys,
                         prefixes.least, low_bit, prefixes.end_bit, size);
  }

#define KEY s->keys[SLOT_OF(word)]
  STORE_SLOTS(Given, keys_out, s->proxies, size, skew, PACKED_PAIR ? high_part(job, KEY) : KEY);
  if (PACKED_PAIR) STORE_SLOTS(uint, lows, s->proxies, size, skew, low_part(job, KEY));
  LOCAL_BARRIER();
#if HAS_VALUES
  FOR_EACH_BLOCK(first, padded) {
    FOR_EACH_ITEM (j, first) s->values[FIRST_ITEM + STEP(j)] = value[j];
  }
  LOCAL_BARRIER();
  STORE_SLOTS(Value, values_out, s->proxies, size, skew, s->values[SLOT_OF(word)]);
  LOCAL_BARRIER();
#endif
}

// Writes one of `shares` of a segment of equal keys, which the split has left in order.
INLINE void copy_equals(SortParams job, Segment segment, uint share, uint shares,
                        global Given* keys_out, global uint* lows, global Value* values_out,
                        const global Key* keys, const global Value* values) {
  const bool reads_keys = is_ambiguous(job.order, segment.high);
  const uint end = segment.start + segment.size;
  NO_UNROLL for (long first = (segment.start & -SUBGROUP_SIZE) + share * SLOTS + THREAD;
                 first < end; first += shares * SLOTS) {
    Key key[ITEMS];
    Value value[ITEMS];
    UNROLL for (uint j = 0; j < ITEMS; ++j) {
      const uint i = clamp((uint)first + j * THREADS, segment.start, end - 1);
      key[j] = reads_keys ? keys[i] : decode(job.order, segment.high);
      if (HAS_VALUES) value[j] = values[i];
    }
    UNROLL for (uint j = 0; j < ITEMS; ++j) {
      const uint i = first + j * THREADS;
      if (i - segment.start < segment.size)
        put(job, keys_out, lows, values_out, i, key[j], value[j]);
    }
  }
}

KERNEL sort_buckets(global uint* work, SortParams job, Level level, SPAN(Given, keys_out),
                    SPAN(Value, values_out), SPAN(const Key, keys), SPAN(const Value, values),
                    LOWS) {
  local BucketSort s;
  OPEN(keys);
  OPEN(values);
  uint index = GROUP / level.groups, bucket = GROUP % level.groups;
  if (level.is_ragged) {
    const bool is_listed = GROUP < COUNTERS(work)->tiles;
    index = is_listed ? tiles_of(work, level)[GROUP].segment : 0;
    bucket = is_listed ? tiles_of(work, level)[GROUP].index : NOWHERE;
  }
  if (PACKED_PAIR && COUNTERS(work)->is_refused) bucket = NOWHERE;
  const Segment segment = *segment_at(work, level, index);
  const uint groups = level.is_ragged ? CEIL_DIV(segment.size, TILE) : level.groups;
  if (segment.method == AS_IT_IS && bucket != NOWHERE) {
    copy_equals(job, segment, bucket, groups, keys_out + keys_out_offset, lows + lows_offset,
                values_out + values_out_offset, keys, values);
  }
  if (bucket >= segment.fan) return;

  // Each bucket's runs are read while the one before it is sorted.
  uint next_run = run_at(column_of(work, level, segment, index, bucket), THREAD);
  do {
    clear_bins(&s.bins);
    if (THREAD == 0) {
      clear_bounds(&s.bounds);
      s.varying[0] = s.varying[1] = 0;
      s.crowd = s.is_unsorted = s.needs_every_bit = 0;
    }
    const uint size = mark_runs(&s.runs, s.shifts, column_of(work, level, segment, index, bucket),
                                next_run, 0, SLOTS, 0);
    next_run = run_at(column_of(work, level, segment, index, bucket + groups), THREAD);
    const uint start = segment.start + s.runs.before;
    sort_bucket(&s, job, keys_out + keys_out_offset + start, lows + lows_offset + start,
                values_out + values_out_offset + start, keys, values, size <= SLOTS ? size : 0,
                (uint)(keys_out_offset + start) % SUBGROUP_SIZE);
    if (size > SLOTS) report_overflow(work, job, (Overflow){index, bucket, start, size});
  } while ((bucket += groups) < segment.fan);
}
