// Host data larger than the device, in contiguous containers. Include <sortcl/sortcl.hpp>.
#ifndef SORTCL_CPP_LARGE_HPP
#define SORTCL_CPP_LARGE_HPP

#include <algorithm>
#include <exception>
#include <functional>
#include <sortcl/cpp/handles.hpp>

namespace sortcl {

// Is told the share that is done. To cancel, it returns false, or throws, which is passed on.
using Progress = std::function<bool(double done)>;

namespace detail {

// Calls a function whose last two parameters are an scl_progress_function and its pointer.
template <class Function, class... Arguments>
void call_with_progress(const Progress& progress, Function function,
                        const Arguments&... arguments) {
  struct Listener {
    const Progress& progress;
    std::exception_ptr thrown;
  } listener{progress, nullptr};
  const scl_progress_function tell = [](double done, void* user) {
    auto* self = static_cast<Listener*>(user);
    try {
      return self->progress(done) ? 0 : 1;
    } catch (...) {
      self->thrown = std::current_exception();
      return 1;
    }
  };
  const scl_status status = function(arguments..., progress ? tell : nullptr, &listener);
  if (listener.thrown) std::rethrow_exception(listener.thrown);
  check(status);
}

}  // namespace detail

// These two sort in place.
template <class Keys, class Key = detail::Element<Keys>>
void large_sort(Keys&& keys, scl_order order = SCL_ASCENDING, scl_flags flags = 0,
                const Context& context = {}, const Progress& progress = {}) {
  detail::call_with_progress(progress, scl_large_sort, std::data(keys), context, std::data(keys),
                             static_cast<int64_t>(std::size(keys)), dtype_of<Key>, order, flags);
}

template <class Keys, class Values, class Key = detail::Element<Keys>,
          class Value = detail::Element<Values>>
void large_sort_by_key(Keys&& keys, Values&& values, scl_order order = SCL_ASCENDING,
                       scl_flags flags = 0, const Context& context = {},
                       const Progress& progress = {}) {
  if (std::size(keys) != std::size(values)) {
    throw Error(SCL_ERR_SHAPE, "sortcl::large_sort_by_key: values and keys differ in length");
  }
  detail::call_with_progress(progress, scl_large_sort_by_key, std::data(keys), std::data(values),
                             context, std::data(keys), std::data(values),
                             static_cast<int64_t>(std::size(keys)), dtype_of<Key>, dtype_of<Value>,
                             order, flags);
}

// Values and indices.
template <class Keys, class Key = std::remove_const_t<detail::Element<const Keys>>>
std::pair<std::vector<Key>, std::vector<int64_t>> large_topk(const Keys& in, int64_t k,
                                                             scl_order order = SCL_DESCENDING,
                                                             scl_flags flags = 0,
                                                             const Context& context = {},
                                                             const Progress& progress = {}) {
  const auto count = static_cast<int64_t>(std::size(in));
  std::vector<Key> values(static_cast<size_t>(std::clamp<int64_t>(k, 0, count)));
  std::vector<int64_t> indices(values.size());
  if (k == 0 || (k > 0 && count == 0)) return {};
  detail::call_with_progress(progress, scl_large_topk, values.data(), indices.data(), context,
                             std::data(in), count, dtype_of<Key>, k, order, flags);
  return {std::move(values), std::move(indices)};
}

}  // namespace sortcl

#endif  // SORTCL_CPP_LARGE_HPP
