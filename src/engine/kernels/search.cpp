// Launches kernels/search/binary_search.cl .
#include <algorithm>

#include "engine/kernels/primitives.h"

namespace scl::kernels {
namespace {

constexpr int64_t kNode = 1 << shared::LOG_NODE;

Program& search_program(Context& context, const KeyRows& keys) {
  const int64_t top =
      floor_pow2(std::min(context.tuning().search_top, context.local_bytes() / 2 / keys.key_bytes));
  return context.program("search/binary_search.cl", key_defines(context, keys).with("TOP", top),
                         std::min(context.tuning().search_threads, context.local_bytes() / 64));
}

}  // namespace

void KernelEngine::search(const SearchJob& job) {
  Queue& queue = context_.queue();
  Program& program = search_program(context_, job);
  const int64_t count = job.lines * job.queries_per_line;
  const shared::SearchParams search{
      job.order, job.length, job.queries_per_line, count, job.is_upper ? 1U : 0U, 0};
  // Building the tree reads a part of every node, which a search does a few times.
  if (job.lines > 1 || job.length < kNode || count < context_.tuning().search_tree_from ||
      count < job.length / (4 * kNode)) {
    context_.log().note("path: plain search");
    return queue.launch(program, "search_lines", ceil_div(count, program.threads),
                        job.positions.span, job.positions.format, job.keys, job.queries, search);
  }
  context_.log().note("path: tree search");
  const Storage tree = context_.pool().allocate(job.length / (kNode - 1) * job.key_bytes);
  queue.launch(program, "build_tree", ceil_div(job.length / kNode, program.threads), tree, job.keys,
               search);
  queue.launch(program, "search_tree",
               ceil_div(count, shared::QUERIES_PER_THREAD * program.threads), job.positions.span,
               job.positions.format, job.keys, job.queries, tree, search);
}

void KernelEngine::find_key_bounds(const BoundsJob& job) {
  Program& program = search_program(context_, job);
  context_.queue().launch(program, "find_key_bounds",
                          ceil_div(job.count, shared::BOUNDS_PER_THREAD * program.threads - 1),
                          job.lower.span, job.lower.format, job.upper.span, job.upper.format,
                          job.counts.span, job.counts.format, job.keys,
                          shared::SearchParams{job.order, job.length, job.count, job.count, 0, 0},
                          job.greatest_key());
}

void KernelEngine::prepare_key_bounds(const KeyRows& keys) { search_program(context_, keys); }

}  // namespace scl::kernels
