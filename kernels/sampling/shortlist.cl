// The last step of sampling for a row with a small k. One group sorts the row's top k on chip, and
// finds the last survivor and the token among them.
#define WEIGHTED 0
#include "sampling/sorted_tokens.cl"
#include "select/select_first.cl"

KERNEL draw_from_shortlist(ROW_PARAMETERS, const global uint* minima, SPAN(Key, out), RESULTS) {
  local Selection selection;
  local Selection* s = &selection;
  local Reached nucleus, drawn;
  const uint line = job.rows - 1 - GROUP;  // the last rows are still in the cache
  RowRule rule = RULE_OF(line);
  if (!is_shortlisted(job, rule)) return;
  const uint count = rule.top_k;
  Row row = ROW_OF(line, rule);
  Prospect prospect = {0};
  if (ON_CPU || row.blocks != 0)
    choose_blocks(s, &prospect, &row, minima + (ulong)line * BLOCKS, count);
  select_first(s, row, prospect, count, true);

  const float greatest = logit_at(job.order, ordered_of(RANKED_ITEM(0)));
  rule = with_greatest(rule, greatest);
  const bool keeps_any = rule.is_valid && greatest != -INFINITY;
  const Scales scales = {job.order, greatest, rule.scale, rule.least_weight, 0, LEVEL_BINS, false};
  TokenRun run;
  ulong total = weigh_sorted(&run, s, scales, keeps_any ? count : 0);
  const ulong whole = is_weighed(job, rule) ? weight_in_bin(states + line, LEVEL_BINS) : total;
  const ulong wanted = rule.has_top_p ? nucleus_of(whole, rule) : ULONG_MAX;
  reach(&nucleus, s, &run, scales, wanted);
  Item last = make_item(last_unmasked(job.order), UINT_MAX);
  last = choose(precedes(RANKED_ITEM(count - 1), last), RANKED_ITEM(count - 1), last);
  if (wanted <= total) {
    last = nucleus.token;
    total = nucleus.through;
  }
  reach(&drawn, s, &run, scales, job.draws ? drawn_weight(RANDOM_BITS_OF(line), total) : 0);

  FOR_GROUP (i, is_scattered(job, rule) && keeps_any ? count : 0) {
    const Item item = RANKED_ITEM(i);
    if (precedes(last, item) || (rule.least_weight != 0 && weight_of(scales, item) == 0)) continue;
    out[out_offset + (ulong)line * job.length + position_of(item)] =
        key_of(job.order, item, row.line);
  }
  if (THREAD == 0) {
    write_result(job, line, keeps_any, scales, last,
                 choose(job.draws && keeps_any, drawn.token, last), total, RESULT_ARGUMENTS);
  }
}
