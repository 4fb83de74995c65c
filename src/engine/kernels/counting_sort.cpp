// Launches kernels/sort/counting_sort.cl.
#include <algorithm>

#include "engine/kernels/sort_paths.h"
#include "shared/sort.h"

namespace scl::kernels {
namespace {

constexpr int64_t kBesideCounts = 1024;  // the local memory that is left to the driver

int64_t possible_values(const SortJob& job) { return int64_t{1} << 8 * job.key_bytes; }

}  // namespace

bool suits_counting_sort(const Context& context, const SortJob& job) {
  if (job.is_counted() || job.order.has_bit_range()) return false;
  return job.key_bytes <= 2 && job.payload == Payload::kNone && job.length <= kMostIn32Bits &&
         job.length / possible_values(job) >= context.tuning().counting_from;
}

void counting_sort(Context& context, const SortJob& job) {
  const Tuning& tuning = context.tuning();
  Queue& queue = context.queue();
  const int64_t values = possible_values(job);
  const int64_t windows =
      ceil_div(kBytesOf<uint32_t> * values, context.local_bytes() - kBesideCounts);
  Program& program = context.program(
      "sort/counting_sort.cl", key_defines(context, job).with("WINDOW", ceil_div(values, windows)),
      tuning.counting_threads, tuning.counting_registers);

  // A group should have many keys for each count that it clears and adds.
  const int64_t wanted = tuning.counting_groups * context.device().compute_units;
  const int64_t chunk_size =
      std::max(ceil_div(job.length, std::max<int64_t>(wanted / (job.lines * windows), 1)),
               std::max<int64_t>(values, 64 * program.threads));
  const int64_t chunks = ceil_div(job.length, chunk_size);
  const shared::CountingParams counting{job.order, uint32_t(job.length), uint32_t(chunks),
                                        uint32_t(chunk_size),
                                        uint32_t(2 * values + round_up(2 * chunks + 1, 4))};
  context.log().note("path: counting, ", chunks, " chunks to a line, in ", windows, " windows");

  const Storage tables = context.pool().allocate_for<uint32_t>(job.lines * counting.line_size);
  const Storage saved =
      context.pool().allocate(job.order.is_float() ? job.elements() * job.key_bytes : 0);
  queue.zero(tables);
  queue.launch(program, "count_values", job.lines * chunks * windows, tables, counting, job.keys);
  queue.launch(program, "scan_values", job.lines * ceil_div(values / 4, program.threads), tables,
               counting);
  if (job.order.is_float()) {
    queue.launch(program, "save_ambiguous", job.lines * chunks, tables, counting, saved, job.keys);
  }
  const int64_t groups = ceil_div(job.length * job.key_bytes + shared::PACK_BYTES,
                                  program.threads * shared::PACKS_WRITTEN * shared::PACK_BYTES);
  queue.launch(program, "write_values", job.lines * groups, tables, counting, saved, job.keys_out,
               uint32_t(groups));
}

}  // namespace scl::kernels
