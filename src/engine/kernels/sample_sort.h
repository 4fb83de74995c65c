// Launches kernels/sort/sample_sort/.
#pragma once

#include "engine/kernels/sample_sort_programs.h"

namespace scl::kernels {

// Making one gets all of its kernels and scratch.
class SampleSort {
 public:
  // It shares the largest scratch with `sibling`, a sort of other segments of the same job.
  SampleSort(Context& context, const SortJob& job, SampleSortPlan plan,
             const SampleSort* sibling = nullptr, const PackedPairSortJob* pair = nullptr);

  void run() const;

  // Room for all the keys and all the values, which is free until it runs.
  const Storage& spare_keys() const { return spare_.keys.storage; }
  const Storage& spare_values() const { return spare_.values.storage; }

  // Says whether a part of a packed pair was above its greatest. It waits.
  bool was_refused() const;

 private:
  struct Buffers {
    Span keys, values;
    Span lows{};
  };

  Buffers written_by(size_t level) const;
  void plan_lines() const;
  void collect_aside() const;

  // Launches a kernel whose last parameters are its outputs and its inputs.
  template <class... Arguments>
  void move(Program& program, const char* name, int64_t groups, const Buffers& to,
            const Buffers& from, const Arguments&... arguments) const;

  Context& context_;
  const SortJob job_;
  SampleSortPlan plan_;
  SampleSortPrograms programs_;
  Storage work_;
  Buffers in_, out_, spare_;
  Buffers room_;  // the outputs, unless those are packed pairs
};

}  // namespace scl::kernels
