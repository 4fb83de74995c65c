// The closed list of steps that take each element alone.
#pragma once

#include <vector>

#include "engine/jobs/search.h"

namespace scl {

// A bad index is negative, above `greatest` or, if they must rise, below the one before it.
struct IndexCheck {
  Indices indices;
  int64_t count, greatest;
  bool must_rise;
};

// Moves elements from a dense [inner, length, outer] block to an [inner, picks, outer] one, or the
// other way if it `scatters`. An index beyond the length stands for the last.
struct GatherJob {
  Span to, from;
  int element_bytes;
  Indices indices;
  int64_t inner, picks, length, outer;
  bool is_per_element = false;  // or there are `picks` indices, each for a whole slice
  bool scatters = false;
};

// out[i] = plus[i] - minus[i] + i * step, where either of those may be none. `out` may be `plus`.
struct CombineJob {
  Indices out;
  int64_t count;
  Indices plus{}, minus{};
  int64_t step = 0;
};

// Brings each index within a line that is not empty: modulo its length, or else to its nearer end.
struct WithinJob {
  Indices out, in;
  int64_t count, length;
  bool wraps;
};

// Converts dense numbers, as shared/cast.h does.
struct CastJob {
  Span to, from;
  const DType *to_type, *from_type;
  int64_t count;
};

// The low part of a column's ordered bits, or 0 for a null. A field with no keys is one bit that
// ranks the nulls.
struct Field {
  Column column;
  int bits = 0;
  Span valid{};
  bool nulls_first = false;
  uint64_t greatest = UINT64_MAX;  // of its ordered bits, for a job that checks
};

// Packs fields into words, the first highest. Unless `order` is none, element i of a line comes
// from its element order[i].
struct PackJob {
  Indices words;
  std::vector<Field> fields;
  int64_t length, count;
  Indices order{};
  bool checks = false;
};

struct UnpackJob {
  Indices high, low, words;
  int low_bits;  // below 64
  int64_t count;
};

}  // namespace scl
