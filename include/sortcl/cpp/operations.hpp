// The operations. Include <sortcl/sortcl.hpp>.
#ifndef SORTCL_CPP_OPERATIONS_HPP
#define SORTCL_CPP_OPERATIONS_HPP

#include <array>
#include <sortcl/cpp/handles.hpp>

namespace sortcl {

template <size_t kCount>
using Arrays = std::array<Array, kCount>;

// An operation's flags, and which outputs it gives and where. Plain scl_flags convert to this, and
// more are added with |.
struct Options {
  Options(scl_flags given = 0) : flags(given) {}

  friend Options operator|(Options options, scl_flags more) {
    options.flags |= more;
    return options;
  }

  scl_flags flags;
  std::vector<Array> targets;
  std::vector<bool> wanted;  // one for each output, or none for all
};

// Writes the caller's arrays, one for each output. A null one is not wanted.
template <class... Targets>
Options into(const Targets&... targets) {
  Options options(SCL_INTO);
  options.targets = {targets...};
  for (const Array& target : options.targets) options.wanted.push_back(target.get() != nullptr);
  return options;
}

// Says for each output whether it is wanted. The others are returned null.
inline Options only(std::vector<bool> wanted) {
  Options options;
  options.wanted = std::move(wanted);
  return options;
}

namespace detail {

template <size_t... kIndex, class Function, class... Arguments>
Arrays<sizeof...(kIndex)> call(std::index_sequence<kIndex...> /*outputs*/, const Options& options,
                               Function function, const Arguments&... arguments) {
  constexpr size_t kCount = sizeof...(kIndex);
  if (!options.wanted.empty() && options.wanted.size() != kCount) {
    throw Error(SCL_ERR_ARGUMENT, "sortcl: options names " + std::to_string(options.wanted.size()) +
                                      " outputs but the operation has " + std::to_string(kCount));
  }
  const bool has_targets = options.targets.size() == kCount;
  std::array<scl_array, kCount> handles{(has_targets ? options.targets[kIndex].get() : nullptr)...};
  check(function((options.wanted.empty() || options.wanted[kIndex] ? &handles[kIndex] : nullptr)...,
                 arguments..., options.flags));
  Arrays<kCount> outputs;
  for (size_t i = 0; i < kCount; ++i) {
    if ((options.flags & SCL_INTO) == 0) {
      *outputs[i].put() = handles[i];
    } else if (has_targets) {
      outputs[i] = options.targets[i];
    }
  }
  return outputs;
}

// Calls a function whose first `kCount` parameters are outputs, and whose last is flags.
template <size_t kCount, class Function, class... Arguments>
auto call(const Options& options, Function function, const Arguments&... arguments) {
  Arrays<kCount> outputs =
      call(std::make_index_sequence<kCount>(), options, function, arguments...);
  if constexpr (kCount == 1) {
    return Array(std::move(outputs[0]));
  } else {
    return outputs;
  }
}

// The last of `count` outputs is of the values, so without those it is not wanted.
inline Options with_values(Options options, size_t count, const Array& values) {
  if (values.get() == nullptr && options.wanted.empty()) {
    options.wanted.assign(count, true);
    options.wanted.back() = false;
  }
  return options;
}

}  // namespace detail

// ---- Sorting ----

inline Array sort(const Array& in, int dim = 0, scl_order order = SCL_ASCENDING,
                  const Options& options = {}) {
  return detail::call<1>(options, scl_sort, in, dim, order);
}

// Values and indices.
inline Arrays<2> sort_index(const Array& in, int dim = 0, scl_order order = SCL_ASCENDING,
                            const Options& options = {}) {
  return detail::call<2>(options, scl_sort_index, in, dim, order);
}

// The indices alone.
inline Array argsort(const Array& in, int dim = 0, scl_order order = SCL_ASCENDING,
                     const Options& options = {}) {
  const auto indices = [](auto... arguments) { return scl_sort_index(nullptr, arguments...); };
  return detail::call<1>(options, indices, in.get(), dim, order);
}

// Keys and values, here and in sort_segments and merge.
inline Arrays<2> sort_by_key(const Array& keys, const Array& values, int dim = 0,
                             scl_order order = SCL_ASCENDING, const Options& options = {}) {
  return detail::call<2>(options, scl_sort_by_key, keys, values, dim, order);
}

// A bit range, and a count on the device, as in scl_sort_options.
struct SortOptions {
  int low_bit = 0, high_bit = 0;
  Array count{};
};

// Keys, and values or, if those are null, indices.
inline Arrays<2> sort_with(const Array& keys, const Array& values, const SortOptions& known,
                           int dim = 0, scl_order order = SCL_ASCENDING,
                           const Options& options = {}) {
  const scl_sort_options given{sizeof given, known.low_bit, known.high_bit, known.count};
  return detail::call<2>(options, scl_sort_with, keys, values, dim, order, &given);
}

inline Arrays<2> sort_segments(const Array& keys, const Array& values, const Array& offsets,
                               scl_order order = SCL_ASCENDING, const Options& options = {}) {
  return detail::call<2>(detail::with_values(options, 2, values), scl_sort_segments, keys, values,
                         offsets, order);
}

struct Column {
  Array keys;
  Array valid{};
  scl_order order = SCL_ASCENDING;
  scl_flags flags = 0;
};

inline Array lexsort(const std::vector<Column>& columns, int dim = 0, const Options& options = {}) {
  std::vector<scl_sort_column> table;
  table.reserve(columns.size());
  for (const Column& each : columns)
    table.push_back({each.keys, each.valid, each.order, each.flags});
  return detail::call<1>(options, scl_lexsort, table.data(), static_cast<int>(table.size()), dim);
}

inline Array rank(const Array& in, scl_rank_method method = SCL_RANK_AVERAGE, int dim = 0,
                  scl_order order = SCL_ASCENDING, const Options& options = {}) {
  return detail::call<1>(options, scl_rank, in, method, dim, order);
}

inline Array gather(const Array& in, const Array& indices, int dim = 0,
                    const Options& options = {}) {
  return detail::call<1>(options, scl_gather, in, indices, dim);
}

inline Array copy(const Array& in, const Options& options = {}) {
  return detail::call<1>(options, scl_copy, in);
}

inline Array cast(const Array& in, scl_dtype type, const Options& options = {}) {
  return detail::call<1>(options, scl_cast, in, type);
}

// ---- Compaction ----

inline Array flatnonzero(const Array& condition, scl_flags flags = 0) {
  return detail::call<1>(flags, scl_flatnonzero, condition);
}

inline Array compress(const Array& condition, const Array& in, int dim = 0) {
  return detail::call<1>({}, scl_compress, condition, in, dim);
}

// The count of what was chosen.
inline Array compress_into(const Array& out, const Array& condition, const Array& in,
                           const Options& options = {}) {
  return detail::call<1>(options, scl_compress_into, out, condition, in);
}

// ---- Comparison ----

inline Array compare(const Array& a, const Array& b, scl_comparison comparison,
                     const Options& options = {}) {
  return detail::call<1>(options, scl_compare, a, b, comparison);
}

// ---- Selection. The first three give values and indices. ----

inline Arrays<2> topk(const Array& in, int64_t k, int dim = 0, scl_order order = SCL_DESCENDING,
                      const Options& options = {}) {
  return detail::call<2>(options, scl_topk, in, k, dim, order);
}

inline Arrays<2> topk_ragged(const Array& in, const Array& starts, const Array& lengths, int64_t k,
                             int dim = 0, scl_order order = SCL_DESCENDING,
                             const Options& options = {}) {
  return detail::call<2>(options, scl_topk_ragged, in, starts, lengths, k, dim, order);
}

inline Arrays<2> kth(const Array& in, int64_t k, int dim = 0, scl_order order = SCL_ASCENDING,
                     const Options& options = {}) {
  return detail::call<2>(options, scl_kth, in, k, dim, order);
}

inline Arrays<2> partition(const Array& in, int64_t k, int dim = 0, scl_order order = SCL_ASCENDING,
                           const Options& options = {}) {
  return detail::call<2>(options, scl_partition, in, k, dim, order);
}

inline Array quantile(const Array& in, const std::vector<double>& quantiles,
                      scl_quantile_method method = SCL_QUANTILE_LINEAR, int dim = 0,
                      const Options& options = {}) {
  return detail::call<1>(options, scl_quantile, in, quantiles.data(),
                         static_cast<int64_t>(quantiles.size()), method, dim);
}

inline Array median(const Array& in, int dim = 0, const Options& options = {}) {
  return detail::call<1>(options, scl_median, in, dim);
}

// Values and indices.
inline Arrays<2> topk_segments(const Array& in, const Array& offsets, int64_t k,
                               scl_order order = SCL_DESCENDING, const Options& options = {}) {
  return detail::call<2>(options, scl_topk_segments, in, offsets, k, order);
}

inline Array quantile_segments(const Array& in, const Array& offsets,
                               const std::vector<double>& quantiles,
                               scl_quantile_method method = SCL_QUANTILE_LINEAR,
                               const Options& options = {}) {
  return detail::call<1>(options, scl_quantile_segments, in, offsets, quantiles.data(),
                         static_cast<int64_t>(quantiles.size()), method);
}

// ---- Sorted data ----

inline bool is_sorted(const Array& in, int dim = 0, scl_order order = SCL_ASCENDING,
                      scl_flags flags = 0) {
  return detail::get(scl_is_sorted, in, dim, order, flags) != 0;
}

inline Array search_sorted(const Array& sorted, const Array& queries, scl_side side = SCL_LOWER,
                           scl_order order = SCL_ASCENDING, const Options& options = {}) {
  return detail::call<1>(options, scl_search_sorted, sorted, queries, side, order);
}

// Lower, upper and counts.
inline Arrays<3> key_bounds(const Array& sorted_keys, int64_t key_count,
                            const Options& options = {}) {
  return detail::call<3>(options, scl_key_bounds, sorted_keys, key_count);
}

inline Arrays<2> merge(const Array& a_keys, const Array& a_values, const Array& b_keys,
                       const Array& b_values, scl_order order = SCL_ASCENDING,
                       const Options& options = {}) {
  return detail::call<2>(detail::with_values(options, 2, a_values), scl_merge, a_keys, a_values,
                         b_keys, b_values, order);
}

inline Array set_union(const Array& a, const Array& b, scl_order order = SCL_ASCENDING,
                       scl_flags flags = 0) {
  return detail::call<1>(flags, scl_set_union, a, b, order);
}

inline Array set_intersection(const Array& a, const Array& b, scl_order order = SCL_ASCENDING,
                              scl_flags flags = 0) {
  return detail::call<1>(flags, scl_set_intersection, a, b, order);
}

// ---- Groups ----

// Values, indices, inverse and counts.
inline Arrays<4> unique(const Array& in, const Options& options = {}) {
  return detail::call<4>(options, scl_unique, in);
}

// Values, counts and offsets.
inline Arrays<3> run_length_encode(const Array& in, const Options& options = {}) {
  return detail::call<3>(options, scl_run_length_encode, in);
}

// ---- Sparse matrices ----

struct Coo {
  Array rows, columns, values;
  int64_t row_count = 0, column_count = 0;
};

inline void coo_sort(const Coo& m, scl_coo_order by = SCL_BY_ROW, scl_flags flags = 0) {
  check(scl_coo_sort(m.rows, m.columns, m.values, m.row_count, m.column_count, by, flags));
}

inline Coo coo_coalesce(const Coo& m, scl_coo_order by = SCL_BY_ROW, scl_flags flags = 0) {
  const auto [rows, columns, values] =
      detail::call<3>(detail::with_values(flags, 3, m.values), scl_coo_coalesce, m.rows, m.columns,
                      m.values, m.row_count, m.column_count, by);
  return {rows, columns, values, m.row_count, m.column_count};
}

// Offsets, indices and values.
inline Arrays<3> coo_to_csr(const Coo& m, const Options& options = {}) {
  return detail::call<3>(detail::with_values(options, 3, m.values), scl_coo_to_csr, m.rows,
                         m.columns, m.values, m.row_count, m.column_count);
}

inline Arrays<3> coo_to_csc(const Coo& m, const Options& options = {}) {
  return detail::call<3>(detail::with_values(options, 3, m.values), scl_coo_to_csc, m.rows,
                         m.columns, m.values, m.row_count, m.column_count);
}

// ---- Reductions. A variance comes with its deviation, and the forms by key give the keys first.
// ----

inline Array reduce(const Array& in, scl_reduction op, int dim = 0, const Options& options = {}) {
  return detail::call<1>(options, scl_reduce, in, op, dim);
}

inline Array mean(const Array& in, const Array& weights = {}, int dim = 0,
                  const Options& options = {}) {
  return detail::call<1>(options, scl_mean, in, weights, dim);
}

// The sums, and those of the weights.
inline Arrays<2> weighted_sum(const Array& in, const Array& weights, int dim = 0,
                              const Options& options = {}) {
  return detail::call<2>(options, scl_weighted_sum, in, weights, dim);
}

inline Arrays<2> variance(const Array& in, const Array& weights = {}, double ddof = 0, int dim = 0,
                          const Options& options = {}) {
  return detail::call<2>(options, scl_variance, in, weights, ddof, dim);
}

inline Array reduce_segments(const Array& values, const Array& weights, const Array& offsets,
                             scl_reduction op, int dim = 0, const Options& options = {}) {
  return detail::call<1>(options, scl_reduce_segments, values, weights, offsets, op, dim);
}

inline Arrays<2> variance_segments(const Array& values, const Array& weights, const Array& offsets,
                                   double ddof = 0, int dim = 0, const Options& options = {}) {
  return detail::call<2>(options, scl_variance_segments, values, weights, offsets, ddof, dim);
}

inline Arrays<2> reduce_by_key(const Array& keys, const Array& values, const Array& weights,
                               scl_reduction op, int dim = 0, const Options& options = {}) {
  return detail::call<2>(options, scl_reduce_by_key, keys, values, weights, op, dim);
}

inline Arrays<3> variance_by_key(const Array& keys, const Array& values, const Array& weights = {},
                                 double ddof = 0, int dim = 0, const Options& options = {}) {
  return detail::call<3>(options, scl_variance_by_key, keys, values, weights, ddof, dim);
}

inline Array prefix_sum(const Array& in, scl_prefix prefix = SCL_INCLUSIVE, int dim = 0,
                        const Options& options = {}) {
  return detail::call<1>(options, scl_prefix_sum, in, prefix, dim);
}

// ---- Sampling ----

// The settings do not own their arrays.
inline scl_sampling sampling_defaults() { return scl_sampling_defaults(); }

// Tokens and their log-probabilities.
inline Arrays<2> sample(const Array& logits, const scl_sampling& settings,
                        const Options& options = {}) {
  return detail::call<2>(options, scl_sample, logits, &settings);
}

inline Array filter_logits(const Array& logits, const scl_sampling& settings,
                           const Options& options = {}) {
  return detail::call<1>(options, scl_filter_logits, logits, &settings);
}

// ---- Nearest neighbours ----

// Scores and indices.
inline Arrays<2> knn(const Array& points, const Array& queries, int64_t k,
                     scl_metric metric = SCL_SQUARED_L2, const Options& options = {}) {
  return detail::call<2>(options, scl_knn, points, queries, k, metric);
}

}  // namespace sortcl

#endif  // SORTCL_CPP_OPERATIONS_HPP
