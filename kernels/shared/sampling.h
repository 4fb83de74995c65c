// The arithmetic of sampling, which must give the same bits on every device. So it uses only
// integers and fma(), which OpenCL requires to be correctly rounded, and no subnormal decides a
// bit.
#pragma once

#include "shared/key_order.h"

#ifdef __cplusplus
#include <cmath>
#include <cstring>

namespace scl::shared {
using std::fma, std::log;

inline float as_float(u32 bits) {
  float number = 0;
  std::memcpy(&number, &bits, sizeof bits);
  return number;
}

inline u32 as_uint(float number) {
  u32 bits = 0;
  std::memcpy(&bits, &number, sizeof bits);
  return bits;
}

inline u64 mul_hi(u64 a, u64 b) { return u64((__uint128_t{a} * b) >> 64); }
}  // namespace scl::shared
#endif

#define FLOAT_ONE_BITS 0x3F800000U
#define FLOAT_INFINITY_BITS 0x7F800000U

BEGIN_SHARED

// One row's arguments. Floats are given as their bits.
SHARED_STRUCT(RowArguments) {
  u64 seed, offset;
  s64 top_k;
  u32 temperature, top_p, min_p;
  u32 is_joint;
};
CHECK_SIZE(RowArguments, 40);

// A token's level is how many halvings its weight lies below the greatest, in fixed point. The
// greatest weighs 2^31, and a token at NO_LEVEL or beyond weighs nothing.
SHARED_CONSTANT(LEVEL_FRACTION_BITS, 18);
SHARED_CONSTANT(NO_LEVEL, 32 << LEVEL_FRACTION_BITS);

// Histograms of weights have bins of equal ranges of levels.
SHARED_CONSTANT(LEVEL_BIN_SHIFT, 13);
SHARED_CONSTANT(LEVEL_BINS, NO_LEVEL >> LEVEL_BIN_SHIFT);

// What those arguments come to.
SHARED_STRUCT(RowRule) {
  u64 top_k;         // 0 keeps all
  u32 top_p;         // the bits of a float below 1, if has_top_p
  u32 least_weight;  // that min_p lets through
  float scale;       // twice the halvings for each unit of logit
  u32 has_top_p, is_joint;
  u32 is_valid;
};

// It has no branch, so that a CPU's compiler makes vectors of it.
SHARED_FUNCTION float widened_f16(u32 bits) {
  const u32 magnitude = bits & 0x7FFFU;
  const u32 normal = (magnitude << 13) + (magnitude >= 0x7C00 ? 224U << 23 : 112U << 23);
  const u32 subnormal = as_uint((float)(s32)magnitude * 0x1p-24F);
  const u32 is_subnormal = magnitude < 0x400 ? ~0U : 0;
  return as_float((subnormal & is_subnormal) | (normal & ~is_subnormal) | (bits & 0x8000U) << 16);
}

// The ceiling of `total` times a float from 0 to 1. Below 2^-40 it is 1, which is less than any
// token that could matter.
SHARED_FUNCTION u64 share_of(u64 total, u32 bits) {
  if (bits >= FLOAT_ONE_BITS) return total;
  const u32 shift = 126 - (bits >> 23);
  if (shift >= 40) return bits != 0 && total != 0 ? 1 : 0;
  const u64 fraction = (u64)((bits & 0x7FFFFFU) | 0x800000U) << (40 - shift);
  return mul_hi(total, fraction) + (total * fraction != 0 ? 1 : 0);
}

// 2 log2(e) / temperature. A device's own division may round either way.
SHARED_FUNCTION float scale_for(u32 temperature) {
  const u32 least = 67U << 23, most = 253U << 23;  // 2^-60 and 2^126
  const u32 bits = temperature < least ? least : temperature > most ? most : temperature;
  const u64 log2_e = 0x5C551D94AE0BF85DUL;  // times 2^62
  const u64 quotient = log2_e / ((bits & 0x7FFFFFU) | 0x800000U);
  const u32 is_above_one = (u32)(quotient >> 39);
  const u32 significand = (u32)(((quotient >> (14 + is_above_one)) + 1) >> 1);
  return as_float(((253 + is_above_one - (bits >> 23)) << 23) + significand);
}

SHARED_FUNCTION u32 without_negative_zero(u32 bits) { return bits == 0x80000000U ? 0 : bits; }

SHARED_FUNCTION RowRule rule_for(RowArguments given, u64 length) {
  const u32 temperature = without_negative_zero(given.temperature);
  const u32 top_p = without_negative_zero(given.top_p), min_p = without_negative_zero(given.min_p);
  const bool cuts = given.top_k > 0 && (u64)given.top_k < length;
  const RowRule rule = {
      temperature == 0 ? 1
      : cuts           ? (u64)given.top_k
                       : 0,
      top_p,
      (u32)share_of(0x80000000U, min_p),
      scale_for(temperature),
      top_p < FLOAT_ONE_BITS ? 1U : 0U,
      given.is_joint,
      temperature < FLOAT_INFINITY_BITS && top_p <= FLOAT_ONE_BITS && min_p <= FLOAT_ONE_BITS ? 1U
                                                                                              : 0U};
  return rule;
}

// With an infinite logit in the row, the finite ones have no weight at all, as masked ones have.
SHARED_FUNCTION RowRule with_greatest(RowRule rule, float greatest) {
  if (as_uint(greatest) == FLOAT_INFINITY_BITS && rule.least_weight == 0) rule.least_weight = 1;
  return rule;
}

// The logits are halved so that their difference cannot overflow. Adding 32 leaves the level in the
// significand. A masked logit comes to an infinity or a NaN, and so to NO_LEVEL.
SHARED_FUNCTION u32 level_of(float logit, float greatest, float scale) {
  const float below = fma(logit, -0.5F, 0.5F * greatest);
  const u32 level = as_uint(fma(below, scale, 32.0F)) - as_uint(32.0F);
  return as_uint(logit) == FLOAT_INFINITY_BITS ? 0 : level < (u32)NO_LEVEL ? level : (u32)NO_LEVEL;
}

// It never rises with the level. The polynomial is within 2^-22 of 2^-x.
SHARED_FUNCTION u32 weight_at(u32 level) {
  const float x = as_float(FLOAT_ONE_BITS | (level << (23 - LEVEL_FRACTION_BITS) & 0x7FFFFFU)) - 1;
  float power = fma(x, -0.000938972167F, 0.00919181481F);
  power = fma(x, power, -0.0552859008F);
  power = fma(x, power, 0.24017638F);
  power = fma(x, power, -0.693143308F);
  power = fma(x, power, 1.0F);
  const u32 whole = (as_uint(power) - as_uint(0.25F)) << 7;
  const u32 halvings = (level >> LEVEL_FRACTION_BITS) & 31;
  return level >= (u32)NO_LEVEL ? 0 : (whole + (1U << halvings >> 1)) >> halvings;
}

// The weight that top_p wants of a total. It always takes one token.
SHARED_FUNCTION u64 nucleus_of(u64 total, RowRule rule) {
  const u64 share = share_of(total, rule.top_p);
  return share != 0 ? share : 1;
}

// The first two words of Philox4x32-10, with the seed as its key and the offset as its counter.
SHARED_FUNCTION u64 random_bits(u64 seed, u64 offset) {
  u32 a = (u32)offset, b = (u32)(offset >> 32), c = 0, d = 0;
  for (u32 round = 0; round < 10; ++round) {
    const u64 left = (u64)0xD2511F53U * a, right = (u64)0xCD9E8D57U * c;
    a = (u32)(right >> 32) ^ b ^ ((u32)seed + round * 0x9E3779B9U);
    c = (u32)(left >> 32) ^ d ^ ((u32)(seed >> 32) + round * 0xBB67AE85U);
    b = (u32)right;
    d = (u32)left;
  }
  return (u64)b << 32 | a;
}

// The token that is drawn is the one with which the survivors' weights, in order, reach this.
SHARED_FUNCTION u64 drawn_weight(u64 random, u64 total) { return mul_hi(random, total) + 1; }

SHARED_FUNCTION float log_share(u32 weight, u64 total) {
  const float share = (float)weight / (float)total;
  return weight == total || share > 1 ? 0 : log(share);
}

// A row that the shortlist can hold whole is treated as its own top k. A bad one costs least so.
SHARED_FUNCTION RowRule rule_in_kernels(RowArguments given, u32 length, u32 most_listed) {
  RowRule rule = rule_for(given, length);
  if (rule.top_k == 0 && length <= most_listed) rule.top_k = length;
  if (rule.is_valid == 0) rule.top_k = 1;
  return rule;
}

SHARED_STRUCT(SamplingParams) {
  KeyOrder order;
  RowArguments scalars;
  RowRule rule;     // of every row, if is_uniform
  u64 offset_step;  // from one row to the next
  u32 is_uniform;
  u32 rows, length;
  u32 draws;                     // 0 for a filter
  u32 scatters;                  // whether it is a filter whose output is apart from the logits
  u32 most_listed, most_blocks;  // the largest k of a shortlist, and the blocks of such a row
  u32 tiles, groups;             // that share a row in the first step, and in the other passes
  u32 slots;                     // in a row's list of tokens from the bins that matter
};
CHECK_SIZE(SamplingParams, 152);

// What the steps pass on about a row.
SHARED_STRUCT(RowState) {
  u32 weights[LEVEL_BINS + 1][2];  // in halves; the last bin is for what only `joint` counts
  u32 listed, edge_bin;
  u32 first_drawn_bin, last_drawn_bin;
  u64 total, through_edge, before_drawn;
};
CHECK_SIZE(RowState, 8240);

// The last token that a filter may keep.
SHARED_STRUCT(RowCut) {
  u32 ordered, position;
  float greatest;
  u32 keeps_any;
};
CHECK_SIZE(RowCut, 16);

END_SHARED
