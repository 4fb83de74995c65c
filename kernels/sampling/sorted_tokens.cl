// What the two last steps of sampling share: weighing tokens that are sorted in the slots, and
// writing a row's result.
#pragma once

#include "sampling/rows.cl"
#include "select/bin_sort.cl"

// The last steps end with these parameters.
#define RESULTS global RowCut *cuts, INDICES(tokens), SPAN(float, logprobs)
#define RESULT_ARGUMENTS cuts, tokens, tokens_offset, tokens_format, logprobs, logprobs_offset

// Tokens count as 1, or as their weights if they are in these bins and pass min_p.
typedef struct {
  KeyOrder order;
  float greatest, scale;
  uint least_weight, first_bin, last_bin;
  bool counts;
} Scales;

INLINE uint weight_of(Scales scales, Item item) {
  const float logit = logit_at(scales.order, ordered_of(item));
  const uint level = level_of(logit, scales.greatest, scales.scale);
  const uint weight = weight_at(level), bin = level >> LEVEL_BIN_SHIFT;
  const bool is_within = bin >= scales.first_bin && bin <= scales.last_bin;
  return is_within && weight >= scales.least_weight ? weight : 0;
}

// A thread's run of the sorted tokens.
typedef struct {
  uint first, end;
  ulong before, weight;
} TokenRun;

// Returns the weight of all `size` tokens. Two limbs hold it.
INLINE ulong weigh_sorted(TokenRun* run, local Selection* s, Scales scales, uint size) {
  run->first = THREAD * CEIL_DIV(size, THREADS);
  run->end = min(run->first + CEIL_DIV(size, THREADS), size);
  run->weight = 0;
  NO_UNROLL for (uint i = run->first; i < run->end; ++i) run->weight +=
      weight_of(scales, RANKED_ITEM(i));
  uint low, high;
  run->before = group_exclusive_sum(s->scans, limb_of(run->weight, 0), &low);
  run->before += (ulong)group_exclusive_sum(s->scans + 1, run->weight >> LIMB_BITS, &high)
                 << LIMB_BITS;
  return low + ((ulong)high << LIMB_BITS);
}

typedef struct {
  Item token;
  ulong through;  // its weight, and that of all before it
} Reached;

// Finds the token with which the weights first reach `wanted`, if one does. It ends with a barrier.
INLINE void reach(local Reached* reached, const local Selection* s, const TokenRun* run,
                  Scales scales, ulong wanted) {
  ulong through = run->before;
  const uint end = wanted - 1 - run->before < run->weight ? run->end : 0;
  NO_UNROLL for (uint i = run->first; i < end && through < wanted; ++i) {
    through +=
        i + 1 == end ? run->before + run->weight - through : weight_of(scales, RANKED_ITEM(i));
    reached->token = RANKED_ITEM(i);
    reached->through = through;
  }
  LOCAL_BARRIER();
}

// One thread calls it. `last` is the last survivor, and `total` the weight of them all.
INLINE void write_result(SamplingParams job, uint line, bool keeps_any, Scales scales, Item last,
                         Item drawn, ulong total, RESULTS) {
  if (cuts) {
    const RowCut cut = {ordered_of(last), position_of(last), scales.greatest, keeps_any};
    cuts[line] = cut;
  }
  if (tokens) SET_INDEX(tokens, line, keeps_any ? position_of(drawn) : ULONG_MAX);
  if (logprobs) {
    logprobs[logprobs_offset + line] = keeps_any ? log_share(weight_of(scales, drawn), total) : NAN;
  }
}
