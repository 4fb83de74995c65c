// What the kernels of selection share. docs/architecture.md explains the algorithm.
//
// A task wants a window of its sorted line. A round brackets that window from a sample and sifts
// the items within the bracket into a list, which the next step reads in place of the line. A list
// that overflowed or missed the window is passed over, and the line is read again.
//   ListedWord  the type of a word in a list, which for a tagged one is Key
//   PREFIX      every window starts its line, so a bracket needs no low end
#pragma once

#include "group.cl"
#include "ranked_item.cl"

typedef struct {
  KeyOrder order;
  uint length, windows;  // of a line
  uint first, count;     // of a window; `first` is unused if there are firsts for each task
  uint has_firsts, propagates_nan;
  uint seed, margin;
  uint sorts;  // whether the window must be put in order
} Job;

// A bracket, with its ends included, and what has been sifted through it.
typedef struct {
  ulong low_code, high_code;
  uint low_position, high_position;
  uint below, kept;  // so the list holds the ranks from `below` on
  uint has_nan;
  uint misses;  // how often a bracket failed, for the log
} Sieve;

// The sieves and lists of one round. With a capacity of 0 there is no such round.
#define ROUND(name)                                                                       \
  global Sieve *name##_sieves, global ListedWord *name##_words, global uint *name##_tags, \
      uint name##_capacity
#define ROUND_ARGUMENTS(name) name##_sieves, name##_words, name##_tags, name##_capacity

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

INLINE Source find_source(Job job, uint task, const global Key* keys, const global long* firsts,
                          ROUND(last)) {
  Source source = {0};
  ADVANCE(keys, (ulong)(task / job.windows) * job.length);
  source.line = keys;
  source.size = job.length;
  source.first = job.has_firsts ? firsts[task] : job.first;
  if (last_capacity == 0) return source;

  const Sieve sieve = last_sieves[task];
  source.is_list = sieve.kept <= last_capacity && sieve.below <= source.first &&
                   source.first + job.count <= sieve.below + sieve.kept;
  source.has_nan = sieve.has_nan;
  source.misses = sieve.misses + !source.is_list;
  if (source.is_list) {
    source.words = last_words + (ulong)task * last_capacity;
    source.tags = last_tags + (ulong)task * last_capacity;
    source.size = sieve.kept;
    source.skipped = sieve.below;
    source.first -= sieve.below;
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

INLINE Item item_at(Job job, Source source, uint i) {
  if (source.is_list) return listed_item(source.words, source.tags, i);
  return make_item(encode(job.order, source.line[i]), i);
}

typedef struct {
  Item low, high;
} Bracket;

INLINE bool is_within(Bracket bracket, Item item) {
  return !precedes(item, bracket.low) & !precedes(bracket.high, item);
}

INLINE Bracket bracket_of(Sieve sieve) {
  const Bracket bracket = {make_item(sieve.low_code, sieve.low_position),
                           make_item(sieve.high_code, sieve.high_position)};
  return bracket;
}

INLINE Sieve empty_sieve(Bracket bracket, Source source) {
  const Sieve sieve = {code_of(bracket.low),     code_of(bracket.high),
                       position_of(bracket.low), position_of(bracket.high),
                       source.skipped,           0,
                       source.has_nan,           source.misses};
  return sieve;
}
