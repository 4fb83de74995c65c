// What the programs that include kernels/reduce/tile_numbers.cl are given.
#pragma once

#include "engine/kernels/primitives.h"
#include "engine/kernels/reduce_params.h"

namespace scl::kernels {

constexpr int64_t kTotalBytes = 8;

// Whether they can add the job's type, for which floats need f64.
bool adds_on_chip(const Context& context, const Reducing& job);

// The size of a Number, and the macros for so many of them to a thread.
int64_t number_bytes(const Context& context, const Reducing& job);
Defines number_defines(const Context& context, const Reducing& job, int64_t items);

}  // namespace scl::kernels
