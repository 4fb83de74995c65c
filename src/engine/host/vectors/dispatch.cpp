// Compiles the loops of this folder once for each of Highway's targets, and gives those of the
// best that the CPU has. The other files here are its parts, so they have no include guards.
#include <algorithm>
#include <array>
#include <cstring>
#include <limits>
#include <utility>

#include "engine/host/bit_folds.h"
#include "engine/host/key_loops.h"
#include "engine/host/real_folds.h"
#include "engine/host/score_tiles.h"

#if SORTCL_HAVE_HIGHWAY
// Each target takes time to compile, and the loops keep vectors in arrays, which SVE does not
// allow.
#ifndef HWY_DISABLED_TARGETS
#if defined(__aarch64__)
#define HWY_DISABLED_TARGETS (~(HWY_NEON | HWY_EMU128 | HWY_SCALAR))
#elif defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define HWY_DISABLED_TARGETS (~(HWY_AVX2 | HWY_EMU128 | HWY_SCALAR))
#else
#define HWY_DISABLED_TARGETS (~(HWY_AVX3 | HWY_AVX2 | HWY_SSE4 | HWY_EMU128 | HWY_SCALAR))
#endif
#endif
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/host/vectors/dispatch.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#else
#include "engine/host/vectors/one_lane.h"
#endif

HWY_BEFORE_NAMESPACE();
namespace scl::host::HWY_NAMESPACE {

using namespace hwy::HWY_NAMESPACE;

#include "engine/host/vectors/lanes.h"
// The rest use that one.
#include "engine/host/vectors/bits.h"
#include "engine/host/vectors/keys.h"
#include "engine/host/vectors/merge.h"
#include "engine/host/vectors/networks.h"
#include "engine/host/vectors/reals.h"
#include "engine/host/vectors/scores.h"

template <class T, bool kFloat>
constexpr KeyLoops key_loops_of() {
  KeyLoops loops{first_key<T, kFloat>,  compete<T, kFloat>,   bisect<T, kFloat>,
                 flag_steps<T, kFloat>, find_fall<T, kFloat>, mark<T, kFloat>};
  if constexpr (sizeof(T) >= 4) {
    loops.merge = merge<T, kFloat>;
    loops.sort_lines = sort_lines<T, kFloat>;
  }
  return loops;
}

const BitFolds* bit_folds_by_width() {
  static constexpr BitFolds kFolds[] = {bit_folds_of<uint8_t>(), bit_folds_of<uint16_t>(),
                                        bit_folds_of<uint32_t>(), bit_folds_of<uint64_t>()};
  return kFolds;
}

// Those of the integers, and then those of the floats, of which none has one byte.
const KeyLoops* key_loops_by_width() {
  static constexpr KeyLoops kLoops[] = {
      key_loops_of<int8_t, false>(),  key_loops_of<int16_t, false>(),
      key_loops_of<int32_t, false>(), key_loops_of<int64_t, false>(),
      key_loops_of<int16_t, true>(),  key_loops_of<int32_t, true>(),
      key_loops_of<int64_t, true>()};
  return kLoops;
}

}  // namespace scl::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scl::host {

HWY_EXPORT(bit_folds_by_width);
HWY_EXPORT(key_loops_by_width);
HWY_EXPORT(all_real_folds);
HWY_EXPORT(score_f32_tile);
HWY_EXPORT(score_f64_tile);

const BitFolds& BitFolds::of(int bytes) {
  return HWY_DYNAMIC_DISPATCH(bit_folds_by_width)()[ceil_log2(bytes)];
}

const KeyLoops& KeyLoops::of(int bytes, const KeyOrder& order) {
  return HWY_DYNAMIC_DISPATCH(key_loops_by_width)()[ceil_log2(bytes) + (order.is_float() ? 3 : 0)];
}

const RealFolds& real_folds() { return *HWY_DYNAMIC_DISPATCH(all_real_folds)(); }

void score_tile(const ScoreTile<float>& tile, bool is_distance) {
  HWY_DYNAMIC_DISPATCH(score_f32_tile)(tile, is_distance);
}

void score_tile(const ScoreTile<double>& tile, bool is_distance) {
  HWY_DYNAMIC_DISPATCH(score_f64_tile)(tile, is_distance);
}

}  // namespace scl::host
#endif
