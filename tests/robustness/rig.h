// Contexts that are cheap to make, and the arrays of one call of an operation.
#pragma once

#include <deque>
#include <memory>

#include "robustness/layer.h"
#include "robustness/operations.h"

namespace test {

// The kernels of kComposite without CLBlast's, which it keeps for the process as a whole.
inline const Setup kDirect{"kernels", Setup::kKernels,
                           kComposite.tuning + ",nearest_gemm_from=1000000"};

using ContextHandle = std::unique_ptr<scl_context_s, scl_status (*)(scl_context)>;

// A new context. Those on one device share a cl_context, in which the layer keeps the programs.
ContextHandle fresh_context(const Setup& setup, cl_command_queue_properties properties = 0);

uint64_t bytes_in_use(scl_context context);

// Where a call's arrays are. With all but the first, it has SCL_INTO and is in place if it can be.
enum class Layout { kNewOutputs, kDense, kViews, kWrappedHost, kClosedBuffers };

// An operation with valid data, and what it gives when nothing goes wrong.
struct Case {
  Case(const Operation& tested, scl_context context, int64_t length = 300);

  const Operation& operation;
  std::vector<Data> inputs;
  std::vector<Data> results;  // the outputs, and then the inputs that are written
};

class Call {
 public:
  Call(const Case& tested, scl_context context, Layout layout);

  scl_status run() const { return case_.operation.call(arguments); }

  std::vector<Data> results() const;
  testing::AssertionResult is_right() const;
  bool is_in_place() const;
  bool has_set_outputs() const;

  // Only those that are not written, unless `all`.
  testing::AssertionResult has_whole_inputs(bool all) const;

  Arguments arguments;

 private:
  Array place(const Data& data);

  const Case& case_;
  scl_context context_;
  Layout layout_;
  std::deque<Data> wrapped_;
  std::vector<Array> inputs_, outputs_;
  std::vector<bool> is_written_;
};

}  // namespace test
