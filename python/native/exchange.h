// Sorts and selects tensors through DLPack's C exchange API. That reaches their memory, their
// stream and their allocator without running any Python, which is most of the time of a small call.
#pragma once

#include "dlpack.h"
#include "function.h"

namespace native {

class Exchange {
 public:
  // `capsule` is a tensor type's __dlpack_c_exchange_api__.
  explicit Exchange(nb::handle capsule);

  // Calls `function` with outputs, where None is not wanted, then inputs, then `rest`. They are
  // on the device of `context`, and of types that the library has.
  void call(const Function& function, nb::handle context, const nb::tuple& tensors,
            const nb::tuple& rest) const;

 private:
  const DLPackExchangeAPI* api_;
};

}  // namespace native
