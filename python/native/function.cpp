#include "function.h"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>
#include <utility>

#include "interrupt.h"

namespace native {
namespace {

std::vector<void*> libraries;

// This thread's innermost call has these.
thread_local PyObject* progress_listener = nullptr;
thread_local std::optional<nb::python_error> put_off_error;

PyObject* log_listener = nullptr;

// Any exception cancels the call, and a pending signal's does too.
int report_progress(double done, void* /*user*/) {
  const nb::gil_scoped_acquire gil;
  try {
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    if (progress_listener != Py_None) nb::borrow(progress_listener)(done);
    return 0;
  } catch (nb::python_error& error) {
    put_off(std::move(error));
    return 1;
  }
}

bool has_handler_raised() {
  if (PyErr_CheckSignals() == 0) return false;
  put_off(nb::python_error());
  return true;
}

nb::object decoded(const char* text) {
  return nb::steal(PyUnicode_DecodeUTF8(text, Py_ssize_t(std::strlen(text)), "replace"));
}

// A listener's own error does not fail the call, but an interrupt is not lost.
void deliver_line(const char* line, void* user) {
  const nb::gil_scoped_acquire gil;
  if (put_off_error) return;
  try {
    nb::borrow(log_listener)(decoded(line), reinterpret_cast<uintptr_t>(user));
  } catch (nb::python_error& error) {
    if (!error.matches(PyExc_Exception)) return put_off(std::move(error));
    error.discard_as_unraisable(log_listener);
  }
}

int64_t integer_for(Kind kind, nb::handle object, const char* function) {
  const nb::object number = nb::steal(PyNumber_Index(object.ptr()));
  if (!number.is_valid()) throw nb::python_error();
  const int64_t value = kind == Kind::kUint64 ? int64_t(PyLong_AsUnsignedLongLong(number.ptr()))
                                              : PyLong_AsLongLong(number.ptr());
  if ((value == -1 && PyErr_Occurred() != nullptr) ||
      (kind == Kind::kInt32 && value != int32_t(value)) ||
      (kind == Kind::kUint32 && value != uint32_t(value))) {
    PyErr_Clear();
    PyErr_Format(PyExc_OverflowError, "%s: %S is out of range", function, number.ptr());
    throw nb::python_error();
  }
  return value;
}

Handle& handle_in(nb::handle object) {
  static PyObject* const type = nb::type<Handle>().ptr();
  static PyObject* const name = PyUnicode_InternFromString("_handle");
  if (object.type().ptr() == type) return *nb::inst_ptr<Handle>(object);
  const nb::object held = nb::getattr(object, name);  // which `object` keeps alive
  return held.type().ptr() == type ? *nb::inst_ptr<Handle>(held) : nb::cast<Handle&>(held);
}

void* pointer_for(nb::handle object) {
  if (object.is_none()) return nullptr;
  const uintptr_t address =
      PyLong_Check(object.ptr()) ? nb::cast<uintptr_t>(object) : address_of(object);
  return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace

void load_library(const std::string& path) {
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) throw nb::import_error(dlerror());
  libraries.insert(libraries.begin(), library);
}

bool has_symbol(const char* name) {
  return std::any_of(libraries.begin(), libraries.end(),
                     [&](void* library) { return dlsym(library, name) != nullptr; });
}

void* find_symbol(const char* name) {
  for (void* library : libraries) {
    if (void* symbol = dlsym(library, name)) return symbol;
  }
  PyErr_Format(PyExc_NotImplementedError, "the loaded library is too old to have %s", name);
  throw nb::python_error();
}

void put_off(nb::python_error error) {
  if (!put_off_error) put_off_error.emplace(std::move(error));
}

void check(scl_status status) {
  if (put_off_error) {
    put_off_error->restore();
    put_off_error.reset();
    throw nb::python_error();
  }
  if (status == SCL_SUCCESS) return;
  PyObject* type = PyExc_RuntimeError;
  if (status == SCL_ERR_NO_MEMORY) type = PyExc_MemoryError;
  if (status == SCL_ERR_ARGUMENT || status == SCL_ERR_SHAPE) type = PyExc_ValueError;
  if (status == SCL_ERR_TYPE) type = PyExc_TypeError;
  if (status == SCL_ERR_NOT_SUPPORTED) type = PyExc_NotImplementedError;
  PyErr_SetObject(type, decoded(C_FUNCTION(scl_last_error)()).ptr());
  throw nb::python_error();
}

// Releasing may wait for a device, or for a thread whose allocator wants the GIL.
Handle::~Handle() {
  if (value == nullptr) return;
  const auto release_context = C_FUNCTION(scl_context_release);
  const auto release_array = C_FUNCTION(scl_array_release);
  PyThreadState* thread = PyEval_SaveThread();
  if (is_context) {
    release_context(static_cast<scl_context>(value));
  } else {
    release_array(static_cast<scl_array>(value));
  }
  PyEval_RestoreThread(thread);
}

void* handle_value(nb::handle object) {
  return object.is_none() || PyLong_Check(object.ptr()) ? pointer_for(object)
                                                        : handle_in(object).value;
}

uintptr_t address_of(nb::handle object) {
  Py_buffer view;
  if (PyObject_GetBuffer(object.ptr(), &view, PyBUF_STRIDES) != 0) throw nb::python_error();
  const auto address = reinterpret_cast<uintptr_t>(view.buf);
  PyBuffer_Release(&view);
  return address;
}

void run_all(const nb::list& steps) {
  std::optional<nb::python_error> first;
  for (const nb::handle step : steps) {
    try {
      step();
    } catch (nb::python_error& error) {
      if (!first) first.emplace(std::move(error));
    }
  }
  if (!first) return;
  first->restore();
  throw nb::python_error();
}

void set_log_listener(nb::handle listener) { log_listener = listener.inc_ref().ptr(); }

scl_status Function::run(const Word* words) const {
  PyThreadState* thread = PyEval_SaveThread();
  const scl_status status = invoke_(code_, words);
  PyEval_RestoreThread(thread);
  return status;
}

// A cancelled call has changed no input, but for a stable sort in place, so it can be made again.
scl_status Function::run_until_interrupted(const Word* words) const {
  for (;;) {
    // Python's handlers may take long, so they run outside the watch if they can.
    if (has_handler_raised()) return SCL_ERR_CANCELLED;
    const InterruptWatch watch;
    if (has_handler_raised()) return SCL_ERR_CANCELLED;
    const scl_status status = run(words);
    if (status != SCL_ERR_CANCELLED || !watch.has_fired() || put_off_error) return status;
  }
}

scl_status Function::run_in_step(const Word* words, nb::handle agree) const {
  for (;;) {
    const scl_status status = [&] {
      const InterruptWatch watch;
      return run(words);
    }();
    if (status != SCL_ERR_CANCELLED) return status;
    agree(PyErr_CheckSignals() == 0 ? nb::none() : nb::borrow(nb::python_error().value()));
  }
}

void Function::call(Word* words, size_t given, nb::handle rest, bool may_stop,
                    void* const* pointers, nb::handle agree) const {
  const auto count = size_t(PyTuple_GET_SIZE(rest.ptr()));
  if (given + count != kinds_.size()) {
    nb::raise_type_error("%s takes %zu arguments, not %zu", name_, kinds_.size(), given + count);
  }
  if (code_ == nullptr) code_ = find_symbol(name_);

  std::vector<std::vector<int64_t>> lists;  // a tuple stands for a pointer to its integers
  PyObject* progress = progress_listener;
  for (size_t i = given; i < kinds_.size(); ++i) {
    const nb::handle object = PyTuple_GET_ITEM(rest.ptr(), i - given);
    Word& word = words[i];
    if (pointers != nullptr && pointers[i] != nullptr) {
      word.pointer = pointers[i];
      continue;
    }
    switch (const Kind kind = kinds_[i]) {
      case Kind::kHandle: word.pointer = handle_value(object); break;
      case Kind::kArraySlot:
      case Kind::kContextSlot:
        word.pointer = nullptr;
        if (!object.is_none()) {
          Handle& slot = handle_in(object);
          if (slot.value == nullptr) slot.is_context = kind == Kind::kContextSlot;
          word.pointer = &slot.value;
        }
        break;
      case Kind::kDouble: word.real = nb::cast<double>(object); break;
      case Kind::kProgress:
        progress = object.ptr();
        word.pointer = reinterpret_cast<void*>(report_progress);
        break;
      case Kind::kLog:
        word.pointer = nb::cast<bool>(object) ? reinterpret_cast<void*>(deliver_line) : nullptr;
        break;
      case Kind::kText:
      case Kind::kPointer:
        if (PyTuple_Check(object.ptr())) {
          std::vector<int64_t>& list = lists.emplace_back();
          for (const nb::handle item : object) {
            list.push_back(integer_for(Kind::kInt64, item, name_));
          }
          word.pointer = list.data();
        } else {
          word.pointer = pointer_for(object);
        }
        break;
      default: word.integer = integer_for(kind, object, name_);
    }
  }

  if (agree.is_valid()) return check(run_in_step(words, agree));
  PyObject* const outer = std::exchange(progress_listener, progress);
  const scl_status status = may_stop ? run_until_interrupted(words) : run(words);
  progress_listener = outer;
  check(status);
}

nb::object Function::get(const nb::args& rest) const {
  std::array<Word, kMostParameters> words{};
  if (kinds_[0] == Kind::kArraySlot || kinds_[0] == Kind::kContextSlot) {
    nb::object made = nb::type<Handle>()();
    Handle& handle = *nb::inst_ptr<Handle>(made);
    handle.is_context = kinds_[0] == Kind::kContextSlot;
    words[0].pointer = &handle.value;
    call(words.data(), 1, rest);
    return made;
  }
  union {
    int32_t int32;
    int64_t int64;
    uint64_t uint64;
    const char* text;
  } result{};
  words[0].pointer = &result;
  call(words.data(), 1, rest);
  switch (result_) {
    case Kind::kInt32: return nb::int_(result.int32);
    case Kind::kInt64: return nb::int_(result.int64);
    case Kind::kUint64: return nb::int_(result.uint64);
    case Kind::kText: return decoded(result.text);
    default: return nb::int_(reinterpret_cast<uintptr_t>(result.text));
  }
}

}  // namespace native
