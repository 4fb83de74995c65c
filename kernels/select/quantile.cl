// The arithmetic of quantiles: the twin of src/engine/host/quantile.cpp, to the bit.
//   Out  float or double
#include "common/group.cl"
#include "common/indices.cl"
#include "common/key_order.cl"

#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF

#include "shared/interpolation.h"
#include "shared/quantile.h"
#include "shared/quantile_position.h"

KERNEL count_nans(global uint* nans, SPAN(const Key, keys), KeyOrder order, long length,
                  uint chunks) {
  local uint total;
  const long chunk_length = CEIL_DIV(length, chunks), first = GROUP % chunks * chunk_length;
  const int size = clamp(length - first, 0L, chunk_length);
  ADVANCE(keys, keys_offset + GROUP / chunks * length + first);
  if (THREAD == 0) total = 0;
  LOCAL_BARRIER();
  uint count = 0;
  for (int i = THREAD; i < size; i += THREADS) count += is_nan(order, keys[i]);
  group_add(&total, count);
  LOCAL_BARRIER();
  if (THREAD == 0) nans[GROUP] = total;
}

KERNEL place_quantiles(global long* firsts, global double* fractions, const global uint* nans,
                       QuantileParams job) {
  const long line = GLOBAL_THREAD / job.given, q = GLOBAL_THREAD % job.given;
  if (line >= job.lines) return;
  long numbers = job.length;
  for (long chunk = 0; chunk < job.chunks; ++chunk) numbers -= nans[line * job.chunks + chunk];

  const double position = quantile_position(job.quantiles[q], numbers, job.method);
  const long task = line * job.total + job.first + q;
  const long first = min((long)position, job.length - job.count);
  firsts[task] = first;
  fractions[task] = position - first;
}

// Here the job's lines are the segments. `counts` is null, or has how many keys of each are not
// NaNs.
KERNEL place_segment_quantiles(global long* firsts, global double* fractions, INDICES(offsets),
                               INDICES(counts), uint skips_nan, QuantileParams job) {
  const long segment = GLOBAL_THREAD / job.given, q = GLOBAL_THREAD % job.given;
  if (segment >= job.lines) return;
  const long length = INDEX_AT(offsets, segment + 1) - INDEX_AT(offsets, segment);
  const long numbers = counts ? INDEX_AT(counts, segment) : length;
  const bool gives_nan = numbers == 0 || (numbers < length && !skips_nan);
  const double position = quantile_position(job.quantiles[q], numbers, job.method);
  const long task = segment * job.total + job.first + q;
  firsts[task] = gives_nan ? -1 : (long)position;
  fractions[task] = gives_nan ? NAN : position - floor(position);
}

INLINE double to_number(KeyOrder order, Key key) {
  if (!IS_FLOAT(order)) return key & order.flip ? -(double)(Key)-key : (double)key;
  const ulong one = order.infinity & -order.infinity, magnitude = (Key)(key & ~KEY_SIGN);
  const int fraction_bits = 63 - clz(one), exponent = magnitude >> fraction_bits;
  const int bias = order.infinity >> fraction_bits >> 1;
  double number = ldexp((double)((magnitude & (one - 1)) + (exponent != 0 ? one : 0)),
                        max(exponent, 1) - bias - fraction_bits);
  if (magnitude >= order.infinity) number = magnitude == order.infinity ? INFINITY : NAN;
  return key & KEY_SIGN ? -number : number;
}

// An f64 does not hold a 64-bit integer, but it holds the sums of the two halves of such integers.
INLINE double mean_of_keys(KeyOrder order, Key a, Key b) {
  const Key low = !IS_FLOAT(order) && sizeof(Key) == 8 ? (Key)0xFFFFFFFF : 0;
  const double high = midpoint(to_number(order, a & ~low), to_number(order, b & ~low));
  return low == 0 ? high : high + (double)((a & low) + (b & low)) / 2;
}

// Converting would flush a subnormal f32 on some devices.
INLINE Out narrowed(double number) {
  if (HAS_SUBNORMALS || sizeof(Out) == 8 || !(fabs(number) < FLT_MIN)) return number;
  return as_float((uint)rint(fabs(number) * 0x1p149) | (signbit(number) ? 0x80000000 : 0));
}

KERNEL interpolate(SPAN(Out, out), const global Key* windows, const global double* fractions,
                   KeyOrder order, long tasks, long count) {
  const long task = GLOBAL_THREAD;
  if (task >= tasks) return;
  const Key a = windows[task * count], b = windows[task * count + count - 1];
  const double result =
      between(to_number(order, a), mean_of_keys(order, a, b), to_number(order, b), fractions[task]);
  const Out quiet = sizeof(Out) == 4 ? as_float(0x7FC00000) : as_double(0x7FF8000000000000);
  out[out_offset + task] = isnan(result) || isnan(fractions[task]) ? quiet : narrowed(result);
}
