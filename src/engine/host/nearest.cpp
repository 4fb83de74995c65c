// The host's nearest neighbours: every score directly, for a batch of queries at a time.
#include <cmath>
#include <limits>

#include "engine/host/primitives.h"
#include "engine/host/real_folds.h"
#include "engine/host/score_tiles.h"

namespace scl::host {
namespace {

constexpr int64_t kHostQueries = 64;  // that share one read of the points
constexpr int64_t kPointsPerTask = 256;
constexpr int64_t kFewestForPanels = 6;  // queries

// Each of several lanes has its own sum, so that the loop compiles to vector instructions.
template <class Real, bool kIsDistance>
FOR_EACH_VECTOR_WIDTH Real sum_features(const Real* a, const Real* b, int64_t count) {
  constexpr int64_t kLanes = 64 / sizeof(Real);
  const auto term = [](Real x, Real y) { return kIsDistance ? (x - y) * (x - y) : x * y; };
  Real sums[kLanes] = {};
  Real rest = 0;
  int64_t f = 0;
  for (; f + kLanes <= count; f += kLanes) {
    for (int64_t l = 0; l < kLanes; ++l) sums[l] += term(a[f + l], b[f + l]);
  }
  for (; f < count; ++f) rest += term(a[f], b[f]);
  for (int64_t l = 0; l < kLanes / 2; ++l) sums[l] += sums[l + kLanes / 2];
  for (int64_t l = 0; l < kLanes / 4; ++l) rest += sums[l] + sums[l + kLanes / 4];
  return rest;
}

template <class Real>
Real largest_of(const Real* x, int64_t features) {
  Real largest = 0;
  for (int64_t f = 0; f < features; ++f) largest = std::max(largest, std::abs(x[f]));
  return largest;
}

// NaN if its square is so near an end of the range that it may have lost something.
template <class Real>
Real safe_length_of(const Real* x, int64_t features) {
  using Limits = std::numeric_limits<Real>;
  const Real norm = sum_features<Real, false>(x, x, features);
  const bool is_safe = norm == 0 ? largest_of(x, features) == 0
                                 : norm >= Limits::min() / Limits::epsilon() / Limits::epsilon() &&
                                       norm <= Limits::max() * Limits::epsilon();
  return is_safe ? std::sqrt(norm) : Limits::quiet_NaN();
}

template <class Real>
Real cosine_of(Real product, Real lengths) {
  return lengths == 0 && !std::isnan(product) ? 0 : std::clamp<Real>(product / lengths, -1, 1);
}

// An inner product or a cosine, of the vectors scaled to about 1. It keeps the `plain` score of
// those that are not finite.
template <class Real>
Real score_with_care(const Real* a, const Real* b, int64_t features, bool is_cosine, Real plain) {
  const Real a_size = largest_of(a, features);
  const Real b_size = largest_of(b, features);
  if (std::isinf(a_size) || std::isinf(b_size)) return plain;
  const int a_shift = a_size == 0 ? 0 : std::ilogb(a_size);
  const int b_shift = b_size == 0 ? 0 : std::ilogb(b_size);
  double product = 0;
  double a_norm = 0;
  double b_norm = 0;
  for (int64_t f = 0; f < features && !std::isnan(product); ++f) {
    const double x = std::ldexp(double(a[f]), -a_shift);
    const double y = std::ldexp(double(b[f]), -b_shift);
    product += x * y;
    a_norm += x * x;
    b_norm += y * y;
  }
  return Real(is_cosine ? cosine_of(product, std::sqrt(a_norm) * std::sqrt(b_norm))
                        : std::ldexp(product, a_shift + b_shift));
}

// The last panel is filled up with zeros.
template <class Real>
const Real* make_panels(Mapper& mapper, const Real* queries, int64_t count, int64_t features) {
  constexpr int64_t kWidth = kPanelQueries<Real>;
  const int64_t size = round_up(count, kWidth) * features;
  Real* panels = mapper.scratch<Real>(size + kWidth);
  panels += (0 - reinterpret_cast<uintptr_t>(panels)) % 64 / sizeof(Real);
  std::fill_n(panels + size - kWidth * features, kWidth * features, 0);
  for (int64_t q = 0; q < count; ++q) {
    Real* column = panels + q / kWidth * kWidth * features + q % kWidth;
    for (int64_t f = 0; f < features; ++f) column[f * kWidth] = queries[q * features + f];
  }
  return panels;
}

// Vectors as Real. Those of 16 bits are widened into `room`.
template <class Real>
const Real* vectors_at(const std::byte* all, const DType& type, int64_t first, int64_t elements,
                       Real* room) {
  if constexpr (sizeof(Real) == 4) {
    if (type.bytes == 2) {
      real_folds().widen_halves(room, reinterpret_cast<const uint16_t*>(all) + first, elements,
                                type.id);
      return room;
    }
  }
  return reinterpret_cast<const Real*>(all) + first;
}

template <class Real>
void score_all(Context& context, const NearestJob& job, const Span& out, int64_t first,
               int64_t count, bool has_panels) {
  Mapper mapper(context);
  const int64_t features = job.features;
  const auto room_for = [&](const DType& type, int64_t elements) {
    return type.bytes == 2 ? mapper.scratch<Real>(elements) : nullptr;
  };
  const std::byte* all_points = mapper.map(job.points, job.point_type->bytes);
  const Real* queries =
      vectors_at(mapper.map(job.queries, job.query_type->bytes), *job.query_type, first * features,
                 count * features, room_for(*job.query_type, count * features));
  Real* scores = mapper.map<Real>(out);
  const bool is_cosine = job.metric == SCL_COSINE;
  const auto length_of = [&](const Real* x) { return is_cosine ? safe_length_of(x, features) : 0; };
  const bool is_distance = job.metric == SCL_SQUARED_L2;
  const Real* panels = has_panels ? make_panels(mapper, queries, count, features) : nullptr;
  const auto score_points = [&](const Real* points, int64_t begin, int64_t end) {
    for (int64_t q = 0; has_panels && q < count; q += kPanelQueries<Real>) {
      score_tile(ScoreTile<Real>{panels + q * features, points, features,
                                 std::min(kPanelQueries<Real>, count - q), end - begin,
                                 scores + q * job.point_count + begin, job.point_count},
                 is_distance);
    }
    if (has_panels && is_distance) return;
    Real lengths[kPointsPerTask];
    for (int64_t p = begin; p < end; ++p)
      lengths[p - begin] = length_of(points + (p - begin) * features);
    for (int64_t q = 0; q < count; ++q) {
      const Real* query = queries + q * features;
      const Real query_length = length_of(query);
      for (int64_t p = begin; p < end; ++p) {
        const Real* point = points + (p - begin) * features;
        Real& score = scores[q * job.point_count + p];
        if (!has_panels) {
          score = is_distance ? sum_features<Real, true>(point, query, features)
                              : sum_features<Real, false>(point, query, features);
        }
        if (is_cosine) score = cosine_of(score, lengths[p - begin] * query_length);
        if (!is_distance && !std::isfinite(score)) {
          score = score_with_care(point, query, features, is_cosine, score);
        }
      }
    }
  };

  // Widened points stay in a cache until they are used: the first level, if the queries are few.
  const int64_t fit = (has_panels ? 128 << 10 : 16 << 10) / (4 * features + 1);
  const int64_t at_once = job.point_type->bytes == 2
                              ? std::min(floor_pow2(std::max<int64_t>(fit, 4)), kPointsPerTask)
                              : kPointsPerTask;
  const int64_t tasks = ceil_div(job.point_count, kPointsPerTask);
  const int64_t workers = std::min(tasks, thread_count());
  const int64_t each = round_up(at_once * features, 16);
  Real* rooms = room_for(*job.point_type, workers * each);
  parallel_for_workers(tasks, workers, [&](int64_t task, int64_t worker) {
    Real* room = rooms == nullptr ? nullptr : rooms + worker * each;
    const int64_t end = std::min(job.point_count, (task + 1) * kPointsPerTask);
    for (int64_t begin = task * kPointsPerTask; begin < end; begin += at_once) {
      const int64_t size = std::min(at_once, end - begin);
      score_points(vectors_at(all_points, *job.point_type, begin * features, size * features, room),
                   begin, begin + size);
    }
  });
}

}  // namespace

void HostEngine::find_nearest(const NearestJob& job) {
  context_.log().note("path: nearest, on the host");
  const int bytes = job.type->bytes;
  const int64_t room = nearest_room(context_) / bytes;
  const int64_t most =
      std::clamp<int64_t>(room / (job.point_count + job.features), 1,
                          std::max(kHostQueries, 64 * kGrain / (job.point_count + job.features)));
  const bool has_panels = std::min(job.query_count, most) >= kFewestForPanels && job.features > 0 &&
                          (job.features + 1) * kHostQueries <= room;
  for (int64_t first = 0; first < job.query_count; first += most) {
    const int64_t count = std::min(most, job.query_count - first);
    const Span scores{context_.pool().allocate(count * job.point_count * bytes)};
    (bytes == 8 ? score_all<double> : score_all<float>)(context_, job, scores, first, count,
                                                        has_panels);
    SelectJob selection{{{job.point_count, count}, job.order(), bytes, scores}};
    selection.count = job.k;
    selection.keys_out = {job.scores_out.storage, job.scores_out.offset + first * job.k};
    selection.position_bytes = std::abs(job.indices_out.format);
    selection.positions_out = job.indices_out.from(first * job.k).span;
    select_or_sort(context_, *this, selection, true);
  }
}

}  // namespace scl::host
