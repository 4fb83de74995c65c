// The most that the bus to a device carries, measured with plain OpenCL.
#pragma once

#include <optional>
#include <string>

namespace bench {

// In bytes a second, each direction on its own.
struct PinnedRates {
  double up, down;
};

// Empty if no OpenCL device has this name.
std::optional<PinnedRates> pinned_rates(const std::string& device_name, size_t bytes);

}  // namespace bench
