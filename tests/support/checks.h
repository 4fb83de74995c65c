// Small helpers for the tests of composite operations.
#pragma once

#include <gmock/gmock.h>

#include <numeric>
#include <random>

#include "support/oracle.h"
#include "support/setups.h"

namespace test {

using Integers = std::vector<int64_t>;

inline const std::vector<scl_dtype> kIndexTypes = {SCL_U32, SCL_S32, SCL_S64, SCL_U64};

inline Data from_integers(scl_dtype type, const Integers& values, const Dims& dims = {}) {
  Data data(type, dims.empty() ? Dims{int64_t(values.size())} : dims);
  for (int64_t i = 0; i < data.size(); ++i) data.set_bits(i, uint64_t(values[size_t(i)]));
  return data;
}

inline Integers iota(int64_t count, int64_t first = 0) {
  Integers values(static_cast<size_t>(count));
  std::iota(values.begin(), values.end(), first);
  return values;
}

inline Integers random_integers(int64_t count, int64_t limit, uint64_t seed) {
  std::mt19937_64 random(seed);
  Integers values(static_cast<size_t>(count));
  for (int64_t& value : values) value = int64_t(random() % uint64_t(limit));
  return values;
}

// The elements at these column-major positions, in one line.
inline Data pick(const Data& data, const Integers& positions) {
  Data picked(data.type, {int64_t(positions.size())});
  for (int64_t i = 0; i < picked.size(); ++i) picked.copy_element(i, data, positions[size_t(i)]);
  return picked;
}

inline Data sorted_copy(const Data& keys, const Ordering& ordering = {}) {
  return take_along(keys, sorted_positions(keys, ordering), ordering.dim);
}

// The order, from its definition.
inline bool comes_before(long double a, long double b, const Ordering& ordering = {}) {
  const bool nans_last = ordering.order == SCL_ASCENDING || (ordering.flags & SCL_NAN_LAST) != 0;
  if (a != a || b != b) return nans_last ? a == a : b == b;
  return ordering.order == SCL_ASCENDING ? a < b : b < a;
}

inline bool are_equal_keys(long double a, long double b) { return a == b || (a != a && b != b); }

// Offsets for segments of these lengths.
inline Integers offsets_of(const Integers& lengths, int64_t first = 0) {
  Integers offsets{first};
  for (const int64_t length : lengths) offsets.push_back(offsets.back() + length);
  return offsets;
}

// The data as a view that is neither dense nor at the start of its storage: reversed, with a step.
inline Array awkward_view(scl_context context, const Data& data) {
  Dims strides;
  int64_t step = 2;
  for (const int64_t dim : data.dims) {
    strides.push_back(-step);
    step *= std::max<int64_t>(dim, 1);
  }
  const Data base = generate(data.type, {step + 3}, Fill::kUniformBits, 5);
  return Array(context, scatter_view(base, step, strides, data)).view(step, data.dims, strides);
}

// A dense array in the middle of its storage, so that an access beyond it can be seen.
class Fenced {
 public:
  static constexpr uint8_t kFence = 0xA5;

  Fenced(scl_context context, const Data& data) : storage_(data.type, {data.size() + 2 * kMargin}) {
    std::fill(storage_.bytes.begin(), storage_.bytes.end(), kFence);
    base_ = Array(context, scatter_view(storage_, kMargin, {1}, pick(data, iota(data.size()))));
    ok(scl_array_view(array.out(), base_, kMargin, int(data.dims.size()), data.dims.data(),
                      nullptr));
  }

  bool fence_stands() const {
    const Data now = base_.read();
    return same(gather_view(now, 0, {kMargin, 2}, {1, now.size() - kMargin}),
                gather_view(storage_, 0, {kMargin, 2}, {1, 0}));
  }

  // Whether some element is a copy of the fence's.
  bool holds_fence() const {
    const Data data = array.read();
    for (int64_t i = 0; i < data.size(); ++i) {
      if (data.bits(i) == storage_.bits(0)) return true;
    }
    return false;
  }

  Array array;

 private:
  static constexpr int64_t kMargin = 4096;

  Data storage_;
  Array base_;
};

}  // namespace test
