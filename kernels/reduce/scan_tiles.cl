// What the scans of long lines share: the carries of all that comes before each thread of a tile.
// Parts nest: a subgroup's threads, a tile's subgroups, 32 tiles, 32 of those blocks, and so on.
// Each level adds from the left, so no bit of a result depends on which group runs first.
//   LOOKS_BACK  whether a group waits for the totals of earlier tiles, which makes one pass. If
//               not, earlier launches have written them
// The file that includes this one has defined these:
//   CHANNELS                how many separate sums it keeps
//   Carry                   what the parts before one add up to
//   carry_of(total)         the carry that holds just that total
//   total_of(carry)
//   advanced(carry, total)  the carry after one more part
#pragma once

#include "common/group.cl"
#include "reduce/tile_numbers.cl"

#define LEVELS SCAN_LEVELS
#define FAN (1 << LOG_SCAN_FAN)
#define CARRIES (LEVELS + 2)

// A row has the carry of each thread of a subgroup, in one channel, and then the subgroup's own.
#define ROWS (SUBGROUPS * CHANNELS)
#define ROW(subgroup, channel) s->rows[(subgroup)*CHANNELS + (channel)]

typedef struct {
  Carry rows[ROWS][SUBGROUP_SIZE + 1];
  Total totals[CHANNELS];  // of the tile
  Carry carries[LEVELS][CHANNELS];
  Total siblings[LEVELS][CHANNELS][FAN - 1];
  Number numbers[NUMBERS];
} Stage;

INLINE long tile_start(ScanParams scan) {
  return GROUP / scan.tiles * scan.length + (long)(GROUP % scan.tiles) * TILE;
}

INLINE uint tile_size(ScanParams scan) {
  return min(scan.length - (long)(GROUP % scan.tiles) * TILE, (long)TILE);
}

INLINE void load_tile(local Stage* s, SPAN(const uchar, in), ReduceParams job, ScanParams scan) {
  load_numbers(s->numbers, in, job, in_offset + tile_start(scan), tile_size(scan));
}

INLINE void store_tile(local Stage* s, SPAN(uchar, out), ReduceParams job, ScanParams scan) {
  store_numbers(s->numbers, out, job, out_offset + tile_start(scan), tile_size(scan));
}

// In memory, each word has 32 bits of a total and a mark that it has been written. So a reader
// needs no fence.
#define WORDS (sizeof(Total) / sizeof(uint))
#define MARK (1UL << 32)

typedef union {
  Total total;
  uint parts[WORDS];
} Published;

INLINE global ulong* totals_of(global ulong* totals, ScanParams scan, uint channel, long line) {
  return totals + (channel * scan.lines + line) * scan.totals * WORDS;
}

INLINE volatile global ulong* total_at(global ulong* totals, ScanParams scan, uint level, uint i) {
  UNROLL for (uint below = 0; below + 1 < LEVELS; ++below) {
    if (below < level) i += scan.tiles >> LOG_SCAN_FAN * below;
  }
  return totals + WORDS * (ulong)i;
}

INLINE void publish(volatile global ulong* words, Total total) {
  Published published;
  published.total = total;
  FOR_EACH_IN (w, WORDS) words[w] = MARK | published.parts[w];
}

INLINE Total await(volatile global ulong* words) {
  Published published;
  ulong marks;
  do {
    marks = MARK;
    FOR_EACH_IN (w, WORDS) {
      const ulong word = words[w];
      published.parts[w] = word;
      marks &= word;
    }
  } while (LOOKS_BACK && marks == 0);
  return published.total;
}

// A thread's carry at one of the CARRIES levels, from its subgroup outward.
INLINE Carry carry_at(const local Stage* s, uint channel, uint level) {
  if (level > 1) return s->carries[level - 2][channel];
  return ROW(SUBGROUP, channel)[level == 0 ? LANE : SUBGROUP_SIZE];
}

// Finds the carries within the tile, and publishes its total if it `publishes`. A barrier must come
// before they are read.
INLINE void fold_tile(local Stage* s, global ulong* totals, ScanParams scan, const Total* own,
                      bool publishes) {
  FOR_EACH_IN (channel, CHANNELS) ROW(SUBGROUP, channel)[LANE] = carry_of(own[channel]);
  LOCAL_BARRIER();
  FOR_GROUP (row, ROWS) {
    Carry carry = carry_of(0);
    FOR_EACH_IN (lane, SUBGROUP_SIZE) {
      const Total part = total_of(s->rows[row][lane]);
      s->rows[row][lane] = carry;
      carry = advanced(carry, part);
    }
    s->rows[row][SUBGROUP_SIZE] = carry;
  }
  LOCAL_BARRIER();
  FOR_GROUP (channel, CHANNELS) {
    Carry carry = carry_of(0);
    FOR_EACH_IN (subgroup, SUBGROUPS) {
      const Total part = total_of(ROW(subgroup, channel)[SUBGROUP_SIZE]);
      ROW(subgroup, channel)[SUBGROUP_SIZE] = carry;
      carry = advanced(carry, part);
    }
    s->totals[channel] = total_of(carry);
    global ulong* own_totals = totals_of(totals, scan, channel, GROUP / scan.tiles);
    if (publishes) publish(total_at(own_totals, scan, 0, GROUP % scan.tiles), total_of(carry));
  }
}

// A level's siblings are read by adjacent threads, which a narrow subgroup does not hold all of.
#define SIBLINGS_BARRIER()     \
  do {                         \
    if (SUBGROUP_SIZE < FAN) { \
      LOCAL_BARRIER();         \
    } else {                   \
      SUBGROUP_BARRIER();      \
    }                          \
  } while (0)

// Gets all the carries. The last tile of a block publishes the block's total. For the lowest level
// it does not first wait for the others, as the blocks would then wait for each other in a chain.
INLINE void find_carries(local Stage* s, global ulong* totals, ScanParams scan, const Total* own) {
  const uint tile = GROUP % scan.tiles, line = GROUP / scan.tiles;
  const bool publishes = LOOKS_BACK && tile + 1 < scan.tiles;
  fold_tile(s, totals, scan, own, publishes);
#define TOTAL_AT(channel, level, i) total_at(totals_of(totals, scan, channel, line), scan, level, i)
  FOR_GROUP (i, LEVELS * FAN) {
    const uint level = i / FAN, part = tile >> LOG_SCAN_FAN * level;
    FOR_EACH_IN (channel, CHANNELS) {
      Total sibling = 0;
      if (i % FAN < part % FAN)
        sibling = await(TOTAL_AT(channel, level, part / FAN * FAN + i % FAN));
      if (i % FAN < FAN - 1) s->siblings[level][channel][i % FAN] = sibling;
    }
  }
  SIBLINGS_BARRIER();
  FOR_GROUP (i, LEVELS * FAN) {
    const uint level = i / FAN, channel = i % FAN;
    if (channel >= CHANNELS) continue;
    Carry carry = carry_of(0);
    if (tile >> LOG_SCAN_FAN * level != 0) {
      FOR_EACH_IN (k, FAN - 1) carry = advanced(carry, s->siblings[level][channel][k]);
    }
    s->carries[level][channel] = carry;
    if (publishes && level == 0 && (tile + 1) % FAN == 0) {
      publish(TOTAL_AT(channel, 1, tile / FAN), total_of(advanced(carry, s->totals[channel])));
    }
  }
  LOCAL_BARRIER();
  FOR_GROUP (channel, publishes ? CHANNELS : 0) {
    Total total = s->totals[channel];
    for (uint level = 1; level < LEVELS && (tile + 1) % (1 << LOG_SCAN_FAN * level) == 0; ++level) {
      total = total_of(advanced(s->carries[level - 1][channel], total));
      if (level > 1) publish(TOTAL_AT(channel, level, tile >> LOG_SCAN_FAN * level), total);
    }
  }
}

#if !LOOKS_BACK
// A thread takes one channel of a whole block of a level.
KERNEL total_blocks(global ulong* totals, ScanParams scan, uint level) {
  const uint blocks = scan.tiles >> LOG_SCAN_FAN * level, block = GLOBAL_THREAD % blocks;
  const long row = GLOBAL_THREAD / blocks;
  if (row >= CHANNELS * scan.lines) return;
  totals = totals_of(totals, scan, 0, row);
  Carry carry = carry_of(0);
  FOR_EACH_IN (k, FAN)
    carry = advanced(carry, await(total_at(totals, scan, level - 1, block * FAN + k)));
  publish(total_at(totals, scan, level, block), total_of(carry));
}
#endif
