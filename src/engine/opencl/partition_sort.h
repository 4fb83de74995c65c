// Launches kernels/partition/.
#pragma once

#include "engine/opencl/partition_programs.h"

namespace scl::opencl {

// Making one gets all of its kernels and scratch.
class PartitionSort {
 public:
  // It shares the largest scratch with `sibling`, a sort of other segments of the same job.
  PartitionSort(Context& context, const SortJob& job, PartitionPlan plan,
                const PartitionSort* sibling = nullptr, const HalvesSortJob* halves = nullptr);

  void run() const;

  // Whether a half was above its greatest. Waits.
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
  const SortJob& job_;
  PartitionPlan plan_;
  PartitionPrograms programs_;
  Storage work_;
  Buffers in_, out_, spare_;
  Buffers room_;  // the outputs, unless those have halves
};

}  // namespace scl::opencl
