// The values that decide speed. None of them changes a result.
#pragma once

#include <cstdint>

#include "runtime/device.h"

namespace scl {

// The defaults are safe on any device; tuning.cpp has a row for each family that has been measured.
// Sizes are upper bounds: a plan shrinks them to fit the device.
struct Tuning {
  int64_t ptx = 0;     // use NVIDIA's inline assembly
  int64_t unroll = 1;  // unroll the loops over a thread's items
  int64_t largest_group = 0;
  int64_t local_bytes = 0;
  int64_t staging_bytes = 0;  // of each pinned buffer; 0 for no staging
  int64_t position_bytes = 4;  // at least; lines of 2^32 and more get 8

  // The longest line that is sorted on chip, and the fewest slots that a group of short ones fills.
  int64_t short_line = 8192;
  int64_t short_slots = 2048;
  int64_t bitonic_levels = 6;  // log2 of the length beyond which merging beats the network

  int64_t radix_threads = 256;
  int64_t radix_tile = 4096;
  int64_t radix_groups = 8;     // for each compute unit

  // The partition sort takes lines from this length up.
  int64_t partition_from = 0;
  int64_t max_fan = 256;
  // With 32 samples to a bucket, one in a million is twice the mean size.
  int64_t oversampling = 32;
  int64_t bucket_percent = 50;  // the mean size of a bucket, of the capacity of the finish
  int64_t plan_threads = 256;
  int64_t finish_buckets = 4;  // to a group
  // These have a value for 4-byte words and one for 8-byte words.
  int64_t split_threads[2] = {256, 256};
  int64_t split_tile[2] = {4096, 4096};
  int64_t finish_threads[2] = {256, 256};
  int64_t finish_slots[2] = {4096, 4096};
  int64_t finish_bins[2] = {3072, 3072};
  int64_t split_registers[2] = {0, 0};
  int64_t finish_registers[2] = {0, 0};
  int64_t plan_registers = 0, radix_registers = 0, short_registers = 0;
  int64_t variant = 0;

  // The host engine shares one line among its threads from this length up.
  int64_t host_shared_line = 1 << 16;
};

// The device's row of the table, changed by SORTCL_TUNING.
Tuning tuning_for(const Device& device);

}  // namespace scl
