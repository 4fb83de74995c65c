#include "buffers.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <optional>
#include <vector>

namespace native {
namespace {

// Work on fewer bytes is over before Ctrl-C could matter.
constexpr Py_ssize_t kFewestToWatch = 1 << 18;

// The arrays that stand for a call's buffers. Releasing a wrap of host memory never waits.
struct Wraps {
  Wraps() = default;
  Wraps(const Wraps&) = delete;
  Wraps& operator=(const Wraps&) = delete;
  ~Wraps() {
    for (scl_array array : arrays) {
      if (array != nullptr) release(array);
    }
    for (const scl_sort_column& column : columns) release(column.keys);
  }

  std::array<scl_array, Function::kMostParameters> arrays{};
  std::vector<scl_sort_column> columns;
  decltype(&scl_array_release) release = C_FUNCTION(scl_array_release);
};

// Null if the buffer does not suit.
scl_array wrap_buffer(nb::handle object, scl_context context, Py_ssize_t& bytes) {
  const View view(object, PyBUF_C_CONTIGUOUS);
  const std::optional<scl_dtype> type = view.type();
  if (!type || view.ndim > SCL_MAX_DIMS || view.len == 0) return {};
  bytes += view.len;

  scl_array flat = nullptr;
  if (C_FUNCTION(scl_array_wrap_host)(&flat, context, view.buf, size_t(view.len), *type, nullptr,
                                      nullptr) != SCL_SUCCESS ||
      view.ndim <= 1) {
    return flat;
  }
  std::array<int64_t, SCL_MAX_DIMS> dims{};
  std::reverse_copy(view.shape, view.shape + view.ndim, dims.begin());
  scl_array shaped = nullptr;
  C_FUNCTION(scl_array_view)(&shaped, flat, 0, view.ndim, dims.data(), nullptr);
  C_FUNCTION(scl_array_release)(flat);
  return shaped;
}

}  // namespace

View::View(nb::handle object, int flags) : Py_buffer() {
  if (PyObject_GetBuffer(object.ptr(), this, flags | PyBUF_FORMAT) == 0) return;
  PyErr_Clear();
  static_cast<Py_buffer&>(*this) = {};
}

std::optional<scl_dtype> View::type() const {
  if (format == nullptr || format[0] == 0 || format[1] != 0) return {};
  switch (format[0]) {
    case '?': return SCL_B8;
    case 'b': return SCL_S8;
    case 'B': return SCL_U8;
    case 'h': return SCL_S16;
    case 'H': return SCL_U16;
    case 'i':
    case 'l':
    case 'q': return itemsize == 4 ? SCL_S32 : SCL_S64;
    case 'I':
    case 'L':
    case 'Q': return itemsize == 4 ? SCL_U32 : SCL_U64;
    case 'e': return SCL_F16;
    case 'f': return SCL_F32;
    case 'd': return SCL_F64;
    default: return {};
  }
}

bool call_on_buffers(const Function& function, nb::handle context, const nb::args& arguments) {
  auto* const own = static_cast<scl_context>(handle_value(context));
  Wraps wraps;
  std::array<void*, Function::kMostParameters> given{};
  Py_ssize_t bytes = 0;
  for (size_t i = 0; i < std::min(arguments.size(), wraps.arrays.size()); ++i) {
    PyObject* argument = PyTuple_GET_ITEM(arguments.ptr(), i);
    if (PyList_CheckExact(argument) && wraps.columns.empty()) {
      const auto list = nb::borrow<nb::list>(argument);
      wraps.columns.reserve(list.size());
      for (const nb::handle keys : list) {
        scl_sort_column& column = wraps.columns.emplace_back();
        column = {wrap_buffer(keys, own, bytes), nullptr, SCL_ASCENDING, SCL_NAN_LAST};
        if (column.keys == nullptr) return false;
      }
      given[i] = wraps.columns.data();
    }
    if (PyObject_CheckBuffer(argument) == 0) continue;
    wraps.arrays[i] = wrap_buffer(argument, own, bytes);
    if (wraps.arrays[i] == nullptr) return false;
    given[i] = function.takes_slot(i) ? static_cast<void*>(&wraps.arrays[i]) : wraps.arrays[i];
  }
  std::array<Word, Function::kMostParameters> words{};
  function.call(words.data(), 0, arguments, bytes >= kFewestToWatch, given.data());
  return true;
}

int64_t reduce_to_count(nb::handle context, nb::handle buffer, int op) {
  auto* const own = static_cast<scl_context>(handle_value(context));
  const View view(buffer, PyBUF_C_CONTIGUOUS);
  const std::optional<scl_dtype> type = view.type();
  if (!type || view.ndim != 1 || view.len >= kFewestToWatch) return -1;
  const auto wrap = C_FUNCTION(scl_array_wrap_host);
  const auto reduce = C_FUNCTION(scl_reduce);
  int64_t count = -1;
  scl_status status = SCL_ERR_ARGUMENT;
  Wraps wraps;
  scl_array* in = wraps.arrays.data();
  scl_array* out = in + 1;
  if (wrap(in, own, view.buf, size_t(view.len), *type, nullptr, nullptr) == SCL_SUCCESS &&
      wrap(out, own, &count, sizeof count, SCL_S64, nullptr, nullptr) == SCL_SUCCESS) {
    const nb::gil_scoped_release unlocked;
    status = reduce(out, *in, scl_reduction(op), SCL_ALL_DIMS, SCL_INTO);
  }
  check(SCL_SUCCESS);  // for an interrupt that the log's listener has put off
  return status == SCL_SUCCESS ? count : -1;
}

nb::object fetch(nb::handle array, nb::handle make_room, nb::handle type) {
  auto* const own = static_cast<scl_array>(handle_value(array));
  std::array<int64_t, SCL_MAX_DIMS> dims{};
  int ndims = 0;
  check(C_FUNCTION(scl_array_ndims)(&ndims, own));
  check(C_FUNCTION(scl_array_dims)(dims.data(), own));
  nb::object room = make_room(
      std::accumulate(dims.begin(), dims.begin() + ndims, int64_t{1}, std::multiplies<>()), type);
  const View view(room, PyBUF_C_CONTIGUOUS | PyBUF_WRITABLE);
  const auto read = C_FUNCTION(scl_array_read);
  scl_status status = SCL_SUCCESS;
  {
    const nb::gil_scoped_release unlocked;
    status = read(view.buf, size_t(view.len), own);
  }
  check(status);
  return room;
}

}  // namespace native
