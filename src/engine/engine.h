// The primitives that every operation is made of. An engine serves one call.
#pragma once

#include <memory>

#include "core/key_order.h"
#include "runtime/array.h"

namespace scl {

// The values of kernels/payload.cl.
enum class Payload { kNone = 0, kPositions = 1, kValues = 2 };

// A stable sort of `lines` adjacent lines of `length` keys, neither of them 0. An output is either
// the input that it replaces, or apart from every other span.
struct SortJob {
  KeyOrder order;
  int key_bytes;
  int64_t length, lines;
  Span keys, keys_out;

  Payload payload = Payload::kNone;
  int value_bytes = 0;
  Span values;  // only with Payload::kValues
  Span values_out;

  int64_t elements() const { return length * lines; }
};

class Engine {
 public:
  virtual ~Engine() = default;

  // The arrays have one type and shape, with at least one element, and share none.
  virtual void copy(const Array& to, const Array& from) = 0;

  // Gets all of its scratch and kernels before it writes to an output.
  virtual void sort(const SortJob& job) = 0;
};

std::unique_ptr<Engine> make_opencl_engine(Context& context);
std::unique_ptr<Engine> make_host_engine(Context& context);

inline std::unique_ptr<Engine> make_engine(Context& context) {
  return context.runs_kernels() ? make_opencl_engine(context) : make_host_engine(context);
}

}  // namespace scl
