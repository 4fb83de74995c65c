// The sorts that need no plan made beforehand.
#pragma once

#include "engine/kernels/primitives.h"

namespace scl::kernels {

// For a few lines that are too short to fill the device.
bool suits_rank_sort(const Context& context, const SortJob& job);
void rank_sort(Context& context, const SortJob& job);

// For keys of 8 or 16 bits alone.
bool suits_counting_sort(const Context& context, const SortJob& job);
void counting_sort(Context& context, const SortJob& job);

}  // namespace scl::kernels
