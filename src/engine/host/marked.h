// Copies the items of a line that a bitmap marks.
#pragma once

#include "engine/host/line.h"
#include "engine/host/marks.h"

namespace scl::host {

// Of the items from `begin`, a multiple of 64, up to `end`. Their payload is their positions, and
// `to` may be without its keys.
void copy_marked(const Items& to, const std::byte* keys, int64_t begin, int64_t end, Marks marks);

}  // namespace scl::host
