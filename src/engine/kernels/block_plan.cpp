#include "engine/kernels/block_plan.h"

#include <algorithm>
#include <cmath>

#include "shared/block_select.h"

namespace scl::kernels {
namespace {

constexpr int64_t kFewestBlocks = 128;
constexpr int64_t kFewestSlots = 256;
constexpr int64_t kFewestOwnBlocks = 4;
constexpr int64_t kMostOwnBlocks = 16;

int64_t slots_for(int64_t blocks) { return std::max(blocks / 2, kFewestSlots); }

// What a Selection of histograms.cl takes.
int64_t selection_bytes(const Tuning& tuning, int64_t blocks, int64_t threads, bool has_tags,
                        bool has_weights) {
  const int64_t item_bytes = has_tags ? 16 : 8;
  const int64_t sum_bytes = has_weights ? kBytesOf<uint64_t> : kBytesOf<uint32_t>;
  constexpr int64_t kScans = 3;
  return (slots_for(blocks) + shared::FEW_ITEMS) *
             (item_bytes + kBytesOf<uint32_t>)+std::min(blocks / 2, shared::MOST_BINS) * sum_bytes +
         kScans * local_overhead(tuning, threads);
}

}  // namespace

int64_t rows_at_once(const Context& context) {
  return context.tuning().crowd_from * context.device().compute_units;
}

RowGroup::RowGroup(Context& context, const KeyRows& keys, int64_t count, bool has_weights)
    : context_(context), length_(keys.length), key_bytes_(keys.key_bytes) {
  const Tuning& tuning = context.tuning();
  const int64_t packs = ceil_div(length_ * key_bytes_, shared::PACK_BYTES);
  const int64_t most = 2 * floor_pow2(std::min(tuning.row_slots, most_items(tuning)));
  is_crowded = keys.lines > rows_at_once(context);
  const bool may_be_short = length_ <= tuning.short_row / (is_crowded ? 1 : 2) && packs <= most;
  blocks = ceil_pow2(std::max(
      {may_be_short ? packs
                    : std::min(balanced_blocks(context, length_, count), tuning.usual_blocks),
       2 * std::min(2 * count, length_), kFewestBlocks}));
  // Where compiling costs more than the work, one size serves most rows.
  if (tuning.specialises == 0) blocks = std::max<int64_t>(blocks, 2048);

  for (blocks = std::min(blocks, most);; blocks /= 2) {
    // A lone row is soonest done by many threads, and many rows by few each.
    const bool has_few = is_crowded || tuning.specialises == 0;
    threads_ = std::min(blocks / (has_few ? kMostOwnBlocks : kFewestOwnBlocks), tuning.row_threads);
    threads_ =
        std::clamp(std::max(threads_, blocks / kMostOwnBlocks), kSubgroupSize, shared::MOST_BINS);
    const int64_t bytes = selection_bytes(tuning, blocks, threads_, key_bytes_ == 8, has_weights);
    if (blocks <= 2 * kFewestSlots || bytes <= context.local_bytes()) break;
  }
  slots = slots_for(blocks);
  is_short = packs <= blocks;
}

Program& RowGroup::program(const char* file, const Defines& defines) const {
  // A little more than k blocks are chosen, so a batch is a little more than a power of two.
  const int64_t batch = std::min<int64_t>(blocks > 2048 ? 5 : is_short ? 1 : 2, 2 * key_bytes_);
  const Defines sizes = defines.with("BLOCKS", blocks).with("SLOTS", slots).with("BATCH", batch);
  return context_.program(file, sizes.with("IS_SHORT", is_short), threads_,
                          context_.tuning().row_registers);
}

Defines block_defines(const Context& context, const KeyRows& keys, bool must_know) {
  return key_defines(context, keys, must_know)
      .with("KEEPS_THREAD", true)
      .with("KeySpan", type_of_size(minimum_bytes(keys)))
      .with("Word", "ulong")
      .with("RANKED", true)
      .with("TAGGED", keys.key_bytes == 8)
      .with("Tag", "uint");
}

Program& minima_program(Context& context, const char* file, const Defines& defines) {
  return context.program(file, defines.with("OWN_PACKS", floor_pow2(context.tuning().minima_packs)),
                         context.tuning().minima_threads);
}

int64_t tile_keys(const Context& context, const Program& minima, const KeyRows& keys) {
  return minima.threads * floor_pow2(context.tuning().minima_packs) * shared::PACK_BYTES /
         keys.key_bytes;
}

int64_t balanced_blocks(const Context& context, int64_t length, int64_t count) {
  const double balance =
      std::sqrt(double(length) * double(count)) * double(context.tuning().blocks_percent) / 100;
  return ceil_pow2(std::max(int64_t(balance), 4 * count));
}

}  // namespace scl::kernels
