// The loops of engine/host/key_loops.h that read keys. T is the signed integer of their width.

// Calls take(i, x) with vectors that cover the elements, some twice, and an i below 4. Those in the
// middle are aligned.
template <class D, class Take>
HWY_INLINE void cover(D d, const TFromD<D>* in, int64_t count, Take take) {
  constexpr int64_t kEach = kLanes<D>;
  take(0, LoadU(d, in));
  int64_t at = kEach - int64_t(reinterpret_cast<uintptr_t>(in) / sizeof *in % kEach);
  for (; at + 4 * kEach <= count; at += 4 * kEach) {
    for (int i = 0; i < 4; ++i) take(i, LoadU(d, in + at + i * kEach));
  }
  for (; at < count; at += kEach) take(0, LoadU(d, in + std::min(at, count - kEach)));
}

// A sum shows whether there was a NaN. A zero has two signs, and may stand for a subnormal number
// if the program has those flushed.
template <bool kGreatest, class D>
std::optional<uint64_t> extreme_real(D d, const TFromD<D>* in, int64_t count) {
  const auto pick = [](Vec<D> a, Vec<D> b) HWY_ATTR { return kGreatest ? Max(a, b) : Min(a, b); };
  const auto first = LoadU(d, in);
  Vec<D> best[] = {first, first, first, first};
  Vec<D> sums[] = {Zero(d), Zero(d), Zero(d), Zero(d)};
  cover(d, in, count, [&](int i, Vec<D> x) HWY_ATTR {
    best[i] = pick(best[i], x);
    sums[i] = Add(sums[i], x);
  });
  const auto sum = Add(Add(sums[0], sums[1]), Add(sums[2], sums[3]));
  const auto found =
      extreme_lane<kGreatest>(d, pick(pick(best[0], best[1]), pick(best[2], best[3])));
  if (!AllTrue(d, Eq(sum, sum)) || found == 0) return {};
  std::conditional_t<sizeof found == 4, uint32_t, uint64_t> bits = 0;
  std::memcpy(&bits, &found, sizeof found);
  return bits;
}

template <class T, bool kFloat>
std::optional<uint64_t> first_key(const std::byte* keys, int64_t count, const KeyOrder& order) {
  if (count < kLanes<Full<T>>) return {};
  if constexpr (!kFloat) {
    const Full<T> d;
    const Ranks<T, false> rank(order);
    const auto last = Set(d, rank.kGreatest);
    Vec<Full<T>> least[] = {last, last, last, last};
    cover(d, as<T>(keys), count,
          [&](int i, Vec<Full<T>> x) HWY_ATTR { least[i] = Min(least[i], rank(d, x)); });
    const T found = extreme_lane<false>(d, Min(Min(least[0], least[1]), Min(least[2], least[3])));
    return std::make_unsigned_t<T>(rank.encode(found));  // which also decodes an integer
  } else if constexpr (sizeof(T) >= 4) {
    using Real = std::conditional_t<sizeof(T) == 4, float, double>;
    return order.flip != 0 ? extreme_real<true>(Full<Real>(), as<Real>(keys), count)
                           : extreme_real<false>(Full<Real>(), as<Real>(keys), count);
  } else {
    return {};
  }
}

template <class T, bool kFloat>
void compete(std::byte* least_bytes, std::byte* winner_bytes, const std::byte* bytes, int64_t count,
             int64_t rows, int64_t stride, bool gives_rows, const KeyOrder& order) {
  const Ranks<T, kFloat> rank(order);
  T* least = as<T>(least_bytes);
  T* winners = as<T>(winner_bytes);
  const T* in = as<T>(bytes);
  const T kept = gives_rows ? 0 : -1;
  // Four rows meet in registers. Where fewer are left, the last is taken again, and cannot win.
  for (int64_t first = 0; first < rows; first += 4) {
    const int64_t last = std::min(first + 4, rows) - 1;
    const T* later = first + 8 <= rows ? in + (first + 4) * stride : in + count;
    for_row<T>(count, later, std::min<int64_t>(rows, 4), stride, [=](auto d, int64_t at) HWY_ATTR {
      const auto sign = Set(d, kSignBit<T>);
      auto best = first == 0 ? Set(d, rank.kGreatest) : Xor(LoadU(d, least + at), sign);
      auto winner = first == 0 ? And(LoadU(d, in + at), Set(d, kept)) : LoadU(d, winners + at);
      for (int64_t i = 0; i < 4; ++i) {
        const int64_t row = std::min(first + i, last);
        const auto key = LoadU(d, in + row * stride + at);
        const auto own = rank(d, key);
        winner = IfThenElse(Lt(own, best), gives_rows ? Set(d, T(row)) : key, winner);
        best = Min(own, best);
      }
      StoreU(winner, d, winners + at);
      StoreU(Xor(best, sign), d, least + at);
    });
  }
}

// The searches take turns, so that their reads overlap. Nothing gathers keys of less than 4 bytes.
template <class T, bool kFloat>
void bisect(const std::byte* bytes, int64_t length, const KeyOrder& order,
            const std::byte* limit_bytes, int64_t* places) {
  using Lane = std::conditional_t<sizeof(T) == 8, int64_t, int32_t>;
  using Bits = std::make_unsigned_t<T>;
  constexpr int kShift = 8 * (sizeof(Lane) - sizeof(T));
  constexpr int64_t kCount = KeyLoops::kSearches;
  const Full<Lane> d;
  const Ranks<Lane, kFloat> rank(order, kShift);
  alignas(64) Lane limits[kCount];
  alignas(64) Lane found[kCount];
  for (int64_t k = 0; k < kCount; ++k) {
    limits[k] = rank.of_ordered(uint64_t{as<Bits>(limit_bytes)[k]} << kShift);
    found[k] = Lane(places[k]);
  }
  for (; length > 0; length /= 2) {
    const auto step = Lane((length + 1) / 2);
    const T* probes = as<T>(bytes) + step - 1;
    [[maybe_unused]] alignas(64) Bits fetched[kCount];
    if constexpr (kShift > 0) {
      for (int64_t k = 0; k < kCount; ++k) fetched[k] = Bits(probes[found[k]]);
    }
    for (int64_t k = 0; k < kCount; k += kLanes<Full<Lane>>) {
      const auto place = LoadU(d, found + k);
      Vec<Full<Lane>> keys;
      if constexpr (kShift > 0) {
        keys = ShiftLeft<kShift>(load_as(d, fetched + k));
      } else {
        keys = GatherIndex(d, probes, place);
      }
      const auto is_below = Lt(rank(d, keys), LoadU(d, limits + k));
      StoreU(Add(place, IfThenElseZero(is_below, Set(d, step))), d, found + k);
    }
  }
  std::copy_n(found, kCount, places);
}

template <class T, bool kFloat>
void flag_steps(uint8_t* flags, const std::byte* bytes, int64_t count, bool descents,
                const KeyOrder& order) {
  const Ranks<T, kFloat> rank(order);
  const T* keys = as<T>(bytes);
  const T of_rise = descents ? 0 : 1;
  for_vectors<T>(0, count, [=](auto d, int64_t at) HWY_ATTR {
    const Rebind<uint8_t, decltype(d)> narrow;
    const auto before = rank(d, LoadU(d, keys + at - 1));
    const auto own = rank(d, LoadU(d, keys + at));
    const auto wide = BitCast(Rebind<std::make_unsigned_t<T>, decltype(d)>(),
                              Or(IfThenElseZero(Lt(own, before), Set(d, T{1})),
                                 IfThenElseZero(Gt(own, before), Set(d, of_rise))));
    if constexpr (sizeof(T) == 1) {
      StoreU(Or(wide, LoadU(narrow, flags + at)), narrow, flags + at);
    } else {
      StoreU(Or(TruncateTo(narrow, wide), LoadU(narrow, flags + at)), narrow, flags + at);
    }
  });
}

template <class T, bool kFloat>
int64_t find_fall(const std::byte* bytes, int64_t begin, int64_t end, const KeyOrder& order) {
  const Ranks<T, kFloat> rank(order);
  const T* keys = as<T>(bytes);
  const auto skip = [&](auto d) HWY_ATTR {
    for (; begin + kLanes<decltype(d)> <= end; begin += kLanes<decltype(d)>) {
      __builtin_prefetch(keys + begin + 2048 / sizeof(T));
      const auto falls = Lt(rank(d, LoadU(d, keys + begin)), rank(d, LoadU(d, keys + begin - 1)));
      if (!AllFalse(d, falls)) break;
    }
  };
  skip(Full<T>());
  skip(One<T>());
  return begin;
}

template <class T, bool kFloat>
MarkTally mark(MarkWord* between, MarkWord* below, const std::byte* bytes, int64_t count,
               RankBounds bounds, const KeyOrder& order) {
  const Ranks<T, kFloat> rank(order);
  const T* keys = as<T>(bytes);
  const T low = rank.of_ordered(bounds.low);
  const T high = rank.of_ordered(bounds.high);
  MarkTally tally;
  const auto mark_word = [&](auto d, int64_t begin, int64_t size) HWY_ATTR {
    MarkWord lower = 0;
    MarkWord higher = size < 64 ? ~MarkWord{0} << size : 0;
    auto is_last = Lt(Zero(d), Zero(d));
    for (int64_t at = 0; at < size; at += kLanes<decltype(d)>) {
      const auto own = rank(d, LoadU(d, keys + begin + at));
      lower |= bits_of(d, Lt(own, Set(d, low))) << at;
      higher |= bits_of(d, Gt(own, Set(d, high))) << at;
      if constexpr (kFloat) is_last = Or(is_last, Eq(own, Set(d, rank.kGreatest)));
    }
    between[begin / 64] = ~(lower | higher);
    if (below != nullptr) below[begin / 64] = lower;
    tally.below += __builtin_popcountll(lower);
    tally.between += __builtin_popcountll(~(lower | higher));
    tally.has_last_nan |= !AllFalse(d, is_last);
  };
  int64_t begin = 0;
  for (; begin + 64 <= count; begin += 64) mark_word(Full<T>(), begin, 64);
  if (begin < count) mark_word(One<T>(), begin, count - begin);
  return tally;
}
