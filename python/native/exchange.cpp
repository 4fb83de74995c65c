#include "exchange.h"

#include <algorithm>
#include <array>
#include <optional>

#include "streams.h"

namespace native {
namespace {

scl_dtype key_type_of(const DLDataType& type) {
  // By DLPack's codes for signed, unsigned, float, opaque, bfloat, complex and bool.
  constexpr scl_dtype kNone = SCL_DTYPE_MAX_ENUM;
  constexpr scl_dtype kTypes[7][4] = {
      {SCL_S8, SCL_S16, SCL_S32, SCL_S64}, {SCL_U8, SCL_U16, SCL_U32, SCL_U64},
      {kNone, SCL_F16, SCL_F32, SCL_F64},  {kNone, kNone, kNone, kNone},
      {kNone, SCL_BF16, kNone, kNone},     {kNone, kNone, kNone, kNone},
      {SCL_B8, kNone, kNone, kNone}};
  for (int size = 0; size < 4 && type.code < 7 && type.lanes == 1; ++size) {
    if (type.bits == 8 << size) return kTypes[type.code][size];
  }
  return kNone;
}

// A tensor as an array, for one call.
class Wrap {
 public:
  Wrap() = default;
  Wrap(const Wrap&) = delete;
  Wrap& operator=(const Wrap&) = delete;
  ~Wrap() {
    if (array != nullptr) C_FUNCTION(scl_array_release)(array);
  }

  void make(scl_context context, const DLTensor& tensor) {
    if (tensor.ndim < 1 || tensor.ndim > SCL_MAX_DIMS) throw nb::value_error("too many axes");
    std::array<int64_t, SCL_MAX_DIMS> dims{};
    std::array<int64_t, SCL_MAX_DIMS> strides{};
    int64_t elements = 1;
    int64_t before = 0;
    int64_t reach = 1;
    for (int d = 0; d < tensor.ndim; ++d) {
      const int axis = tensor.ndim - 1 - d;
      dims[d] = tensor.shape[axis];
      strides[d] = tensor.strides != nullptr ? tensor.strides[axis] : elements;
      elements *= dims[d];
      before -= std::min<int64_t>((dims[d] - 1) * strides[d], 0);
      reach += std::abs((dims[d] - 1) * strides[d]);
    }
    if (elements == 0) before = reach = 0;

    const int64_t size = tensor.dtype.bits / 8;
    const auto wrap = tensor.device.type == kDLCPU ? C_FUNCTION(scl_array_wrap_host)
                                                   : C_FUNCTION(scl_array_from_cuda);
    check(wrap(&array, context,
               static_cast<char*>(tensor.data) + tensor.byte_offset - before * size,
               size_t(reach * size), key_type_of(tensor.dtype), nullptr, nullptr));
    if (tensor.ndim == 1 && strides[0] == 1) return;
    Wrap whole;
    std::swap(whole.array, array);
    check(C_FUNCTION(scl_array_view)(&array, whole.array, before, tensor.ndim, dims.data(),
                                     strides.data()));
  }

  scl_array array = nullptr;
};

// The scratch of one call, as tensors of bytes.
struct Scratch {
  static void* allocate(size_t bytes, scl_cuda_stream /*stream*/, void* user) noexcept try {
    Scratch& self = *static_cast<Scratch*>(user);
    self.blocks.reserve(std::max<size_t>(self.blocks.size() + 1, 16));
    auto length = int64_t(bytes);
    DLTensor prototype{nullptr, self.device, 1, {1, 8, 1}, &length, nullptr, 0};
    DLManagedTensorVersioned* block = nullptr;
    if (self.api.allocate(&prototype, &block, nullptr, [](void*, const char*, const char*) {}) !=
        0) {
      return nullptr;
    }
    self.blocks.push_back(block);
    return start_of(*block);
  } catch (const std::bad_alloc&) {
    return nullptr;
  }

  static void release(void* data, size_t /*bytes*/, scl_cuda_stream /*stream*/, void* user) {
    auto& blocks = static_cast<Scratch*>(user)->blocks;
    const auto found = std::find_if(blocks.begin(), blocks.end(),
                                    [&](const auto* block) { return start_of(*block) == data; });
    (*found)->deleter(*found);
    blocks.erase(found);
  }

  static void* start_of(const DLManagedTensorVersioned& block) {
    return static_cast<char*>(block.tensor.data) + block.tensor.byte_offset;
  }

  const DLPackExchangeAPI& api;
  DLDevice device;
  std::vector<DLManagedTensorVersioned*> blocks;
};

}  // namespace

Exchange::Exchange(nb::handle capsule)
    : api_(static_cast<const DLPackExchangeAPI*>(
          PyCapsule_GetPointer(capsule.ptr(), "dlpack_exchange_api"))) {
  if (api_ == nullptr) throw nb::python_error();
  if (api_->major != 1 || api_->describe == nullptr) {
    throw nb::value_error("this is not an exchange API that sortcl can use");
  }
}

void Exchange::call(const Function& function, nb::handle context, const nb::tuple& tensors,
                    const nb::tuple& rest) const {
  auto* const owner = static_cast<scl_context>(handle_value(context));
  std::array<Word, Function::kMostParameters> words{};
  std::array<Wrap, 6> wraps;
  const size_t count = tensors.size();
  DLTensor tensor{};
  for (size_t i = 0; i < count; ++i) {
    if (tensors[i].is_none()) continue;
    if (api_->describe(tensors[i].ptr(), &tensor) != 0) throw nb::python_error();
    wraps.at(i).make(owner, tensor);
    words[i].pointer =
        function.takes_slot(i) ? static_cast<void*>(&wraps[i].array) : wraps[i].array;
  }
  if (tensor.device.type == kDLCPU) return function.call(words.data(), count, rest, true);

  void* stream = nullptr;
  if (api_->current_stream(kDLCUDA, tensor.device.id, &stream) != 0) throw nb::python_error();
  Scratch scratch{*api_, tensor.device, {}};
  const scl_cuda_allocator allocator{Scratch::allocate, Scratch::release, &scratch};
  const StreamScope scope(owner, static_cast<scl_cuda_stream>(stream), &allocator);
  function.call(words.data(), count, rest);
}

}  // namespace native
