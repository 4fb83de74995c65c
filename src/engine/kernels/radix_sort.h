// Launches kernels/sort/radix_sort.cl, which takes any job.
#pragma once

#include "engine/kernels/primitives.h"
#include "shared/sort.h"

namespace scl::kernels {

// Making one gets all of its kernels and scratch.
class RadixSort {
 public:
  // What a trial shares with the sort that follows it.
  struct Trial {
    Storage state, spare_keys, spare_values;
  };

  RadixSort(Context& context, const SortJob& job, const Trial* trial = nullptr);

  void run() const;

  // The state of a trial begins with the count of the keys that it has left unsorted.
  static Indices count_left(const Storage& state) { return {{state}, sizeof(uint32_t)}; }

 private:
  Context& context_;
  SortJob job_;
  Program* program_;
  shared::RadixPass first_pass_;
  uint32_t passes_;
  Storage counts_, tile_counts_, varying_, state_, spare_keys_, spare_values_;
};

}  // namespace scl::kernels
