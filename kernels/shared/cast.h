// Converts numbers between any two types. Like the comparison it uses only integers, so every
// device gives the same bits.
#pragma once

#include "shared/compare.h"

BEGIN_SHARED

// The whole part, modulo 2^64.
SHARED_FUNCTION u64 truncated(ExactNumber number) {
  if (number.exponent >= 64 || number.exponent <= -64) return 0;
  const u64 size =
      number.exponent >= 0 ? number.digits << number.exponent : number.digits >> -number.exponent;
  return number.sign < 0 ? 0 - size : size;
}

// The bits of the nearest float, without its sign. A tie goes to the even one.
SHARED_FUNCTION u64 rounded_size(ExactNumber number, NumberFormat format) {
  const u64 one = 1;
  const s32 all_ones = (s32)(((one << (8 * format.bytes - 1)) - 1) >> format.fraction_bits);
  const u64 infinity = (u64)all_ones << format.fraction_bits;
  if (number.sign == 2) return infinity | infinity >> 1;
  const s32 biased = number.exponent + 63 + all_ones / 2;
  const s32 dropped = 63 - format.fraction_bits + (biased < 1 ? 1 - biased : 0);
  if (number.sign == 0 || dropped > 64) return 0;
  if (biased >= all_ones) return infinity;
  const u64 kept = number.digits >> (dropped - 1) >> 1;
  const u64 rest = number.digits << (64 - dropped);
  const u64 up = (rest | (kept & 1)) > one << 63 ? 1 : 0;
  // The leading digit, and any carry, add to the exponent.
  return ((u64)(biased < 1 ? 0 : biased - 1) << format.fraction_bits) + kept + up;
}

// `bits` has one part, with zeros above it. Only the result's own bytes mean anything.
SHARED_FUNCTION u64 converted(u64 bits, NumberFormat from, NumberFormat to) {
  const ExactNumber number = exact_number(bits, from);
  if (to.is_bool != 0) return number.sign != 0 ? 1 : 0;
  if (to.fraction_bits == 0) return truncated(number);
  const u64 sign = from.is_signed != 0 ? bits >> (8 * from.bytes - 1) : 0;
  return sign << (8 * to.bytes - 1) | rounded_size(number, to);
}

END_SHARED
