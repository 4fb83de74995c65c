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

// ---- Selection. The first two give values and indices. ----

inline Arrays<2> topk(const Array& in, int64_t k, int dim = 0, scl_order order = SCL_DESCENDING,
                      const Options& options = {}) {
  return detail::call<2>(options, scl_topk, in, k, dim, order);
}

inline Arrays<2> kth(const Array& in, int64_t k, int dim = 0, scl_order order = SCL_ASCENDING,
                     const Options& options = {}) {
  return detail::call<2>(options, scl_kth, in, k, dim, order);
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

}  // namespace sortcl

#endif  // SORTCL_CPP_OPERATIONS_HPP
