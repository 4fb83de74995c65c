// Launches kernels/search.cl and kernels/marks.cl.
#include <algorithm>

#include "engine/opencl/primitives.h"

namespace scl::opencl {
namespace {

// LOG_NODE, ITEMS and BOUND_ITEMS in search.cl, and ITEMS in marks.cl.
constexpr int64_t kNode = 16, kQueriesPerThread = 8, kBoundsPerThread = 4, kMarksPerThread = 8;

struct Search {
  KeyOrder order;
  int64_t length, queries, count;
  uint32_t is_upper;
};

struct Marking {
  Coding coding, minor_coding;
  int64_t count, length, chunk, relation;
};

Program& search_program(Context& context, const KeyLines& keys) {
  Queue& queue = context.queue();
  const int64_t top =
      floor_pow2(std::min(context.tuning().search_top, queue.local_bytes() / 2 / keys.key_bytes));
  return queue.program("search.cl", key_defines(context, keys).with("TOP", top),
                       std::min(context.tuning().search_threads, queue.local_bytes() / 64));
}

Program& marks_program(Context& context) {
  return context.queue().program("marks.cl", Defines(), kPlainThreads);
}

Marking marking_of(const MarkJob& job, int64_t chunk) {
  return {Coding(job.keys), Coding(job.minor), job.count, job.length, chunk, int64_t(job.relation)};
}

}  // namespace

void KernelEngine::search(const SearchJob& job) {
  Queue& queue = context_.queue();
  Program& program = search_program(context_, job);
  const int64_t count = job.lines * job.queries_per_line;
  const Search search{job.order, job.length, job.queries_per_line, count, job.is_upper ? 1U : 0U};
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
  queue.launch(program, "search_tree", ceil_div(count, kQueriesPerThread * program.threads),
               job.positions.span, job.positions.format, job.keys, job.queries, tree, search);
}

void KernelEngine::find_key_bounds(const BoundsJob& job) {
  Program& program = search_program(context_, job);
  context_.queue().launch(
      program, "find_key_bounds", ceil_div(job.count, kBoundsPerThread * program.threads - 1),
      job.lower.span, job.lower.format, job.upper.span, job.upper.format, job.counts.span,
      job.counts.format, job.keys, Search{job.order, job.length, job.count, job.count, 0},
      job.greatest_key());
}

void KernelEngine::prepare_key_bounds(const KeyLines& keys) { search_program(context_, keys); }

MarkCounts KernelEngine::count_marks(const MarkJob& job) {
  Program& program = marks_program(context_);
  const int64_t share = std::min<int64_t>(ceil_div(job.count, groups_to_fill(context_)), 1 << 30);
  const int64_t chunk = round_up(share, kMarksPerThread * program.threads);
  const int64_t groups = ceil_div(job.count, chunk);
  const Storage counts = context_.pool().allocate(groups * 8);
  context_.queue().launch(program, "count_marks", groups, counts, job.keys.keys, job.minor.keys,
                          marking_of(job, chunk));
  return MarkCounts::from_chunks(chunk, read_back<int64_t>(context_, counts, groups));
}

void KernelEngine::list_marks(const MarkJob& job, const MarkCounts& counts,
                              const Indices& positions, const Indices& runs) {
  const auto groups = int64_t(counts.earlier.size());
  const Storage earlier = context_.pool().allocate(groups * 8);
  context_.memory().write(earlier->block, 0, counts.earlier.data(), groups * 8);
  context_.queue().launch(marks_program(context_), "list_marks", groups, positions.span,
                          positions.format, runs.span, runs.format, earlier, job.keys.keys,
                          job.minor.keys, marking_of(job, counts.chunk));
}

}  // namespace scl::opencl
