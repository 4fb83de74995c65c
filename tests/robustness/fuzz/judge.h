// Judges the results of any call that succeeded, by the definitions in the header.
#pragma once

#include <optional>

#include "robustness/operations.h"

namespace test {

using MaybeData = std::vector<std::optional<Data>>;  // empty for NULL

// Whether the header leaves the results only one way to be.
bool is_specified(const Operation& operation, const Arguments& arguments, const MaybeData& in);

// `results` has the outputs, and then the inputs that were written. An operation that has no oracle
// here passes.
testing::AssertionResult judge(const Operation& operation, const Arguments& arguments,
                               const MaybeData& in, const MaybeData& results);

}  // namespace test
