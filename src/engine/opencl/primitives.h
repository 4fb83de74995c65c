// The paths of the OpenCL engine, and what they share.
#pragma once

#include "engine/engine.h"
#include "engine/opencl/partition_plan.h"

namespace scl::opencl {

void copy(Context& context, const Array& to, const Array& from);

bool suits_bitonic_sort(Context& context, const SortJob& job);
void bitonic_sort(Context& context, const SortJob& job);

void partition_sort(Context& context, const SortJob& job, const PartitionPlan& plan);

// Takes any job.
void radix_sort(Context& context, const SortJob& job);

// An unsigned OpenCL C type of 1, 2, 4, 8 or 16 bytes.
const char* type_of_size(int64_t bytes);

// The macros of key_order.cl and payload.cl.
Defines sort_defines(const SortJob& job);

// The same bytes in scratch.
Span duplicate(Context& context, const Span& span, int64_t elements, int64_t element_bytes);

// Kernels keep this much local memory for the scans and flags that their plans do not count.
int64_t local_overhead(const Tuning& tuning, int64_t threads);

// The most items that a group should hold: beyond 32 a thread they no longer fit in registers.
int64_t most_items(const Tuning& tuning);

}  // namespace scl::opencl
