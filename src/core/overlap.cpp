#include "core/overlap.h"

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <map>
#include <numeric>
#include <vector>

#include "core/integers.h"

namespace scl {
namespace {

// The greatest multiplier of each stride, by falling stride.
using Terms = std::map<int64_t, int64_t, std::greater<>>;

void add_terms(Terms& terms, const Layout& layout) {
  for (int d = 0; d < layout.shape.ndims; ++d) {
    if (layout.shape.dims[d] > 1 && layout.strides[d] != 0) {
      terms[std::abs(layout.strides[d])] += layout.shape.dims[d] - 1;
    }
  }
}

// Decides whether bounded multiples of the strides add up to a target. Slices of one array take a
// few steps. The general problem is NP-hard, so the search gives up after a fixed number.
class SumSearch {
 public:
  explicit SumSearch(const Terms& terms) {
    for (const auto& [stride, most] : terms) terms_.push_back({stride, most, 0, 0});
    int64_t sum = 0;
    int64_t divisor = 0;
    for (auto term = terms_.rbegin(); term != terms_.rend(); ++term) {
      term->most_after = sum;
      term->divisor = divisor = std::gcd(divisor, term->stride);
      sum += term->stride * term->most;
    }
  }

  std::optional<bool> reaches(int64_t target) {
    if (search(0, target)) return true;
    return steps_left_ > 0 ? std::optional(false) : std::nullopt;
  }

 private:
  struct Term {
    int64_t stride, most;
    int64_t most_after;  // the greatest sum of the later terms
    int64_t divisor;     // of this stride and all later ones
  };

  bool search(size_t index, int64_t target) {
    if (index == terms_.size()) return target == 0;
    const Term& term = terms_[index];
    if (target % term.divisor != 0) return false;
    const int64_t least = ceil_div(std::max<int64_t>(target - term.most_after, 0), term.stride);
    const int64_t most = std::min(term.most, target / term.stride);
    for (int64_t count = least; count <= most && --steps_left_ > 0; ++count) {
      if (search(index + 1, target - count * term.stride)) return true;
    }
    return false;
  }

  std::vector<Term> terms_;
  int64_t steps_left_ = 100000;
};

// Whether `test` holds for some position. It stops at the first.
template <class Test>
bool any_position(const Layout& layout, int dim, int64_t position, const Test& test) {
  if (dim < 0) return test(position);
  const int64_t count = layout.strides[dim] == 0 ? 1 : layout.shape.dims[dim];
  for (int64_t i = 0; i < count; ++i) {
    if (any_position(layout, dim - 1, position + i * layout.strides[dim], test)) return true;
  }
  return false;
}

// The slow and certain way: a bit for each position.
class Marks {
 public:
  explicit Marks(Reach range) : range_(range), marks_(size_t(range.last - range.first + 1)) {}

  // Marks the layout's positions, and says whether one came twice.
  bool mark(const Layout& layout) {
    bool repeated = false;
    any_position(layout, layout.shape.ndims - 1, layout.offset, [&](int64_t position) {
      auto mark = marks_[size_t(position - range_.first)];
      repeated = repeated || mark;
      mark = true;
      return false;
    });
    return repeated;
  }

  bool touches(const Layout& layout) const {
    return any_position(layout, layout.shape.ndims - 1, layout.offset, [&](int64_t position) {
      return position >= range_.first && position <= range_.last &&
             marks_[size_t(position - range_.first)];
    });
  }

 private:
  Reach range_;
  std::vector<bool> marks_;
};

}  // namespace

bool share_an_element(const Layout& a, const Layout& b) {
  if (a.shape.elements() == 0 || b.shape.elements() == 0) return false;
  const Reach reach_a = *reach(a);
  const Reach reach_b = *reach(b);
  if (reach_a.last < reach_b.first || reach_b.last < reach_a.first) return false;

  // Count a's positions up from its first and b's down from its last: they meet on such a sum.
  Terms terms;
  add_terms(terms, a);
  add_terms(terms, b);
  if (const auto met = SumSearch(terms).reaches(reach_b.last - reach_a.first)) return *met;

  Marks marks(reach_a);
  marks.mark(a);
  return marks.touches(b);
}

bool repeats_an_element(const Layout& layout) {
  if (layout.shape.elements() == 0) return false;
  const Reach range = *reach(layout);
  if (layout.shape.elements() > range.last - range.first + 1) return true;

  std::vector<std::pair<int64_t, int64_t>> axes;
  for (int d = 0; d < layout.shape.ndims; ++d) {
    if (layout.shape.dims[d] == 1) continue;
    if (layout.strides[d] == 0) return true;
    axes.emplace_back(std::abs(layout.strides[d]), layout.shape.dims[d]);
  }
  // Nothing repeats where each stride steps over all that the smaller ones reach.
  std::sort(axes.begin(), axes.end());
  int64_t reached = 0;
  for (const auto& [stride, length] : axes) {
    if (stride <= reached) return Marks(range).mark(layout);
    reached += stride * (length - 1);
  }
  return false;
}

}  // namespace scl
