// Converts dense numbers to another type.
//   TO, FROM  the formats as constants, or else the kernel's parameters
#include "common/indices.cl"
#include "shared/cast.h"

KERNEL cast(SPAN(uchar, out), SPAN(const uchar, in), NumberFormat to_format,
            NumberFormat from_format, long count) {
  const NumberFormat to = TO, from = FROM;
  ulong real[ELEMENTS_PER_THREAD], imaginary[ELEMENTS_PER_THREAD];
  FOR_EACH_CLAMPED (i, count) {
    const long at = (in_offset + i) * from.parts;
    real[k] = load_integer(in, from.bytes, at);
    imaginary[k] = from.parts == 2 ? load_integer(in, from.bytes, at + from.parts - 1) : 0;
  }
  FOR_EACH_ELEMENT (i, count) {
    const long at = (out_offset + i) * to.parts;
    const ulong second = converted(imaginary[k], from, to);
    store_integer(out, to.bytes, at, converted(real[k], from, to) | (to.is_bool ? second : 0));
    if (to.parts == 2) store_integer(out, to.bytes, at + 1, second);
  }
}
