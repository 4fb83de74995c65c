#include "api/operands.h"

#include <string_view>

#include "core/overlap.h"

namespace scl {
namespace {

bool share_storage(const Array& a, const Array& b) {
  return a.storage == b.storage && share_an_element(a.layout, b.layout);
}

}  // namespace

Operands::Operands(const Array& input, const char* name, scl_flags flags)
    : flags_(flags), inputs_{{input, name}} {}

void Operands::add_input(const Array& input, const char* name) {
  require_same_context(input, name, inputs_.front().array, inputs_.front().name);
  inputs_.push_back({input, name});
}

void Operands::add_output(scl_array* handle, const char* name, const DType& type,
                          const Shape& shape, const char* replaces) {
  Output output{handle, name, &type, shape, {}};
  for (const Output& other : outputs_) {
    if (handle != nullptr && handle == other.handle) {
      fail(SCL_ERR_ARGUMENT, name, " is the same pointer as ", other.name);
    }
  }
  if (handle != nullptr && into()) {
    const Array& array = output.array.emplace(require_array(*handle, name));
    require_same_context(array, name, inputs_.front().array, inputs_.front().name);
    if (array.type != &type) {
      fail(SCL_ERR_TYPE, name, " has type ", array.type->name, " but must have ", type.name);
    }
    if (array.shape() != shape) {
      fail(SCL_ERR_SHAPE, name, " has shape ", array.shape().text(), " but must have ",
           shape.text());
    }
    check_sharing(array, name, replaces);
  }
  outputs_.push_back(std::move(output));
}

void Operands::add_index_output(scl_array* handle, const char* name, const Shape& shape,
                                int64_t line_length) {
  const DType* type = &dtype((flags_ & SCL_INDEX_64) != 0 ? SCL_S64 : SCL_U32);
  if (handle != nullptr && into()) type = require_array(*handle, name).type;
  if (type->bytes < 4 || (type->kind != Kind::kSigned && type->kind != Kind::kUnsigned)) {
    fail(SCL_ERR_TYPE, name, " has type ", type->name, " but must have s32, u32, s64 or u64");
  }
  const int64_t greatest = type->kind == Kind::kSigned ? INT32_MAX : UINT32_MAX;
  if (handle != nullptr && type->bytes == 4 && line_length - 1 > greatest) {
    fail(SCL_ERR_TYPE, name, " of type ", type->name, " cannot hold the positions in a line of ",
         line_length, "; use SCL_INDEX_64 and a 64-bit type");
  }
  add_output(handle, name, *type, shape);
}

void Operands::check_sharing(const Array& array, const char* name, const char* replaces) const {
  require_no_repeats(array, name);
  for (const Input& input : inputs_) {
    const bool may_replace = replaces != nullptr && std::string_view(replaces) == input.name;
    if (may_replace && same_elements(array.layout, input.array.layout)) continue;
    if (share_storage(array, input.array)) {
      fail(SCL_ERR_ARGUMENT, name, " shares elements with ", input.name,
           may_replace ? " without being exactly it" : "");
    }
  }
  for (const Output& other : outputs_) {
    if (other.array && share_storage(array, *other.array)) {
      fail(SCL_ERR_ARGUMENT, name, " shares elements with ", other.name);
    }
  }
}

void Operands::check_wanted() const {
  if (outputs_.empty()) return;
  std::string names;
  for (const Output& output : outputs_) {
    if (output.handle != nullptr) return;
    names += concat(names.empty() ? "" : " and ", output.name);
  }
  fail(SCL_ERR_ARGUMENT, names,
       outputs_.size() == 1 ? " is NULL" : " are NULL, so no output is wanted");
}

Operands::Outputs Operands::allocate() {
  Outputs arrays;
  for (const Output& output : outputs_) {
    arrays.push_back(output.array);
    if (output.handle != nullptr && !into()) {
      arrays.back() = Array::allocate(inputs_.front().array.context, *output.type, output.shape);
    }
  }
  return arrays;
}

void Operands::publish(const Outputs& arrays) {
  if (into()) return;
  std::vector<scl_array> handles(outputs_.size());
  try {
    for (size_t i = 0; i < outputs_.size(); ++i) {
      if (arrays[i]) handles[i] = array_handles().add(*arrays[i]);
    }
  } catch (...) {
    for (scl_array handle : handles) scl_array_release(handle);
    throw;
  }
  for (size_t i = 0; i < outputs_.size(); ++i) {
    if (outputs_[i].handle != nullptr) *outputs_[i].handle = handles[i];
  }
}

}  // namespace scl
