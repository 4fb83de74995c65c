// The primitives that every operation is made of. An engine serves one call.
#pragma once

#include <memory>
#include <vector>

#include "core/key_order.h"
#include "runtime/array.h"

namespace scl {

// The values of kernels/payload.cl.
enum class Payload { kNone = 0, kPositions = 1, kValues = 2 };

// `lines` adjacent lines of `length` keys, neither of them 0.
struct KeyLines {
  KeyOrder order;
  int key_bytes;
  int64_t length, lines;
  Span keys;

  int64_t elements() const { return length * lines; }
};

// A stable sort of each line. An output is either the input that it replaces, or apart from every
// other span.
struct SortJob : KeyLines {
  Span keys_out{};

  Payload payload = Payload::kNone;
  int value_bytes = 0;
  Span values{};  // only with Payload::kValues
  Span values_out{};
};

// Windows of `count` adjacent elements of each sorted line, which they lie within. A task is one
// window of one line, and the outputs hold the tasks in turn, apart from the input.
struct SelectJob : KeyLines {
  int64_t windows = 1;  // to a line
  int64_t count = 1;
  int64_t first = 0;            // where each window starts, unless there are `firsts`
  Span firsts{};                // an int64_t for each task
  bool propagates_nan = false;  // a line with a NaN, which is last, gives quiet NaNs
  bool sorted = true;           // or a window's elements may come in any order

  Span keys_out{};
  int position_bytes = 0;  // 0 if there is no positions_out
  Span positions_out{};

  int64_t tasks() const { return lines * windows; }
  bool is_prefix() const { return first == 0 && firsts.storage == nullptr && !propagates_nan; }
};

// The two steps around the selection of quantiles, whose keys are in ascending order.
struct QuantileJob : KeyLines {
  std::vector<double> quantiles{};
  scl_quantile_method method = SCL_QUANTILE_LINEAR;
  bool skips_nan = false;
  int64_t count = 1;  // of each window: 2 where there is something to interpolate

  // For each task: its window's start (int64_t), how far across the window the quantile lies
  // (double), the window, and the result.
  Span firsts{}, fractions{}, windows{}, out{};
  int out_bytes = 0;

  int64_t tasks() const { return lines * int64_t(quantiles.size()); }
};

class Engine {
 public:
  virtual ~Engine() = default;

  // The arrays have one type and shape, with at least one element, and share none.
  virtual void copy(const Array& to, const Array& from) = 0;

  // Gets all of its scratch and kernels before it writes to an output.
  virtual void sort(const SortJob& job) = 0;

  // Does nothing and returns false where sorting the lines would be faster.
  virtual bool select(const SelectJob& job) = 0;

  // Selects from keys that are sorted already.
  virtual void take_windows(const SelectJob& job, const Span& sorted_positions) = 0;

  // Writes `firsts` and `fractions`.
  virtual void place_quantiles(const QuantileJob& job) = 0;

  // Writes `out`, as f32 or f64, from `windows` and `fractions`.
  virtual void interpolate(const QuantileJob& job) = 0;
};

std::unique_ptr<Engine> make_opencl_engine(Context& context);
std::unique_ptr<Engine> make_host_engine(Context& context);

inline std::unique_ptr<Engine> make_engine(Context& context) {
  return context.runs_kernels() ? make_opencl_engine(context) : make_host_engine(context);
}

}  // namespace scl
