// Makes the words by which a table's rows are sorted, which shared/table.h explains.
#include "common/any_key.cl"
#include "shared/table.h"

#define VALID SPAN(const uchar, valid), Validity validity
#define IS_NULL(row) is_null(valid, valid_offset, validity, row)

INLINE bool is_null(VALID, long row) {
  if (!valid) return false;
  if (!validity.is_bitmap) return valid[valid_offset + row] == 0;
  const long bit = validity.first + row;
  return (valid[valid_offset + (bit >> 3)] >> (bit & 7) & 1) == 0;
}

// Each group gives the range of its share of the rows.
KERNEL find_ranges(global KeyRange* ranges, SPAN(const uchar, keys), KeyFormat format, VALID,
                   long rows) {
  local ulong leasts[THREADS], greatests[THREADS];
  ulong least = ULONG_MAX, greatest = 0;
  for (long row = GLOBAL_THREAD; row < rows; row += GLOBAL_THREADS) {
    const ulong ordered = ordered_at(keys, format, keys_offset + row);
    const bool counts = !IS_NULL(row);
    least = counts ? min(least, ordered) : least;
    greatest = counts ? max(greatest, ordered) : greatest;
  }
  leasts[THREAD] = least;
  greatests[THREAD] = greatest;
  LOCAL_BARRIER();
  if (THREAD != 0) return;
  for (uint t = 1; t < THREADS; ++t) {
    least = min(least, leasts[t]);
    greatest = max(greatest, greatests[t]);
  }
  ranges[GROUP].least = least;
  ranges[GROUP].greatest = greatest;
}

// Puts a piece below what the words hold if it `continues`.
KERNEL append_piece(global ulong* words, const global uint* rows, long count,
                    SPAN(const uchar, keys), KeyFormat format, VALID, WordPiece piece,
                    uint continues) {
  const long i = GLOBAL_THREAD;
  if (i >= count) return;
  const long row = rows[i];
  ulong bits = IS_NULL(row) != (validity.nulls_first != 0);
  if (!piece.ranks_nulls) {
    const ulong distance = ordered_at(keys, format, keys_offset + row) - piece.least;
    bits = IS_NULL(row) ? 0 : distance >> piece.shift & ~0UL >> (64 - piece.bits);
  }
  words[i] = continues ? words[i] << piece.bits | bits : bits;
}

// With views, `bytes` is all of their buffers end to end, and `starts` has where each begins.
#define STRINGS \
  SPAN(const uchar, bytes), INDICES(offsets), SPAN(const uint, views), const global long* starts
#define STRING_AT(row, depth)                                                                  \
  string_at(bytes, bytes_offset, offsets, offsets_offset, offsets_format, views, views_offset, \
            starts, row, depth)

typedef struct {
  const global uchar* bytes;
  long length;
} String;

// A row's string, without its first `depth` bytes.
INLINE String string_at(STRINGS, long row, long depth) {
  String string;
  if (views) {
    const global uint* view = views + views_offset + 4 * row;
    string.length = view[0];
    string.bytes = (const global uchar*)(view + 1);
    if (view[0] > INLINE_VIEW_BYTES)
      string.bytes = bytes + bytes_offset + starts[view[2]] + view[3];
  } else {
    const long first = INDEX_AT(offsets, row);
    string.length = INDEX_AT(offsets, row + 1) - first;
    string.bytes = bytes + bytes_offset + first;
  }
  string.bytes += depth;
  string.length -= depth;
  return string;
}

// The first place from `match` up to `end` at which the strings differ, or else `end`.
INLINE long match_up_to(String a, String b, long match, long end) {
  while (match + 8 <= end &&
         as_ulong(vload8(0, a.bytes + match)) == as_ulong(vload8(0, b.bytes + match))) {
    match += 8;
  }
  while (match < end && a.bytes[match] == b.bytes[match]) ++match;
  return match;
}

INLINE ulong word_beside(String string, String pivot, long match) {
  const long rest = string.length - match;
  if (rest == 0 && match == pivot.length) return pivot_word();
  ulong head = 0;
  UNROLL for (int j = 0; j < STRING_STEP; ++j) {
    if (j < rest) head |= (ulong)string.bytes[match + j] << (56 - 8 * j);
  }
  const bool is_less = match < pivot.length && (rest == 0 || head >> 56 < pivot.bytes[match]);
  return string_word(is_less, match, head, rest);
}

// `runs` has each row's run of ties, and `bounds` where each run begins. Both are null if there is
// one run. `depths` is null if all are 0.
#define TIES                                                                               \
  const global uint *rows, long count, const global uint *runs, const global uint *bounds, \
      const global long *depths
#define PIVOT_OF(i) \
  rows[runs ? hadd(bounds[runs[GUARDED(i)]], bounds[runs[GUARDED(i)] + 1]) : count / 2]
#define DEPTH_OF(i) (depths ? depths[GUARDED(i)] : 0)

// A thread gives up on a long match. It lists the row in `matches`, after their number.
KERNEL make_string_words(global ulong* words, global uint* matches, TIES, STRINGS, VALID,
                         ulong flip) {
  const long i = GLOBAL_THREAD;
  if (i >= count) return;
  const uint row = rows[i], pivot_row = PIVOT_OF(i);
  ulong word = pivot_word() ^ flip;
  if (IS_NULL(row)) {
    word = validity.nulls_first ? 0 : ULONG_MAX;
  } else if (row != pivot_row) {
    const String string = STRING_AT(row, DEPTH_OF(i));
    String pivot = {string.bytes, 0};
    if (!IS_NULL(pivot_row)) pivot = STRING_AT(pivot_row, DEPTH_OF(i));
    const long most = min(min(string.length, pivot.length), (long)LONG_MATCH);
    const long match = match_up_to(string, pivot, 0, most);
    if (match == LONG_MATCH) matches[1 + atomic_inc(matches)] = i;
    word = word_beside(string, pivot, match) ^ flip;
  }
  words[i] = word;
}

#define THREAD_BYTES 32

// A group follows one listed match to its end.
KERNEL finish_long_matches(global ulong* words, const global uint* matches, TIES, STRINGS,
                           ulong flip) {
  local uint found;
  const uint i = matches[1 + GROUP];
  const String string = STRING_AT(rows[i], DEPTH_OF(i));
  const String pivot = STRING_AT(PIVOT_OF(i), DEPTH_OF(i));
  const long most = min(string.length, pivot.length);
  if (THREAD == 0) found = THREADS * THREAD_BYTES;
  long match = LONG_MATCH;
  uint gained;
  do {
    LOCAL_BARRIER();
    const long first = min(match + THREAD * THREAD_BYTES, most);
    const long end = match_up_to(string, pivot, first, min(first + THREAD_BYTES, most));
    if (end < first + THREAD_BYTES) atomic_min(&found, (uint)(end - match));
    LOCAL_BARRIER();
    gained = found;
    match += gained;
  } while (gained == THREADS * THREAD_BYTES);
  if (THREAD == 0) words[i] = word_beside(string, pivot, match) ^ flip;
}

// `bad` gets the complement of the first row whose view is bad, and otherwise stays 0.
KERNEL find_bad_view(global uint* bad, SPAN(const uint, views), const global long* starts,
                     uint buffers, VALID, long rows) {
  const long row = GLOBAL_THREAD;
  if (row >= rows) return;
  const uint4 view = vload4(row, views + views_offset);
  if (view.x > INLINE_VIEW_BYTES && !IS_NULL(row) &&
      (view.z >= buffers || (long)view.w + view.x > starts[view.z + 1] - starts[view.z])) {
    atomic_max(bad, ~(uint)row);
  }
}
