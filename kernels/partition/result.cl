// Turns sorted words into the sort's outputs.
#pragma once

#include "partition/levels.cl"

typedef struct {
  global Key* keys_out;
  global Value* positions_out;
  const global Key* line;  // of the input
} Result;

#define RESULT_PARAMETERS SPAN(Key, keys_out), SPAN(Value, positions_out), SPAN(const Key, keys)

INLINE Result advance_result(Result result, long distance) {
  ADVANCE(result.keys_out, distance);
  if (DISTINCT_WORDS) ADVANCE(result.positions_out, distance);
  return result;
}

// The outputs from `start` on.
#define RESULT_AT(start)                                                                    \
  advance_result((Result){keys_out + keys_out_offset, positions_out + positions_out_offset, \
                          keys + keys_offset + (start) / job.length * job.length},          \
                 start)

INLINE void store_result(Result result, Job job, uint i, Word word) {
#if DISTINCT_WORDS
  const uint code = word >> 32, position = (uint)word >> clz(job.length);
  result.keys_out[i] =
      is_ambiguous(job.order, code) ? result.line[position] : decode(job.order, code);
  result.positions_out[i] = position;
#else
  result.keys_out[i] = decode(job.order, word);
#endif
}
