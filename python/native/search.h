// One search in a NumPy array, which reads the few keys that it needs where they lie. Any call of
// the library would take longer.
#pragma once

#include "function.h"

namespace native {

// As numpy.searchsorted of a Python number, which it compares exactly. It gives -1 unless the table
// is one line of numbers, and `sorter` is None or a line of as many indices within it.
Py_ssize_t search_for_one(nb::handle table, nb::handle sorter, nb::handle number, bool is_right);

}  // namespace native
