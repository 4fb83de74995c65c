// Launches kernels/sort_short_lines.cl.
#include <algorithm>

#include "core/integers.h"
#include "engine/opencl/primitives.h"

namespace scl::opencl {
namespace {

constexpr int64_t kItemsPerThread = 16;  // RUN in bitonic.cl

struct ItemFormat {
  explicit ItemFormat(const SortJob& job)
      : ranked(job.payload != Payload::kNone || job.order.is_float()),
        tagged(ranked && job.key_bytes == 8),
        word_bytes(std::clamp(job.key_bytes * (ranked ? 2 : 1), 4, 8)) {}

  bool ranked;  // equal integers with no payload need no tie-break
  bool tagged;
  int word_bytes;
};

int64_t most_slots(Context& context, const ItemFormat& format) {
  const int64_t bytes = format.word_bytes + (format.tagged ? 2 : 0);
  // Padding adds at most a sixteenth.
  return floor_pow2(
      std::min(context.queue().local_bytes() * 16 / 17 / bytes, most_items(context.tuning())));
}

}  // namespace

bool suits_bitonic_sort(Context& context, const SortJob& job) {
  return job.length <= context.tuning().short_line &&
         job.length <= most_slots(context, ItemFormat(job));
}

void bitonic_sort(Context& context, const SortJob& job, int64_t keep) {
  const ItemFormat format(job);
  const int64_t padded = ceil_pow2(job.length);
  const int64_t slots = std::min(std::max(padded, floor_pow2(context.tuning().short_slots)),
                                 most_slots(context, format));
  context.log().note("path: bitonic, ", slots / padded, " lines to a group");

  const Defines defines = sort_defines(job)
                              .with("Word", type_of_size(format.word_bytes))
                              .with("RANKED", format.ranked)
                              .with("TAGGED", format.tagged)
                              .with("Tag", "ushort")
                              .with("BITONIC_LEVELS", context.tuning().bitonic_levels)
                              .with("SLOTS", slots);
  Queue& queue = context.queue();
  queue.launch(queue.program("sort_short_lines.cl", defines, slots / kItemsPerThread,
                             context.tuning().short_registers),
               "sort_short_lines", ceil_div(job.lines, slots / padded), job.keys_out,
               job.values_out, job.keys, job.values, job.order, uint32_t(job.length),
               uint32_t(keep), job.lines);
}

}  // namespace scl::opencl
