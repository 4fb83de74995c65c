// Tests a tile against a bracket. This runs on every key, so it does without codes and positions:
// a key becomes a "grade" in three instructions, and each end of the bracket a limit on grades.
//   ITEMS  how many a thread tests at once, at most 32
#pragma once

#include "select/rounds.cl"

#define MESH_TILE (THREADS * ITEMS)

// Grades rise with codes, but equal keys may have different ones. An integer's is its code. A
// float's is its bits made to rise, and rotated so that the NaNs of both signs are at one end.
INLINE Key number_grades(KeyOrder order) { return 2 * (Key)order.infinity + 2; }
INLINE Key first_number_grade(KeyOrder order) {
  return order.nan_code == 0 ? -number_grades(order) : 0;
}

INLINE Key grade_of(KeyOrder order, Key key) {
  if (!IS_FLOAT(order)) return encode(order, key);
  const Key flips = order.flip != 0 ? (Key)~KEY_SIGN : KEY_SIGN;
  const Key rising = key ^ (key & KEY_SIGN ? (Key)~KEY_SIGN : 0) ^ flips;
  return rising + first_number_grade(order) - (Key)(KEY_SIGN - 1 - order.infinity);
}

// The grades of the keys with a code up to some value.
typedef struct {
  Key greatest;
  uint mask;  // 0 if there is none
} Limit;

INLINE Limit limit_for(KeyOrder order, Key code) {
  Limit limit = {code, ~0u};
  if (!IS_FLOAT(order) || code == (Key)-1) return limit;
  const Key below_numbers = ZERO_CODE - (Key)order.infinity - 1;
  const Key number = clamp(code, below_numbers, (Key)(ZERO_CODE + (Key)order.infinity));
  const Key numbers = number - below_numbers + (number >= ZERO_CODE);  // zero has two grades
  limit.greatest = first_number_grade(order) + numbers - 1;
  limit.mask = order.nan_code != 0 && numbers == 0 ? 0 : ~0u;
  return limit;
}

// The items that come before a position with some code: all with a lesser code, and the earlier of
// those with the same.
typedef struct {
  Limit with_ties, without_ties;
  long position;
} Cut;

INLINE Cut cut_before(KeyOrder order, Key code, long position) {
  Cut cut = {limit_for(order, code), limit_for(order, code - 1), position};
  if (code == 0) cut.without_ties.mask = 0;
  return cut;
}

typedef struct {
  Bracket bracket;
  Cut low, high;
  uint below, has_nan;  // what this thread has met
} Mesh;

INLINE Mesh make_mesh(Job job, Bracket bracket) {
  const Mesh mesh = {bracket, cut_before(job.order, code_of(bracket.low), position_of(bracket.low)),
                     cut_before(job.order, code_of(bracket.high), position_of(bracket.high) + 1L),
                     0, 0};
  return mesh;
}

// A bit for each of a thread's items that lies within `distance` of its first.
INLINE uint items_within(long distance) {
  return (1UL << CEIL_DIV((uint)clamp(distance, 0L, (long)MESH_TILE), THREADS)) - 1;
}

INLINE uint grades_up_to(const Key* grade, Limit limit) {
  uint bits = 0;
  UNROLL for (uint j = 0; j < ITEMS; ++j) {
    if (grade[j] <= limit.greatest) bits |= 1u << j;
  }
  return bits & limit.mask;
}

// Only the tile that holds the cut's position needs both limits.
INLINE uint grades_before(const Key* grade, Cut cut, uint start) {
  const bool has_ties = cut.position > start;
  uint bits = grades_up_to(grade, has_ties ? cut.with_ties : cut.without_ties);
  if (has_ties && cut.position < (long)start + MESH_TILE) {
    bits &= items_within(cut.position - start - THREAD) | grades_up_to(grade, cut.without_ties);
  }
  return bits;
}

// Returns a bit for each of this thread's items, in the tile at `start`, that is in the bracket.
// Bit j is for the item at start + j * THREADS + THREAD.
INLINE uint test_tile(Mesh* mesh, Job job, Source source, uint start) {
  const bool is_whole = source.size - start >= MESH_TILE;
  const uint held = is_whole ? ~0u : items_within((long)(source.size - start) - THREAD);
  uint up_to_high = 0, below = 0;
  if (source.is_list) {
    UNROLL for (uint j = 0; j < ITEMS; ++j) {
      const uint i = min(start + j * THREADS + THREAD, source.size - 1);
      const Item item = listed_item(source.words, source.tags, i);
      if (!precedes(mesh->bracket.high, item)) up_to_high |= 1u << j;
      if (!PREFIX && precedes(item, mesh->bracket.low)) below |= 1u << j;
    }
  } else {
    const global Key* keys = source.line;
    ADVANCE(keys, start + THREAD);
    Key grade[ITEMS];
    if (is_whole) {
      UNROLL for (uint j = 0; j < ITEMS; ++j) grade[j] = keys[j * THREADS];
    } else {
      UNROLL for (uint j = 0; j < ITEMS; ++j) grade[j] = held >> j & 1 ? keys[j * THREADS] : 0;
    }
    Key greatest = 0;
    UNROLL for (uint j = 0; j < ITEMS; ++j) {
      grade[j] = grade_of(job.order, grade[j]);
      greatest = max(greatest, grade[j]);
    }
    up_to_high = grades_before(grade, mesh->high, start);
    if (!PREFIX) below = grades_before(grade, mesh->low, start);
    // This matters only where NaNs are last.
    if (!PREFIX && IS_FLOAT(job.order)) mesh->has_nan |= greatest >= number_grades(job.order);
  }
  mesh->below += popcount(below & held);
  return up_to_high & ~below & held;
}

// Takes one of the hits out, and reads its item again, from the cache.
INLINE Item take_hit(uint* hits, Job job, Source source, uint start) {
  const uint j = 31 - clz(*hits);
  *hits ^= 1u << j;
  return item_at(job, source, start + j * THREADS + THREAD);
}
