#include "ops/lines.h"

#include <algorithm>

namespace scl {

LineInput::LineInput(Engine& engine, const Array& array, int dim)
    : lines(array.with_layout(array.layout.with_dim_first(std::max(dim, 0)))),
      length(array.shape().line_length(dim)),
      is_copy(!lines.layout.is_dense()) {
  if (!is_copy) return;
  const Array dense = Array::allocate(array.context, *array.type, lines.shape());
  engine.copy(dense, lines);
  lines = dense;
}

bool LineInput::needs_truths(Engine& engine) const {
  return lines.type->id == SCL_B8 && !engine.are_known_bits(lines.span(), lines.bytes());
}

LineInput& LineInput::make_comparable(Engine& engine) {
  if (!needs_truths(engine)) return *this;
  const Array truths = Array::allocate(lines.context, dtype(SCL_U8), lines.shape());
  const int64_t count = lines.shape().elements();
  // The bit that ranks nulls first is 1 where a key is valid.
  if (count > 0) engine.pack({Indices(truths), {{{}, 1, lines.span(), true}}, count, count});
  lines = truths;
  is_copy = true;
  return *this;
}

KeyRows LineInput::as_keys(const KeyOrder& order) const {
  return {{length, lines.shape().elements() / length}, order, lines.type->bytes, lines.span()};
}

LineOutput::LineOutput(const Array& target, int dim, const LineInput* replaced)
    : target_(target.with_layout(target.layout.with_dim_first(std::max(dim, 0)))), lines_(target_) {
  if (target_.layout.is_dense()) return;
  lines_ = replaced != nullptr && replaced->is_copy
               ? replaced->lines
               : Array::allocate(target.context, *target.type, target_.shape());
  // Only the host engine delivers to wrapped memory that is not staged.
  if (!target.context->queue().buffer_of(target.storage).is_on_host)
    make_engine(*target.context)->prepare_copy(target_, lines_);
}

void LineOutput::keep(Engine& engine) const {
  if (!target_.layout.is_dense()) engine.copy(lines_, target_);
}

void LineOutput::deliver(Engine& engine) const {
  if (!target_.layout.is_dense()) engine.copy(target_, lines_);
}

}  // namespace scl
