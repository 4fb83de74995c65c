// The step of the selection by blocks in which one group finds a line's winners.
//   IS_NESTED  whether lines have too many blocks for a group, so that an earlier top-k has chosen
//              among them. Then `minima` holds those of `chosen`, in order.
//   IS_SAMPLED  whether a sample gives the bound, and no minima
#define WEIGHTED 0
#include "select/offered.cl"
#include "select/sample_packs.cl"
#include "select/select_first.cl"

KERNEL select_blocks(BlockSelectParams job, SPAN(const Key, keys), INDICES(starts),
                     INDICES(lengths), const global KeySpan* minima, const global uint* chosen,
                     SPAN(Key, keys_out), INDICES(positions)) {
  local Selection selection;
  local Selection* s = &selection;
  const uint line = job.lines - 1 - GROUP;  // the last lines are still in the cache
  ADVANCE(keys, keys_offset + (ulong)line * job.length);
  const Offered part = OFFERED(line, job.length);
  Row row = row_of(job.order, keys, part.first, part.size, job.count, job.most_blocks);
  const uint kept = min(job.count, row.size);
  const ulong out = (ulong)line * job.count;

  Prospect prospect = {0};
#if IS_NESTED
  clear_histogram(s);
  row.chosen = row.blocks != 0 ? kept : 0;
  FOR_GROUP (i, row.chosen) s->lists.blocks[i] = chosen[out + i];
  prospect.least = minima[out];
  prospect.greatest = minima[out + job.count - 1];
  LOCAL_BARRIER();
#elif IS_SAMPLED
  if (ON_CPU || row.blocks != 0) sample_packs(s, &prospect, &row, job);
#else
  if (ON_CPU || row.blocks != 0)
    choose_blocks(s, &prospect, &row, minima + (ulong)line * BLOCKS, kept);
#endif
  select_first(s, row, prospect, kept, job.sorts);

  FOR_GROUP (i, job.count) {
    Key key = 0;
    ulong position = ULONG_MAX;
    if (i < kept) {
      key = key_of(job.order, RANKED_ITEM(i), keys);
      position = position_of(RANKED_ITEM(i));
    }
    keys_out[keys_out_offset + out + i] = key;
    if (positions) SET_INDEX(positions, out + i, position);
  }
}
