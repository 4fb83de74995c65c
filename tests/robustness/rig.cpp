#include "robustness/rig.h"

namespace test {
namespace {

template <class Handle>
Handle queue_fact(scl_context context, cl_command_queue_info name) {
  cl_command_queue queue = nullptr;
  Handle fact = nullptr;
  ok(scl_context_to_cl(&queue, context));
  clGetCommandQueueInfo(queue, name, sizeof(void*), &fact, nullptr);
  clReleaseCommandQueue(queue);
  return fact;
}

}  // namespace

ContextHandle fresh_context(const Setup& setup, cl_command_queue_properties properties) {
  const ScopedVariable engine("SORTCL_ENGINE", setup.engine == Setup::kKernels ? "kernels" : "");
  const ScopedVariable tuning("SORTCL_TUNING", setup.tuning);
  const int device = device_for(setup.engine).value();
  scl_context context = nullptr;
  if (setup.engine == Setup::kHost) {
    ok(scl_context_create(&context, device));
    return {context, scl_context_release};
  }
  static std::map<int, scl_context> owners;
  scl_context& owner = owners[device];
  if (owner == nullptr) ok(scl_context_create(&owner, device));
  if (layer::references() == 0) throw std::runtime_error("the OpenCL loader takes no layers");
  auto* const shared = queue_fact<cl_context>(owner, CL_QUEUE_CONTEXT);
  layer::keep_programs(shared);
  cl_command_queue queue = clCreateCommandQueue(
      shared, queue_fact<cl_device_id>(owner, CL_QUEUE_DEVICE), properties, nullptr);
  ok(scl_context_from_cl(&context, queue));
  clReleaseCommandQueue(queue);
  return {context, scl_context_release};
}

uint64_t bytes_in_use(scl_context context) {
  uint64_t bytes = 0;
  ok(scl_context_memory(&bytes, context, SCL_MEMORY_IN_USE));
  return bytes;
}

Case::Case(const Operation& tested, scl_context context, int64_t length) : operation(tested) {
  for (size_t i = 0; i < tested.inputs.size(); ++i) inputs.push_back(tested.sample(i, length));
  const Call call(*this, context, Layout::kNewOutputs);
  ok(call.run());
  results = call.results();
}

Call::Call(const Case& tested, scl_context context, Layout layout)
    : arguments(tested.operation.valid),
      case_(tested),
      context_(context),
      layout_(layout),
      outputs_(tested.operation.outputs.size()) {
  const Operation& operation = tested.operation;
  for (size_t i = 0; i < tested.inputs.size(); ++i) {
    arguments.in[i] = inputs_.emplace_back(place(tested.inputs[i]));
    is_written_.push_back(operation.inputs[i].is_written);
  }
  const bool into = layout != Layout::kNewOutputs && (operation.accepted & SCL_INTO) != 0 &&
                    (arguments.flags & SCL_COALESCE) == 0;
  if (into) arguments.flags |= SCL_INTO;
  for (size_t o = 0; o < outputs_.size(); ++o) {
    arguments.out[o] = outputs_[o].out();
    if (!into) continue;
    const Data& result = tested.results[o];
    const int input = operation.outputs[o].replaces;
    if (input >= 0 && result.dims == tested.inputs[input].dims) {
      ok(scl_array_retain(*outputs_[o].out() = inputs_[input]));
      is_written_[input] = true;
    } else {
      outputs_[o] = place(Data(result.type, result.dims));
    }
  }
}

Array Call::place(const Data& data) {
  if (layout_ == Layout::kViews) return awkward_view(context_, data);
  if (layout_ <= Layout::kDense) return {context_, data};
  Array flat;
  std::vector<uint8_t>& bytes = wrapped_.emplace_back(data).bytes;
  if (layout_ == Layout::kWrappedHost) {
    ok(scl_array_wrap_host(flat.out(), context_, bytes.data(), bytes.size(), data.type, nullptr,
                           nullptr));
  } else {
    cl_mem buffer = clCreateBuffer(queue_fact<cl_context>(context_, CL_QUEUE_CONTEXT),
                                   CL_MEM_HOST_NO_ACCESS | CL_MEM_COPY_HOST_PTR, bytes.size(),
                                   bytes.data(), nullptr);
    ok(scl_array_from_cl(flat.out(), context_, buffer, data.type));
    clReleaseMemObject(buffer);
  }
  Array shaped;
  ok(scl_array_view(shaped.out(), flat, 0, int(data.dims.size()), data.dims.data(), nullptr));
  return shaped;
}

std::vector<Data> Call::results() const {
  std::vector<Data> read;
  read.reserve(outputs_.size());
  for (const Array& output : outputs_) read.push_back(output.read());
  for (size_t i = 0; i < inputs_.size(); ++i) {
    if (case_.operation.inputs[i].is_written) read.push_back(inputs_[i].read());
  }
  return read;
}

testing::AssertionResult Call::is_right() const {
  const std::vector<Data> actual = results();
  for (size_t r = 0; r < actual.size(); ++r) {
    testing::AssertionResult verdict = same(actual[r], case_.results[r]);
    if (!verdict) return verdict << " in result " << r;
  }
  return has_whole_inputs(false);
}

bool Call::is_in_place() const {
  return std::count(is_written_.begin(), is_written_.end(), true) > 0;
}

bool Call::has_set_outputs() const {
  return (arguments.flags & SCL_INTO) == 0 &&
         std::any_of(outputs_.begin(), outputs_.end(),
                     [](scl_array out) { return out != nullptr; });
}

testing::AssertionResult Call::has_whole_inputs(bool all) const {
  for (size_t i = 0; i < inputs_.size(); ++i) {
    // The table lists the `out` of scl_compress_into among the inputs, as it is always given.
    if ((is_written_[i] && !all) || case_.operation.inputs[i].name == "out") continue;
    testing::AssertionResult verdict = same(inputs_[i].read(), case_.inputs[i]);
    if (!verdict) return verdict << " in " << case_.operation.inputs[i].name;
  }
  return testing::AssertionSuccess();
}

}  // namespace test
