// Turns sorted words into the sort's outputs.
#include "partition/levels.cl"

typedef struct {
  global Key* keys_out;
  global Value* positions_out;
  const global Key* line;  // of the input
} Result;

#define RESULT_PARAMETERS SPAN(Key, keys_out), SPAN(Value, positions_out), SPAN(const Key, keys)

// The outputs from `start` on.
#define RESULT_AT(start)                                                                  \
  {                                                                                       \
    keys_out + keys_out_offset + (start), positions_out + positions_out_offset + (start), \
        keys + keys_offset + (start) / job.length * job.length                            \
  }

INLINE void store_result(Result result, Job job, uint i, Word word) {
#if DISTINCT_WORDS
  const uint code = word >> 32, position = (uint)word >> clz(job.length);
  result.keys_out[i] = is_ambiguous(job.order, code) ? result.line[position] : decode(job.order, code);
  result.positions_out[i] = position;
#else
  result.keys_out[i] = decode(job.order, word);
#endif
}
