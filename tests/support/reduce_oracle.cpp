#include "support/reduce_oracle.h"

#include <cmath>

namespace test {
namespace {

bool is_complex(scl_dtype type) { return type == SCL_C32 || type == SCL_C64; }
bool is_whole(scl_dtype type) { return !is_complex(type) && facts(type).exponent_bits == 0; }
bool is_nan(Complex x) { return std::isnan(x.real()) || std::isnan(x.imag()); }

Data parts_of(const Data& complex) {
  Data parts(complex.type == SCL_C32 ? SCL_F32 : SCL_F64, {2 * complex.size()});
  parts.bytes = complex.bytes;
  return parts;
}

struct Term {
  Complex x;
  long double weight;
  int64_t position, index;
};

struct Estimate {
  Complex value;
  long double error;  // in units of the result type's rounding
};

Estimate estimate(const ReduceSpec& spec, const std::vector<Term>& terms) {
  Complex sum;
  Complex product = 1;
  long double sizes = 0;
  long double weight = 0;
  long double weight_sizes = 0;
  for (const Term& term : terms) {
    sum += term.weight * term.x;
    product *= term.x;
    sizes += std::abs(term.weight * term.x);
    weight += term.weight;
    weight_sizes += std::abs(term.weight);
  }
  if (spec.op == SCL_SUM) return {sum, 10 * sizes};
  if (spec.op == SCL_PRODUCT) return {product, 3 * std::abs(product) * (long double)terms.size()};
  if (weight == 0) return {NAN, 0};
  const Complex mean = sum / weight;
  if (spec.op == SCL_MEAN)
    return {mean, 12 * (sizes + std::abs(mean) * weight_sizes) / std::abs(weight)};
  long double squares = 0;
  for (const Term& term : terms)
    squares += term.weight < 0 ? NAN : term.weight * std::norm(term.x - mean);
  const long double variance = weight > spec.ddof ? squares / (weight - spec.ddof) : NAN;
  return {variance, 64 * variance * weight / (weight - spec.ddof)};
}

uint64_t exact_bits(int op, const Data& in, const std::vector<Term>& terms, int64_t index_if_none) {
  if (op >= SCL_MIN && op <= SCL_ARGMAX) {
    const bool is_max = op == SCL_MAX || op == SCL_ARGMAX;
    const Term* best = terms.data();
    for (const Term& term : terms) {
      const long double x = term.x.real();
      if (!is_nan(best->x) && (is_nan(x) || (is_max ? x > best->x.real() : x < best->x.real())))
        best = &term;
    }
    if (op >= SCL_ARGMIN) return uint64_t(terms.empty() ? index_if_none : best->index);
    if (!terms.empty()) return in.bits(best->position);
    if (in.type == SCL_B8) return is_max ? 0 : 1;
    const uint64_t sign = facts(in.type).is_signed ? uint64_t{1} << (8 * in.width - 1) : 0;
    return is_whole(in.type) ? (is_max ? sign : ~sign)
           : in.width == 4   ? 0x7FC00000
                             : 0x7FF8000000000000;
  }
  uint64_t sum = 0;
  uint64_t product = 1;
  uint64_t nonzero = 0;
  for (const Term& term : terms) {
    nonzero += uint64_t(term.x != Complex());
    if (op > SCL_PRODUCT) continue;
    const uint64_t bits =
        term.x.real() < 0 ? uint64_t(int64_t(term.x.real())) : uint64_t(term.x.real());
    sum += bits;
    product *= bits;
  }
  switch (op) {
    case SCL_SUM: return sum;
    case SCL_PRODUCT: return product;
    case SCL_COUNT_NONZERO: return nonzero;
    case SCL_ANY: return uint64_t(nonzero != 0);
    case SCL_ALL: return uint64_t(nonzero == terms.size());
    default: return terms.size();
  }
}

}  // namespace

Complex complex_at(const Data& data, int64_t i) {
  if (!is_complex(data.type)) return data.number(i);
  const Data parts = parts_of(pick(data, {i}));
  return {parts.number(0), parts.number(1)};
}

Data tame_numbers(scl_dtype type, const Dims& dims, bool nans, uint64_t seed) {
  if (is_whole(type)) return generate(type, dims, Fill::kUniformBits, seed);
  Data data(type, dims);
  Data parts = is_complex(type) ? parts_of(data) : data;
  std::mt19937_64 random(seed);
  for (int64_t i = 0; i < data.size(); ++i) {
    const double size = std::exp(std::normal_distribution<>(0, 0.02)(random));
    const double angle =
        is_complex(type) ? double(random() % 628) / 100 : double(random() % 2) * M_PI;
    const std::complex<double> x = std::polar(random() % 400 == 0 ? 0 : size, angle);
    parts.set_number(is_complex(type) ? 2 * i : i, x.real());
    if (is_complex(type)) parts.set_number(2 * i + 1, x.imag());
  }
  for (int64_t i = 0; nans && i < parts.size(); ++i) {
    if (random() % 5 == 0) parts.set_number(i, NAN);
  }
  data.bytes = parts.bytes;
  return data;
}

scl_dtype result_type(int op, scl_dtype type) {
  const bool is_wide = type == SCL_F64 || type == SCL_S64 || type == SCL_U64 || type == SCL_C64;
  if (op == SCL_MIN || op == SCL_MAX) return type;
  if (op == SCL_ANY || op == SCL_ALL) return SCL_B8;
  if (op >= SCL_ARGMIN && op <= SCL_COUNT) return SCL_U32;
  if (op <= SCL_PRODUCT && is_whole(type)) return facts(type).is_signed ? SCL_S64 : SCL_U64;
  return is_complex(type) && op != kVariance ? type : is_wide ? SCL_F64 : SCL_F32;
}

std::vector<Members> members_along(const Dims& dims, int dim, const Integers& offsets) {
  int64_t inner = 1;
  int64_t length = 1;
  int64_t outer = 1;
  for (int d = 0; d < int(dims.size()); ++d)
    (d == dim || dim < 0 ? length : d < dim ? inner : outer) *= dims[d];
  const Integers cuts = offsets.empty() ? Integers{0, length} : offsets;
  std::vector<Members> results;
  for (int64_t o = 0; o < outer; ++o) {
    for (size_t s = 0; s + 1 < cuts.size(); ++s) {
      for (int64_t x = 0; x < inner; ++x) {
        Members& members =
            results.emplace_back(Members{{}, iota(cuts[s + 1] - cuts[s], cuts[s]), length});
        for (const int64_t i : members.indices)
          members.positions.push_back((o * length + i) * inner + x);
      }
    }
  }
  return results;
}

testing::AssertionResult is_reduction(const Data& actual, const ReduceSpec& spec, const Data& in,
                                      const std::optional<Data>& weights,
                                      const std::vector<Members>& results) {
  if (actual.type != result_type(spec.op, in.type) || actual.size() != int64_t(results.size())) {
    return testing::AssertionFailure() << "op " << spec.op << " gave " << actual.describe();
  }
  const bool is_extreme = spec.op >= SCL_MIN && spec.op <= SCL_ARGMAX;
  const long double unit = actual.type == SCL_F32 || actual.type == SCL_C32 ? 0x1p-24L : 0x1p-53L;
  for (int64_t r = 0; r < actual.size(); ++r) {
    const Members& members = results[size_t(r)];
    std::vector<Term> terms;
    for (size_t m = 0; m < members.positions.size(); ++m) {
      const int64_t i = members.positions[m];
      const Term term{complex_at(in, i), weights ? weights->number(i) : 1, i, members.indices[m]};
      if (term.weight != 0) terms.push_back(term);
    }
    const auto has_nan = [](const Term& term) { return is_nan(term.x); };
    if (spec.skips_nan && !(is_extreme && std::all_of(terms.begin(), terms.end(), has_nan))) {
      terms.erase(std::remove_if(terms.begin(), terms.end(), has_nan), terms.end());
    }
    const auto failure = [&](const auto& expected) {
      return testing::AssertionFailure()
             << "op " << spec.op << " of " << in.describe() << ": result " << r << " is "
             << complex_at(actual, r) << " but should be " << expected;
    };
    if (is_extreme || is_whole(actual.type)) {
      const uint64_t bits = exact_bits(spec.op, in, terms, members.index_if_none);
      if (actual.bits(r) != from_integers(actual.type, {int64_t(bits)}).bits(0))
        return failure(bits);
      continue;
    }
    const Estimate expected = estimate(spec, terms);
    const Complex value = complex_at(actual, r);
    if (is_nan(expected.value) ? !is_nan(value)
                               : !(std::abs(value - expected.value) <= unit * expected.error)) {
      return failure(expected.value)
             << ", off by " << std::abs(value - expected.value) / unit / expected.error
             << " bounds";
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace test
