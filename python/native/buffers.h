// Calls a function on NumPy's arrays where they lie, with no Array made for each.
#pragma once

#include <optional>

#include "function.h"

namespace native {

// An object's buffer. If it has none that suits the flags, it has no axes and no type.
struct View : Py_buffer {
  View(nb::handle object, int flags);
  ~View() { PyBuffer_Release(this); }
  View(const View&) = delete;
  View& operator=(const View&) = delete;

  std::optional<scl_dtype> type() const;
};

// A reduction that gives a count or a position, of one short dense line. For any other, it gives
// -1.
int64_t reduce_to_count(nb::handle context, nb::handle buffer, int op);

// The elements of an array, in make_room(count, type).
nb::object fetch(nb::handle array, nb::handle make_room, nb::handle type);

// Each argument with the buffer protocol stands for an array in the context. Returns false, with
// nothing done, unless all of them are dense and aligned, and have a real type of the machine's
// own. A list of such buffers stands for ascending scl_sort_columns.
bool call_on_buffers(const Function& function, nb::handle context, const nb::args& arguments);

}  // namespace native
