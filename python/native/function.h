// Calls a function of the C ABI with Python's arguments. Its parameters are read off the header's
// declaration, and its code is found in whichever library the package has loaded.
#pragma once

#include <nanobind/nanobind.h>
#include <sortcl/sortcl.h>

#include <string>
#include <type_traits>
#include <vector>

namespace native {

namespace nb = nanobind;

// Loads a library for the life of the process. Later ones are searched first.
void load_library(const std::string& path);
bool has_symbol(const char* name);
void* find_symbol(const char* name);

// A function of the loaded library, with its declared type.
#define C_FUNCTION(name)                                                                     \
  ([] {                                                                                      \
    static const auto found = reinterpret_cast<decltype(&name)>(native::find_symbol(#name)); \
    return found;                                                                            \
  }())

// Raises the exception that goes with a status, or one that a callback has put off.
void check(scl_status status);

// Keeps the Python exception being handled until the library's call has returned.
void put_off(nb::python_error error);

// One reference to an array or a context. The library writes a new one straight into it, so no
// interrupt can come between making it and owning it.
struct Handle {
  Handle() = default;
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle();

  void* value = nullptr;
  bool is_context = false;
};

// The value of a Handle, of an object whose `_handle` is one, of an integer, or of None.
void* handle_value(nb::handle object);

// The address of the first element of anything with the buffer protocol.
uintptr_t address_of(nb::handle object);

// Calls each of `steps`, even after one has failed, and then raises the first error. No signal's
// handler can come between steps that are not written in Python.
void run_all(const nb::list& steps);

// Who hears each line of every log, with the number that was its `user`.
void set_log_listener(nb::handle listener);

union Word {
  int64_t integer;
  double real;
  void* pointer;
};

enum class Kind {
  kHandle,
  kArraySlot,
  kContextSlot,
  kInt32,
  kUint32,
  kInt64,
  kUint64,
  kDouble,
  kText,
  kPointer,
  kProgress,
  kLog
};

template <class T>
constexpr Kind kind_of() {
  using std::is_same_v;
  if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
    if (sizeof(T) == 4) return is_same_v<T, uint32_t> ? Kind::kUint32 : Kind::kInt32;
    return std::is_signed_v<T> ? Kind::kInt64 : Kind::kUint64;
  }
  if (is_same_v<T, scl_array> || is_same_v<T, scl_context>) return Kind::kHandle;
  if (is_same_v<T, scl_array*>) return Kind::kArraySlot;
  if (is_same_v<T, scl_context*>) return Kind::kContextSlot;
  if (is_same_v<T, scl_progress_function>) return Kind::kProgress;
  if (is_same_v<T, scl_log_function>) return Kind::kLog;
  if (is_same_v<T, const char*>) return Kind::kText;
  return is_same_v<T, double> ? Kind::kDouble : Kind::kPointer;
}

class Function {
 public:
  static constexpr size_t kMostParameters = 12;

  template <class First, class... Rest>
  Function(const char* name, scl_status (* /*declared*/)(First, Rest...))
      : name_(name),
        kinds_{kind_of<First>(), kind_of<Rest>()...},
        result_(kind_of<std::remove_pointer_t<First>>()),
        invoke_([](void* code, const Word* words) {
          return invoke<First, Rest...>(code, words, std::index_sequence_for<First, Rest...>());
        }) {
    static_assert(sizeof...(Rest) < kMostParameters);
  }

  const char* name() const { return name_; }
  bool takes_slot(size_t i) const { return i < kinds_.size() && kinds_[i] == Kind::kArraySlot; }

  // Without the GIL. `words` holds the first `given` arguments, and `rest` the others. Where one of
  // `pointers` is not null, it stands for that argument.
  //
  // Ctrl-C ends a call that `may_stop` early, and if the signal's handler raises nothing, the call
  // starts again. With `agree`, other ranks' interrupts end it too. That is then called with the
  // handler's exception or None, and must raise on all ranks or on none.
  void call(Word* words, size_t given, nb::handle rest, bool may_stop = false,
            void* const* pointers = nullptr, nb::handle agree = {}) const;

  // Calls a function whose first parameter is its one result, and returns that.
  nb::object get(const nb::args& rest) const;

 private:
  scl_status run(const Word* words) const;
  scl_status run_until_interrupted(const Word* words) const;
  scl_status run_in_step(const Word* words, nb::handle agree) const;

  template <class T>
  static T as(const Word& word) {
    if constexpr (std::is_pointer_v<T>) {
      return reinterpret_cast<T>(word.pointer);
    } else if constexpr (std::is_floating_point_v<T>) {
      return word.real;
    } else {
      return T(word.integer);
    }
  }

  template <class... Parameters, size_t... kIndices>
  static scl_status invoke(void* code, const Word* words,
                           std::index_sequence<kIndices...> /*all*/) {
    return reinterpret_cast<scl_status (*)(Parameters...)>(code)(
        as<Parameters>(words[kIndices])...);
  }

  const char* name_;
  std::vector<Kind> kinds_;
  Kind result_;
  scl_status (*invoke_)(void* code, const Word* words);
  mutable void* code_ = nullptr;  // looked up at the first call
};

// Every function of the public headers that returns a status.
const std::vector<Function>& declared_functions();

// Those of <sortcl/mpi.h>. An MPI_Comm is a pointer in Open MPI, and an int in MPICH.
const std::vector<Function>& mpi_functions(bool comm_is_int);

}  // namespace native
