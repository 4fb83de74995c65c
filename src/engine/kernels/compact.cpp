// Launches kernels/search/head_flags.cl and kernels/move/compact.cl.
#include <algorithm>

#include "engine/kernels/primitives.h"

namespace scl::kernels {
namespace {

// Each reads all the tiles' counts before its own, so more would not be faster.
constexpr int64_t kMostScanningGroups = 64;

int64_t flag_tiles(const HeadFlagJob& job) { return ceil_div(job.count, shared::TILE_FLAGS); }

Program& compact_program(Context& context) {
  constexpr int64_t kRegisters = 32;  // which lets one of NVIDIA's multiprocessors fill up
  return context.program("move/compact.cl", Defines(), context.tuning().compact_threads,
                         kRegisters);
}

Program& flag_program(Context& context, const Column& column) {
  return context.program("search/head_flags.cl",
                         key_defines(context, {{}, column.order, column.bytes}),
                         context.tuning().flag_threads);
}

}  // namespace

HeadFlags KernelEngine::flag_heads(const HeadFlagJob& job) {
  Pool& pool = context_.pool();
  Program& scan = compact_program(context_);
  const int64_t tiles = flag_tiles(job);
  HeadFlags flags{job, pool.allocate_for<uint16_t>(tiles * shared::TILE_WORDS),
                  pool.allocate_for<uint32_t>(tiles), pool.allocate_for<int64_t>(tiles + 1)};
  for (const Column* column : {&job.keys, &job.minor}) {
    if (column->keys.storage == nullptr) continue;
    const shared::HeadFlagParams flagging{column->order, job.count, job.length,
                                          uint32_t(job.relation), column == &job.minor ? 1U : 0U};
    context_.queue().launch(flag_program(context_, *column), "flag_heads", tiles, flags.bitmap,
                            flags.summaries, column->keys, flagging);
  }
  const int64_t share =
      round_up(ceil_div(tiles, kMostScanningGroups), std::max<int64_t>(scan.threads, 4));
  context_.queue().launch(scan, "scan_tiles", ceil_div(tiles, share), flags.earlier,
                          flags.summaries, uint32_t(tiles), uint32_t(share));
  return flags;
}

int64_t KernelEngine::count_heads(const HeadFlags& flags) {
  int64_t total = 0;
  context_.queue().read(&total, flags.earlier, flag_tiles(flags.job) * kBytesOf<int64_t>,
                        kBytesOf<int64_t>);
  return total;
}

void KernelEngine::compact(const HeadFlags& flags, const CompactJob& job) {
  const int64_t tiles = flag_tiles(flags.job);
  const int unit = widest_unit(context_, job.to, job.from, job.element_bytes, job.record);
  const int64_t record = job.record * job.element_bytes / unit;
  const int64_t shares = std::min(record, ceil_div(4 * groups_to_fill(context_), tiles));
  const shared::CompactParams compacting{flags.job.count,          job.room,         record,
                                         uint32_t(tiles),          uint32_t(shares), uint32_t(unit),
                                         job.appends_end ? 1U : 0U};
  context_.queue().launch(compact_program(context_), "compact", tiles * shares, flags.bitmap,
                          flags.summaries, flags.earlier, compacting,
                          in_units(job.to, job.element_bytes, unit),
                          in_units(job.from, job.element_bytes, unit), job.positions.span,
                          job.positions.format, job.lengths.span, job.lengths.format, job.runs.span,
                          job.runs.format, job.total.span, job.total.format);
}

}  // namespace scl::kernels
