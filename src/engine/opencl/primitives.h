// The paths of the OpenCL engine, and what they share.
#pragma once

#include "engine/engine.h"
#include "engine/opencl/partition_plan.h"

namespace scl::opencl {

constexpr int64_t kTeamSize = 32;  // TEAM_SIZE in group.cl, in groups of that many or more

void copy(Context& context, const Array& to, const Array& from);

bool suits_bitonic_sort(Context& context, const SortJob& job);
// The outputs have only the first `keep` of each line.
void bitonic_sort(Context& context, const SortJob& job, int64_t keep);

void partition_sort(Context& context, const SortJob& job, const PartitionPlan& plan);

// Takes any job.
void radix_sort(Context& context, const SortJob& job);

bool select(Context& context, Engine& engine, const SelectJob& job);
void take_windows(Context& context, const SelectJob& job, const Span& sorted_positions);

void place_quantiles(Context& context, const QuantileJob& job);
void interpolate(Context& context, const QuantileJob& job);

// An unsigned OpenCL C type of 1, 2, 4, 8 or 16 bytes.
const char* type_of_size(int64_t bytes);

// The macros of key_order.cl, and with them those of payload.cl.
Defines key_defines(const KeyLines& keys);
Defines sort_defines(const SortJob& job);

// A seed for sampling that no input can be built against.
uint32_t fresh_seed();

// The same bytes in scratch.
Span duplicate(Context& context, const Span& span, int64_t elements, int64_t element_bytes);

// Kernels keep this much local memory for the scans and flags that their plans do not count.
int64_t local_overhead(const Tuning& tuning, int64_t threads);

// The most items that a group should hold: beyond 32 a thread they no longer fit in registers.
int64_t most_items(const Tuning& tuning);

}  // namespace scl::opencl
