// Sorting and top-k of host data of any size. The arguments have been checked.
#pragma once

#include <functional>
#include <vector>

#include "core/key_order.h"
#include "runtime/context.h"

namespace scl::large {

// Hears what share of the work is done, outside Context::run. It cancels by throwing.
using Progress = std::function<void(double)>;

struct Column {
  const DType* type;
  const std::byte* in;
  std::byte* out;
};

// The first column is the keys. Either every `out` is its `in`, or none is.
void sort(const std::shared_ptr<Context>& context, const KeyOrder& order,
          const std::vector<Column>& columns, int64_t count, const Progress& progress);

// k is from 1 to `count`. One of `keys.out` and `indices` may be null.
void topk(const std::shared_ptr<Context>& context, const KeyOrder& order, const Column& keys,
          int64_t count, int64_t k, std::byte* indices, const Progress& progress);

}  // namespace scl::large
