#include "engine/kernels/radix_sort.h"

#include <algorithm>

namespace scl::kernels {
namespace {

constexpr int64_t kDigits = shared::RADIX_DIGITS;
constexpr int64_t kLongestChunk = int64_t{1} << 30;  // counts within a chunk are 32 bits

struct GroupShape {
  int64_t threads, tile;
};

// The tuned shape, shrunk until `Scatter` fits in local memory.
GroupShape fit_group(Context& context, const SortJob& job, int64_t position_bytes) {
  const Tuning& tuning = context.tuning();
  GroupShape shape{floor_pow2(std::min(tuning.radix_threads, tuning.largest_group)),
                   floor_pow2(std::min(tuning.radix_tile, most_items(tuning)))};
  const int64_t units = context.device().compute_units;
  while (shape.tile / 2 >= tuning.radix_short_tile && 2 * job.elements() < 3 * units * shape.tile) {
    shape.tile /= 2;
    shape.threads = std::min(shape.threads, std::max<int64_t>(shape.tile / 16, kPlainThreads));
  }
  for (;; shape.tile /= 2, shape.threads /= shape.threads > 256 ? 2 : 1) {
    shape.threads = std::min(shape.threads, shape.tile / 4);
    const int64_t subgroups = shape.threads / subgroup_size(tuning, shape.threads);
    const int64_t staged = std::max({shape.tile * std::max(job.key_bytes, job.value_bytes),
                                     subgroups * kDigits * lane_table_bytes(context)});
    const int64_t bytes = staged + subgroups * kDigits * kBytesOf<uint16_t> +
                          kDigits * position_bytes + local_overhead(tuning, shape.threads);
    if (bytes <= context.local_bytes()) return shape;
  }
}

}  // namespace

RadixSort::RadixSort(Context& context, const SortJob& job, const Trial* trial)
    : context_(context), job_(job) {
  const Tuning& tuning = context.tuning();
  Pool& pool = context.pool();
  const int64_t position_bytes = job.length > UINT32_MAX || tuning.position_bytes > 4 ? 8 : 4;
  const GroupShape shape = fit_group(context, job, position_bytes);
  program_ = &context.program(
      "sort/radix_sort.cl",
      sort_defines(context, job)
          .with("Position", type_of_size(position_bytes))
          .with("TILE", shape.tile),
      shape.threads,
      tuning.radix_registers /
          (shape.tile > 16 * shape.threads || job.key_bytes > 4 || job.value_bytes > 4 ? 1 : 2));

  const int64_t groups = tuning.radix_groups * context.device().compute_units;
  const int64_t tiles = ceil_div(job.length, shape.tile);
  const int64_t chunks = ceil_div(
      tiles, std::min(ceil_div(tiles, ceil_div(groups, job.lines)), kLongestChunk / shape.tile));
  const int bits = trial != nullptr ? 16 : std::max(job.order.bit_count(job.key_bytes), 1);
  passes_ = uint32_t(ceil_div(bits, 8));

  counts_ = pool.allocate(job.lines * (chunks + 1) * kDigits * position_bytes);
  tile_counts_ = pool.allocate_for<uint32_t>(job.lines * tiles * kDigits);
  varying_ = pool.allocate_for<uint32_t>(job.lines * chunks);
  state_ = trial != nullptr ? trial->state : pool.allocate_for<shared::RadixState>(1);
  if (trial != nullptr) {
    spare_keys_ = trial->spare_keys;
    spare_values_ = trial->spare_values;
  } else if (passes_ > 1) {
    spare_keys_ = pool.allocate(job.elements() * job.key_bytes);
    spare_values_ = pool.allocate(job.elements() * job.value_bytes);
  }
  if (passes_ % 2 == 1 && job.is_in_place()) {
    // An odd number of passes cannot end where it began.
    job_.keys = duplicate(context, job.keys, job.elements(), job.key_bytes);
    if (job.payload == Payload::kValues) {
      job_.values = duplicate(context, job.values, job.elements(), job.value_bytes);
    }
  }
  first_pass_ = {job.order,
                 job.length,
                 uint32_t(job.lines),
                 uint32_t(tiles),
                 uint32_t(chunks),
                 0,
                 uint32_t(job.order.low_bit()),
                 job_.is_in_place() ? 1U : 0U,
                 trial != nullptr ? 1U : 0U,
                 uint32_t(ceil_div(bits, passes_))};
}

void RadixSort::run() const {
  Queue& queue = context_.queue();
  shared::RadixPass pass = first_pass_;
  context_.log().note("path: radix", pass.is_trial != 0 ? " on trial, " : ", ", passes_,
                      " passes, ", pass.chunks, " chunks to a line");
  const Indices count = count_argument(job_);
  const int64_t scan_groups =
      job_.lines * kDigits / std::min(program_->threads, shared::SCANNED_DIGITS);
  // Groups that may turn out to have no tile cost time too, so then there are fewer.
  const bool is_certain = pass.is_trial == 0 && !job_.is_counted();
  const int64_t groups =
      is_certain ? pass.tiles : std::min<int64_t>(pass.tiles, groups_to_fill(context_));
  for (; pass.pass < passes_; ++pass.pass) {
    queue.launch(*program_, "radix_count", job_.lines * pass.chunks, counts_, tile_counts_,
                 varying_, state_, job_.keys, spare_keys_, job_.keys_out, pass, count.span,
                 count.format);
    queue.launch(*program_, "radix_scan", scan_groups, counts_, varying_, state_, pass);
    queue.launch(*program_, "radix_scatter", job_.lines * groups, counts_, tile_counts_, state_,
                 job_.keys, spare_keys_, job_.keys_out, job_.values, spare_values_, job_.values_out,
                 pass, uint32_t(groups), count.span, count.format);
  }
}

}  // namespace scl::kernels
