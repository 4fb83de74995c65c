#include "ops/sort.h"

#include "ops/lines.h"

namespace scl {

void sort_along(int dim, const KeyOrder& order, const SortArrays& arrays) {
  if (arrays.keys.shape().elements() == 0) return;
  const auto engine = make_engine(*arrays.keys.context);
  const LineInput keys(*engine, arrays.keys, dim);
  SortJob job{keys.as_keys(order)};

  std::optional<LineOutput> keys_out;
  if (arrays.keys_out) {
    job.keys_out = keys_out.emplace(*arrays.keys_out, dim, &keys).span();
  } else {
    job.keys_out =
        keys.is_copy ? job.keys : Span{arrays.keys.context->pool().allocate(arrays.keys.bytes())};
  }

  std::optional<LineInput> values;
  std::optional<LineOutput> values_out;
  if (arrays.values_out) {
    job.payload = arrays.values ? Payload::kValues : Payload::kPositions;
    job.value_bytes = arrays.values_out->type->bytes;
    if (arrays.values) job.values = values.emplace(*engine, *arrays.values, dim).lines.span();
    job.values_out =
        values_out.emplace(*arrays.values_out, dim, values ? &*values : nullptr).span();
  }

  engine->sort(job);
  if (keys_out) keys_out->deliver(*engine);
  if (values_out) values_out->deliver(*engine);
}

}  // namespace scl
