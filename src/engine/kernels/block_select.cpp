#include "engine/kernels/block_select.h"

#include <algorithm>

#include "engine/kernels/block_plan.h"
#include "shared/block_select.h"

namespace scl::kernels {
namespace {

bool fits(const RowGroup& group, const SelectJob& job) {
  return job.length <= kMostIn32Bits && job.count <= group.most_winners();
}

// Whether one group can choose among all of a line's blocks, and soon read those that it chose.
bool is_one_level(const Context& context, const RowGroup& group, const SelectJob& job) {
  return ceil_div(job.length, group.blocks) * job.count <= context.tuning().most_reread;
}

// Whether a sample's bound is better than the minima's, and very likely leaves room in the slots.
bool takes_sample(const Context& context, const RowGroup& group, const SelectJob& job) {
  // One group reads a row of narrow keys sooner, so those need not quite fill the device.
  const bool has_rows =
      job.key_bytes == 2 ? job.lines > rows_at_once(context) * 3 / 4 : group.is_crowded;
  if (group.is_short || !has_rows || job.count <= group.blocks / 8) return false;
  // A thread samples whole packs.
  if (group.blocks < kSubgroupSize * shared::PACK_BYTES) return false;
  const auto margin = uint32_t(context.tuning().select_margin);
  const float share = float(group.blocks) / float(job.length);
  const float rank = shared::beyond_chance(float(job.count) * share, margin);
  return shared::beyond_chance(rank, margin) <= float(group.slots) * share;
}

void select_first(Context& context, const RowGroup& group, const RaggedSelectJob& job) {
  const Defines defines = block_defines(context, job);

  shared::BlockSelectParams params{
      job.order,           uint32_t(job.lines),    uint32_t(job.length),
      uint32_t(job.count), uint32_t(group.blocks), 0,
      job.sorted,          fresh_seed(),           uint32_t(context.tuning().select_margin)};
  const auto launch = [&](Program& program, const char* name, int64_t groups, const auto&... more) {
    context.queue().launch(program, name, job.lines * groups, params, job.keys, job.starts.span,
                           job.starts.format, job.lengths.span, job.lengths.format, more...);
  };

  Pool& pool = context.pool();
  Storage minima;
  Storage chosen;
  Program* select = nullptr;
  const bool is_sampled = takes_sample(context, group, job);
  if (group.is_short || is_sampled) {
    select = &group.program("select/block_select.cl", defines.with("IS_SAMPLED", is_sampled));
    if (is_sampled) params.most_blocks = uint32_t{1} << 31;
  } else {
    Program& find = minima_program(context, "select/find_minima.cl", defines);
    const int64_t tile = tile_keys(context, find, job);
    int64_t blocks = std::max(group.blocks, ceil_pow2(ceil_div(job.length, tile)));
    if (!is_one_level(context, group, job)) {
      blocks = std::max(blocks, std::min(balanced_blocks(context, job.length, job.count),
                                         floor_pow2(job.length / 2)));
    }
    const bool is_nested = blocks > group.blocks;
    params.most_blocks = uint32_t(blocks);
    params.groups = uint32_t(ceil_div(job.length, tile));
    const int bytes = minimum_bytes(job);
    minima = pool.allocate(job.lines * blocks * bytes);
    const Storage counts = is_nested ? pool.allocate_for<uint32_t>(job.lines) : nullptr;
    select = &group.program("select/block_select.cl", defines.with("IS_NESTED", is_nested));
    launch(find, "find_minima", params.groups, minima, counts);

    if (is_nested) {
      const KeyOrder order = key_order(dtype(bytes == 8 ? SCL_U64 : SCL_U32), false, false);
      RaggedSelectJob among{{{{blocks, job.lines}, order, bytes, {minima}}}};
      among.count = job.count;
      among.lengths = Indices({counts}, 4);
      among.keys_out = {minima = pool.allocate(job.lines * job.count * bytes)};
      among.position_bytes = 4;
      among.positions_out = {chosen = pool.allocate_for<uint32_t>(job.lines * job.count)};
      select_first(context, RowGroup(context, among, job.count), among);
    }
  }
  context.log().note("path: blocks", is_sampled ? ", with a sample" : chosen ? ", nested" : "");
  launch(*select, "select_blocks", 1, minima, chosen, job.keys_out, job.positions_out,
         int32_t(job.position_bytes));
}

}  // namespace

bool select_by_blocks(Context& context, const SelectJob& job) {
  const Tuning& tuning = context.tuning();
  if (tuning.by_blocks == 0 || !job.is_prefix() || job.windows != 1) return false;
  if (job.count > job.length / 4) return false;
  const RowGroup group(context, job, job.count);
  if (!fits(group, job)) return false;
  // The bitonic sort gives a group many lines, which pays where they are very short.
  const int64_t longest_bitonic = group.is_crowded ? 128 : 64;
  // Without twice as many blocks as winners, the bound lets too much through.
  const bool has_blocks = job.length * job.key_bytes >= 2 * job.count * shared::PACK_BYTES;
  const bool wins = has_blocks && job.length > longest_bitonic && is_one_level(context, group, job);
  if (!wins && tuning.by_blocks == 1) return false;
  select_first(context, group, {job});
  return true;
}

void KernelEngine::select_ragged(const RaggedSelectJob& job) {
  const RowGroup group(context_, job, job.count);
  if (fits(group, job)) return select_first(context_, group, job);

  Program& program = context_.program(
      "select/take_offered.cl", Defines().with("Key", type_of_size(job.key_bytes)), kPlainThreads);
  const int32_t position_bytes = job.length <= UINT32_MAX ? 4 : 8;
  const Storage keys = context_.pool().allocate(job.elements() * job.key_bytes);
  const Span positions{context_.pool().allocate(job.elements() * position_bytes)};
  sort({job, {keys}, Payload::kPositions, position_bytes, {}, positions});
  context_.queue().launch(program, "take_offered", job.lines, job.length, job.count, keys,
                          positions, position_bytes, job.starts.span, job.starts.format,
                          job.lengths.span, job.lengths.format, job.keys_out, job.positions_out,
                          int32_t(job.position_bytes));
}

}  // namespace scl::kernels
