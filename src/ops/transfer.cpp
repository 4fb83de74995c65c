#include "ops/transfer.h"

#include "ops/lines.h"

namespace scl {

void read_array(void* data, const Array& array) {
  Context& context = *array.context;
  if (array.bytes() == 0) return context.memory().finish();
  const Span dense = LineInput(*make_engine(context), array, 0).lines.span();
  context.memory().read(data, dense.storage->block, dense.offset * array.type->bytes,
                        array.bytes());
}

void write_array(const Array& array, const void* data) {
  if (array.bytes() == 0) return;
  Context& context = *array.context;
  const LineOutput output(array, 0);
  const Span dense = output.span();
  context.memory().write(dense.storage->block, dense.offset * array.type->bytes, data,
                         array.bytes());
  output.deliver(*make_engine(context));
}

}  // namespace scl
