// The loops of engine/host/real_folds.h. Sums and products take sixteen lanes on every target, so
// that the CPU has no say in a result.

using Doubles = Full<double>;
using shared::f64::Sum;
constexpr int64_t kSumLanes = 16;
constexpr int64_t kSumVectors = kSumLanes / kLanes<Doubles>;

// As add_plainly.
template <class V>
HWY_INLINE void add_to_parts(V& high, V& low, V term) {
  const V sum = Add(high, term);
  const V taken = Sub(sum, high);
  low = Add(low, Add(Sub(high, Sub(sum, taken)), Sub(term, taken)));
  high = sum;
}

// Sixteen lanes, which stay in registers.
struct Sixteen {
  explicit HWY_INLINE Sixteen(double each) {
    for (auto& vector : vectors) vector = Set(Doubles(), each);
  }

  HWY_INLINE std::array<double, kSumLanes> lanes() const {
    std::array<double, kSumLanes> all;
    for (int64_t v = 0; v < kSumVectors; ++v)
      StoreU(vectors[v], Doubles(), &all[v * kLanes<Doubles>]);
    return all;
  }

  Vec<Doubles> vectors[kSumVectors];
};

// Each lane adds eight terms as a tree, and then keeps the rounding error of adding that.
template <class Real, class Term>
HWY_INLINE Sum sum_in_lanes(const Real* x, int64_t count, Term term) {
  Sum sum{};
  int64_t at = 0;
  if (count >= 2 * kSumLanes) {
    const auto term_at = [&](int64_t row, int64_t v) HWY_ATTR {
      return term(Doubles(), load_as(Doubles(), x + at + row * kSumLanes + v * kLanes<Doubles>));
    };
    Sixteen high(0);
    Sixteen low(0);
    for (; at + 8 * kSumLanes <= count; at += 8 * kSumLanes) {
      for (int64_t v = 0; v < kSumVectors; ++v) {
        const auto pair = [&](int64_t row)
                              HWY_ATTR { return Add(term_at(row, v), term_at(row + 1, v)); };
        add_to_parts(high.vectors[v], low.vectors[v],
                     Add(Add(pair(0), pair(2)), Add(pair(4), pair(6))));
      }
    }
    for (; at + kSumLanes <= count; at += kSumLanes) {
      for (int64_t v = 0; v < kSumVectors; ++v)
        add_to_parts(high.vectors[v], low.vectors[v], term_at(0, v));
    }
    const auto highs = high.lanes();
    const auto lows = low.lanes();
    for (int64_t l = 0; l < kSumLanes; ++l)
      sum = shared::f64::plus_plainly(sum, {highs[l], lows[l], 0});
  }
  for (; at < count; ++at) {
    sum = shared::f64::add_plainly(sum, GetLane(term(One<double>(), Set(One<double>(), x[at]))));
  }
  return sum;
}

inline Sum sum_adjacent(const float* x, int64_t count) {
  return sum_in_lanes(x, count, [](auto /*d*/, auto term) HWY_ATTR { return term; });
}

inline Sum sum_distances(const double* x, int64_t count, double pivot) {
  return sum_in_lanes(x, count,
                      [pivot](auto d, auto term) HWY_ATTR { return Sub(term, Set(d, pivot)); });
}

inline Sum sum_squared_distances(const double* x, int64_t count, double pivot, double offset) {
  return sum_in_lanes(x, count, [pivot, offset](auto d, auto term) HWY_ATTR {
    const auto distance = Sub(Sub(term, Set(d, pivot)), Set(d, offset));
    return Mul(distance, distance);
  });
}

inline std::array<double, 2> sum_weighted(const float* x, const float* weights, int64_t count) {
  const Doubles d;
  Sixteen sums(0);
  Sixteen weight_sums(0);
  int64_t at = 0;
  for (; at + kSumLanes <= count; at += kSumLanes) {
    for (int64_t v = 0; v < kSumVectors; ++v) {
      const int64_t i = at + v * kLanes<Doubles>;
      const auto weight = weights != nullptr ? load_as(d, weights + i) : Set(d, 1.0);
      const auto number = IfThenZeroElse(Eq(weight, Zero(d)), load_as(d, x + i));
      sums.vectors[v] = Add(sums.vectors[v], Mul(weight, number));
      weight_sums.vectors[v] = Add(weight_sums.vectors[v], weight);
    }
  }
  auto lanes = sums.lanes();
  auto weight_lanes = weight_sums.lanes();
  for (; at < count; ++at) {
    const double weight = weights != nullptr ? weights[at] : 1;
    lanes[0] += weight * (weight == 0 ? 0 : x[at]);
    weight_lanes[0] += weight;
  }
  std::array<double, 2> total{};
  for (int64_t l = 0; l < kSumLanes; ++l) total = {total[0] + lanes[l], total[1] + weight_lanes[l]};
  return total;
}

inline double sum_pairwise(double* terms, int64_t count) {
  for (; count > 1; count -= count / 2) {
    const double* upper = terms + (count - count / 2);
    for_vectors<double>(0, count / 2, [=](auto d, int64_t at) HWY_ATTR {
      StoreU(Add(LoadU(d, terms + at), LoadU(d, upper + at)), d, terms + at);
    });
  }
  return terms[0];
}

inline bool multiply_in_lanes(ProductLanes& out, const double* x, int64_t count) {
  Sixteen products(1);
  Sixteen least(1);
  const auto take = [&](const double* factors) HWY_ATTR {
    for (int64_t v = 0; v < kSumVectors; ++v) {
      products.vectors[v] =
          Mul(products.vectors[v], LoadU(Doubles(), factors + v * kLanes<Doubles>));
      least.vectors[v] = Min(least.vectors[v], Abs(products.vectors[v]));
    }
  };
  int64_t at = 0;
  for (; at + kSumLanes <= count; at += kSumLanes) take(x + at);
  out.fill(1);
  std::copy(x + at, x + count, out.begin());
  take(out.data());
  out = products.lanes();
  const auto sizes = least.lanes();
  bool is_safe = true;
  for (int64_t l = 0; l < kSumLanes; ++l) is_safe &= sizes[l] >= REAL_TINY && std::isfinite(out[l]);
  return is_safe;
}

template <class Real>
void add_rows(double* highs, double* lows, const Real* in, int64_t count, int64_t rows,
              int64_t stride) {
  // The rounding of f64 is too fine to show in a sum of f32.
  const auto add = [=](auto d, int64_t at, auto term) HWY_ATTR {
    auto high = LoadU(d, highs + at);
    if constexpr (sizeof(Real) == 4) {
      high = Add(high, term);
    } else {
      auto low = LoadU(d, lows + at);
      add_to_parts(high, low, term);
      StoreU(low, d, lows + at);
    }
    StoreU(high, d, highs + at);
  };
  int64_t row = 0;
  for (; row + 4 <= rows; row += 4) {
    const Real* x = in + row * stride;
    const Real* later = row + 8 <= rows ? x + 4 * stride : in + count;
    for_row<double>(count, later, 4, stride, [=](auto d, int64_t at) HWY_ATTR {
      add(d, at,
          Add(Add(load_as(d, x + at), load_as(d, x + stride + at)),
              Add(load_as(d, x + 2 * stride + at), load_as(d, x + 3 * stride + at))));
    });
  }
  for (; row < rows; ++row) {
    const Real* x = in + row * stride;
    for_vectors<double>(0, count,
                        [=](auto d, int64_t at) HWY_ATTR { add(d, at, load_as(d, x + at)); });
  }
}

template <class D>
HWY_INLINE void store_narrowed(Vec<D> numbers, D /*d*/, float* out) {
  const Rebind<float, D> narrow;
  StoreU(DemoteTo(narrow, numbers), narrow, out);
}

template <class D>
HWY_INLINE void store_narrowed(Vec<D> numbers, D d, double* out) {
  StoreU(numbers, d, out);
}

template <class Real>
bool finish_columns(Real* out, const double* highs, const double* lows, int64_t count,
                    double divisor) {
  size_t sound = 0;
  for_vectors<double>(0, count, [=, &sound](auto d, int64_t at) HWY_ATTR {
    const auto sum = Add(LoadU(d, highs + at), LoadU(d, lows + at));
    sound += CountTrue(d, Le(Abs(sum), Set(d, REAL_NEAR_MAX)));
    store_narrowed(divisor == 1 ? sum : Div(sum, Set(d, divisor)), d, out + at);
  });
  return sound == size_t(count);
}

template <class D>
HWY_INLINE Vec<D> with_one_nan(D d, Vec<D> x) {
  return IfThenElse(Eq(x, x), x, Set(d, std::numeric_limits<double>::quiet_NaN()));
}

template <class Real>
void narrow(Real* out, const double* numbers, int64_t count) {
  for_vectors<double>(0, count, [=](auto d, int64_t at) HWY_ATTR {
    store_narrowed(with_one_nan(d, LoadU(d, numbers + at)), d, out + at);
  });
}

template <class D>
HWY_INLINE Mask<D> is_against(D d, Vec<D> term, Vec<D> before, Vec<D> after) {
  return Or(And(Ge(term, Zero(d)), Lt(after, before)), And(Le(term, Zero(d)), Gt(after, before)));
}

template <class Real>
bool scan_rows(Real* out, const Real* in, int64_t count, int64_t rows, int64_t stride,
               bool is_exclusive) {
  alignas(64) double room[2][kStrip];
  double* highs = room[0];
  double* lows = room[1];
  std::fill_n(highs, count, 0);
  std::fill_n(lows, count, 0);
  size_t spoiled = 0;
  for (int64_t start = 0; start < rows * stride && spoiled == 0; start += stride) {
    for_vectors<double>(0, count, [=, &spoiled](auto d, int64_t at) HWY_ATTR {
      const auto term = load_as(d, in + start + at);
      auto high = LoadU(d, highs + at);
      auto before = high;
      auto after = Add(high, term);
      if constexpr (sizeof(Real) == 8) {
        auto low = LoadU(d, lows + at);
        before = Add(high, low);
        add_to_parts(high, low, term);
        after = Add(high, low);
        StoreU(low, d, lows + at);
        spoiled +=
            CountTrue(d, Or(is_against(d, term, before, after), Not(Eq(Sub(low, low), Zero(d)))));
      }
      StoreU(sizeof(Real) == 8 ? high : after, d, highs + at);
      store_narrowed(with_one_nan(d, is_exclusive ? before : after), d, out + start + at);
    });
  }
  return spoiled == 0;
}

// `d` is of floats.
template <bool kIsBrain, class D>
HWY_INLINE Vec<D> load_halves(D d, const uint16_t* in) {
  const Rebind<int32_t, D> bits;
  const auto half = load_as(bits, in);
  if constexpr (kIsBrain) return BitCast(d, ShiftLeft<16>(half));
#if SORTCL_HAVE_HIGHWAY && (HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3)
  // Where no instruction does this, Highway's own conversion leaves out infinities and NaNs.
  return PromoteTo(d,
                   LoadU(Rebind<hwy::float16_t, D>(), reinterpret_cast<const hwy::float16_t*>(in)));
#else
  const auto magnitude = And(half, Set(bits, 0x7FFF));
  const auto rebias = Set(bits, (127 - 15) << 23);
  const auto normal = Add(Add(ShiftLeft<13>(magnitude), rebias),
                          IfThenElseZero(Gt(magnitude, Set(bits, 0x7BFF)), rebias));
  const auto subnormal = BitCast(bits, Mul(ConvertTo(d, magnitude), Set(d, 0x1p-24F)));
  return BitCast(d, Or(IfThenElse(Lt(magnitude, Set(bits, 0x400)), subnormal, normal),
                       ShiftLeft<16>(Xor(half, magnitude))));
#endif
}

inline void widen_halves(float* out, const uint16_t* in, int64_t count, scl_dtype type) {
  for_vectors<float>(0, count, [=](auto d, int64_t at) HWY_ATTR {
    StoreU(type == SCL_BF16 ? load_halves<true>(d, in + at) : load_halves<false>(d, in + at), d,
           out + at);
  });
}

inline bool widen(double* out, const std::byte* in, int64_t count, scl_dtype type) {
  const auto each = [=](auto load) HWY_ATTR {
    for_vectors<double>(0, count,
                        [=](auto d, int64_t at) HWY_ATTR { StoreU(load(d, at), d, out + at); });
    return true;
  };
  const auto each_of = [=](auto* numbers) HWY_ATTR {
    return each([=](auto d, int64_t at) HWY_ATTR { return load_as(d, numbers + at); });
  };
  const auto each_half = [=](auto is_brain) HWY_ATTR {
    return each([=](auto d, int64_t at) HWY_ATTR {
      const Rebind<float, decltype(d)> floats;
      return PromoteTo(d, load_halves<decltype(is_brain)::value>(floats, as<uint16_t>(in) + at));
    });
  };
  switch (type) {
    case SCL_U8: return each_of(as<uint8_t>(in));
    case SCL_S8: return each_of(as<int8_t>(in));
    case SCL_U16: return each_of(as<uint16_t>(in));
    case SCL_S16: return each_of(as<int16_t>(in));
    case SCL_S32: return each_of(as<int32_t>(in));
    case SCL_F32: return each_of(as<float>(in));
    case SCL_F64: return each_of(as<double>(in));
    case SCL_F16: return each_half(std::false_type());
    case SCL_BF16: return each_half(std::true_type());
    case SCL_U32:
      return each([=](auto d, int64_t at) HWY_ATTR {
        const Rebind<int32_t, decltype(d)> words;
        const auto centred = Xor(LoadU(words, as<int32_t>(in) + at), Set(words, INT32_MIN));
        return Add(PromoteTo(d, centred), Set(d, 0x1p31));
      });
    default: return false;
  }
}

inline bool any_is_against(const double* results, const double* terms, int64_t count) {
  size_t found = 0;
  for_vectors<double>(0, count, [=, &found](auto d, int64_t at) HWY_ATTR {
    found += CountTrue(
        d, is_against(d, LoadU(d, terms + at), LoadU(d, results + at), LoadU(d, results + at + 1)));
  });
  return found != 0;
}

inline int64_t last_of_sign(const double* x, int64_t count, double sign) {
  const Doubles d;
  for (; count >= kLanes<Doubles>; count -= kLanes<Doubles>) {
    const auto numbers = LoadU(d, x + count - kLanes<Doubles>);
    if (!AllFalse(d, Gt(Mul(numbers, Set(d, sign)), Zero(d)))) break;
  }
  while (count > 0 && !(x[count - 1] * sign > 0)) --count;
  return count - 1;
}

inline const RealFolds* all_real_folds() {
  static constexpr RealFolds kFolds{
      sum_adjacent,
      sum_distances,
      sum_squared_distances,
      sum_weighted,
      sum_pairwise,
      multiply_in_lanes,
      {add_rows<float>, finish_columns<float>, scan_rows<float>, narrow<float>},
      {add_rows<double>, finish_columns<double>, scan_rows<double>, narrow<double>},
      widen,
      widen_halves,
      any_is_against,
      last_of_sign};
  return &kFolds;
}
