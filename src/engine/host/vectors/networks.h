// Sorts as many lines at once as a vector has lanes, with a bitonic network. A vector holds one key
// of each, and each pass through the first-level cache does three stages on eight vectors.

// Sorts a bitonic sequence.
template <int kCount, class V>
HWY_INLINE void clean(V* v) {
  if constexpr (kCount > 1) {
    for (int i = 0; i < kCount / 2; ++i) put_in_order(v[i], v[i + kCount / 2]);
    clean<kCount / 2>(v);
    clean<kCount / 2>(v + kCount / 2);
  }
}

// Merges two sorted halves.
template <int kCount, class V>
HWY_INLINE void join(V* v) {
  for (int i = 0; i < kCount / 2; ++i) put_in_order(v[i], v[kCount - 1 - i]);
  clean<kCount / 2>(v);
  clean<kCount / 2>(v + kCount / 2);
}

template <int kCount, class V>
HWY_INLINE void sort_vectors(V* v) {
  if constexpr (kCount > 1) {
    sort_vectors<kCount / 2>(v);
    sort_vectors<kCount / 2>(v + kCount / 2);
    join<kCount>(v);
  }
}

enum class Pass { kSort, kJoin, kClean };

// On each kCount vectors that are `stride` apart. Those from `length` on are padding, and in order.
template <Pass kPass, int kCount, class V>
void run_pass(V* vectors, int64_t length, int64_t stride) {
  for (int64_t block = 0; block < length; block += kCount * stride) {
    for (int64_t low = 0; low < stride; ++low) {
      // A join compares each place with its mirror image.
      V* const halves[] = {vectors + block + low,
                           vectors + block + (kPass == Pass::kJoin ? stride - 1 - low : low)};
      V v[kCount];
      for (int i = 0; i < kCount; ++i) v[i] = halves[2 * i / kCount][i * stride];
      if constexpr (kPass == Pass::kSort) sort_vectors<kCount>(v);
      if constexpr (kPass == Pass::kJoin) join<kCount>(v);
      if constexpr (kPass == Pass::kClean) clean<kCount>(v);
      for (int i = 0; i < kCount; ++i) halves[2 * i / kCount][i * stride] = v[i];
    }
  }
}

template <class V>
void run_network(V* vectors, int64_t length) {
  run_pass<Pass::kSort, 8>(vectors, length, 1);
  for (int64_t half = 8; half < length; half *= 2) {
    int64_t unsorted = half / 4;
    run_pass<Pass::kJoin, 8>(vectors, length, unsorted);
    for (; unsorted >= 8; unsorted /= 8) run_pass<Pass::kClean, 8>(vectors, length, unsorted / 8);
    if (unsorted == 4) run_pass<Pass::kClean, 4>(vectors, length, 1);
    if (unsorted == 2) run_pass<Pass::kClean, 2>(vectors, length, 1);
  }
}

// Each round turns the bits of every element's place by one.
template <int64_t kRounds, class D>
HWY_INLINE void transpose(D d, Vec<D>* square) {
  if constexpr (kRounds > 1) {
    Vec<D> dealt[kLanes<D>];
    for (int64_t i = 0; i < kLanes<D> / 2; ++i) {
      dealt[i] = ConcatEven(d, square[2 * i + 1], square[2 * i]);
      dealt[kLanes<D> / 2 + i] = ConcatOdd(d, square[2 * i + 1], square[2 * i]);
    }
    for (int64_t i = 0; i < kLanes<D>; ++i) square[i] = dealt[i];
    transpose<kRounds / 2>(d, square);
  }
}

// The last square of a line overlaps the one before it.
template <class T, bool kFloat>
bool sort_lines(std::byte* to, const std::byte* from, int64_t length, const KeyOrder& order) {
  using V = Vec<Full<T>>;
  constexpr int64_t kEach = kLanes<Full<T>>;
  const Full<T> d;
  const Ranks<T, kFloat> rank(order);
  V vectors[KeyLoops::kLongestLine];
  for (int64_t first = 0; first < KeyLoops::kLines * length; first += kEach * length) {
    auto is_lost = Lt(Zero(d), Zero(d));
    for (int64_t next = 0; next < length; next += kEach) {
      const int64_t at = std::min(next, length - kEach);
      V square[kEach];
      for (int64_t i = 0; i < kEach; ++i) {
        const V keys = LoadU(d, as<T>(from) + first + i * length + at);
        if constexpr (kFloat) is_lost = Or(is_lost, rank.is_minus_zero_or_nan(d, keys));
        square[i] = rank.encode(d, keys);
      }
      transpose<kEach>(d, square);
      for (int64_t i = 0; i < kEach; ++i) vectors[at + i] = square[i];
    }
    if (!AllFalse(d, is_lost)) return false;
    for (int64_t i = length; i < ceil_pow2(length); ++i) vectors[i] = Set(d, rank.kGreatest);
    run_network(vectors, length);
    for (int64_t next = 0; next < length; next += kEach) {
      const int64_t at = std::min(next, length - kEach);
      V square[kEach];
      for (int64_t i = 0; i < kEach; ++i) square[i] = vectors[at + i];
      transpose<kEach>(d, square);
      for (int64_t i = 0; i < kEach; ++i) {
        StoreU(rank.decode(d, square[i]), d, as<T>(to) + first + i * length + at);
      }
    }
  }
  return true;
}
