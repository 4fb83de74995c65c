// What the kernels of selection share. docs/architecture.md explains the algorithm.
//
// A task wants a window of its sorted line. A round takes a sample to find bounds for that window,
// and filters the items between them into a list. The next step reads the list in place of the
// line. If the list overflowed or missed the window, the line is read again.
//   ListedWord  the type of a word in a list, which for a tagged one is Key
//   PREFIX      whether every window starts its line, so that it needs no lower bound
#pragma once

#include "common/group.cl"
#include "common/ranked_item.cl"
#include "shared/select.h"

// The filter states and lists of one round. With a capacity of 0 there is no such round.
#define ROUND(name)                                                                             \
  global FilterState *name##_states, global ListedWord *name##_words, global uint *name##_tags, \
      uint name##_capacity
#define ROUND_ARGUMENTS(name) name##_states, name##_words, name##_tags, name##_capacity

// What a task reads: its line, or a list.
typedef struct {
  const global Key* line;
  const global ListedWord* words;
  const global uint* tags;
  bool is_list;
  uint size;
  uint skipped;  // the items of the line that rank below all of these
  uint first;    // the rank among these of the window
  uint has_nan, misses;
} Source;

INLINE Source find_source(SelectParams job, uint task, const global Key* keys,
                          const global long* firsts, ROUND(last)) {
  Source source = {0};
  ADVANCE(keys, (ulong)(task / job.windows) * job.length);
  source.line = keys;
  source.size = job.length;
  source.first = job.has_firsts ? firsts[GUARDED(task)] : job.first;
  if (last_capacity == 0) return source;

  const FilterState state = last_states[GUARDED(task)];
  source.is_list = state.kept <= last_capacity && state.below <= source.first &&
                   source.first + job.count <= state.below + state.kept;
  source.has_nan = state.has_nan;
  source.misses = state.misses + !source.is_list;
  if (source.is_list) {
    source.words = last_words + (ulong)task * last_capacity;
    source.tags = last_tags + (ulong)task * last_capacity;
    source.size = state.kept;
    source.skipped = state.below;
    source.first -= state.below;
  }
  return source;
}

INLINE Item listed_item(const global ListedWord* words, const global uint* tags, long i) {
  Item item;
  item.word = words[i];
#if TAGGED
  item.tag = tags[i];
#endif
  return item;
}

INLINE Item item_at(SelectParams job, Source source, uint i) {
  if (source.is_list) return listed_item(source.words, source.tags, i);
  return make_item(encode(job.order, source.line[i]), i);
}

typedef struct {
  Item low, high;
} Bounds;

INLINE bool is_within(Bounds bounds, Item item) {
  return !precedes(item, bounds.low) & !precedes(bounds.high, item);
}

INLINE Bounds bounds_of(FilterState state) {
  const Bounds bounds = {make_item(state.low_ordered, state.low_position),
                         make_item(state.high_ordered, state.high_position)};
  return bounds;
}

INLINE FilterState empty_state(Bounds bounds, Source source) {
  const FilterState state = {ordered_of(bounds.low),  ordered_of(bounds.high),
                             position_of(bounds.low), position_of(bounds.high),
                             source.skipped,          0,
                             source.has_nan,          source.misses};
  return state;
}
