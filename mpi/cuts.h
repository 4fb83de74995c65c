// Finds positions of the global stable sort in each rank's sorted keys, and moves the parts between
// them. Equal keys count in rank order, so every position is found exactly, on any data.
#pragma once

#include "arrays.h"
#include "core/key_search.h"
#include "ranks.h"

namespace scl::mpi {

struct Cut {
  int64_t position;  // how many of this rank's keys come before the target
  bool owns;         // whether the key at `position` is the target itself

  // The keys that equal the target: their ordered bits, and where they lie on this rank and
  // overall.
  uint64_t ordered;
  Part ties, all_ties;
};

// The order of a call that the core has accepted.
inline KeyReader reader_for(const DType& type, scl_order order, scl_flags flags) {
  return {key_order(type, order == SCL_DESCENDING, (flags & SCL_NAN_LAST) != 0), type};
}

// Each target is from 0 to `total`, the number of keys on all ranks.
std::vector<Cut> find_cuts(Ranks& ranks, const HostLine& sorted, const KeyReader& reader,
                           int64_t total, const std::vector<int64_t>& targets);

// Where the shares of the second rank and those after it start.
std::vector<int64_t> even_starts(int64_t total, int ranks);

// A part for each rank, from a cut for each but the first.
std::vector<Part> parts_between(const std::vector<Cut>& cuts, int64_t length);

// Sends each rank its part of every column, and replaces the columns by what arrives, in rank
// order. Returns whether that is in order already, as it came from one rank at most.
bool redistribute(Ranks& ranks, const Workplace& place, std::vector<HostLine>& columns,
                  const std::vector<Part>& parts);

}  // namespace scl::mpi
