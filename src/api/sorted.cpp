#include "ops/sorted.h"

#include "api/guard.h"
#include "api/operands.h"

using namespace scl;

namespace {

void combine_sets(Array (*combine)(const Array&, const Array&, const KeyOrder&), scl_array* out,
                  scl_array a, scl_array b, const scl_order& order, scl_flags flags) {
  require_flags(flags, SCL_NAN_LAST);
  const Array left = require_1d(require_keys(a, "a"), "a");
  const Array right = require_1d(require_keys(b, "b"), "b");
  require_same_type(right, "b", left, "a");
  const KeyOrder key_order = require_order(order, flags, *left.type);

  Operands operands(left, "a", flags);
  operands.add_input(right, "b");
  operands.add_output(out, "out", *left.type, Shape());
  operands.waits().run(
      [&](Operands::Outputs& outputs) { outputs[0] = combine(left, right, key_order); });
}

}  // namespace

scl_status scl_is_sorted(int* sorted, scl_array in, int dim, scl_order order, scl_flags flags) {
  return guard(__func__, [&] {
    int& result = require_pointer(sorted, "sorted");
    require_flags(flags, SCL_NAN_LAST);
    const Array keys = require_keys(in, "in");
    require_dim_or_all(dim, keys, "in");
    const KeyOrder key_order = require_order(order, flags, *keys.type);
    bool found = false;
    Operands(keys, "in", flags).waits().run([&](const Operands::Outputs&) {
      found = is_sorted_along(dim, keys, key_order);
    });
    result = int(found);
  });
}

scl_status scl_search_sorted(scl_array* positions, scl_array sorted, scl_array queries,
                             scl_side side, scl_order order, scl_flags flags) {
  return guard(__func__, [&] {
    require_flags(flags, SCL_INTO | SCL_INDEX_64 | SCL_NAN_LAST);
    const Array keys = require_keys(sorted, "sorted");
    const Array wanted = require_keys(queries, "queries");
    require_same_type(wanted, "queries", keys, "sorted");
    const Shape& shape = wanted.shape();
    if (!keys.shape().is_1d() &&
        keys.shape().with_line_length(0, 1).trimmed() != shape.with_line_length(0, 1).trimmed()) {
      fail(SCL_ERR_SHAPE, "queries has shape ", shape.text(), " but sorted has ",
           keys.shape().text(), ", and the dims after the first must match");
    }
    require_enum(side, SCL_UPPER, "side", "scl_side");
    const KeyOrder key_order = require_order(order, flags, *keys.type);

    Operands operands(keys, "sorted", flags);
    operands.add_input(wanted, "queries");
    operands.add_index_output(positions, "positions", shape, keys.shape().dims[0] + 1);
    operands.run([&](const Operands::Outputs& outputs) {
      search_sorted(*outputs[0], keys, wanted, key_order, side == SCL_UPPER);
    });
  });
}

scl_status scl_key_bounds(scl_array* lower, scl_array* upper, scl_array* counts,
                          scl_array sorted_keys, int64_t key_count, scl_flags flags) {
  return guard(__func__, [&] {
    require_flags(flags, SCL_INTO | SCL_INDEX_64 | SCL_UNSORTED);
    const Array keys = require_1d(require_array(sorted_keys, "sorted_keys"), "sorted_keys");
    if (!is_integer(*keys.type)) {
      fail(SCL_ERR_TYPE, "sorted_keys has type ", keys.type->name, " but must hold integers");
    }
    const Shape shape = require_table(key_count, "key_count", 0);
    const int64_t places = keys.shape().elements() + 1;

    Operands operands(keys, "sorted_keys", flags);
    operands.add_index_output(lower, "lower", shape, places);
    operands.add_index_output(upper, "upper", shape, places);
    operands.add_index_output(counts, "counts", shape, places);
    operands.run([&](const Operands::Outputs& outputs) {
      const auto find = (flags & SCL_UNSORTED) != 0 ? find_bounds_of_unsorted : find_key_bounds;
      find({outputs[0], outputs[1], outputs[2]}, keys, key_count);
    });
  });
}

scl_status scl_merge(scl_array* keys_out, scl_array* values_out, scl_array a_keys,
                     scl_array a_values, scl_array b_keys, scl_array b_values, scl_order order,
                     scl_flags flags) {
  return guard(__func__, [&] {
    require_flags(flags, SCL_INTO | SCL_NAN_LAST);
    MergeArrays keys{require_1d(require_keys(a_keys, "a_keys"), "a_keys"),
                     require_1d(require_keys(b_keys, "b_keys"), "b_keys"),
                     {}};
    require_same_type(keys.b, "b_keys", keys.a, "a_keys");
    const KeyOrder key_order = require_order(order, flags, *keys.a.type);
    const Shape shape = require_size({1, {keys.a.shape().elements() + keys.b.shape().elements()}});

    Operands operands(keys.a, "a_keys", flags);
    operands.add_input(keys.b, "b_keys");
    std::optional<MergeArrays> values;
    if (a_values != nullptr || b_values != nullptr || values_out != nullptr) {
      values = {require_beside(a_values, "a_values", keys.a, "a_keys"),
                require_beside(b_values, "b_values", keys.b, "b_keys"),
                {}};
      require_same_type(values->b, "b_values", values->a, "a_values");
      operands.add_input(values->a, "a_values");
      operands.add_input(values->b, "b_values");
    }
    operands.add_output(keys_out, "keys_out", *keys.a.type, shape);
    if (values) operands.add_output(values_out, "values_out", *values->a.type, shape);
    operands.run([&](const Operands::Outputs& outputs) {
      keys.out = outputs[0];
      if (values) values->out = outputs[1];
      merge_sorted(keys, values, key_order);
    });
  });
}

scl_status scl_set_union(scl_array* out, scl_array a, scl_array b, scl_order order,
                         scl_flags flags) {
  return guard(__func__, [&] { combine_sets(set_union, out, a, b, order, flags); });
}

scl_status scl_set_intersection(scl_array* out, scl_array a, scl_array b, scl_order order,
                                scl_flags flags) {
  return guard(__func__, [&] { combine_sets(set_intersection, out, a, b, order, flags); });
}
