#include "support/oracle.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace test {
namespace {

int64_t stride_of(const Dims& dims, int dim) {
  return std::accumulate(dims.begin(), dims.begin() + dim, int64_t{1}, std::multiplies<>());
}

// Number holds every key exactly. A double is several times as fast as a long double.
template <class Number>
void sort_lines(Data& positions, const Data& keys, const Ordering& ordering) {
  const int64_t length = keys.dims[ordering.dim];
  const int64_t stride = stride_of(keys.dims, ordering.dim);
  const bool descending = ordering.order == SCL_DESCENDING;
  const bool nan_first = descending && (ordering.flags & SCL_NAN_LAST) == 0;

  struct Entry {
    Number key;
    int64_t position;
  };
  std::vector<Entry> line;
  std::vector<Entry> nans;
  for (int64_t l = 0; l < keys.size() / length; ++l) {
    const int64_t first = l / stride * stride * length + l % stride;
    line.clear();
    nans.clear();
    for (int64_t i = 0; i < length; ++i) {
      const auto key = Number(keys.number(first + i * stride));
      (std::isnan(key) ? nans : line).push_back({descending ? -key : key, i});
    }
    std::stable_sort(line.begin(), line.end(),
                     [](const Entry& a, const Entry& b) { return a.key < b.key; });
    line.insert(nan_first ? line.begin() : line.end(), nans.begin(), nans.end());
    for (int64_t i = 0; i < length; ++i) positions.set_bits(first + i * stride, line[i].position);
  }
}

}  // namespace

Data sorted_positions(const Data& keys, const Ordering& ordering, scl_dtype type) {
  Data positions(type, keys.dims);
  if (keys.size() == 0) return positions;
  const bool is_wide = keys.type == SCL_S64 || keys.type == SCL_U64;
  (is_wide ? sort_lines<long double> : sort_lines<double>)(positions, keys, ordering);
  return positions;
}

Data slice_along(const Data& data, int dim, int64_t first, int64_t count) {
  Dims strides;
  for (size_t d = 0; d < data.dims.size(); ++d) strides.push_back(stride_of(data.dims, int(d)));
  Dims dims = data.dims;
  dims[dim] = count;
  return gather_view(data, first * strides[dim], dims, strides);
}

Data take_along(const Data& values, const Data& positions, int dim) {
  Data taken(values.type, positions.dims);
  const int64_t stride = stride_of(values.dims, dim);
  for (int64_t i = 0; i < taken.size(); ++i) {
    const int64_t outer = i / stride / positions.dims[dim];
    const auto along = int64_t(positions.bits(i));
    taken.copy_element(i, values, (outer * values.dims[dim] + along) * stride + i % stride);
  }
  return taken;
}

}  // namespace test
