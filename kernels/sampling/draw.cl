// The last step of sampling for a row with no shortlist. One group finds its last survivor, and
// draws its token.
#define WEIGHTED 1
#include "sampling/sorted_tokens.cl"

typedef Scales Measure;
INLINE uint amount_of(Measure scales, Item item) {
  return scales.counts ? 1 : weight_of(scales, item);
}

#include "select/histogram_select.cl"

// A longer list has many ties, and is sooner searched than sorted.
#define LONGEST_SORTED MIN(SLOTS / 2, 1024)

// What is known of a row's survivors.
typedef struct {
  Item last, drawn;
  ulong total;
} Outcome;

// The list holds the bins where the draw may fall, and then the bin where the nucleus ends.
INLINE void draw_from_list(Outcome* outcome, local Selection* s, local Reached* reached,
                           const global Item* list, uint size, Scales scales,
                           const global RowState* state, ulong nucleus, ulong random) {
  const ulong through_edge = size != 0 ? state->through_edge : 0;
  const ulong before_drawn = size != 0 ? state->before_drawn : 0;
  Extent extent = NO_EXTENT;
  FOR_GROUP (i, size) extend(&extent, s->slots[i] = list[i]);
  clear_histogram(s);
  share_extent(s, &extent);
  Bins bins;
  fit_bins(&bins, extent);
  FOR_GROUP (i, size) atomic_inc(&s->sums[0][bin_of(&bins, s->slots[i])]);
  LOCAL_BARRIER();
  bin_sort(s, &bins, size, size, true);
  TokenRun run;
  const ulong unlisted = through_edge - weigh_sorted(&run, s, scales, size);
  const bool cuts = size != 0 && nucleus <= outcome->total;
  reach(reached, s, &run, scales, cuts ? nucleus - unlisted : 0);
  if (cuts) {
    outcome->last = reached->token;
    outcome->total = unlisted + reached->through;
  }
  reach(reached + 1, s, &run, scales, drawn_weight(random, outcome->total) - before_drawn);
  if (size != 0) outcome->drawn = reached[1].token;
}

// The weight of the tokens up to `last`.
INLINE ulong weight_through(local uint* limbs, const local Selection* s, Row row, uint size,
                            Scales scales, Item last) {
  ulong sum = 0;
  FOR_ITEMS(item, sum += precedes(last, item) ? 0 : weight_of(scales, item););
  group_add_wide(limbs, sum);
  LOCAL_BARRIER();
  return sum_of_limbs(limbs);
}

// Without a short list it makes up to three selections, in a long one or else in the row itself:
// by count for top_k, and by weight for top_p and for the draw.
KERNEL draw_tokens(ROW_PARAMETERS, const global Item* edges, RESULTS) {
  local Selection selection;
  local Selection* s = &selection;
  local Reached reached[2];
  local uint limbs[2][LIMBS], least;
  const uint line = GROUP;
  RowRule rule = RULE_OF(line);
  if (is_shortlisted(job, rule)) return;
  const global RowState* state = states + line;
  const bool has_bins = is_binned(job, rule);
  const uint listed = has_bins ? state->listed : UINT_MAX;
  const ulong unbinned = is_weighed(job, rule) ? weight_in_bin(state, LEVEL_BINS) : 0;
  const Item unmasked = make_item(last_unmasked(job.order), UINT_MAX);
  Outcome outcome = {unmasked, unmasked, has_bins ? state->total : 0};
  FOR_GROUP (i, 2 * LIMBS) limbs[i / LIMBS][i % LIMBS] = 0;
  const float greatest = greatest_of(&least, job, greatests, line);
  rule = with_greatest(rule, greatest);
  const bool keeps_any = rule.is_valid && greatest != -INFINITY,
             is_sorted = listed <= LONGEST_SORTED;
  Scales scales = {job.order, greatest, rule.scale, rule.least_weight, 0, LEVEL_BINS, false};
  const ulong random = RANDOM_BITS_OF(line);

  ADVANCE(edges, (ulong)line * job.slots);
  draw_from_list(&outcome, s, reached, edges, keeps_any && is_sorted ? listed : 0, scales, state,
                 rule.has_top_p ? nucleus_of(unbinned + outcome.total, rule) : ULONG_MAX, random);

  // Each listed token stands as a chosen block of one key.
  const bool is_searched = !is_sorted && listed <= SLOTS;
  const Row row = {
      job.order, LOGITS_OF(line),         0, job.length, 0, 0, is_searched ? job.length : 0,
      0,         is_searched ? listed : 0};
  FOR_GROUP (i, row.chosen) s->lists.blocks[i] = position_of(edges[i]);
  const uint size = keeps_any && !is_sorted ? chosen_keys(row) + edge_keys(row) : 0;
  enum { TOP_K, TOP_P, DRAW };
  uint step = TOP_K;
  if (ON_CPU || UNLIKELY(size != 0)) do {
      ulong wanted = rule.top_k, before = 0;
      bool is_needed = rule.top_k != 0;
      scales.counts = step == TOP_K;
      if (step == TOP_P) {
        const ulong total = outcome.total;
        wanted = nucleus_of(!rule.is_joint ? total : unbinned + (has_bins ? total : 0), rule);
        is_needed = rule.has_top_p && wanted <= total;
        if (has_bins && is_needed) {
          scales.first_bin = scales.last_bin = state->edge_bin;
          before = state->through_edge - weight_in_bin(state, state->edge_bin);
        }
      } else if (step == DRAW) {
        wanted = drawn_weight(random, outcome.total);
        is_needed = true;
        if (has_bins) {
          scales.first_bin = state->first_drawn_bin;
          scales.last_bin = state->last_drawn_bin;
          before = state->before_drawn;
        }
      }
      const uint among = is_needed ? size : 0;
      if (!ON_CPU && among == 0) continue;
      Extent extent;
      const Item found = histogram_select(s, &extent, row, among, scales, wanted - before, 0);
      outcome.drawn = choose(among != 0, found, outcome.drawn);
      if (step == DRAW) break;

      const ulong through = weight_through(limbs[step], s, row, among, scales, found);
      outcome.total = among != 0 ? before + through : outcome.total;
      outcome.last = choose(precedes(found, outcome.last), found, outcome.last);
    } while (++step != DRAW || job.draws);

  if (THREAD == 0) {
    write_result(job, line, keeps_any, scales, outcome.last, outcome.drawn, outcome.total,
                 RESULT_ARGUMENTS);
  }
}
