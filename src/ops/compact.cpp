#include "ops/compact.h"

#include "ops/gather.h"

namespace scl {

Compaction::Compaction(const Steps& steps, Relation relation, const Array& keys,
                       const std::optional<Array>& minor)
    : steps_(steps) {
  const int64_t count = keys.shape().elements();
  if (count == 0) return;
  const Array dense = relation == Relation::kIsSet ? steps.dense(keys) : steps.comparable(keys);
  HeadFlagJob job{relation, count, count, column_of(dense, ascending_order(*keys.type))};
  if (minor) job.minor = column_of(*minor, ascending_order(*minor->type));
  flags_ = steps.engine().flag_heads(job);
}

int64_t Compaction::count() {
  if (!count_) count_ = job_.room = flags_ ? steps_.engine().count_heads(*flags_) : 0;
  return *count_;
}

Array Compaction::elements_of(const Array& from) {
  Array to = steps_.make(*from.type, count());
  job_.to = to.span();
  job_.from = from.span();
  job_.element_bytes = from.type->bytes;
  return to;
}

Array Compaction::positions(const DType& type) {
  Array positions = steps_.make(type, count());
  job_.positions = Indices(positions);
  return positions;
}

Array Compaction::offsets(const DType& type) {
  Array offsets = steps_.make(type, count() + 1);
  job_.positions = Indices(offsets);
  job_.appends_end = true;
  return offsets;
}

Array Compaction::lengths(const DType& type) {
  Array lengths = steps_.make(type, count());
  job_.lengths = Indices(lengths);
  return lengths;
}

void Compaction::run(const CompactJob& job) const {
  if (flags_) return steps_.engine().compact(*flags_, job);
  if (job.appends_end) steps_.engine().combine_indices({job.positions, 1});
  if (job.total.span.storage != nullptr) steps_.engine().combine_indices({job.total, 1});
}

Array head_keys(const Steps& steps, Relation relation, const Array& keys) {
  Compaction heads(steps, relation, keys);
  if (keys.shape().ndims == 1 && heads.count() == keys.shape().elements()) return keys;
  Array found = heads.elements_of(keys);
  heads.run();
  return found;
}

Array find_nonzero(const Array& condition, const DType& index_type) {
  const Steps steps(condition.context);
  Compaction chosen(steps, Relation::kIsSet, condition);
  Array positions = chosen.positions(index_type);
  chosen.run();
  return positions;
}

Array compress_along(int dim, const Array& condition, const Array& in) {
  const Shape& shape = in.shape();
  if (shape.line_length(dim) != shape.elements() || shape.elements() == 0) {
    const Array picks = find_nonzero(condition, index_type_for(shape.line_length(dim)));
    if (dim == SCL_ALL_DIMS) return Steps(in.context).make(*in.type, 0);
    Array out =
        Array::allocate(in.context, *in.type, shape.with_line_length(dim, picks.shape().dims[0]));
    gather_along(dim, out, in, picks, true, IndexRule::kTrusted);
    return out;
  }
  const Steps steps(in.context);
  const Array dense = steps.dense(in);
  Compaction chosen(steps, Relation::kIsSet, condition);
  Array out = chosen.elements_of(dense);
  chosen.run();
  if (dim == SCL_ALL_DIMS) return out;
  return out.with_layout(Layout::dense(shape.with_line_length(dim, chosen.count())));
}

void compress_into(const Array& count, const Array& out, const Array& condition,
                   const std::optional<Array>& in) {
  const Steps steps(out.context);
  const Compaction chosen(steps, Relation::kIsSet, condition);
  const LineOutput output(out, 0);
  output.keep(steps.engine());
  CompactJob job;
  job.total = Indices(count);
  if (out.bytes() > 0) job.room = out.shape().dims[in ? out.shape().ndims - 1 : 0];
  if (!in) {
    job.positions = Indices(output.lines());
  } else if (job.room > 0) {
    job.to = output.span();
    job.from = steps.dense(*in).span();
    job.element_bytes = out.type->bytes;
    job.record = out.shape().elements() / job.room;
  }
  chosen.run(job);
  output.deliver(steps.engine());
}

}  // namespace scl
