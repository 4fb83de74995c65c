#include "ops/sort.h"

#include "api/guard.h"
#include "api/operands.h"

using namespace scl;

namespace {

// SCL_UNSTABLE is only a permission, and no path is faster for it.
constexpr scl_flags kSortFlags = SCL_INTO | SCL_UNSTABLE | SCL_NAN_LAST;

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
