// Launches kernels/move/transform.cl and kernels/move/gather.cl.
#include <algorithm>

#include "engine/kernels/primitives.h"
#include "shared/move.h"

namespace scl::kernels {
namespace {

shared::PackedField packed(const Field& field) {
  return {format_of(field.column), field.greatest, uint32_t(field.bits),
          field.nulls_first ? 1U : 0U};
}

Program& transform_program(Context& context) {
  return context.program("move/transform.cl", Defines(), kPlainThreads);
}

// A slice of adjacent elements moves in the widest units that its size and place allow.
void launch_gather(Context& context, const GatherJob& job, const Storage& is_beyond) {
  const int unit = gather_unit(context, job);
  const int64_t inner = job.inner * job.element_bytes / unit;
  Program& program = context.program("move/gather.cl",
                                     Defines().with("Element", type_of_size(unit)), kPlainThreads);
  const shared::GatherParams gathering{inner,
                                       job.picks,
                                       job.length,
                                       inner * job.picks * job.outer,
                                       job.is_per_element ? 1U : 0U,
                                       job.scatters ? 1U : 0U};
  context.queue().launch(program, "gather", element_groups(program, gathering.count),
                         in_units(job.to, job.element_bytes, unit),
                         in_units(job.from, job.element_bytes, unit), job.indices.span,
                         job.indices.format, gathering, is_beyond);
}

}  // namespace

std::optional<int64_t> KernelEngine::find_bad_index(const IndexCheck& check) {
  Program& program = transform_program(context_);
  const int64_t groups = std::min(element_groups(program, check.count), groups_to_fill(context_));
  const Storage found = context_.pool().allocate_for<int64_t>(groups);
  context_.queue().launch(program, "find_bad_index", groups, found, check.indices.span,
                          check.indices.format, check.count, check.greatest,
                          uint32_t(check.must_rise));
  const std::vector<int64_t> firsts = read_back<int64_t>(context_, found, groups);
  const int64_t first = *std::min_element(firsts.begin(), firsts.end());
  return first == INT64_MAX ? std::nullopt : std::optional(first);
}

void KernelEngine::gather(const GatherJob& job) { launch_gather(context_, job, nullptr); }

bool KernelEngine::gather_and_check(const GatherJob& job, int64_t /*count*/) {
  const Storage is_beyond = context_.pool().allocate_for<uint32_t>(1);
  context_.queue().zero(is_beyond);
  launch_gather(context_, job, is_beyond);
  return read_back<uint32_t>(context_, is_beyond, 1)[0] == 0;
}

void KernelEngine::bring_within(const WithinJob& job) {
  Program& program = transform_program(context_);
  context_.queue().launch(program, "bring_within", element_groups(program, job.count), job.out.span,
                          job.out.format, job.in.span, job.in.format, job.count, job.length,
                          uint32_t(job.wraps));
}

void KernelEngine::combine_indices(const CombineJob& job) {
  Program& program = transform_program(context_);
  context_.queue().launch(program, "combine_indices", element_groups(program, job.count),
                          job.out.span, job.out.format, job.plus.span, job.plus.format,
                          job.minus.span, job.minus.format, job.count, job.step);
}

bool KernelEngine::pack(const PackJob& job) {
  Program& program = transform_program(context_);
  const Storage is_beyond = job.checks ? context_.pool().allocate_for<uint32_t>(1) : nullptr;
  if (job.checks) context_.queue().zero(is_beyond);
  for (size_t f = 0; f < job.fields.size(); f += 2) {
    const Field& high = job.fields[f];
    const Field low = f + 1 < job.fields.size() ? job.fields[f + 1] : Field{};
    context_.queue().launch(program, "pack_fields", element_groups(program, job.count),
                            job.words.span, job.words.format, high.column.keys, high.valid,
                            packed(high), low.column.keys, low.valid, packed(low), job.order.span,
                            job.order.format, job.length, job.count, uint32_t(f > 0), is_beyond);
  }
  return !job.checks || read_back<uint32_t>(context_, is_beyond, 1)[0] == 0;
}

void KernelEngine::unpack(const UnpackJob& job) {
  Program& program = transform_program(context_);
  context_.queue().launch(program, "unpack_fields", element_groups(program, job.count),
                          job.high.span, job.high.format, job.low.span, job.low.format,
                          job.words.span, job.words.format, uint32_t(job.low_bits), job.count);
}

}  // namespace scl::kernels
