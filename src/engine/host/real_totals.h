// The host's totals of real and complex numbers, always in f64. kernels/shared/statistics.h says
// what spoils one.
#pragma once

#include "engine/host/real_folds.h"
#include "engine/host/totals.h"
#include "shared/statistics.h"

namespace scl::host {

using namespace shared::f64;

// The sum of term(i) for each i below `count`, which is at most kNumberBlock.
template <class Term>
double sum_pairwise(int64_t count, const Term& term) {
  NumberBlock terms;
  const int64_t pairs = count / 2;
  count -= pairs;
  terms[count - 1] = term(count - 1);
  for (int64_t i = 0; i < pairs; ++i) terms[i] = term(i) + term(count + i);
  return real_folds().sum_pairwise(terms.data(), count);
}

// Elements that are not adjacent f64 are converted this many at a time.
constexpr int64_t kConverted = 2048;

// Calls use(numbers, count) for each such part, until it returns false. Returns whether none did.
template <class Use>
bool for_each_converted(const Numbers& in, const Stretch& at, const Use& use) {
  alignas(64) double converted[kConverted];
  for (int64_t begin = 0; begin < at.along.size; begin += kConverted) {
    const int64_t count = std::min(kConverted, at.along.size - begin);
    const int64_t first = at.start.in_stride + begin * at.along.in_stride;
    const auto* own = in.adjacent<double>(first, at.along.in_stride);
    if (own == nullptr) in.read(converted, first, at.along.in_stride, count);
    if (!use(own != nullptr ? own : converted, count)) return false;
  }
  return true;
}

class SumTotals : public Totals {
 public:
  using Totals::Totals;

  struct Total {
    Sum real{}, imaginary{}, weight{};
  };

  void merge(Total& total, const Total& other) const {
    total.real = plus(total.real, other.real);
    if (in_.is_complex()) total.imaginary = plus(total.imaginary, other.imaginary);
    if (job_.statistic != Statistic::kSum) total.weight = plus(total.weight, other.weight);
  }

  bool take_quickly(Total& total, const Stretch& at) const {
    Sum plain{};
    if (const auto* f32 = in_.adjacent<float>(at.start.in_stride, at.along.in_stride)) {
      plain = real_folds().sum_adjacent(f32, at.along.size);
    } else if (const auto* f64 = in_.adjacent<double>(at.start.in_stride, at.along.in_stride)) {
      plain = real_folds().sum_distances(f64, at.along.size, 0);
    } else {
      for_each_converted(in_, at, [&](const double* x, int64_t count) {
        plain = plus_plainly(plain, real_folds().sum_distances(x, count, 0));
        return std::isfinite(plain.low);
      });
    }
    if (!std::isfinite(plain.low)) return false;
    merge(total, {plain, {}, sum_of(double(at.along.size))});
    return true;
  }

  Total of(const Stretch& at) const {
    const int64_t count = at.along.size;
    const auto* numbers = in_.adjacent<float>(at.start.in_stride, at.along.in_stride);
    const auto* weights = weights_.adjacent<float>(at.start.weight_stride, at.along.weight_stride);
    if (numbers != nullptr && !job_.skips_nan && (!weights_ || weights != nullptr)) {
      const auto [sum, weight] = real_folds().sum_weighted(numbers, weights, count);
      return {sum_of(sum), {}, sum_of(weight)};
    }
    Block block;
    read(block, at, false);
    const int parts = in_.is_complex() ? 2 : 1;
    Total total;
    total.weight = leaves_none_out() ? sum_of(double(count)) : sum(block.weight, count);
    for (int part = 0; part < parts; ++part) {
      const bool weighs = weights_ && job_.statistic != Statistic::kSum;
      (part == 0 ? total.real : total.imaginary) =
          weighs ? weighted_sum(block.part(part), block.weight, total.weight, count)
                 : sum(block.part(part), count);
    }
    return total;
  }

  void deliver(int64_t i, const Total& total, int64_t /*origin*/, int64_t /*length*/) const {
    const auto result = [&](const Sum& part) {
      return job_.statistic == Statistic::kMean ? mean_of(part, total.weight) : value_of(part);
    };
    out_.write(i, result(total.real), in_.is_complex() ? result(total.imaginary) : 0);
    second_out_.write(i, value_of(total.weight));
  }

 private:
  template <class Term>
  static Sum sum_with_care(int64_t count, const Term& term) {
    Sum total{};
    for (int64_t i = 0; i < count && !std::isnan(total.high); ++i) total = plus(total, term(i));
    return total;
  }

  static Sum sum(const NumberBlock& x, int64_t count) {
    const double plain = sum_pairwise(count, [&](int64_t i) { return x[i]; });
    if (std::isfinite(plain)) return sum_of(plain);
    return sum_with_care(count, [&](int64_t i) { return sum_of(x[i]); });
  }

  // Where it must take care, it also adds up the `weight` again.
  static Sum weighted_sum(const NumberBlock& x, const NumberBlock& weights, Sum& weight,
                          int64_t count) {
    const Sum plain = sum_of(sum_pairwise(count, [&](int64_t i) { return x[i] * weights[i]; }));
    const auto has_underflowed = [&] {
      for (int64_t i = 0; i < count; ++i) {
        if (x[i] != 0 && std::abs(x[i] * weights[i]) < REAL_TINY) return true;
      }
      return false;
    };
    if (std::isfinite(plain.high) && !is_near_max(plain, weight) &&
        (std::abs(plain.high) >= REAL_TINY || !has_underflowed())) {
      return plain;
    }
    weight = sum_with_care(count, [&](int64_t i) { return sum_of(weights[i]); });
    return sum_with_care(count, [&](int64_t i) { return times(sum_of(x[i]), sum_of(weights[i])); });
  }
};

class ProductTotals : public Totals {
 public:
  using Totals::Totals;

  struct Total {
    Product product{1, 0, 0};
  };

  void merge(Total& total, const Total& other) const {
    total.product = multiply(total.product, other.product, in_.is_complex());
  }

  bool take_quickly(Total& total, const Stretch& at) const {
    Total all = total;
    const bool is_safe = for_each_converted(in_, at, [&](const double* x, int64_t count) {
      ProductLanes lanes;
      if (!real_folds().multiply_in_lanes(lanes, x, count)) return false;
      for (int64_t l = 0; l < std::min(count, int64_t(lanes.size())); ++l)
        merge(all, {{lanes[l], 0, 0}});
      return true;
    });
    if (is_safe) total = all;
    return is_safe;
  }

  Total of(const Stretch& at) const {
    Block block;
    read(block, at);
    const bool is_complex = in_.is_complex();
    double plain = 1;
    double least = 1;
    for (int64_t i = 0; !is_complex && i < at.along.size; ++i) {
      plain *= block.weight[i] != 0 ? block.real[i] : 1;
      least = std::min(least, std::abs(plain));
    }
    if (!is_complex && least >= REAL_TINY && std::isfinite(plain)) return {{plain, 0, 0}};
    Product product{1, 0, 0};
    for (int64_t i = 0; i < at.along.size; ++i) {
      if (block.weight[i] == 0) continue;
      product = is_complex ? multiply(product, {block.real[i], block.imaginary[i], 0}, true)
                           : multiply(product, {block.real[i], 0, 0}, false);
    }
    return {product};
  }

  void deliver(int64_t i, const Total& total, int64_t /*origin*/, int64_t /*length*/) const {
    const auto& [real, imaginary, exponent] = total.product;
    out_.write(i, part_of_product(real, exponent), part_of_product(imaginary, exponent));
  }
};

class MomentTotals : public Totals {
 public:
  using Totals::Totals;

  struct Total {
    Moments moments{};
  };

  void merge(Total& total, const Total& other) const {
    total.moments = combine(total.moments, other.moments, in_.is_complex());
  }

  // The distances are taken from a first estimate of the mean, as one element may lie far out.
  bool take_quickly(Total& total, const Stretch& at) const {
    Total all = total;
    const bool is_safe = for_each_converted(in_, at, [&](const double* x, int64_t count) {
      const auto offset_from = [&](double pivot) {
        return significand_of(real_folds().sum_distances(x, count, pivot)) / double(count);
      };
      const double pivot = count <= kNumberBlock ? x[0] : x[0] + offset_from(x[0]);
      const double offset = offset_from(pivot);
      const Moments own{sum_of(double(count)),
                        add_plainly(sum_of(pivot), offset),
                        {},
                        real_folds().sum_squared_distances(x, count, pivot, offset)};
      if (are_spoiled(own)) return false;
      if (own.squares.high < REAL_TINY && std::count(x, x + count, pivot) < count) return false;
      merge(all, {own});
      return true;
    });
    if (is_safe) total = all;
    return is_safe;
  }

  Total of(const Stretch& at) const {
    const int64_t count = at.along.size;
    Block block;
    read(block, at);
    const double* weight = block.weight.data();
    if (!std::all_of(weight, weight + count, [](double w) { return w >= 0; })) {
      return {moments_of_one(0, 0, NAN)};
    }
    Total total{plain_moments(block, count)};
    if (!are_spoiled(total.moments)) return total;
    total = {};
    for (int64_t i = 0; i < count; ++i) {
      merge(total,
            {moments_of_one(block.real[i], in_.is_complex() ? block.imaginary[i] : 0, weight[i])});
    }
    return total;
  }

  void deliver(int64_t i, const Total& total, int64_t /*origin*/, int64_t /*length*/) const {
    const Sum variance = variance_of(total.moments, sum_of(job_.ddof));
    out_.write(i, value_of(variance));
    second_out_.write(i, root_of(variance));
  }

 private:
  // The distances are taken from the heaviest element.
  Moments plain_moments(Block& block, int64_t count) const {
    const double* weight = block.weight.data();
    Moments moments{};
    moments.weight.high = sum_pairwise(count, [&](int64_t i) { return weight[i]; });
    if (moments.weight.high == 0) return moments;
    const int64_t heaviest =
        leaves_none_out() ? 0 : std::max_element(weight, weight + count) - weight;
    for (int part = 0; part < (in_.is_complex() ? 2 : 1); ++part) {
      const NumberBlock& x = block.part(part);
      const double pivot = x[heaviest];
      const double offset =
          sum_pairwise(count, [&](int64_t i) { return weight[i] * (x[i] - pivot); }) /
          moments.weight.high;
      (part == 0 ? moments.real : moments.imaginary) = add_plainly(sum_of(pivot), offset);
      moments.squares = add_plainly(moments.squares, sum_pairwise(count, [&](int64_t i) {
                                      const double distance = x[i] - pivot - offset;
                                      return weight[i] * distance * distance;
                                    }));
      for (int64_t i = 0; moments.squares.high < REAL_TINY && i < count; ++i) {
        if (weight[i] != 0 && x[i] != pivot) moments.squares.low = NAN;
      }
    }
    return moments;
  }
};

}  // namespace scl::host
