// Integer helpers for sizes, which are never negative.
#pragma once

#include <cstdint>

namespace scl {

constexpr int64_t ceil_div(int64_t a, int64_t b) { return a / b + (a % b != 0 ? 1 : 0); }

constexpr int64_t round_up(int64_t a, int64_t unit) { return ceil_div(a, unit) * unit; }

constexpr int floor_log2(int64_t a) { return a <= 1 ? 0 : 63 - __builtin_clzll(uint64_t(a)); }

constexpr int ceil_log2(int64_t a) { return a <= 1 ? 0 : floor_log2(a - 1) + 1; }

constexpr int64_t floor_pow2(int64_t a) { return int64_t{1} << floor_log2(a); }

constexpr int64_t ceil_pow2(int64_t a) { return int64_t{1} << ceil_log2(a); }

}  // namespace scl
