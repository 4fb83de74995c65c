// The number of keys to sort, where only the device knows it.
#pragma once

#include "common/indices.cl"

// A parameter for the host's count_argument(). Its format is 0 if there is no count.
#define COUNT INDICES(device_count)
#define IS_COUNTED (device_count_format != 0)

// It reads uints, as PoCL fails on the switch of load_integer before a barrier.
INLINE long cut_to_count(COUNT, long length) {
  const int is_wide = abs(device_count_format) == 8;
  const global uint* halves = (const global uint*)device_count + (device_count_offset << is_wide);
  const uint low = halves[GUARDED(0)], top = halves[GUARDED(is_wide)];
  const bool is_negative = (device_count_format & (int)top) < 0;
  return is_negative ? 0 : min(upsample(is_wide ? top : 0, low), (ulong)length);
}

#define COUNTED(length)                                                                      \
  (IS_COUNTED ? cut_to_count(device_count, device_count_offset, device_count_format, length) \
              : (length))
