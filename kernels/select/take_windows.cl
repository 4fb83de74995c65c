// Copies windows out of sorted lines, a thread to an element.
//   Value  the type of a position
#include "common/key_order.cl"
#include "shared/select.h"

KERNEL take_windows(WindowParams job, SPAN(const Key, keys), SPAN(const Value, positions),
                    const global long* firsts, SPAN(Key, keys_out), SPAN(Value, positions_out)) {
  const long i = GLOBAL_THREAD;
  if (i >= job.elements) return;
  const long task = i / job.count, line = task / job.windows * job.length;
  const long from = line + (firsts ? firsts[task] : job.first) + i % job.count;
  const bool gives_nan =
      job.propagates_nan && is_nan(job.order, keys[keys_offset + line + job.length - 1]);
  keys_out[keys_out_offset + i] = gives_nan ? quiet_nan(job.order) : keys[keys_offset + from];
  if (positions_out) positions_out[positions_out_offset + i] = positions[positions_offset + from];
}
