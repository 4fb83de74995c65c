// Launches kernels/reduce/run_sums.cl.
#include "engine/kernels/tile_numbers.h"

namespace scl::kernels {

bool KernelEngine::sum_runs(const HeadFlags& heads, const CompactJob& keys, const Reducing& job) {
  // Longer runs, on average, are summed sooner as segments.
  constexpr int64_t kLongestMeanRun = 4 * shared::TILE_FLAGS;
  constexpr int64_t kBesideNumbers = 6 << 10;
  constexpr int64_t kRegisters = 40;  // with which six groups fit one of NVIDIA's multiprocessors

  const int64_t length = heads.job.count;
  const int64_t staged = (shared::TILE_FLAGS + shared::TILE_WORDS) * number_bytes(context_, job);
  if (!adds_on_chip(context_, job) || job.in_type->id == SCL_F64 ||
      length > keys.room * kLongestMeanRun || staged + kBesideNumbers > context_.local_bytes() ||
      context_.tuning().largest_group < shared::TILE_WORDS) {
    return false;
  }
  Program& program =
      context_.program("reduce/run_sums.cl",
                       number_defines(context_, job, shared::WORD_FLAGS)
                           .with("Head", type_of_size(heads.job.keys.bytes)),
                       shared::TILE_WORDS, number_bytes(context_, job) == 4 ? kRegisters : 0);
  if (program.threads != shared::TILE_WORDS) return false;
  context_.log().note("path: sums of runs");
  const int64_t tiles = ceil_div(length, shared::TILE_FLAGS);
  const Storage ends = context_.pool().allocate(2 * kTotalBytes * tiles);
  const shared::ReduceParams parameters = parameters_of(job);
  context_.queue().launch(program, "sum_within_tiles", tiles, job.out, keys.to, keys.from, ends,
                          job.in, heads.bitmap, heads.earlier, parameters, length);
  context_.queue().launch(program, "sum_across_tiles",
                          ceil_div(tiles * shared::RUN_SUM_BLOCK, program.threads), job.out, ends,
                          heads.earlier, parameters, uint32_t(tiles));
  return true;
}

}  // namespace scl::kernels
