#include "api/operands.h"

#include <algorithm>
#include <chrono>
#include <string_view>

#include "api/guard.h"
#include "engine/engine.h"
#include "ops/staging.h"

namespace scl {

void require_writable(const Array& array, const char* name) {
  require_no_repeats(array, name);
  if (array.grant && array.grant->read_only != nullptr) {
    fail(SCL_ERR_ARGUMENT, name, " wraps ", array.grant->read_only, ", so it cannot be written");
  }
}

Operands::Operands(const Array& input, const char* name, scl_flags flags) : flags_(flags) {
  inputs_.reserve(3);
  inputs_.push_back({input, name});
  outputs_.reserve(2);
}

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
    require_writable(array, name);
    check_sharing(output, replaces);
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

void Operands::add_target(const Array& array, const char* name) {
  require_same_context(array, name, inputs_.front().array, inputs_.front().name);
  require_writable(array, name);
  Output output{nullptr, name, array.type, array.shape(), array};
  check_sharing(output, nullptr);
  outputs_.push_back(std::move(output));
}

void Operands::check_sharing(Output& output, const char* replaces) const {
  Array& array = *output.array;
  for (const Input& input : inputs_) {
    const bool may_replace = replaces != nullptr && std::string_view(replaces) == input.name;
    if (may_replace && are_the_same_elements(array, input.array)) {
      // It may be another wrap of that memory, but engines know "in place" by the storage.
      array.storage = input.array.storage;
      array.layout = input.array.layout;
      output.is_in_place = true;
    } else if (share_memory(array, input.array)) {
      fail(SCL_ERR_ARGUMENT, output.name, " shares elements with ", input.name,
           may_replace ? " without being exactly it" : "");
    }
  }
  for (const Output& other : outputs_) {
    if (other.array && share_memory(array, *other.array)) {
      fail(SCL_ERR_ARGUMENT, output.name, " shares elements with ", other.name);
    }
  }
}

void Operands::check_wanted() const {
  if (outputs_.empty()) return;
  const auto is_wanted = [](const Output& output) { return output.handle != nullptr; };
  if (std::any_of(outputs_.begin(), outputs_.end(), is_wanted)) return;
  std::string names;
  for (const Output& output : outputs_) {
    names += concat(names.empty() ? "" : " and ", output.name);
  }
  fail(SCL_ERR_ARGUMENT, names,
       outputs_.size() == 1 ? " is NULL" : " are NULL, so no output is wanted");
}

void Operands::check_capture(const Queue& queue) const {
  if (waits_) queue.require_no_capture();
  const auto check = [&](const Array& array) {
    if (array.storage->is_wrapped_host) queue.require_no_capture("has an operand in host memory");
  };
  for (const Input& input : inputs_) check(input.array);
  for (const Output& output : outputs_) {
    if (output.array) check(*output.array);
  }
}

// The library's own refusals, the pool's and the compiler's among them, come before an operation in
// place writes. The driver's commands and the host's small allocations can fail at any point.
void Operands::run(const std::function<void(Outputs&)>& work) {
  check_wanted();
  Context& context = *inputs_.front().array.context;
  Outputs arrays;
  bool has_begun = false;
  try {
    context.run([&] {
      check_capture(context.queue());
      const uint64_t accesses = context.queue().accesses();
      try {
        arrays = context.log().enabled() ? perform_and_log(work) : perform(work);
        has_begun = true;
      } catch (...) {
        has_begun = context.queue().accesses() != accesses;
        throw;
      }
    });
  } catch (const DriverError& error) {
    if (has_begun) fail_if_in_place(error);
    throw;
  } catch (const std::bad_alloc&) {
    if (has_begun) fail_if_in_place(std::nullopt);
    throw;
  }
  publish(arrays);
}

// SCL_ERR_NO_MEMORY would promise that the inputs are whole.
void Operands::fail_if_in_place(const std::optional<DriverError>& cause) const {
  const auto is_in_place = [](const Output& output) { return output.is_in_place; };
  if (std::any_of(outputs_.begin(), outputs_.end(), is_in_place)) throw Interrupted{cause};
}

Operands::Outputs Operands::perform_and_log(const std::function<void(Outputs&)>& work) {
  Context& context = *inputs_.front().array.context;
  context.log().note(describe());
  const auto start = std::chrono::steady_clock::now();
  Outputs arrays = perform(work);
  context.queue().finish();
  const auto elapsed = std::chrono::steady_clock::now() - start;
  context.log().note("in all: ", elapsed / std::chrono::microseconds(1), " us");
  return arrays;
}

// Then whatever the work allocates is scratch.
bool Operands::is_all_wrapped() const {
  const auto is_wrapped = [](const Input& input) { return input.array.storage->is_wrapped_host; };
  const auto is_unwanted_or_wrapped = [](const Output& output) {
    return output.array ? output.array->storage->is_wrapped_host : output.handle == nullptr;
  };
  return std::all_of(inputs_.begin(), inputs_.end(), is_wrapped) &&
         std::all_of(outputs_.begin(), outputs_.end(), is_unwanted_or_wrapped);
}

Operands::Outputs Operands::perform(const std::function<void(Outputs&)>& work) {
  std::vector<Array> inputs;
  inputs.reserve(inputs_.size());
  for (const Input& input : inputs_) inputs.push_back(input.array);
  Context& context = *inputs.front().context;
  const Pool::OnHost scratch_on_host(context.pool(), !context.runs_kernels() && is_all_wrapped());
  for (const Output& output : outputs_) {
    if (writes_in_part_ && output.array) inputs.push_back(*output.array);
  }
  Staging staging(inputs);

  // A sort can stop halfway only if all that it writes is in place. Otherwise a long one keeps its
  // input to the end.
  constexpr int64_t kFewestToKeep = 1 << 22;
  const CancelFlag interrupt =
      sorts_ && !context.runs_kernels() ? callers_flags().interrupt : nullptr;
  const auto is_in_place = [](const Output& output) { return output.is_in_place; };
  std::optional<EarlyStop> stop;
  if (interrupt != nullptr && heeds_stop_ &&
      std::all_of(outputs_.begin(), outputs_.end(), is_in_place)) {
    stop.emplace(interrupt);
  }

  Outputs arrays;
  arrays.reserve(outputs_.size());
  for (const Output& output : outputs_) {
    std::optional<Array>& array = arrays.emplace_back();
    if (interrupt != nullptr && !stop && output.is_in_place &&
        output.shape.elements() >= kFewestToKeep) {
      array = staging.stand_apart(*output.array);
      if (array && writes_in_part_) make_engine(context)->copy(*array, *output.array);
      if (array) continue;
    }
    if (output.array) {
      array = staging.stand_in(*output.array, output.is_in_place || writes_in_part_);
    } else if (output.handle != nullptr) {
      array = Array::allocate(inputs.front().context, *output.type, output.shape);
    }
  }
  work(arrays);
  staging.finish();
  if (stop && EarlyStop::is_due(&*stop)) fail_as_cancelled();
  return arrays;
}

std::string Operands::describe() const {
  std::string text = concat(current_function, " on ", inputs_.front().array.context->device().name);
  for (const auto& [array, name] : inputs_) {
    text += concat(", ", name, " ", array.type->name, " ", array.shape().text());
  }
  return text;
}

void Operands::publish(const Outputs& arrays) {
  if (into()) return;
  std::vector<scl_array> handles(outputs_.size());
  try {
    for (size_t i = 0; i < outputs_.size(); ++i) {
      if (arrays[i] && outputs_[i].handle != nullptr) handles[i] = array_handles().add(*arrays[i]);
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
