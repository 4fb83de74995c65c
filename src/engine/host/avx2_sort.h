// vqsort compiled for AVX2, for the CPUs on which an older Highway's own choice is a bad one.
#pragma once

#include <cstddef>
#include <cstdint>

namespace scl::host {

// The CPU must have AVX2.
void sort_with_avx2(uint32_t* words, size_t count);

}  // namespace scl::host
