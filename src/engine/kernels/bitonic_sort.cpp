// Launches kernels/sort/bitonic_sort.cl.
#include "engine/kernels/bitonic_sort.h"

#include <algorithm>

namespace scl::kernels {
namespace {

struct ItemFormat {
  explicit ItemFormat(const SortJob& job)
      : ranked(job.payload != Payload::kNone || job.order.is_float() || job.order.has_bit_range()),
        tagged(ranked && job.key_bytes == 8),
        word_bytes(std::clamp(job.key_bytes * (ranked ? 2 : 1), 4, 8)) {}

  bool ranked;  // equal integers with no payload need no tie-break
  bool tagged;
  int word_bytes;
};

int64_t most_slots(Context& context, const ItemFormat& format) {
  const int64_t bytes = format.word_bytes + (format.tagged ? kBytesOf<uint16_t> : 0);
  // One more slot stands for what is beyond the end.
  return floor_pow2(
      std::min(padded_words_in(context.local_bytes(), bytes) - 1, most_items(context.tuning())));
}

int64_t slots_for(Context& context, const SortJob& job, int64_t length) {
  return std::min(std::max(ceil_pow2(length), floor_pow2(context.tuning().short_slots)),
                  most_slots(context, ItemFormat(job)));
}

Program& short_program(Context& context, const SortJob& job, int64_t slots) {
  const ItemFormat format(job);
  const Defines defines = sort_defines(context, job)
                              .with("Word", type_of_size(format.word_bytes))
                              .with("RANKED", format.ranked)
                              .with("TAGGED", format.tagged)
                              .with("Tag", "ushort")
                              .with("BITONIC_LEVELS", context.tuning().bitonic_levels)
                              .with("SLOTS", slots);
  return context.program("sort/bitonic_sort.cl", defines, slots / shared::RUN,
                         context.tuning().short_registers);
}

}  // namespace

int64_t longest_bitonic_line(Context& context, const SortJob& job) {
  return std::min(context.tuning().short_line, most_slots(context, ItemFormat(job)));
}

void bitonic_sort(Context& context, const SortJob& job, int64_t keep) {
  const int64_t slots = slots_for(context, job, job.length);
  const int64_t lines_per_group = slots / ceil_pow2(job.length);
  context.log().note("path: bitonic, ", lines_per_group, " lines to a group");
  context.queue().launch(short_program(context, job, slots), "sort_short_lines",
                         ceil_div(job.lines, lines_per_group), job.keys_out, job.values_out,
                         job.keys, job.values, job.order, uint32_t(job.length), uint32_t(keep),
                         job.lines);
}

ShortSegmentSort::ShortSegmentSort(Context& context, const SortJob& job,
                                   const std::vector<int64_t>& counts)
    : context_(context), job_(job) {
  for (uint32_t c = 0; c < counts.size(); ++c) {
    if (counts[c] == 0) continue;
    const int64_t slots = slots_for(context, job, int64_t{1} << c);
    Program* program = &short_program(context, job, slots);
    if (launches_.empty() || launches_.back().program != program) {
      launches_.push_back({program, c, c, 0});
    }
    // Padding at most doubles the keys, and each class may end in a group that is not full.
    Launch& launch = launches_.back();
    launch.last_class = c;
    launch.groups =
        std::min(launch.groups + ceil_div(counts[c], slots >> c), 2 * job.length / slots + c + 1);
  }
}

void ShortSegmentSort::run(const Storage& histogram, const Storage& lines) const {
  for (const Launch& launch : launches_) {
    context_.log().note("path: bitonic, segments up to ", 1 << launch.last_class);
    context_.queue().launch(*launch.program, "sort_short_segments", launch.groups, job_.keys_out,
                            job_.values_out, job_.keys, job_.values, job_.order, histogram, lines,
                            launch.first_class, launch.last_class);
  }
}

}  // namespace scl::kernels
