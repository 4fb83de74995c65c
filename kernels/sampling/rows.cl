// What the steps of sampling share. docs/sampling.md explains them.
//   IS_F16  whether 16-bit logits are f16, and not bf16
#pragma once

#include "common/group.cl"
#include "common/indices.cl"
#include "select/blocks.cl"
#include "shared/sampling.h"

// Every step begins with these. An array that is null leaves its argument to job.scalars.
#define ROW_PARAMETERS                                                                          \
  SamplingParams job, SPAN(const Key, logits), SPAN(const uint, temperatures), INDICES(top_ks), \
      SPAN(const uint, top_ps), SPAN(const uint, min_ps), INDICES(seeds), INDICES(offsets),     \
      global uint *greatests, global RowState *states

#define FLOAT_AT(array, row, scalar) \
  (array ? array[array##_offset + GUARDED(row)] : job.scalars.scalar)
#define INTEGER_AT(array, row, scalar) (array ? INDEX_AT(array, row) : job.scalars.scalar)
#define RULE_OF(row)                                                                \
  (job.is_uniform ? job.rule                                                        \
                  : rule_of(job, INTEGER_AT(top_ks, row, top_k), temperatures != 0, \
                            FLOAT_AT(temperatures, row, temperature),               \
                            FLOAT_AT(top_ps, row, top_p), FLOAT_AT(min_ps, row, min_p)))
#define RANDOM_BITS_OF(row)                 \
  random_bits(INTEGER_AT(seeds, row, seed), \
              INTEGER_AT(offsets, row, offset) + row * job.offset_step)
#define LOGITS_OF(row) (logits + logits_offset + (ulong)(row)*job.length)
#define ROW_OF(row, rule)                                                                      \
  row_of(job.order, LOGITS_OF(row), 0, job.length, is_shortlisted(job, rule) ? rule.top_k : 0, \
         job.most_blocks)

// The scale takes a long division, so the host's serves unless temperatures vary.
INLINE RowRule rule_of(SamplingParams job, long top_k, bool varies, uint temperature, uint top_p,
                       uint min_p) {
  const RowArguments given = {0, 0, top_k, temperature, top_p, min_p, job.scalars.is_joint};
  RowRule rule = rule_in_kernels(given, job.length, job.most_listed);
  rule.scale = job.rule.scale;
  if (varies) rule.scale = scale_for(without_negative_zero(temperature));
  return rule;
}

INLINE bool is_shortlisted(SamplingParams job, RowRule rule) {
  return rule.top_k != 0 && rule.top_k <= job.most_listed;
}

// Whether a filter masks the whole row as it reads it, and then writes only the survivors.
INLINE bool is_scattered(SamplingParams job, RowRule rule) {
  return job.scatters && is_shortlisted(job, rule);
}

// Whether the row takes the histogram of weights, and whether it needs at least their total.
INLINE bool is_binned(SamplingParams job, RowRule rule) {
  return rule.top_k == 0 && (rule.has_top_p || job.draws);
}
INLINE bool is_weighed(SamplingParams job, RowRule rule) {
  return is_binned(job, rule) || (rule.is_joint && rule.has_top_p);
}

INLINE bool needs_greatest(SamplingParams job, RowRule rule) {
  return is_weighed(job, rule) || !is_shortlisted(job, rule);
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

// The row's greatest logit, from those of its tiles. It holds two barriers.
INLINE float greatest_of(local uint* least, SamplingParams job, const global uint* greatests,
                         uint row) {
  uint ordered = UINT_MAX;
  FOR_GROUP (g, job.tiles) ordered = min(ordered, greatests[(ulong)row * job.tiles + g]);
  if (THREAD == 0) *least = UINT_MAX;
  LOCAL_BARRIER();
  group_min(least, ordered);
  LOCAL_BARRIER();
  return logit_at(job.order, *least);
}

INLINE ulong weight_in_bin(const global RowState* state, uint bin) {
  return upsample(state->weights[bin][1], state->weights[bin][0]);
}
