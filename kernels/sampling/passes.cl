// The steps of sampling in which many groups read each row.
#include "common/ranked_item.cl"
#include "common/wide_sums.cl"
#include "sampling/rows.cl"
#include "select/tiles.cl"

#define OWN_LEVEL_BINS (LEVEL_BINS / THREADS)
#define FOR_EACH_TILE(start, chunk) \
  HIDDEN for (uint start = chunk.first; start < chunk.end; start += TEST_TILE)

// The part of a row that one group reads.
typedef struct {
  const global Key* line;
  uint first, end;
} Chunk;

INLINE Chunk chunk_of(SamplingParams job, const global Key* line) {
  const uint share = CEIL_DIV(CEIL_DIV(job.length, job.groups), FULL_SUBGROUP) * FULL_SUBGROUP;
  const uint first = min(GROUP % job.groups * share, job.length);
  const Chunk chunk = {line, first, min(first + share, job.length)};
  return chunk;
}

// A tile is asked for while the group works on what comes before it.
INLINE void prefetch_tile(Chunk chunk, uint start) {
  const uint own = start + THREAD * ITEMS;
  if (own + ITEMS <= chunk.end) PREFETCH(chunk.line + own, ITEMS);
}

INLINE uint read_logits(Key* keys, KeyOrder order, Chunk chunk, uint start) {
  prefetch_tile(chunk, start + TEST_TILE);
  return read_tile(keys, chunk.line, start, chunk.end, quiet_nan(order));
}

// NVIDIA's wide atomic needs no answer, which saves waiting for one.
INLINE void add_to_bin(global RowState* state, uint bin, ulong weight) {
#if ALLOW_PTX
  __asm__ volatile("red.global.add.u64 [%0], %1;" ::"l"((ulong)state->weights[bin]), "l"(weight));
#else
  ATOMIC_ADD_WIDE(&state->weights[bin][0], &state->weights[bin][1], weight);
#endif
}

// Adds each token's weight to the bin of its level.
KERNEL weigh_rows(ROW_PARAMETERS) {
  local uint weights[2][LEVEL_BINS], others[LIMBS], least;
  const uint row = job.rows - 1 - GROUP / job.groups;  // the last rows are still in the cache
  RowRule rule = RULE_OF(row);
  if (!is_weighed(job, rule)) return;
  const Chunk chunk = chunk_of(job, LOGITS_OF(row));
  prefetch_tile(chunk, chunk.first);
  FOR_GROUP (bin, LEVEL_BINS) weights[0][bin] = weights[1][bin] = 0;
  FOR_GROUP (limb, LIMBS) others[limb] = 0;
  const float greatest = greatest_of(&least, job, greatests, row);
  rule = with_greatest(rule, greatest);
  const uint least_binned = is_binned(job, rule) ? max(rule.least_weight, 1u) : UINT_MAX;

  ulong unbinned = 0;
  FOR_EACH_TILE(start, chunk) {
    Key keys[ITEMS];
    read_logits(keys, job.order, chunk, start);
    UNROLL for (uint j = 0; j < ITEMS; ++j) {
      const uint level = level_of(logit_of(keys[j]), greatest, rule.scale);
      const uint weight = weight_at(level), bin = level >> LEVEL_BIN_SHIFT;
      if (weight >= least_binned) {
        ATOMIC_ADD_WIDE(&weights[0][bin], &weights[1][bin], weight);
      } else {
        unbinned += weight;
      }
    }
  }
  group_add_wide(others, rule.is_joint ? unbinned : 0);
  LOCAL_BARRIER();
  global RowState* state = states + row;
  HIDDEN for (uint bin = THREAD; bin <= LEVEL_BINS; bin += THREADS) {
    const ulong sum =
        bin < LEVEL_BINS ? upsample(weights[1][bin], weights[0][bin]) : sum_of_limbs(others);
    if (sum != 0) add_to_bin(state, bin, sum);
  }
}

typedef struct {
  ulong before, weight;
  uint bin;
} FoundBin;

// The thread whose bins hold the weight that is wanted tells the others.
INLINE void offer_bins(local FoundBin* found, const ulong* own, ulong before, ulong wanted) {
  UNROLL for (uint k = 0; k < OWN_LEVEL_BINS; ++k) {
    if (wanted - 1 - before < own[k]) {
      found->before = before;
      found->weight = own[k];
      found->bin = THREAD * OWN_LEVEL_BINS + k;
    }
    before += own[k];
  }
}

// Lists the tokens of the bin in which the nucleus ends, and of the bins in which the draw may
// fall. The survivors' total is not yet known, but it exceeds the nucleus by less than one token.
KERNEL list_edges(ROW_PARAMETERS, global Item* lists) {
  local Scan scans[LIMBS];
  local FoundBin edge, first_drawn, last_drawn;
  local uint least;
  const uint row = GROUP / job.groups;
  RowRule rule = RULE_OF(row);
  if (!is_binned(job, rule)) return;
  const Chunk chunk = chunk_of(job, LOGITS_OF(row));
  prefetch_tile(chunk, chunk.first);
  global RowState* state = states + row;
  ulong own[OWN_LEVEL_BINS], sum = 0, total;
  UNROLL for (uint k = 0; k < OWN_LEVEL_BINS; ++k) {
    sum += own[k] = weight_in_bin(state, THREAD * OWN_LEVEL_BINS + k);
  }
  const ulong unbinned = weight_in_bin(state, LEVEL_BINS);
  if (THREAD == 0) {
    const FoundBin none = {0, 0, LEVEL_BINS + 1};
    edge = first_drawn = last_drawn = none;
  }
  const float greatest = greatest_of(&least, job, greatests, row);
  const ulong before = group_exclusive_sum_wide(scans, sum, &total);

  const ulong nucleus = rule.has_top_p ? nucleus_of(total + unbinned, rule) : ULONG_MAX;
  offer_bins(&edge, own, before, nucleus);
  LOCAL_BARRIER();
  const ulong random = RANDOM_BITS_OF(row);
  const ulong most = nucleus > total ? total
                                     : min(edge.before + edge.weight,
                                           nucleus + weight_at(edge.bin << LEVEL_BIN_SHIFT));
  if (job.draws) {
    offer_bins(&first_drawn, own, before, drawn_weight(random, min(nucleus, total)));
    offer_bins(&last_drawn, own, before, drawn_weight(random, most));
  }
  LOCAL_BARRIER();
  const uint edge_bin = edge.bin, drawn_bin = first_drawn.bin,
             more_bins = last_drawn.bin - drawn_bin;
  if (THREAD == 0 && GROUP % job.groups == 0) {
    state->total = total;
    state->edge_bin = edge_bin;
    state->through_edge = edge.before + edge.weight;
    state->first_drawn_bin = drawn_bin;
    state->last_drawn_bin = last_drawn.bin;
    state->before_drawn = first_drawn.before;
  }

  ADVANCE(lists, (ulong)row * job.slots);
  FOR_EACH_TILE(start, chunk) {
    Key keys[ITEMS];
    read_logits(keys, job.order, chunk, start);
    uint hits = 0;
    UNROLL for (uint j = 0; j < ITEMS; ++j) {
      const uint bin = level_of(logit_of(keys[j]), greatest, rule.scale) >> LEVEL_BIN_SHIFT;
      if (bin == edge_bin || bin - drawn_bin <= more_bins) hits |= 1u << j;
    }
    if (hits == 0) continue;
    for (uint at = atomic_add(&state->listed, popcount(hits)); hits != 0 && at < job.slots; ++at) {
      const uint j = 31 - clz(hits);
      hits ^= 1u << j;
      const uint position = start + j * THREADS + THREAD;
      lists[at] = make_item(encode(job.order, chunk.line[position]), position);
    }
  }
}

// The output may be the logits.
KERNEL mask_rows(ROW_PARAMETERS, const global RowCut* cuts, SPAN(Key, out)) {
  const uint row = GROUP / job.groups;
  RowRule rule = RULE_OF(row);
  if (is_scattered(job, rule)) return;
  const RowCut last = cuts[row];
  rule = with_greatest(rule, last.greatest);
  const Chunk chunk = chunk_of(job, LOGITS_OF(row));
  const Cut cut = cut_before(job.order, last.ordered, last.position + 1L);

  ADVANCE(out, out_offset + (ulong)row * job.length + THREAD);
  FOR_EACH_TILE(start, chunk) {
    Key keys[ITEMS], loose[ITEMS];
    const uint held = read_logits(keys, job.order, chunk, start);
    UNROLL for (uint j = 0; j < ITEMS; ++j) loose[j] = loose_bits_of(job.order, keys[j]);
    uint kept = last.keeps_any ? loose_before(loose, cut, start) : 0;
    if (kept != 0 && rule.least_weight != 0) {
      UNROLL for (uint j = 0; j < ITEMS; ++j) {
        const uint level = level_of(logit_of(keys[j]), last.greatest, rule.scale);
        if (weight_at(level) < rule.least_weight) kept &= ~(1u << j);
      }
    }
    global Key* tile = out;
    ADVANCE(tile, start);
    UNROLL for (uint j = 0; j < ITEMS; ++j) {
      if (held >> j & 1)
        tile[j * THREADS] = kept >> j & 1 ? keys[j] : job.order.infinity | KEY_SIGN;
    }
  }
}
