// The one description of the rows that a primitive sorts, selects from or reduces.
#pragma once

#include <algorithm>

#include "engine/jobs/indices.h"

namespace scl {

// The elements lie in `lines` adjacent lines of one length. Each line is a row, unless `bounds` cut
// every line into the same ragged rows, which the public API calls segments.
struct Rows {
  enum class Cut {
    kNone,
    kOffsets,  // row s of a line is from bounds[s] up to bounds[s + 1]
    kExtents,  // `bounds` holds a shared::Extent for each row, in order; many may be empty
  };

  int64_t length = 0, lines = 0;

  Cut cut = Cut::kNone;
  Indices bounds{};
  int64_t segments = 1;         // the rows in each line
  int64_t longest = INT64_MAX;  // no row is longer, as far as the host knows

  // Unless it is none, the only line ends after this many elements, if that is sooner. A negative
  // count is 0. Only a sort takes it, and that writes nothing beyond the end.
  Indices device_count{};

  // The same lines, cut into ragged rows.
  Rows cut_by(Cut how, const Indices& where, int64_t count, int64_t at_most = INT64_MAX) const {
    return {length, lines, how, where, count, at_most};
  }

  bool is_ragged() const { return cut != Cut::kNone; }
  bool is_counted() const { return device_count.span.storage != nullptr; }
  int64_t rows() const { return lines * segments; }
  int64_t longest_row() const { return std::min(longest, length); }
  int64_t elements() const { return length * lines; }
};

}  // namespace scl
