// Exact tests for shared elements. The layouts lie within one storage.
#pragma once

#include "core/layout.h"

namespace scl {

bool share_an_element(const Layout& a, const Layout& b);

bool repeats_an_element(const Layout& layout);

}  // namespace scl
