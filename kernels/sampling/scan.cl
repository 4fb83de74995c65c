// The first step of sampling. It finds the minima of a row's blocks for a small k, and the greatest
// logit of each tile for a histogram.
#include "sampling/rows.cl"
#include "select/block_minima.cl"

// The keys that are in no whole pack.
#define FOR_UNPACKED(position, row, tile)                                                          \
  NO_UNROLL for (uint i = THREAD, position; position = i + (i < row.start ? 0 : row.packs * PACK), \
                                            tile == 0 && position < row.size;                      \
                 i += THREADS)

INLINE void mask_tile(SamplingParams job, global Key* out, uint tile) {
  const Row row = row_of(job.order, out, 0, job.length, 0, 0);
  const Key masked = job.order.infinity | KEY_SIGN;
  const uint4 pack = sizeof(Key) == 4 ? masked : masked * 0x10001u;
  UNROLL for (uint j = 0; j < OWN_PACKS; ++j) {
    const uint at = tile * TILE_PACKS + j * THREADS + THREAD;
    if (at < row.packs) ((global uint4*)(out + row.start))[at] = pack;
  }
  FOR_UNPACKED (position, row, tile) out[position] = masked;
}

KERNEL scan_rows(ROW_PARAMETERS, global uint* minima, SPAN(Key, out)) {
  local uint least[TILE_PACKS], first;
  const uint line = GROUP / job.tiles, tile = GROUP % job.tiles;
  const RowRule rule = RULE_OF(line);
  const Row row = ROW_OF(line, rule);
  if (THREAD == 0) first = (Key)-1;
  Key loose = read_packs(least, row, tile);
  if (is_scattered(job, rule)) mask_tile(job, out + out_offset + (ulong)line * job.length, tile);
  write_minima(minima + (ulong)line * job.most_blocks, least, row, tile);
  if (!ON_CPU && !needs_greatest(job, rule)) return;

  FOR_GROUP (bin, tile == 0 && is_weighed(job, rule) ? LEVEL_BINS + 1 : 0) {
    states[line].weights[bin][0] = states[line].weights[bin][1] = 0;
    if (bin == 0) states[line].listed = 0;
  }
  FOR_UNPACKED (position, row, tile)
    loose = min(loose, loose_bits_of(job.order, row.line[position]));
  group_min(&first, loose);
  LOCAL_BARRIER();
  if (THREAD == 0) greatests[GROUP] = ordered_from_loose(job.order, first);
}
