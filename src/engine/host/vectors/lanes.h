// What the vector loops share.

template <class T>
using Full = ScalableTag<T>;

// For what is left after the last whole vector.
template <class T>
using One = CappedTag<T, 1>;

template <class D>
constexpr int64_t kLanes = int64_t(MaxLanes(D()));

template <class T>
constexpr T kSignBit = T(uint64_t{1} << (8 * sizeof(T) - 1));

template <class T>
HWY_INLINE T* as(std::byte* bytes) {
  return reinterpret_cast<T*>(bytes);
}

template <class T>
HWY_INLINE const T* as(const std::byte* bytes) {
  return reinterpret_cast<const T*>(bytes);
}

// Covers [begin, end) with calls of step(d, at), each for the lanes of its `d`.
template <class T, class Step>
HWY_INLINE void for_vectors(int64_t begin, int64_t end, Step step) {
  constexpr int64_t kEach = kLanes<Full<T>>;
  for (; begin + kEach <= end; begin += kEach) step(Full<T>(), begin);
  if constexpr (kEach > 1) {
    for (; begin < end; ++begin) step(One<T>(), begin);
  }
}

// The same for a row of a strip. The processor cannot foresee which rows come next, so this fetches
// as much of `rows` of them, which start at `later`.
template <class T, class Element, class Step>
HWY_INLINE void for_row(int64_t count, const Element* later, int64_t rows, int64_t stride,
                        Step step) {
  constexpr int64_t kLine = 64 / sizeof(Element);
  int64_t at = 0;
  for (; at + kLine <= count; at += kLine) {
    for (int64_t row = 0; row < rows; ++row) __builtin_prefetch(later + row * stride + at);
    for (int64_t i = 0; i < kLine; i += kLanes<Full<T>>) step(Full<T>(), at + i);
  }
  for_vectors<T>(at, count, step);
}

// Loads narrower numbers as those of `d`.
template <class D, class From>
HWY_INLINE Vec<D> load_as(D d, const From* from) {
  using T = TFromD<D>;
  if constexpr (std::is_same_v<T, From>) {
    return LoadU(d, from);
  } else if constexpr (sizeof(T) == 8 && sizeof(From) < 4) {
    using Between = std::conditional_t<std::is_unsigned_v<T>, uint32_t, int32_t>;
    return PromoteTo(d, load_as(Rebind<Between, D>(), from));
  } else {
    return PromoteTo(d, LoadU(Rebind<From, D>(), from));
  }
}

template <class D>
HWY_INLINE std::array<TFromD<D>, kLanes<D>> lanes_of(D d, Vec<D> vector) {
  std::array<TFromD<D>, kLanes<D>> lanes;
  StoreU(vector, d, lanes.data());
  return lanes;
}

template <bool kGreatest, class D>
HWY_INLINE TFromD<D> extreme_lane(D d, Vec<D> vector) {
  const auto lanes = lanes_of(d, vector);
  TFromD<D> best = lanes[0];
  for (const auto lane : lanes) best = (kGreatest ? lane > best : lane < best) ? lane : best;
  return best;
}

// Bit i is lane i's.
template <class D>
HWY_INLINE uint64_t bits_of(D d, Mask<D> mask) {
  uint8_t bytes[8] = {};
  StoreMaskBits(d, mask, bytes);
  uint64_t bits = 0;
  std::memcpy(&bits, bytes, size_t(kLanes<D> + 7) / 8);
  return bits;
}

// A key's rank is its ordered bits as a signed integer, which every target compares in one step.
template <class T, bool kFloat>
class Ranks {
 public:
  // With a `shift`, the keys are narrower, and lie in the top bits of a T.
  explicit Ranks(const KeyOrder& order, int shift = 0)
      : flip_(T(order.flip << shift)),
        infinity_(T(order.infinity << shift)),
        nan_(of_ordered(order.ordered_nan << shift)) {}

  static T of_ordered(uint64_t ordered) { return T(T(ordered) ^ kSignBit<T>); }

  template <class D>
  HWY_INLINE Vec<D> operator()(D d, Vec<D> keys) const {
    if constexpr (kFloat) {
      const auto magnitude = And(keys, Set(d, kGreatest));
      const auto falls = VecFromMask(d, Lt(Xor(keys, Set(d, flip_)), Zero(d)));
      return IfThenElse(Gt(magnitude, Set(d, infinity_)), Set(d, nan_),
                        Sub(Xor(magnitude, falls), falls));
    } else {
      return Xor(keys, Set(d, of_ordered(uint64_t(flip_))));
    }
  }

  // Codes are in the order of ranks unless a key is a -0 or a NaN, and can be decoded again.
  template <class D>
  HWY_INLINE Vec<D> encode(D d, Vec<D> keys) const {
    return kFloat ? mirror(d, Xor(keys, Set(d, flip_))) : (*this)(d, keys);
  }

  template <class D>
  HWY_INLINE Vec<D> decode(D d, Vec<D> codes) const {
    return kFloat ? Xor(mirror(d, codes), Set(d, flip_)) : (*this)(d, codes);
  }

  T encode(T key) const {
    const T flipped = key ^ flip_;
    return flipped ^ (kFloat ? flipped >> (8 * sizeof(T) - 1) & kGreatest : kSignBit<T>);
  }

  template <class D>
  HWY_INLINE Mask<D> is_minus_zero_or_nan(D d, Vec<D> keys) const {
    return Or(Eq(keys, Set(d, kSignBit<T>)), Gt(And(keys, Set(d, kGreatest)), Set(d, infinity_)));
  }

  static constexpr T kGreatest = std::numeric_limits<T>::max();

 private:
  template <class D>
  static HWY_INLINE Vec<D> mirror(D d, Vec<D> x) {
    return Xor(x, IfThenElseZero(Lt(x, Zero(d)), Set(d, kGreatest)));
  }

  T flip_, infinity_, nan_;
};

// A comparator. Intel's cores have one port for the least or the greatest of 512 bits, and two for
// logic.
template <class V>
HWY_INLINE void put_in_order(V& low, V& high) {
  const V least = Min(low, high);
  high = sizeof(V) == 64 ? Xor(Xor(low, high), least) : Max(low, high);
  low = least;
}
