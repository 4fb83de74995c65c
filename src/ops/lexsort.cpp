#include "ops/lexsort.h"

#include "ops/compact.h"

namespace scl {
namespace {

using FieldAt = std::vector<Field>::const_iterator;

// The fields before `end` that fill one word, from this one on.
FieldAt word_before(FieldAt first, FieldAt end) {
  for (int bits = 0; end != first && bits + (end - 1)->bits <= 64;) bits += (--end)->bits;
  return end;
}

// Packs the fields, in the order of `indices` if that `is_ordered`, and gives the job that sorts
// them.
SortJob job_for_word(const Steps& steps, Array& words, const Array& indices, int64_t length,
                     FieldAt begin, FieldAt end, bool is_ordered) {
  const int64_t count = indices.shape().elements();
  int bits = 0;
  for (auto field = begin; field != end; ++field) bits += field->bits;
  words = Array();  // so that the pool can use its memory again
  words = steps.make(word_type_for(bits), count);
  steps.engine().pack(
      {Indices(words), {begin, end}, length, count, is_ordered ? Indices(indices) : Indices()});
  return {{{length, count / length}, KeyOrder{}, words.type->bytes, words.span()},
          words.span(),
          is_ordered ? Payload::kValues : Payload::kPositions,
          indices.type->bytes,
          is_ordered ? indices.span() : Span(),
          indices.span()};
}

// Sorts one line by its first word, and only the rows that tie by its second. It waits.
void order_by_two_words(const Steps& steps, const Array& indices, const std::vector<Field>& fields,
                        FieldAt second) {
  const int64_t count = indices.shape().elements();
  Array words;
  steps.engine().sort(job_for_word(steps, words, indices, count, fields.begin(), second, false));
  std::optional<Array> offsets;
  {
    Compaction heads(steps, Relation::kDiffers, words);
    if (heads.count() == count) return;
    offsets = heads.offsets(index_type_for(count));
    heads.run();
  }
  const SortJob job = job_for_word(steps, words, indices, count, second, fields.end(), true);
  const int64_t ties = offsets->shape().elements() - 1;
  steps.engine().sort_segments(
      job.with_rows(job.cut_by(Rows::Cut::kOffsets, Indices(*offsets), ties)), true);
}

}  // namespace

const DType& word_type_for(int bits) {
  return dtype(bits <= 8 ? SCL_U8 : bits <= 16 ? SCL_U16 : bits <= 32 ? SCL_U32 : SCL_U64);
}

// Each sort is stable, so the words are sorted from the least significant. Waiting costs the host
// nothing, so there two words go the other way, which often leaves the second little to do.
void order_by_fields(const Steps& steps, const Array& indices, int64_t length,
                     const std::vector<Field>& fields) {
  const auto last = word_before(fields.begin(), fields.end());
  if (!indices.context->runs_kernels() && length == indices.shape().elements() &&
      last != fields.begin() && word_before(fields.begin(), last) == fields.begin()) {
    return order_by_two_words(steps, indices, fields, last);
  }
  for (auto end = fields.end(); end != fields.begin();) {
    const auto begin = word_before(fields.begin(), end);
    Array words;
    steps.engine().sort(
        job_for_word(steps, words, indices, length, begin, end, end != fields.end()));
    end = begin;
  }
}

void lexsort_along(int dim, const Array& indices, const std::vector<SortColumn>& columns) {
  if (indices.bytes() == 0) return;
  const Steps steps(indices.context);
  std::vector<Field> fields;
  fields.reserve(columns.size());
  for (const SortColumn& column : columns) {
    const Array keys =
        LineInput(steps.engine(), column.keys, dim).make_comparable(steps.engine()).lines;
    const Span valid =
        column.valid ? LineInput(steps.engine(), *column.valid, dim).lines.span() : Span();
    if (column.valid) fields.push_back({{}, 1, valid, column.nulls_first});
    fields.push_back({column_of(keys, column.order), 8 * keys.type->bytes, valid});
  }
  const LineOutput output(indices, dim);
  order_by_fields(steps, output.lines(), indices.shape().dims[dim], fields);
  output.deliver(steps.engine());
}

}  // namespace scl
