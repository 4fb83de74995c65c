// What the loops use of Highway, for a build without it: a vector is one number, and a mask a bool.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>

#define HWY_NAMESPACE one_lane
#define HWY_ATTR
#define HWY_INLINE inline
#define HWY_ONCE 1
#define HWY_BEFORE_NAMESPACE() static_assert(true)
#define HWY_AFTER_NAMESPACE() static_assert(true)
#define HWY_EXPORT(function) static_assert(true)
#define HWY_DYNAMIC_DISPATCH(function) one_lane::function

namespace hwy::one_lane {

// clang-format off
template <class Lane> struct ScalableTag { using T = Lane; };
template <class T, size_t kMost> using CappedTag = ScalableTag<T>;
template <class T, class D> using Rebind = ScalableTag<T>;
template <class D> using TFromD = typename D::T;
template <class D> using Vec = TFromD<D>;
template <class D> using Mask = bool;
template <class D> constexpr size_t MaxLanes(D /*d*/) { return 1; }

template <class D> Vec<D> Zero(D /*d*/) { return 0; }
template <class D> Vec<D> Set(D /*d*/, TFromD<D> x) { return x; }
template <class D> Vec<D> Iota(D /*d*/, TFromD<D> first) { return first; }
template <class D> Vec<D> LoadU(D /*d*/, const TFromD<D>* from) { return *from; }
template <class D> void StoreU(Vec<D> x, D /*d*/, TFromD<D>* to) { *to = x; }
template <class D, class I> Vec<D> GatherIndex(D /*d*/, const TFromD<D>* at, I i) { return at[i]; }
template <class T> T GetLane(T x) { return x; }

template <class D, class T> Vec<D> PromoteTo(D /*d*/, T x) { return Vec<D>(x); }
template <class D, class T> Vec<D> DemoteTo(D /*d*/, T x) { return Vec<D>(x); }
template <class D, class T> Vec<D> ConvertTo(D /*d*/, T x) { return Vec<D>(x); }
template <class D, class T> Vec<D> TruncateTo(D /*d*/, T x) { return Vec<D>(x); }
template <class D, class T> Vec<D> BitCast(D /*d*/, T x) {
  Vec<D> same;
  std::memcpy(&same, &x, sizeof same);
  return same;
}

// Integers wrap around, as they do in vectors.
template <class T> T Add(T a, T b) {
  if constexpr (std::is_integral_v<T>) { return T(uint64_t(a) + uint64_t(b)); } else { return a + b; }
}
template <class T> T Sub(T a, T b) {
  if constexpr (std::is_integral_v<T>) { return T(uint64_t(a) - uint64_t(b)); } else { return a - b; }
}
template <class T> T Mul(T a, T b) { return a * b; }
template <class T> T Div(T a, T b) { return a / b; }
template <class T> T MulAdd(T a, T b, T c) { return a * b + c; }
template <class T> T Abs(T x) { return std::abs(x); }
template <class T> T Min(T a, T b) { return b < a ? b : a; }
template <class T> T Max(T a, T b) { return b > a ? b : a; }
template <class T> T And(T a, T b) { return T(a & b); }
template <class T> T Or(T a, T b) { return T(a | b); }
template <class T> T Xor(T a, T b) { return T(a ^ b); }
template <int kBits, class T> T ShiftLeft(T x) { return T(uint64_t(x) << kBits); }

template <class T> bool Eq(T a, T b) { return a == b; }
template <class T> bool Lt(T a, T b) { return a < b; }
template <class T> bool Gt(T a, T b) { return a > b; }
template <class T> bool Le(T a, T b) { return a <= b; }
template <class T> bool Ge(T a, T b) { return a >= b; }
inline bool Not(bool mask) { return !mask; }
template <class T> T IfThenElse(bool mask, T yes, T no) { return mask ? yes : no; }
template <class T> T IfThenElseZero(bool mask, T yes) { return mask ? yes : T(0); }
template <class T> T IfThenZeroElse(bool mask, T no) { return mask ? T(0) : no; }
template <class D> Vec<D> VecFromMask(D /*d*/, bool mask) { return Vec<D>(mask ? -1 : 0); }
template <class D> bool AllTrue(D /*d*/, bool mask) { return mask; }
template <class D> bool AllFalse(D /*d*/, bool mask) { return !mask; }
template <class D> size_t CountTrue(D /*d*/, bool mask) { return mask ? 1 : 0; }
template <class D> void StoreMaskBits(D /*d*/, bool mask, uint8_t* bits) { *bits = mask ? 1 : 0; }
template <class T> T Compress(T x, bool /*mask*/) { return x; }
template <class T> T CompressBits(T x, const uint8_t* /*bits*/) { return x; }
// clang-format on

}  // namespace hwy::one_lane
