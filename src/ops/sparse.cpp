#include "ops/sparse.h"

#include <algorithm>

#include "core/cancel.h"
#include "core/integers.h"
#include "ops/lexsort.h"
#include "ops/reduce.h"
#include "ops/sort.h"
#include "ops/sorted.h"

namespace scl {
namespace {

Entries dense_entries(const Steps& steps, const Entries& given) {
  return {steps.dense(given.major), steps.dense(given.minor), steps.dense(given.values)};
}

void check_entries(const Steps& steps, const Entries& dense, const CooMatrix& matrix) {
  if (matrix.is_trusted) return;
  const bool swaps = matrix.is_by_column;
  steps.check_indices(swaps ? dense.minor : dense.major, "rows",
                      swaps ? matrix.minor_count : matrix.major_count, "row_count");
  steps.check_indices(swaps ? dense.major : dense.minor, "columns",
                      swaps ? matrix.major_count : matrix.minor_count, "column_count");
}

Entries entries_like(const Steps& steps, const Entries& other) {
  const auto like = [&](const Array& array) {
    return steps.make(*array.type, array.shape().elements());
  };
  return {like(other.major), like(other.minor),
          other.values ? std::optional(like(*other.values)) : std::nullopt};
}

// All is gathered before anything is written, as `to` may be `from`.
void permute_entries(const Steps& steps, const Entries& to, const Entries& from,
                     const Array& order) {
  const Entries gathered = [&] {
    const Cancellable cancellable(EarlyStop::flag_for_scratch());
    return Entries{steps.gathered(from.major, order), steps.gathered(from.minor, order),
                   from.values ? std::optional(steps.gathered(*from.values, order)) : std::nullopt};
  }();
  const auto put = [&](const Array& target, const Array& source) {
    steps.engine().copy(target, source.with_layout(Layout::dense(target.shape())));
  };
  if (from.values) put(*to.values, *gathered.values);
  put(to.major, gathered.major);
  put(to.minor, gathered.minor);
}

// Read as unsigned, a negative index is above the type's greatest number.
Field index_field(const Array& indices, int64_t count) {
  const int bits = 8 * indices.type->bytes - (indices.type->kind == Kind::kSigned ? 1 : 0);
  Field field{column_of(indices, KeyOrder{}), std::min(ceil_log2(count), bits)};
  field.greatest = std::min(uint64_t(count - 1), ~uint64_t{0} >> (64 - bits));
  return field;
}

Sorted sort_as_packed_pairs(const Steps& steps, const Entries& to, const Entries& from,
                            const std::vector<Field>& fields, bool checks) {
  if (!to.values || from.major.type->bytes != 4 || from.minor.type->bytes != 4)
    return Sorted::kNoSuchPath;
  const SortJob job{{{from.major.shape().elements(), 1}, KeyOrder{}, 8, from.major.span()},
                    to.major.span(),
                    Payload::kValues,
                    to.values->type->bytes,
                    from.values->span(),
                    to.values->span()};
  return steps.engine().sort_packed_pairs({job, from.minor.span(), to.minor.span(),
                                           uint32_t(fields[1].bits), uint32_t(fields[0].greatest),
                                           uint32_t(fields[1].greatest), checks});
}

// Checks the indices before it writes. Both are dense, and `to` may be `from`.
void sort_entries(const Steps& steps, const Entries& to, const Entries& from,
                  const CooMatrix& matrix) {
  const int64_t count = from.major.shape().elements();
  if (count == 0) return;
  const std::vector<Field> fields{index_field(from.major, matrix.major_count),
                                  index_field(from.minor, matrix.minor_count)};
  const int bits = fields[0].bits + fields[1].bits;
  if (bits > 64 || matrix.major_count == 0 || matrix.minor_count == 0)
    check_entries(steps, from, matrix);
  if (bits > 64) {
    const Array order = steps.make(index_type_for(count), count);
    {
      const Cancellable cancellable(EarlyStop::flag_for_scratch());
      order_by_fields(steps, order, count, fields);
    }
    return permute_entries(steps, to, from, order);
  }
  const Sorted sorted = bits > 32
                            ? sort_as_packed_pairs(steps, to, from, fields, !matrix.is_trusted)
                            : Sorted::kNoSuchPath;
  if (sorted == Sorted::kYes) return;
  if (sorted == Sorted::kIndexTooLarge) check_entries(steps, from, matrix);
  const Array words = steps.make(word_type_for(bits), count);
  if (const Cancellable cancellable(EarlyStop::flag_for_scratch());
      !steps.engine().pack({Indices(words), fields, count, count, {}, !matrix.is_trusted})) {
    check_entries(steps, from, matrix);
  }
  sort_along(SCL_ALL_DIMS, KeyOrder{}, {words, words, from.values, to.values});
  steps.engine().unpack(
      {Indices(to.major), Indices(to.minor), Indices(words), fields[1].bits, count});
}

}  // namespace

void sort_coo(const CooMatrix& matrix, bool by_value) {
  const Entries& given = matrix.entries;
  const Steps steps(given.major.context);
  const Entries dense = dense_entries(steps, matrix.entries);
  const int64_t count = given.major.shape().elements();
  if (count == 0) return;
  const auto for_each_copy = [&](void (Engine::*step)(const Array&, const Array&)) {
    const auto if_copied = [&](const Array& view, const Array& copy) {
      if (!view.layout.is_dense()) (steps.engine().*step)(view, copy);
    };
    if (given.values) if_copied(*given.values, *dense.values);
    if_copied(given.major, dense.major);
    if_copied(given.minor, dense.minor);
  };
  for_each_copy(&Engine::prepare_copy);
  if (by_value) {
    check_entries(steps, dense, matrix);
    const Array order = steps.make(index_type_for(count), count);
    {
      const Cancellable cancellable(EarlyStop::flag_for_scratch());
      sort_along(SCL_ALL_DIMS, ascending_order(*dense.values->type),
                 {*dense.values, {}, {}, order});
    }
    permute_entries(steps, dense, dense, order);
  } else {
    sort_entries(steps, dense, dense, matrix);
  }
  for_each_copy(&Engine::copy);
}

Entries coalesce_coo(const CooMatrix& matrix) {
  const Steps steps(matrix.entries.major.context);
  const Entries dense = dense_entries(steps, matrix.entries);
  const Entries sorted = entries_like(steps, dense);
  sort_entries(steps, sorted, dense, matrix);
  const Steps::Heads places =
      steps.find_heads(Relation::kDiffers, sorted.major,
                       index_type_for(sorted.major.shape().elements()), sorted.minor);
  Entries distinct{steps.gathered(sorted.major, places.positions()),
                   steps.gathered(sorted.minor, places.positions()),
                   {}};
  if (sorted.values) {
    const DType& type = *sorted.values->type;
    distinct.values = steps.make(type, places.count);
    reduce_segments_along(0, {type.id == SCL_B8 ? Statistic::kAny : Statistic::kSum},
                          {*sorted.values, {}, distinct.values, {}}, places.offsets, true);
  }
  return distinct;
}

void compress_coo(Compressed& outputs, const CooMatrix& matrix, bool coalesces) {
  const Steps steps(matrix.entries.major.context);
  std::optional<LineOutput> offsets;
  if (outputs.offsets) offsets.emplace(*outputs.offsets, 0);
  Array major;
  if (coalesces) {
    const Entries distinct = coalesce_coo(matrix);
    major = distinct.major;
    if (outputs.minor) outputs.minor = distinct.minor;
    if (outputs.values) outputs.values = distinct.values;
  } else {
    const Entries dense = dense_entries(steps, matrix.entries);
    const int64_t count = dense.major.shape().elements();
    major = steps.make(*dense.major.type, count);
    const LineOutput minor(outputs.minor ? *outputs.minor : steps.make(*dense.minor.type, count),
                           0);
    std::optional<LineOutput> values;
    Entries sorted{major, minor.lines(), {}};
    if (outputs.values) sorted.values = values.emplace(*outputs.values, 0).lines();
    // The sort may be in place.
    if (offsets)
      steps.engine().prepare_key_bounds(
          {{count, 1}, ascending_order(*major.type), major.type->bytes, major.span()});
    sort_entries(steps, sorted, dense, matrix);
    minor.deliver(steps.engine());
    if (values) values->deliver(steps.engine());
  }
  if (!offsets) return;
  find_key_bounds({offsets->lines(), {}, {}}, major, matrix.major_count + 1);
  offsets->deliver(steps.engine());
}

}  // namespace scl
