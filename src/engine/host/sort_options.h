// A count and a bit range, each of which the host turns into a plain sort.
#pragma once

#include "engine/engine.h"

namespace scl::host {

void sort_up_to_count(Context& context, SortJob job);
void sort_by_bit_range(Context& context, const SortJob& job);

}  // namespace scl::host
