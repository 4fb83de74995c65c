// Every operation on arrays in one table, so that a test can go through them all.
#pragma once

#include <array>
#include <cstring>
#include <string>
#include <vector>

#include "support/checks.h"

namespace test {

// Whatever an operation may take. Each uses those that it has.
struct Arguments {
  std::array<scl_array, 4> in{};
  std::array<scl_array*, 4> out{};
  int dim = 0;
  int32_t order = SCL_ASCENDING;
  int32_t choice = 0;  // the value of its other enum
  int64_t count = 0;   // k, or the number of keys, or of rows and of columns
  scl_flags flags = 0;
};

struct Operand {
  bool is_sorted() const;

  std::string name;
  bool is_optional = false, takes_any_type = false, takes_any_shape = false;
  bool is_written = false;  // an input that is changed in place
  int replaces = -1;        // the input that an output may be
};

struct Operation {
  using Function = scl_status (*)(const Arguments&);

  // See operations.cpp for the form of `signature`.
  Operation(const std::string& signature, scl_flags accepted_flags, Function function);

  // These give the values of a valid call.
  Operation& with_choice(int32_t choice);
  Operation& with_count(int64_t count);
  Operation& with_flags(scl_flags flags);

  // Valid data for an input, with about `length` elements.
  Data sample(size_t input, int64_t length) const;

  std::string name;
  std::vector<Operand> inputs, outputs;
  bool has_dim = false, has_order = false;
  std::string choice_name, count_name;
  scl_flags accepted;
  Function call;
  Arguments valid;
};

// A function has several rows where its arguments pick very different routes.
const std::vector<Operation>& operations();

}  // namespace test
