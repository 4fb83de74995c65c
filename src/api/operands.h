// The arrays of one operation. It applies the header's rules for outputs: which are wanted, new or
// the caller's, and what they may share.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "api/checks.h"

namespace scl {

void require_writable(const Array& array, const char* name);

class Operands {
 public:
  // The first input sets the context.
  Operands(const Array& input, const char* name, scl_flags flags);

  void add_input(const Array& input, const char* name);

  // These declare outputs, which run() passes on in the same order. An output may be exactly the
  // input that it `replaces`, named as above.
  void add_output(scl_array* handle, const char* name, const DType& type, const Shape& shape,
                  const char* replaces = nullptr);
  void add_index_output(scl_array* handle, const char* name, const Shape& shape,
                        int64_t line_length);

  // An output that is the caller's array whatever the flags say.
  void add_target(const Array& array, const char* name);

  // Says that the work may leave some elements of the caller's arrays unwritten.
  Operands& writes_in_part(bool does = true) {
    writes_in_part_ = does;
    return *this;
  }

  // Says that the header marks this call "Waits", so that a graph capture refuses it before it has
  // recorded anything.
  Operands& waits(bool does = true) {
    waits_ = does;
    return *this;
  }

  // Says that the work is a stable sort, which an interrupt may stop although it is in place.
  // One that does not heed an EarlyStop is given a copy to write.
  Operands& sorts(bool heeds_stop = true) {
    sorts_ = true;
    heeds_stop_ = heeds_stop;
    return *this;
  }

  using Outputs = std::vector<std::optional<Array>>;  // empty where not wanted

  // Calls `work` with the outputs, and sets the caller's handles if it succeeds. An output whose
  // size depends on the data is declared empty, never with SCL_INTO, and `work` replaces it.
  void run(const std::function<void(Outputs&)>& work);

 private:
  struct Input {
    Array array;
    const char* name;
  };
  struct Output {
    scl_array* handle;
    const char* name;
    const DType* type;
    Shape shape;
    std::optional<Array> array;
    bool is_in_place = false;
  };

  bool into() const { return (flags_ & SCL_INTO) != 0; }
  void check_sharing(Output& output, const char* replaces) const;
  void check_wanted() const;
  void check_capture(const Queue& queue) const;
  bool is_all_wrapped() const;
  Outputs perform(const std::function<void(Outputs&)>& work);
  Outputs perform_and_log(const std::function<void(Outputs&)>& work);
  void fail_if_in_place(const std::optional<DriverError>& cause) const;
  std::string describe() const;
  void publish(const Outputs& arrays);

  scl_flags flags_;
  bool waits_ = false, writes_in_part_ = false;
  bool sorts_ = false, heeds_stop_ = false;
  std::vector<Input> inputs_;
  std::vector<Output> outputs_;
};

}  // namespace scl
