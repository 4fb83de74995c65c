// Errors, devices, contexts and arrays. Include <sortcl/sortcl.hpp>.
#ifndef SORTCL_CPP_HANDLES_HPP
#define SORTCL_CPP_HANDLES_HPP

#include <sortcl/cuda.h>
#include <sortcl/sortcl.h>

#include <complex>
#include <iterator>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace sortcl {

class Error : public std::runtime_error {
 public:
  Error(scl_status status, const std::string& message)
      : std::runtime_error(message), status_(status) {}
  scl_status status() const noexcept { return status_; }

 private:
  scl_status status_;
};

inline void check(scl_status status) {
  if (status != SCL_SUCCESS) throw Error(status, scl_last_error());
}

inline uint32_t version() { return scl_version(); }

// The scl_dtype of T, as `value`. Specialise it for a type of your own, such as a half.
template <class T, class = void>
struct DType;

template <scl_dtype kType>
using DTypeIs = std::integral_constant<scl_dtype, kType>;

template <>
struct DType<bool> : DTypeIs<SCL_B8> {};
template <>
struct DType<float> : DTypeIs<SCL_F32> {};
template <>
struct DType<double> : DTypeIs<SCL_F64> {};
template <>
struct DType<std::complex<float>> : DTypeIs<SCL_C32> {};
template <>
struct DType<std::complex<double>> : DTypeIs<SCL_C64> {};
template <class T>
struct DType<T, std::enable_if_t<std::is_integral_v<T> && sizeof(T) <= 8>>
    : DTypeIs<sizeof(T) == 1   ? (std::is_signed_v<T> ? SCL_S8 : SCL_U8)
              : sizeof(T) == 2 ? (std::is_signed_v<T> ? SCL_S16 : SCL_U16)
              : sizeof(T) == 4 ? (std::is_signed_v<T> ? SCL_S32 : SCL_U32)
                               : (std::is_signed_v<T> ? SCL_S64 : SCL_U64)> {};

template <class T>
constexpr scl_dtype dtype_of = DType<std::remove_cv_t<T>>::value;

using Dims = std::vector<int64_t>;

namespace detail {

// The element of a contiguous container. Other types have none.
template <class Container>
using Element = std::remove_pointer_t<decltype(std::data(std::declval<Container&>()))>;

// Calls a function whose first parameter is its one result.
template <class Result, class... Parameters, class... Arguments>
Result get(scl_status (*function)(Result*, Parameters...), const Arguments&... arguments) {
  Result result{};
  check(function(&result, arguments...));
  return result;
}

// One reference to a handle, which may be null. Copies share the object.
template <class Handle, scl_status (*kRetain)(Handle), scl_status (*kRelease)(Handle)>
class Reference {
 public:
  Reference() = default;
  Reference(const Reference& other) : handle_(other.handle_) {
    if (handle_ != nullptr) check(kRetain(handle_));
  }
  Reference(Reference&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  Reference& operator=(Reference other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Reference() {
    if (handle_ != nullptr) kRelease(handle_);
  }

  // For the C API, which may also fill this one: scl_array_from_cl(array.put(), ...).
  Handle get() const noexcept { return handle_; }
  operator Handle() const noexcept { return handle_; }
  Handle* put() noexcept {
    *this = Reference();
    return &handle_;
  }

  // Takes a reference of its own to a handle from the C API.
  void share(Handle handle) {
    check(kRetain(handle));
    *put() = handle;
  }

 private:
  Handle handle_ = nullptr;
};

}  // namespace detail

struct Device {
  explicit Device(int device)
      : index(device),
        name(detail::get(scl_device_text, index, SCL_DEVICE_NAME)),
        vendor(detail::get(scl_device_text, index, SCL_DEVICE_VENDOR)),
        platform(detail::get(scl_device_text, index, SCL_DEVICE_PLATFORM)),
        driver(detail::get(scl_device_text, index, SCL_DEVICE_DRIVER)),
        kind(static_cast<scl_device_kind>(detail::get(scl_device_number, index, SCL_DEVICE_KIND))),
        compute_units(detail::get(scl_device_number, index, SCL_DEVICE_COMPUTE_UNITS)),
        memory_bytes(detail::get(scl_device_number, index, SCL_DEVICE_MEMORY_BYTES)),
        largest_array_bytes(detail::get(scl_device_number, index, SCL_DEVICE_LARGEST_ARRAY_BYTES)) {
  }

  int index;
  std::string name, vendor, platform, driver;
  scl_device_kind kind;
  int64_t compute_units, memory_bytes, largest_array_bytes;
};

inline std::vector<Device> devices() {
  const int count = detail::get(scl_device_count);
  std::vector<Device> all;
  all.reserve(static_cast<size_t>(count));
  for (int index = 0; index < count; ++index) all.emplace_back(index);
  return all;
}

inline std::string device_problems() { return detail::get(scl_device_problems); }
inline int cuda_device_count() { return detail::get(scl_cuda_device_count); }

inline void set_cancel_flag(const volatile int* flag) { scl_set_cancel_flag(flag); }
inline void set_interrupt_flag(const volatile int* flag) { scl_set_interrupt_flag(flag); }
inline void set_num_threads(int count) { check(scl_set_num_threads(count)); }
inline int get_num_threads() { return detail::get(scl_get_num_threads); }

inline Device find_device(const std::string& selector = "") {
  return Device(detail::get(scl_device_find, selector.c_str()));
}

// Context() is the process's default context. The other constructors make a new one.
class Context : public detail::Reference<scl_context, scl_context_retain, scl_context_release> {
 public:
  Context() = default;
  explicit Context(int device) { check(scl_context_create(put(), device)); }
  explicit Context(const std::string& selector) : Context(find_device(selector).index) {}

  // See <sortcl/cuda.h>. The stream is the calling thread's.
  static Context cuda(int ordinal = 0) {
    Context context;
    check(scl_context_create_cuda(context.put(), ordinal));
    return context;
  }
  void set_cuda_stream(scl_cuda_stream stream) const {
    check(scl_context_set_cuda_stream(get(), stream));
  }

  Device device() const { return Device(detail::get(scl_context_device, get())); }
  void sync() const { check(scl_context_sync(get())); }
  uint64_t memory(scl_memory_counter counter) const {
    return detail::get(scl_context_memory, get(), counter);
  }
  void set_memory_limit(uint64_t bytes) const { check(scl_context_set_memory_limit(get(), bytes)); }
  void trim() const { check(scl_context_trim(get())); }
  void precompile(scl_dtype type, scl_flags flags = 0) const {
    check(scl_context_precompile(get(), type, flags));
  }
  void set_log(scl_log_function log, void* user = nullptr) const {
    check(scl_context_set_log(get(), log, user));
  }
};

// Array() is null, which stands for an operand that is absent or an output that is not wanted.
class Array : public detail::Reference<scl_array, scl_array_retain, scl_array_release> {
 public:
  Array() = default;

  // Uninitialised.
  Array(scl_dtype type, const Dims& dims, const Context& context = {}) {
    check(scl_array_create(put(), context, nullptr, count_of(dims), dims.data(), type));
  }

  // Copies a contiguous container, such as a vector or a C array, as 1-D or with dim 0 fastest.
  template <class Container, class T = detail::Element<const Container>>
  explicit Array(const Container& data, const Context& context = {})
      : Array(data, Dims{static_cast<int64_t>(std::size(data))}, context) {}
  template <class Container, class T = detail::Element<const Container>>
  Array(const Container& data, const Dims& dims, const Context& context)
      : Array(dtype_of<T>, dims, context) {
    write(data);
  }
  template <class Container, class T = detail::Element<const Container>>
  Array(const Container& data, std::initializer_list<int64_t> dims)
      : Array(data, Dims(dims), Context()) {}

  // Shares a container's memory, as 1-D. It must stay where it is while the array or a view is in
  // use. The array of a const container must not be an output.
  template <class Container, class T = detail::Element<Container>>
  static Array wrap(Container& data, const Context& context = {}) {
    return wrap(std::data(data), std::size(data), context);
  }
  template <class Container, class = detail::Element<const Container>>
  static Array wrap(const Container&& temporary, const Context& context = {}) = delete;
  template <class T>
  static Array wrap(T* data, size_t count, const Context& context = {}) {
    Array array;
    check(scl_array_wrap_host(array.put(), context, const_cast<std::remove_const_t<T>*>(data),
                              count * sizeof(T), dtype_of<T>, nullptr, nullptr));
    return array;
  }

  // Shares the caller's memory on the GPU of a context from Context::cuda, as 1-D.
  template <class T>
  static Array wrap_cuda(T* data, size_t count, const Context& context) {
    Array array;
    check(scl_array_from_cuda(array.put(), context, const_cast<std::remove_const_t<T>*>(data),
                              count * sizeof(T), dtype_of<T>, nullptr, nullptr));
    return array;
  }
  void* cuda_data() const { return detail::get(scl_array_to_cuda, get()); }

  // With no strides, the view is dense.
  Array view(int64_t offset, const Dims& dims, const Dims& strides = {}) const {
    if (!strides.empty() && strides.size() != dims.size()) {
      throw Error(SCL_ERR_SHAPE, "sortcl::Array::view: strides and dims differ in length");
    }
    Array array;
    check(scl_array_view(array.put(), get(), offset, count_of(dims), dims.data(),
                         strides.empty() ? nullptr : strides.data()));
    return array;
  }

  Array read_only_view() const {
    Array array;
    check(scl_array_read_only_view(array.put(), get()));
    return array;
  }
  bool is_read_only() const { return detail::get(scl_array_is_read_only, get()) != 0; }
  void* host_data() const { return detail::get(scl_array_to_host, get()); }

  scl_dtype dtype() const { return detail::get(scl_array_dtype, get()); }
  Dims dims() const { return extents(scl_array_dims); }
  Dims strides() const { return extents(scl_array_strides); }
  int64_t size() const {
    int64_t elements = 1;
    for (const int64_t length : dims()) elements *= length;
    return elements;
  }
  Context context() const {
    Context owner;
    check(scl_array_context(owner.put(), get()));
    return owner;
  }

  // The elements have the array's type, and are as many. For b8 they may also be uint8_t.
  template <class T>
  std::vector<T> read() const {
    std::vector<T> data(static_cast<size_t>(size()));
    read(data);
    return data;
  }
  template <class Container, class T = detail::Element<Container>>
  void read(Container&& data) const {
    require_type(dtype_of<T>);
    check(scl_array_read(std::data(data), std::size(data) * sizeof(T), get()));
  }
  template <class Container, class T = detail::Element<const Container>>
  void write(const Container& data) const {
    require_type(dtype_of<T>);
    check(scl_array_write(get(), std::data(data), std::size(data) * sizeof(T)));
  }

 private:
  static int count_of(const Dims& dims) { return static_cast<int>(dims.size()); }

  Dims extents(scl_status (*function)(int64_t*, scl_array)) const {
    Dims values(static_cast<size_t>(detail::get(scl_array_ndims, get())));
    check(function(values.data(), get()));
    return values;
  }

  void require_type(scl_dtype type) const {
    const scl_dtype own = dtype();
    if (type == own || (type == SCL_U8 && own == SCL_B8)) return;
    throw Error(SCL_ERR_TYPE, "sortcl::Array: the container's elements are of scl_dtype " +
                                  std::to_string(type) + " but the array's of " +
                                  std::to_string(own));
  }
};

}  // namespace sortcl

#endif  // SORTCL_CPP_HANDLES_HPP
