#include "search.h"

#include <cmath>
#include <cstring>
#include <limits>

#include "buffers.h"

namespace native {
namespace {

using Number = long double;
using Reader = Number (*)(const char* element);

template <class T>
Number read_as(const char* element) {
  T value;
  std::memcpy(&value, element, sizeof value);
  return value;
}

Reader reader_of(const View& view) {
  if (view.ndim != 1) return nullptr;
  switch (view.type().value_or(SCL_B8)) {
    case SCL_S8: return read_as<int8_t>;
    case SCL_U8: return read_as<uint8_t>;
    case SCL_S16: return read_as<int16_t>;
    case SCL_U16: return read_as<uint16_t>;
    case SCL_S32: return read_as<int32_t>;
    case SCL_U32: return read_as<uint32_t>;
    case SCL_S64: return read_as<int64_t>;
    case SCL_U64: return read_as<uint64_t>;
    case SCL_F32: return read_as<float>;
    case SCL_F64: return read_as<double>;
    default: return nullptr;
  }
}

const char* element_of(const View& line, Py_ssize_t i) {
  return static_cast<const char*>(line.buf) + i * line.strides[0];
}

}  // namespace

Py_ssize_t search_for_one(nb::handle table, nb::handle sorter, nb::handle number, bool is_right) {
  if (std::numeric_limits<Number>::digits < 64) return -1;
  int overflows = 0;
  const Number wanted = PyFloat_Check(number.ptr())
                            ? Number(PyFloat_AS_DOUBLE(number.ptr()))
                            : Number(PyLong_AsLongLongAndOverflow(number.ptr(), &overflows));
  const View keys(table, PyBUF_STRIDES);
  const Reader read_key = reader_of(keys);
  if (overflows != 0 || read_key == nullptr) return -1;
  std::optional<View> order;
  const Reader read_place =
      sorter.is_none() ? nullptr : reader_of(order.emplace(sorter, PyBUF_STRIDES));
  const Py_ssize_t length = keys.shape[0];
  if (order && (read_place == nullptr || order->shape[0] != length || *order->type() == SCL_F32 ||
                *order->type() == SCL_F64)) {
    return -1;
  }

  Py_ssize_t low = 0;
  for (Py_ssize_t high = length; low < high;) {
    const Py_ssize_t middle = low + (high - low) / 2;
    Py_ssize_t place = middle;
    if (order) {
      const Number index = read_place(element_of(*order, middle));
      if (index < 0 || index >= Number(length)) return -1;
      place = Py_ssize_t(double(index));
    }
    const Number key = read_key(element_of(keys, place));
    const bool is_passed = std::isnan(wanted) ? is_right || !std::isnan(key)
                           : is_right         ? key <= wanted
                                              : key < wanted;
    (is_passed ? low : high) = is_passed ? middle + 1 : middle;
  }
  return low;
}

}  // namespace native
