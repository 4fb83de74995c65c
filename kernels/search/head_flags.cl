// Flags the keys that stand in some relation to the key before them, such as the heads of runs. A
// group fills one tile of the bitmap, and sums it up for move/compact.cl.
#include "common/group.cl"
#include "common/key_order.cl"
#include "shared/compact.h"

#define FOR_EACH_KEY(j) UNROLL for (int j = 0; j < WORD_FLAGS; ++j)

#if SPLITS_VECTORS
typedef union {
#else
typedef struct {
#endif
  uint4 packs[sizeof(Key)];
  uint words[4 * sizeof(Key)];
  Key keys[WORD_FLAGS];
} Adjacent;

// The word of flags for the keys from `first`, which is before the end.
INLINE uint flags_from(HeadFlagParams job, const global Key* keys, long first) {
  const int held = min(job.count - first, (long)WORD_FLAGS);
  keys += first;
  Adjacent own;
  if (SPLITS_VECTORS && held == WORD_FLAGS && (size_t)keys % sizeof(uint4) == 0) {
    UNROLL for (uint p = 0; p < sizeof(Key); ++p) own.packs[p] = ((const global uint4*)keys)[p];
  } else {
    FOR_EACH_KEY(j) own.keys[j] = keys[min(j, held - 1)];
  }

  uint flags = 0;
  const uint present = (1u << held) - 1;
  if (SPLITS_VECTORS && job.relation == IS_SET && sizeof(Key) == 1) {
    // A sum sets the top bit of each byte that is not 0, and a product gathers those four.
    UNROLL for (uint w = 0; w < 4; ++w) {
      const uint tops = (((own.words[w] & 0x7F7F7F7F) + 0x7F7F7F7F) | own.words[w]) & 0x80808080;
      flags |= tops * 0x00204081 >> 28 << 4 * w;
    }
    return flags & present;
  }
  if (job.relation == IS_SET) {
    const Key magnitude = IS_FLOAT(job.order) ? KEY_SIGN - 1 : -1;
    FOR_EACH_KEY(j) flags |= (own.keys[j] & magnitude) != 0 ? 1 << j : 0;
    return flags & present;
  }

  Key ordered[WORD_FLAGS + 1];
  ordered[0] = encode(job.order, keys[first == 0 ? 0 : -1]);
  FOR_EACH_KEY(j) ordered[j + 1] = encode(job.order, own.keys[j]);
  if (job.relation != DESCENDS) {
    flags = first == 0;
    FOR_EACH_KEY(j) flags |= ordered[j + 1] != ordered[j] ? 1 << j : 0;
    return (job.relation == REPEATS ? ~flags : flags) & present;
  }

  FOR_EACH_KEY(j) flags |= ordered[j + 1] < ordered[j] ? 1 << j : 0;
  if (flags == 0) return 0;
  long line_start = (job.length - first % job.length) % job.length;
  for (; line_start < WORD_FLAGS; line_start += job.length) flags &= ~(1 << line_start);
  return flags & present;
}

KERNEL flag_heads(global ushort* bitmap, global uint* summaries, SPAN(const Key, keys),
                  HeadFlagParams job) {
  local uint tile_count, tile_first;
  OPEN(keys);
  if (THREAD == 0) tile_count = 0, tile_first = TILE_FLAGS;
  LOCAL_BARRIER();
  uint count = 0, least = ~0u;
  FOR_GROUP (w, TILE_WORDS) {
    const long word = (long)GROUP * TILE_WORDS + w, first = word * WORD_FLAGS;
    uint flags = first < job.count ? flags_from(job, keys, first) : 0;
    if (job.adds) flags |= bitmap[word];
    bitmap[word] = flags;
    count += popcount(flags);
    if (flags != 0) least = min(least, w * WORD_FLAGS + 31 - clz(flags & -flags));
  }
  group_add(&tile_count, count);
  group_min(&tile_first, least);
  LOCAL_BARRIER();
  if (THREAD == 0) summaries[GROUP] = tile_count | tile_first << 16;
}
