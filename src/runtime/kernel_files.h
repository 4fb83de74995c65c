// The files of kernels/, which the build embeds.
#pragma once

#include <string_view>

namespace scl {

// Empty if there is no such file.
std::string_view kernel_file(std::string_view name);

}  // namespace scl
