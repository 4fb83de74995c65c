// What the steps of sampling share. docs/sampling.md explains them.
//   IS_F16  whether 16-bit logits are f16, and not bf16
#pragma once

#include "common/group.cl"
#include "common/indices.cl"
#include "select/chunks.cl"
#include "shared/sampling.h"

// Every step begins with these. An array that is null leaves its argument to job.scalars.
#define ROW_PARAMETERS                                                                          \
  SamplingParams job, SPAN(const Key, logits), SPAN(const uint, temperatures), INDICES(top_ks), \
      SPAN(const uint, top_ps), SPAN(const uint, min_ps), INDICES(seeds), INDICES(offsets),     \
      global uint *greatests, global RowState *states

#define FLOAT_AT(array, row, scalar) \
  (array ? array[array##_offset + GUARDED(row)] : job.scalars.scalar)
#define INTEGER_AT(array, row, scalar) (array ? INDEX_AT(array, row) : job.scalars.scalar)
#define RULE_OF(row)                                                                     \
  rule_of(job, INTEGER_AT(top_ks, row, top_k), FLOAT_AT(temperatures, row, temperature), \
          FLOAT_AT(top_ps, row, top_p), FLOAT_AT(min_ps, row, min_p))
#define RANDOM_BITS_OF(row)                 \
  random_bits(INTEGER_AT(seeds, row, seed), \
              INTEGER_AT(offsets, row, offset) + row * job.offset_step)
#define CHUNK_OF(row, group, groups)                                                          \
  chunk_of(job.order, logits + logits_offset + (ulong)row * job.length, 0, job.length, group, \
           groups)

// A row that the shortlist can hold whole is treated as its own top k. A bad one costs least so.
INLINE RowRule rule_of(SamplingParams job, long top_k, uint temperature, uint top_p, uint min_p) {
  const RowArguments given = {0, 0, top_k, temperature, top_p, min_p, job.scalars.is_joint};
  RowRule rule = rule_for(given, job.length);
  if (rule.top_k == 0 && job.length <= job.most_listed) rule.top_k = job.length;
  if (!rule.is_valid) rule.top_k = 1;
  return rule;
}

INLINE bool is_shortlisted(SamplingParams job, RowRule rule) {
  return rule.top_k != 0 && rule.top_k <= job.most_listed;
}

// Whether the row takes the histogram of weights, and whether it needs at least their total.
INLINE bool is_binned(SamplingParams job, RowRule rule) {
  return rule.top_k == 0 && (rule.has_top_p || job.draws);
}
INLINE bool is_weighed(SamplingParams job, RowRule rule) {
  return is_binned(job, rule) || (rule.is_joint && rule.has_top_p);
}

INLINE float logit_of(Key key) {
  if (sizeof(Key) == 4) return as_float((uint)key);
  return IS_F16 ? widened_f16(key) : as_float((uint)key << 16);
}

// Only -inf and the NaNs come after it.
INLINE Key last_unmasked(KeyOrder order) { return ORDERED_ZERO + (Key)order.infinity - 1; }

INLINE float logit_at(KeyOrder order, Key ordered) {
  return ordered > last_unmasked(order) ? -INFINITY : logit_of(decode(order, ordered));
}

// The row's greatest logit, from those of the shortlist's groups. It holds two barriers.
INLINE float greatest_of(local uint* least, SamplingParams job, const global uint* greatests,
                         uint row) {
  uint ordered = UINT_MAX;
  FOR_GROUP (g, job.list_groups)
    ordered = min(ordered, greatests[(ulong)row * job.list_groups + g]);
  if (THREAD == 0) *least = UINT_MAX;
  LOCAL_BARRIER();
  group_min(least, ordered);
  LOCAL_BARRIER();
  return logit_at(job.order, *least);
}

INLINE ulong weight_in_bin(const global RowState* state, uint bin) {
  return upsample(state->weights[1][bin], state->weights[0][bin]);
}
