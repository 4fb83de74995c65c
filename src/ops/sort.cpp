#include "ops/sort.h"

#include "ops/steps.h"

namespace scl {
namespace {

// Sorts by the bools' truths, and moves their own bytes as values. With another payload that takes
// two sorts, of which only the second writes to an output.
template <class Sort>
void sort_bools(const Steps& steps, const Array& bools, const Array& out, SortJob job,
                const Sort& sort) {
  const auto room = [&] { return Array::allocate(bools.context, *bools.type, bools.shape()); };
  job.keys = steps.comparable(bools).span();
  job.keys_out = room().span();
  SortJob own = job;
  own.payload = Payload::kValues;
  own.value_bytes = 1;
  own.values = bools.span();
  own.values_out = out.span();
  if (job.payload == Payload::kNone) return sort(own);
  const Array sorted = room();
  const Array target = out.with_layout(Layout::dense(bools.shape(), out.layout.offset));
  if (job.is_counted()) steps.engine().copy(sorted, target);
  own.values_out = sorted.span();
  sort(own);
  sort(job);
  steps.engine().copy(target, sorted);
}

// Calls `sort` with the job that the arrays make, which is not empty.
template <class Sort>
void sort_as_lines(const Steps& steps, int dim, const KeyOrder& order, const SortArrays& arrays,
                   const Sort& sort) {
  Engine& engine = steps.engine();
  LineInput keys(engine, arrays.keys, dim);
  if (!arrays.keys_out) keys.make_comparable(engine);
  SortJob job{keys.as_keys(order)};
  job.is_range_told = arrays.is_range_told;
  if (arrays.count) job.device_count = Indices(*arrays.count);

  // Beyond a count, an output keeps its own elements, so it cannot take over its input's copy.
  const auto open = [&](std::optional<LineOutput>& output, const Array& target,
                        const LineInput* replaced) {
    output.emplace(target, dim, arrays.count ? nullptr : replaced);
    if (arrays.count) output->keep(engine);
    return output->span();
  };

  std::optional<LineOutput> keys_out;
  if (arrays.keys_out) {
    job.keys_out = open(keys_out, *arrays.keys_out, &keys);
  } else {
    job.keys_out =
        keys.is_copy ? job.keys : Span{arrays.keys.context->pool().allocate(arrays.keys.bytes())};
  }

  std::optional<LineInput> values;
  std::optional<LineOutput> values_out;
  if (arrays.values_out) {
    job.payload = arrays.values ? Payload::kValues : Payload::kPositions;
    job.value_bytes = arrays.values_out->type->bytes;
    if (arrays.values) job.values = values.emplace(engine, *arrays.values, dim).lines.span();
    job.values_out = open(values_out, *arrays.values_out, values ? &*values : nullptr);
  }

  if (keys_out && keys.needs_truths(engine)) {
    sort_bools(steps, keys.lines, keys_out->lines(), job, sort);
  } else {
    sort(job);
  }
  if (keys_out) keys_out->deliver(engine);
  if (values_out) values_out->deliver(engine);
}

}  // namespace

void sort_along(int dim, const KeyOrder& order, const SortArrays& arrays) {
  if (arrays.keys.bytes() == 0) return;
  const Steps steps(arrays.keys.context);
  sort_as_lines(steps, dim, order, arrays, [&](const SortJob& job) { steps.engine().sort(job); });
}

void sort_segments(const KeyOrder& order, const SortArrays& arrays, const Array& offsets,
                   bool is_trusted) {
  const Steps steps(offsets.context);
  const Array dense = steps.dense(offsets);
  if (arrays.keys.bytes() == 0) {
    if (!is_trusted) steps.check_offsets(dense, 0);
    return;
  }
  sort_as_lines(steps, 0, order, arrays, [&](const SortJob& job) {
    const Rows rows =
        job.cut_by(Rows::Cut::kOffsets, Indices(dense), offsets.shape().elements() - 1);
    if (!steps.engine().sort_segments(job.with_rows(rows), is_trusted)) {
      steps.check_offsets(dense, job.length);
    }
  });
}

}  // namespace scl
