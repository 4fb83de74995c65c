// The loop of engine/host/score_tiles.h.

// The sums of four points with kVectors vectors of queries stay in registers.
template <class Real, bool kIsDistance, int kVectors>
void score_in_registers(const ScoreTile<Real>& tile) {
  using V = Vec<Full<Real>>;
  constexpr int kPoints = 4;
  constexpr int64_t kEach = kLanes<Full<Real>>;
  const Full<Real> d;
  for (int64_t point = 0; point < tile.point_count; point += kPoints) {
    const Real* rows[kPoints];
    for (int p = 0; p < kPoints; ++p) {
      rows[p] = tile.points + std::min(point + p, tile.point_count - 1) * tile.features;
    }
    const int64_t later = std::min<int64_t>(kPoints, tile.point_count - point - 1) * tile.features;
    for (int64_t query = 0; query < tile.query_count; query += kVectors * kEach) {
      V sums[kPoints * kVectors];
      for (V& sum : sums) sum = Zero(d);
      for (int64_t f = 0; f < tile.features; ++f) {
        __builtin_prefetch(rows[0] + std::min(later + f * kPoints, 2 * later));
        const Real* features = tile.panel + f * kPanelQueries<Real> + query;
#pragma GCC unroll 16
        for (int i = 0; i < kPoints * kVectors; ++i) {
          const V of_queries = LoadU(d, features + i % kVectors * kEach);
          const V of_point = Set(d, rows[i / kVectors][f]);
          const V difference = Sub(of_queries, of_point);
          sums[i] = kIsDistance ? MulAdd(difference, difference, sums[i])
                                : MulAdd(of_queries, of_point, sums[i]);
        }
      }
      Real done[kPoints][kVectors * kEach];
#pragma GCC unroll 16
      for (int i = 0; i < kPoints * kVectors; ++i) {
        StoreU(sums[i], d, done[i / kVectors] + i % kVectors * kEach);
      }
      const int64_t points = std::min<int64_t>(kPoints, tile.point_count - point);
      for (int64_t q = 0; q < std::min(kVectors * kEach, tile.query_count - query); ++q) {
        for (int64_t p = 0; p < points; ++p)
          tile.scores[(query + q) * tile.row_stride + point + p] = done[p][q];
      }
    }
  }
}

// AVX-512 has the registers for four vectors, of which few queries would leave half idle.
template <class Real, bool kIsDistance>
void score_widely(const ScoreTile<Real>& tile) {
  if constexpr (4 * kLanes<Full<Real>> == kPanelQueries<Real>) {
    if (tile.query_count > kPanelQueries<Real> / 2)
      return score_in_registers<Real, kIsDistance, 4>(tile);
  }
  score_in_registers<Real, kIsDistance, 2>(tile);
}

inline void score_f32_tile(const ScoreTile<float>& tile, bool is_distance) {
  is_distance ? score_widely<float, true>(tile) : score_widely<float, false>(tile);
}

inline void score_f64_tile(const ScoreTile<double>& tile, bool is_distance) {
  is_distance ? score_widely<double, true>(tile) : score_widely<double, false>(tile);
}
