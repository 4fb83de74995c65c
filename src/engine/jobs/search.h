// What the engines look for in sorted or grouped keys.
#pragma once

#include "engine/jobs/sort.h"
#include "shared/search.h"

namespace scl {

// Each line has its own adjacent queries. The lines may have length 0.
struct SearchJob : KeyRows {
  Span queries{};
  int64_t queries_per_line = 0;
  bool is_upper = false;
  Indices positions{};
};

// Tables over the integer keys from 0 to `count` - 1, in one ascending line that may be empty. Any
// table may be none.
struct BoundsJob : KeyRows {
  int64_t count = 0;
  Indices lower{}, upper{}, counts{};

  uint64_t greatest_key() const { return (~uint64_t{0} >> (64 - 8 * key_bytes)) ^ order.flip; }
};

// Dense keys of a type that is not compiled in.
struct Column {
  Span keys{};  // may be none
  int bytes = 1;
  KeyOrder order{};
};

// Merges the job's one line with another, whose keys come after their equals. One of the two may be
// empty, and either output may be none. Unsorted keys give unspecified values.
struct MergeJob : SortJob {
  int64_t other_length = 0;
  Span other_keys{}, other_values{};
};

}  // namespace scl
