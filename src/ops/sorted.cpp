#include "ops/sorted.h"

#include "ops/compact.h"
#include "ops/sort.h"

namespace scl {
namespace {

Array merged(const Steps& steps, const Array& a, const Array& b, const KeyOrder& order) {
  Array out = steps.make(*a.type, a.shape().elements() + b.shape().elements());
  merge_sorted({a, b, out}, {}, order);
  return out;
}

}  // namespace

bool is_sorted_along(int dim, const Array& keys, const KeyOrder& order) {
  if (keys.bytes() == 0) return true;
  const auto engine = make_engine(*keys.context);
  LineInput lines(*engine, keys, dim);
  lines.make_comparable(*engine);
  const HeadFlagJob job{Relation::kDescends, keys.shape().elements(), lines.length,
                        column_of(lines.lines, order)};
  return engine->count_heads(engine->flag_heads(job)) == 0;
}

void search_sorted(const Array& positions, const Array& sorted, const Array& queries,
                   const KeyOrder& order, bool is_upper) {
  if (positions.bytes() == 0) return;
  const Steps steps(sorted.context);
  const int64_t lines = sorted.shape().with_line_length(0, 1).elements();
  const Rows rows{sorted.shape().dims[0], lines};
  SearchJob job{{rows, order, sorted.type->bytes, steps.comparable(sorted).span()}};
  const LineOutput output(positions, 0);
  job.queries = steps.comparable(queries).span();
  job.queries_per_line = queries.shape().elements() / lines;
  job.is_upper = is_upper;
  job.positions = Indices(output.lines());
  steps.engine().search(job);
  output.deliver(steps.engine());
}

void find_key_bounds(const BoundTables& tables, const Array& sorted_keys, int64_t key_count) {
  if (key_count == 0) return;
  const Steps steps(sorted_keys.context);
  std::vector<LineOutput> outputs;
  const auto table = [&](const std::optional<Array>& array) {
    return array ? Indices(outputs.emplace_back(*array, 0).lines()) : Indices();
  };
  const Rows line{sorted_keys.shape().elements(), 1};
  const KeyRows keys{line, ascending_order(*sorted_keys.type), sorted_keys.type->bytes,
                     steps.comparable(sorted_keys).span()};
  steps.engine().find_key_bounds(
      {keys, key_count, table(tables.lower), table(tables.upper), table(tables.counts)});
  for (const LineOutput& output : outputs) output.deliver(steps.engine());
}

void find_bounds_of_unsorted(const BoundTables& tables, const Array& keys, int64_t key_count) {
  if (key_count == 0) return;
  const Steps steps(keys.context);
  const int64_t length = keys.shape().elements();
  const KeyOrder order = ascending_order(*keys.type);
  const Array dense = steps.comparable(keys);
  if (length > 0 && !tables.lower && !tables.upper && tables.counts->layout.is_dense()) {
    const KeyRows line{{length, 1}, order, dense.type->bytes, dense.span()};
    if (steps.engine().count_keys({line, key_count, {}, {}, Indices(*tables.counts)})) return;
  }
  const Array sorted = Array::allocate(keys.context, *dense.type, dense.shape());
  sort_along(SCL_ALL_DIMS, order, {dense, sorted, {}, {}});
  find_key_bounds(tables, sorted, key_count);
}

void merge_sorted(const MergeArrays& keys, const std::optional<MergeArrays>& values,
                  const KeyOrder& order) {
  const Steps steps(keys.a.context);
  const int64_t first_length = keys.a.shape().elements();
  const int64_t second_length = keys.b.shape().elements();
  if (first_length + second_length == 0) return;
  MergeJob job{{{{first_length, 1}, order, keys.a.type->bytes, steps.comparable(keys.a).span()}},
               second_length,
               steps.comparable(keys.b).span()};
  const auto move = [&](const MergeArrays& arrays) {
    const LineOutput output(*arrays.out, 0);
    job.payload = Payload::kValues;
    job.value_bytes = arrays.a.type->bytes;
    job.values = steps.dense(arrays.a).span();
    job.other_values = steps.dense(arrays.b).span();
    job.values_out = output.span();
    steps.engine().merge(job);
    output.deliver(steps.engine());
  };

  // Bools are compared by their truths, so their own bytes move as values do.
  std::optional<LineOutput> keys_out;
  if (keys.out && keys.a.type->id == SCL_B8) {
    move(keys);
  } else if (keys.out) {
    job.keys_out = keys_out.emplace(*keys.out, 0).span();
  }
  if (values && values->out) {
    move(*values);
  } else if (keys_out) {
    steps.engine().merge(job);
  }
  if (keys_out) keys_out->deliver(steps.engine());
}

Array set_union(const Array& a, const Array& b, const KeyOrder& order) {
  const Steps steps(a.context);
  return head_keys(steps, Relation::kDiffers, merged(steps, a, b, order));
}

// Once each has its keys once, a key that repeats in their merge is in both. With `b` first, the
// repeat is that of `a`.
Array set_intersection(const Array& a, const Array& b, const KeyOrder& order) {
  const Steps steps(a.context);
  const auto distinct = [&](const Array& keys) {
    return head_keys(steps, Relation::kDiffers, steps.dense(keys));
  };
  return head_keys(steps, Relation::kRepeats, merged(steps, distinct(b), distinct(a), order));
}

}  // namespace scl
