#include "ops/reached.h"

#include <algorithm>

namespace scl {

Region region_of(const Array& array, bool is_written) {
  const auto [first, last] = *reach(array.layout);
  return {first * array.type->bytes, (last + 1 - first) * array.type->bytes, is_written};
}

Region joined(const Region& a, const Region& b) {
  const int64_t first = std::min(a.first, b.first);
  return {first, std::max(a.first + a.bytes, b.first + b.bytes) - first,
          a.is_written || b.is_written};
}

std::optional<Region> Reached::of(const Allocation& storage) const {
  constexpr int64_t kWidestElement = 16;
  std::optional<Region> all;
  const auto add = [&](const Array& array, bool is_written) {
    if (array.storage.get() != &storage || array.bytes() == 0) return;
    const Region own = region_of(array, is_written);
    // A driver may put the region's first byte at any aligned address.
    all =
        joined(all.value_or(own), joined(own, {own.first - own.first % kWidestElement, 0, false}));
  };
  for (const Array& input : inputs_) add(input, false);
  for (const Array* output : outputs_) add(*output, true);
  return all;
}

}  // namespace scl
