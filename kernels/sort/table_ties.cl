// Keeps track of the rows of a table that still tie. `order` has the row at each place, and `heads`
// is 1 at each place whose row is known to differ from the one before, and at the end. No place
// from
// `*end` on is wanted. A round sorts `count` rows, whose `places` are null if they are all of them.
#include "common/common.cl"
#include "shared/table.h"

#define PLACE_OF(i) (places ? places[i] : (uint)(i))

KERNEL start_table(global uint* rows, global uchar* heads, global uint* end, long count) {
  const long i = GLOBAL_THREAD;
  if (i > count) return;
  heads[i] = i == 0 || i == count;
  *(i < count ? rows + i : end) = i;
}

// Puts the sorted rows in their places. `runs` and `bounds` are as in table_words.cl.
KERNEL settle_rows(global uint* order, global uchar* heads, global uint* end,
                   const global ulong* words, const global uint* rows, const global uint* places,
                   long count, const global uint* runs, const global uint* bounds, uint wanted) {
  const long i = GLOBAL_THREAD;
  if (i >= count) return;
  const uint place = PLACE_OF(i);
  order[place] = rows[i];
  if (i > 0 && words[i] != words[i - 1]) heads[place] = 1;
  if (place == wanted - 1) {
    uint tied = i, beyond = runs ? bounds[runs[i] + 1] : count;
    while (beyond - tied > 1) {
      const uint middle = hadd(tied, beyond);
      if (words[middle] == words[i]) {
        tied = middle;
      } else {
        beyond = middle;
      }
    }
    *end = place + (beyond - i);
  }
}

// Flags the wanted rows that tie. Unless `words` is null, their strings must also go on.
KERNEL flag_ties(global uchar* flags, const global uchar* heads, const global uint* end,
                 const global uint* places, long count, const global ulong* words, ulong flip) {
  const long i = GLOBAL_THREAD;
  if (i >= count) return;
  const uint place = PLACE_OF(i);
  flags[i] = place < *end && !(heads[place] && heads[place + 1]) &&
             (!words || shared_bytes(words[i] ^ flip) != 0);
}

// Makes the next round of the `count` rows that `kept` lists. `depths` is null if all are 0.
KERNEL keep_ties(global uint* next_rows, global uint* next_places, global uchar* next_heads,
                 global long* next_depths, const global uint* kept, long count,
                 const global uint* order, const global uchar* heads, const global uint* places,
                 const global long* depths, const global ulong* words, ulong flip) {
  const long next = GLOBAL_THREAD;
  if (next >= count) return;
  const uint i = kept[next], place = PLACE_OF(i);
  next_rows[next] = order[place];
  next_places[next] = place;
  next_heads[next] = heads[place];
  if (words) next_depths[next] = (depths ? depths[i] : 0) + shared_bytes(words[i] ^ flip);
}
