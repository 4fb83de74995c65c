// Launches kernels/sort/radix_sort.cl.
#include <algorithm>

#include "core/integers.h"
#include "engine/kernels/sort_paths.h"
#include "shared/sort.h"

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

void radix_sort(Context& context, const SortJob& job) {
  const Tuning& tuning = context.tuning();
  Queue& queue = context.queue();
  Pool& pool = context.pool();
  const int64_t position_bytes = job.length > UINT32_MAX || tuning.position_bytes > 4 ? 8 : 4;
  const GroupShape shape = fit_group(context, job, position_bytes);
  Program& program = context.program("sort/radix_sort.cl",
                                     sort_defines(context, job)
                                         .with("Position", type_of_size(position_bytes))
                                         .with("TILE", shape.tile),
                                     shape.threads, tuning.radix_registers);

  const int64_t groups = tuning.radix_groups * context.device().compute_units;
  const int64_t tiles = ceil_div(job.length, shape.tile);
  const int64_t chunk_tiles =
      std::min(ceil_div(tiles, ceil_div(groups, job.lines)), kLongestChunk / shape.tile);
  const int64_t chunks = ceil_div(tiles, chunk_tiles);
  context.log().note("path: radix, ", chunks, " chunks to a line");

  const Storage counts = pool.allocate(job.lines * (chunks + 1) * kDigits * position_bytes);
  const Storage tile_counts = pool.allocate_for<uint32_t>(job.lines * tiles * kDigits);
  const Storage varying = pool.allocate_for<uint32_t>(1);
  bool in_place = job.is_in_place();
  Span keys = job.keys;
  Span values = job.values;
  Storage spare_keys;
  Storage spare_values;
  if (job.key_bytes > 1) {
    spare_keys = pool.allocate(job.elements() * job.key_bytes);
    spare_values = pool.allocate(job.elements() * job.value_bytes);
  } else if (in_place) {
    // A single pass cannot end where it began.
    keys = duplicate(context, keys, job.elements(), job.key_bytes);
    if (job.payload == Payload::kValues) {
      values = duplicate(context, values, job.elements(), job.value_bytes);
    }
    in_place = false;
  }

  queue.zero(varying);
  shared::RadixPass pass{
      job.order,          job.length, uint32_t(tiles), uint32_t(chunks), uint32_t(chunk_tiles), 0,
      in_place ? 1U : 0U, 0};
  const int64_t scan_groups = job.lines * kDigits / subgroup_size(tuning, program.threads);
  for (; pass.pass < uint32_t(job.key_bytes); ++pass.pass) {
    queue.launch(program, "radix_count", job.lines * chunks, counts, tile_counts, varying, keys,
                 spare_keys, job.keys_out, pass);
    queue.launch(program, "radix_scan", scan_groups, counts, varying, pass);
    queue.launch(program, "radix_scatter", job.lines * tiles, counts, tile_counts, varying, keys,
                 spare_keys, job.keys_out, values, spare_values, job.values_out, pass);
  }
}

}  // namespace scl::kernels
