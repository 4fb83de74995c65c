// Reads a ragged top-k's arguments. Without starts they are 0, and without lengths they are
// endless.
#pragma once

#include "common/indices.cl"
#include "shared/offered.h"

#define OFFERED(line, line_length)                                                            \
  (!starts && !lengths ? whole_line(line_length)                                              \
                       : offered_part(starts ? INDEX_AT(starts, line) : 0, starts_format < 0, \
                                      lengths ? INDEX_AT(lengths, line) : ULONG_MAX,          \
                                      lengths && lengths_format < 0, line_length))

INLINE Offered whole_line(long length) {
  const Offered part = {0, length};
  return part;
}
