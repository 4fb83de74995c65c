#include "core/line_walk.h"

#include <algorithm>
#include <cstdlib>
#include <vector>

namespace scl {
namespace {

using Axis = LineWalk::Axis;

bool continues(const Axis& a, const Axis& b) {
  return b.in_stride == a.in_stride * a.size && b.weight_stride == a.weight_stride * a.size &&
         b.index_stride == a.index_stride * a.size;
}

// A broadcast dim is no distance at all, but threads gain nothing from sharing it.
uint64_t spacing_of(const Axis& axis) { return uint64_t(std::abs(axis.in_stride)) - 1; }

}  // namespace

LineWalk LineWalk::of(const Layout& in, const Layout& weights, int dim) {
  LineWalk walk{{{1, 0, 0, 1}, {}, 1, 0, dim == SCL_ALL_DIMS ? 1 : 0}};
  if (walk.is_whole != 0 && in.shape.elements() == 0) return dense(0, 1, true);
  if (in.shape.ndims == 1 && in.shape.dims[0] > 1) {
    walk.along = {in.shape.dims[0], in.strides[0], weights.strides[0], 1};
    return walk;
  }
  std::vector<Axis> axes;
  int64_t index_stride = 1;
  for (int d = 0; d < in.shape.ndims; ++d) {
    const Axis axis{in.shape.dims[d], in.strides[d], weights.strides[d], index_stride};
    if (axis.size == 1) continue;
    if (d == dim) {
      walk.along = {axis.size, axis.in_stride, axis.weight_stride, 1};
      continue;
    }
    index_stride *= axis.size;
    if (!axes.empty() && continues(axes.back(), axis)) {
      axes.back().size *= axis.size;
    } else {
      axes.push_back(axis);
    }
  }
  std::stable_sort(axes.begin(), axes.end(),
                   [](const Axis& a, const Axis& b) { return spacing_of(a) < spacing_of(b); });
  if (walk.is_whole != 0 && !axes.empty()) {
    // Each line leaves a total to be stored, so they should be long.
    constexpr int64_t kLongEnough = 1024;
    const auto best = std::max_element(axes.begin(), axes.end(), [&](const Axis& a, const Axis& b) {
      return std::min(a.size, kLongEnough) < std::min(b.size, kLongEnough);
    });
    walk.along = *best;
    axes.erase(best);
  }
  for (const Axis& axis : axes) {
    walk.across[walk.axes++] = axis;
    walk.lines *= axis.size;
  }
  return walk;
}

LineWalk LineWalk::dense(int64_t length, int64_t lines, bool is_whole) {
  const Axis across{lines, length, length, is_whole ? length : 1};
  return {{{length, 1, 1, 1}, {across}, lines, 1, is_whole ? 1 : 0}};
}

bool LineWalk::is_across() const { return lines > 1 && spacing_of(across[0]) < spacing_of(along); }

Axis LineWalk::start_of(int64_t line) const {
  Axis start{};
  for (int a = 0; a < axes; ++a) {
    const int64_t coordinate = a + 1 == axes ? line : line % across[a].size;
    if (a + 1 < axes) line /= across[a].size;
    start.in_stride += coordinate * across[a].in_stride;
    start.weight_stride += coordinate * across[a].weight_stride;
    start.index_stride += coordinate * across[a].index_stride;
  }
  return start;
}

}  // namespace scl
