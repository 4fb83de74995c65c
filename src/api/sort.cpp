#include "ops/sort.h"

#include <algorithm>
#include <cstddef>

#include "api/guard.h"
#include "api/operands.h"

using namespace scl;

namespace {

// SCL_UNSTABLE is only a permission, and no path is faster for it.
constexpr scl_flags kSortFlags = SCL_INTO | SCL_UNSTABLE | SCL_NAN_LAST;

// A caller that was built for a later version may pass more members, as long as they are 0.
scl_sort_options require_options(const scl_sort_options* options) {
  if (options == nullptr) return {};
  constexpr size_t kMostBytes = 4096;
  if (options->size < sizeof *options || options->size > kMostBytes) {
    fail(SCL_ERR_ARGUMENT, "options->size is ", options->size,
         " but must be sizeof(scl_sort_options), ", sizeof *options);
  }
  const auto* bytes = reinterpret_cast<const std::byte*>(options);
  if (std::any_of(bytes + sizeof *options, bytes + options->size,
                  [](std::byte byte) { return byte != std::byte{0}; })) {
    fail(SCL_ERR_NOT_SUPPORTED, "options sets a member that this version does not have");
  }
  return *options;
}

// The bits of a key that lie outside the options' range, or 0 if there are none.
uint64_t require_ignored_bits(const scl_sort_options& options, const DType& type) {
  const int low = options.low_bit;
  const int high = options.high_bit;
  if (low == 0 && high == 0) return 0;
  if (!is_integer(type) || type.id == SCL_B8) {
    fail(SCL_ERR_TYPE, "keys has type ", type.name, " but a bit range needs integers");
  }
  if (low < 0 || low > high || high > 8 * type.bytes) {
    fail(SCL_ERR_ARGUMENT, "low_bit and high_bit are ", low, " and ", high,
         " but must be in order, from 0 to the ", 8 * type.bytes, " bits of a key");
  }
  if (high - low == 8 * type.bytes) return 0;
  return low == high ? UINT64_MAX : ~(((uint64_t{1} << (high - low)) - 1) << low);
}

Array require_device_count(scl_array handle, const Array& keys, int dim) {
  Array count = require_indices(handle, "count");
  if (count.shape().elements() != 1) {
    fail(SCL_ERR_SHAPE, "count has shape ", count.shape().text(), " but must have one element");
  }
  if (dim != 0 || !keys.shape().is_1d()) {
    fail(SCL_ERR_SHAPE, "keys has shape ", keys.shape().text(), " and dim is ", dim,
         ", but a count needs 1-D keys and dim 0");
  }
  return count;
}

}  // namespace

scl_status scl_sort(scl_array* out, scl_array in, int dim, scl_order order, scl_flags flags) {
  return guard(__func__, [&] {
    require_flags(flags, kSortFlags);
    const Array keys = require_keys(in, "in");
    require_dim(dim, keys, "in");
    const KeyOrder key_order = require_order(order, flags, *keys.type);

    Operands operands(keys, "in", flags);
    operands.add_output(out, "out", *keys.type, keys.shape(), "in");
    operands.sorts().run([&](const Operands::Outputs& outputs) {
      sort_along(dim, key_order, {keys, outputs[0], {}, {}});
    });
  });
}

scl_status scl_sort_index(scl_array* values, scl_array* indices, scl_array in, int dim,
                          scl_order order, scl_flags flags) {
  return guard(__func__, [&] {
    require_flags(flags, kSortFlags | SCL_INDEX_64);
    const Array keys = require_keys(in, "in");
    require_dim(dim, keys, "in");
    const KeyOrder key_order = require_order(order, flags, *keys.type);

    Operands operands(keys, "in", flags);
    operands.add_output(values, "values", *keys.type, keys.shape(), "in");
    operands.add_index_output(indices, "indices", keys.shape(), keys.shape().dims[dim]);
    operands.sorts().run([&](const Operands::Outputs& outputs) {
      sort_along(dim, key_order, {keys, outputs[0], {}, outputs[1]});
    });
  });
}

scl_status scl_sort_by_key(scl_array* keys_out, scl_array* values_out, scl_array keys,
                           scl_array values, int dim, scl_order order, scl_flags flags) {
  return guard(__func__, [&] {
    require_flags(flags, kSortFlags);
    const Array key_array = require_keys(keys, "keys");
    const Array value_array = require_array(values, "values");
    require_same_shape(value_array, "values", key_array, "keys");
    require_dim(dim, key_array, "keys");
    const KeyOrder key_order = require_order(order, flags, *key_array.type);

    Operands operands(key_array, "keys", flags);
    operands.add_input(value_array, "values");
    operands.add_output(keys_out, "keys_out", *key_array.type, key_array.shape(), "keys");
    operands.add_output(values_out, "values_out", *value_array.type, key_array.shape(), "values");
    operands.sorts().run([&](const Operands::Outputs& outputs) {
      sort_along(dim, key_order, {key_array, outputs[0], value_array, outputs[1]});
    });
  });
}

scl_status scl_sort_with(scl_array* keys_out, scl_array* values_out, scl_array keys,
                         scl_array values, int dim, scl_order order,
                         const scl_sort_options* options, scl_flags flags) {
  return guard(__func__, [&] {
    require_flags(flags, kSortFlags | SCL_INDEX_64);
    SortArrays arrays{require_keys(keys, "keys"), {}, {}, {}};
    const Shape& shape = arrays.keys.shape();
    require_dim(dim, arrays.keys, "keys");
    const scl_sort_options given = require_options(options);
    KeyOrder key_order = require_order(order, flags, *arrays.keys.type);
    key_order.ignored = require_ignored_bits(given, *arrays.keys.type);
    arrays.is_range_told = given.high_bit != 0;

    Operands operands(arrays.keys, "keys", flags);
    if (given.count != nullptr) {
      arrays.count = require_device_count(given.count, arrays.keys, dim);
      operands.writes_in_part().add_input(*arrays.count, "count");
    }
    if (values != nullptr) {
      arrays.values = require_array(values, "values");
      require_same_shape(*arrays.values, "values", arrays.keys, "keys");
      operands.add_input(*arrays.values, "values");
    }
    operands.add_output(keys_out, "keys_out", *arrays.keys.type, shape, "keys");
    if (arrays.values) {
      operands.add_output(values_out, "values_out", *arrays.values->type, shape, "values");
    } else {
      operands.add_index_output(values_out, "values_out", shape, shape.dims[dim]);
    }
    operands.sorts(!key_order.has_bit_range()).run([&](const Operands::Outputs& outputs) {
      arrays.keys_out = outputs[0];
      arrays.values_out = outputs[1];
      sort_along(dim, key_order, arrays);
    });
  });
}

scl_status scl_sort_segments(scl_array* keys_out, scl_array* values_out, scl_array keys,
                             scl_array values, scl_array offsets, scl_order order,
                             scl_flags flags) {
  return guard(__func__, [&] {
    require_flags(flags, kSortFlags | SCL_TRUSTED);
    SortArrays arrays{require_1d(require_keys(keys, "keys"), "keys"), {}, {}, {}};
    if (values != nullptr || values_out != nullptr) {
      arrays.values = require_beside(values, "values", arrays.keys, "keys");
    }
    const Array bounds = require_offsets(offsets);
    const KeyOrder key_order = require_order(order, flags, *arrays.keys.type);

    Operands operands(arrays.keys, "keys", flags);
    operands.add_input(bounds, "offsets");
    if (arrays.values) operands.add_input(*arrays.values, "values");
    operands.add_output(keys_out, "keys_out", *arrays.keys.type, arrays.keys.shape(), "keys");
    if (arrays.values) {
      operands.add_output(values_out, "values_out", *arrays.values->type, arrays.values->shape(),
                          "values");
    }
    operands.sorts().waits((flags & SCL_TRUSTED) == 0).run([&](const Operands::Outputs& outputs) {
      arrays.keys_out = outputs[0];
      if (arrays.values) arrays.values_out = outputs[1];
      sort_segments(key_order, arrays, bounds, (flags & SCL_TRUSTED) != 0);
    });
  });
}
