#include "ops/compact.h"

#include "api/guard.h"
#include "api/operands.h"

using namespace scl;

namespace {

void require_one_for_each_slice(const Array& condition, const Array& in, int dim) {
  const int64_t slices = in.shape().line_length(dim);
  if (require_1d(condition, "condition").shape().elements() == slices) return;
  fail(SCL_ERR_SHAPE, "condition has shape ", condition.shape().text(), " but must have ", slices,
       " elements, one for each slice of in");
}

void require_room_for_slices(const Array& out, const Array& in) {
  require_same_type(out, "out", in, "in");
  const int last = in.shape().ndims - 1;
  if (out.shape().ndims == in.shape().ndims &&
      out.shape().with_line_length(last, 1) == in.shape().with_line_length(last, 1)) {
    return;
  }
  fail(SCL_ERR_SHAPE, "out has shape ", out.shape().text(), " but must match in, ",
       in.shape().text(), ", except along the last dim");
}

void require_room_for_positions(const Array& out, int64_t length) {
  const int64_t greatest = out.type->kind == Kind::kSigned ? INT32_MAX : UINT32_MAX;
  if (require_1d(out, "out").type->bytes == 8 || length - 1 <= greatest) return;
  fail(SCL_ERR_TYPE, "out of type ", out.type->name, " cannot hold the positions in a line of ",
       length);
}

}  // namespace

scl_status scl_flatnonzero(scl_array* positions, scl_array condition, scl_flags flags) {
  return guard(__func__, [&] {
    require_flags(flags, SCL_INDEX_64);
    const Array chooser = require_keys(condition, "condition");
    Operands operands(chooser, "condition", flags);
    operands.add_index_output(positions, "positions", Shape(), chooser.shape().elements());
    operands.waits().run(
        [&](Operands::Outputs& outputs) { outputs[0] = find_nonzero(chooser, *outputs[0]->type); });
  });
}

scl_status scl_compress(scl_array* out, scl_array condition, scl_array in, int dim,
                        scl_flags flags) {
  return guard(__func__, [&] {
    require_flags(flags, 0);
    const Array chooser = require_keys(condition, "condition");
    const Array source = require_array(in, "in");
    require_dim_or_all(dim, source, "in");
    require_one_for_each_slice(chooser, source, dim);

    Operands operands(chooser, "condition", flags);
    operands.add_input(source, "in");
    operands.add_output(out, "out", *source.type, Shape());
    operands.waits().run(
        [&](Operands::Outputs& outputs) { outputs[0] = compress_along(dim, chooser, source); });
  });
}

scl_status scl_compress_into(scl_array* count, scl_array out, scl_array condition, scl_array in,
                             scl_flags flags) {
  return guard(__func__, [&] {
    require_flags(flags, SCL_INTO | SCL_INDEX_64);
    const Array chooser = require_keys(condition, "condition");
    require_pointer(count, "count");
    const int64_t length = chooser.shape().elements();
    Operands operands(chooser, "condition", flags);
    std::optional<Array> source;
    const Array target = in != nullptr ? require_array(out, "out") : require_indices(out, "out");
    if (in != nullptr) {
      operands.add_input(source.emplace(require_array(in, "in")), "in");
      require_one_for_each_slice(chooser, *source, source->shape().ndims - 1);
      require_room_for_slices(target, *source);
    } else {
      require_room_for_positions(target, length);
    }
    operands.add_index_output(count, "count", Shape{1, {1}}, length + 1);
    operands.add_target(target, "out");
    operands.writes_in_part().run([&](const Operands::Outputs& outputs) {
      compress_into(*outputs[0], *outputs[1], chooser, source);
    });
  });
}
