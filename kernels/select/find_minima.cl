// The step of the selection by blocks that reads all of the keys.
#include "select/block_minima.cl"
#include "select/offered.cl"

KERNEL find_minima(BlockSelectParams job, SPAN(const Key, keys), INDICES(starts), INDICES(lengths),
                   global KeySpan* minima, global uint* block_counts) {
  local KeySpan least[TILE_PACKS];
  const uint line = GROUP / job.groups, tile = GROUP % job.groups;
  const Offered part = OFFERED(line, job.length);
  const Row row = row_of(job.order, keys + keys_offset + (ulong)line * job.length, part.first,
                         part.size, job.count, job.most_blocks);
  if (tile != 0 && tile * TILE_PACKS >= row.packs) return;

  read_packs(least, row, tile);
  write_minima(minima + (ulong)line * job.most_blocks, least, row, tile);
  if (block_counts && tile == 0 && THREAD == 0) block_counts[line] = row.blocks;
}
