// Merges two runs a vector at a time. A bitonic network merges the next vector with the keys that
// are left over, and gives the lower half.

template <class T, int64_t kCount>
constexpr std::array<T, kCount> with_bits_reversed(bool falls) {
  std::array<T, kCount> lanes{};
  for (int64_t lane = 0; lane < kCount; ++lane) {
    for (int64_t bit = 1; bit < kCount; bit *= 2) {
      lanes[lane] = 2 * lanes[lane] + ((lane & bit) != 0 ? 1 : 0);
    }
    if (falls) lanes[lane] = T(kCount - 1) - lanes[lane];
  }
  return lanes;
}

// The network keeps lanes in the order of their reversed numbers. Dealing out the even and the odd
// lanes of two vectors then brings up the next comparators, on any width.
template <class T, bool kFloat>
class VectorMerge {
  using D = Full<T>;
  using V = Vec<D>;
  static constexpr int64_t kEach = kLanes<D>;

 public:
  HWY_INLINE VectorMerge(const T* a, const T* a_end, const T* b, const T* b_end, T* out,
                         const Ranks<T, kFloat>& rank)
      : a_(a),
        a_end_(a_end),
        b_(b),
        b_end_(b_end),
        out_(out),
        out_end_(out + (a_end - a) + (b_end - b)),
        left_over_(shuffled<false>(take_padded(a_, a_end_, rank))) {}

  // How often step() may be called now.
  HWY_INLINE int64_t safe_steps() const { return std::min(a_end_ - a_, b_end_ - b_) / kEach; }

  HWY_INLINE void step(const Ranks<T, kFloat>& rank) {
    // Masks, as a condition would become a branch.
    const int64_t of_b = -int64_t{rank.encode(*b_) < rank.encode(*a_)};
    const intptr_t apart = reinterpret_cast<intptr_t>(b_) - reinterpret_cast<intptr_t>(a_);
    const T* next = as<T>(reinterpret_cast<const std::byte*>(a_) + (apart & of_b));
    a_ += kEach & ~of_b;
    b_ += kEach & of_b;
    __builtin_prefetch(next + 512 / sizeof(T));
    StoreU(rank.decode(D(), merge_in(rank.encode(D(), LoadU(D(), next)))), D(), out_);
    out_ += kEach;
  }

  void finish(const Ranks<T, kFloat>& rank) {
    while (out_ < out_end_) {
      const bool of_b = a_ == a_end_ || (b_ != b_end_ && rank.encode(*b_) < rank.encode(*a_));
      const V next = of_b ? take_padded(b_, b_end_, rank) : take_padded(a_, a_end_, rank);
      const V keys = rank.decode(D(), merge_in(next));
      if (out_end_ - out_ < kEach) {
        std::copy_n(lanes_of(D(), keys).begin(), out_end_ - out_, out_);
        return;
      }
      StoreU(keys, D(), out_);
      out_ += kEach;
    }
  }

 private:
  template <bool kFalls>
  static HWY_INLINE V shuffled(V codes) {
    if constexpr (kEach > 1) {
      static constexpr auto kOrder = with_bits_reversed<T, kEach>(kFalls);
      return TableLookupLanes(codes, SetTableIndices(D(), kOrder.data()));
    } else {
      return codes;
    }
  }

  static HWY_INLINE V take_padded(const T*& from, const T* end, const Ranks<T, kFloat>& rank) {
    if (end - from >= kEach) return rank.encode(D(), LoadU(D(), std::exchange(from, from + kEach)));
    auto codes = lanes_of(D(), Set(D(), rank.kGreatest));
    for (int64_t i = 0; from < end; ++i) codes[i] = rank.encode(*from++);
    return LoadU(D(), codes.data());
  }

  HWY_INLINE V merge_in(V next) {
    V low = left_over_;
    V high = shuffled<true>(next);
    put_in_order(low, high);
    if constexpr (kEach > 1) {
      for (int64_t bit = 1; bit <= kEach; bit *= 2) {
        const V even = ConcatEven(D(), high, low);
        high = ConcatOdd(D(), high, low);
        low = even;
        if (bit < kEach) put_in_order(low, high);
      }
    }
    left_over_ = high;
    return shuffled<false>(low);
  }

  const T *a_, *a_end_, *b_, *b_end_;
  T *out_, *out_end_;
  V left_over_;
};

// Each step waits for the one before, so three parts of the output are merged by turns.
template <class T, bool kFloat>
void merge(std::byte* out, const std::byte* first, int64_t first_count, const std::byte* second,
           int64_t second_count, const KeyOrder& order) {
  const Ranks<T, kFloat> rank(order);
  const T* a = as<T>(first);
  const T* b = as<T>(second);
  const auto of_a_within = [&](int64_t count) HWY_ATTR {
    int64_t low = std::max<int64_t>(count - second_count, 0);
    for (int64_t high = std::min(count, first_count); low < high;) {
      const int64_t middle = (low + high) / 2;
      const bool is_within = rank.encode(a[middle]) <= rank.encode(b[count - 1 - middle]);
      (is_within ? low : high) = is_within ? middle + 1 : middle;
    }
    return low;
  };
  const int64_t total = first_count + second_count;
  const int64_t borders[] = {0, total / 3, 2 * total / 3, total};
  const int64_t cut = of_a_within(borders[1]);
  // The clamp matters only where the runs are not sorted.
  const int64_t of_a[] = {
      0, cut, std::clamp(of_a_within(borders[2]), cut, cut + borders[2] - borders[1]), first_count};
  const auto third = [&](int i) HWY_ATTR {
    return VectorMerge<T, kFloat>(a + of_a[i], a + of_a[i + 1], b + (borders[i] - of_a[i]),
                                  b + (borders[i + 1] - of_a[i + 1]), as<T>(out) + borders[i],
                                  rank);
  };
  auto one = third(0);
  auto two = third(1);
  auto three = third(2);
  while (int64_t steps = std::min({one.safe_steps(), two.safe_steps(), three.safe_steps()})) {
    for (; steps > 0; --steps) {
      one.step(rank);
      two.step(rank);
      three.step(rank);
    }
  }
  // Copies, so that those three stay in registers.
  for (VectorMerge<T, kFloat> part : {one, two, three}) part.finish(rank);
}
