// The known-answer tests of copies, searches and the steps on indices.
#include <algorithm>

#include "core/copy_tiles.h"
#include "engine/checked/questions.h"

namespace scl::checked {
namespace {

// Each line is a permutation of its positions.
Integers reversed_lines(const Size& size) {
  Integers order;
  for (int64_t i = 0; i < size.elements(); ++i) order.push_back(size.length - 1 - i % size.length);
  return order;
}

Integers rising(Trial& trial, int64_t limit, int64_t count) {
  Integers integers = trial.many_below(limit, count);
  std::sort(integers.begin(), integers.end());
  return integers;
}

}  // namespace

// A copy that transposes has a program of its own.
void pose_copy(Trial& trial, const Array& to, const Array& from) {
  const Shape shape{3, {101, 37, 3}};
  const int bytes = to.type->bytes;
  const bool transposes = CopyTiles(to.layout, from.layout, 8).transposes != 0;
  const Layout source = transposes ? Layout{shape, 0, {shape.dims[1], 1, 4001}}
                                   : Layout{shape, 0, {2, 2 * shape.dims[0] + 1, 8001}};
  trial.engine().copy(
      trial.array(trial.answer(shape.elements(), bytes), *to.type, Layout::dense(shape)),
      trial.array(trial.bits(3 * shape.elements() * bytes), *to.type, source));
}

// There are as many queries as keys.
void pose_search(Trial& trial, const SearchJob& job) {
  const Size& size = trial.size();
  trial.engine().search({keys_like(trial, job, trial.rows(), true),
                         trial.keys(size.elements(), job.key_bytes, job.order), size.length,
                         job.is_upper,
                         trial.answer_indices(size.elements(), job.positions.format)});
}

void pose_key_bounds(Trial& trial, const BoundsJob& job) {
  constexpr int64_t kKeys = 100;
  const Span keys = trial.indices(rising(trial, kKeys, trial.size().length), job.key_bytes).span;
  trial.engine().find_key_bounds({{trial.rows(), job.order, job.key_bytes, keys},
                                  kKeys,
                                  trial.answer_indices(kKeys, 4),
                                  trial.answer_indices(kKeys, 4),
                                  trial.answer_indices(kKeys, 4)});
}

void pose_heads(Trial& trial, const HeadFlagJob& job) {
  const int64_t count = trial.size().length;
  const auto like = [&](const Column& column) {
    if (!is_given(column.keys)) return Column{};
    return Column{trial.indices(trial.many_below(2, count), column.bytes).span, column.bytes,
                  column.order};
  };
  const HeadFlagJob flagging{job.relation, count, count, like(job.keys), like(job.minor)};
  const HeadFlags flags = trial.engine().flag_heads(flagging);
  const int64_t total = trial.engine().count_heads(flags);
  trial.answer_with(total);
  if (total < 0 || total > count) return;
  trial.engine().compact(flags,
                         {count, trial.answer(count, 4), trial.bits(4 * count), 4, 1,
                          trial.answer_indices(count + 1, 4), true, trial.answer_indices(count, 4),
                          trial.answer_indices(count, 4), trial.answer_indices(1, 4)});
}

void pose_bad_index(Trial& trial, const IndexCheck& check) {
  constexpr int64_t kGreatest = 99;
  const int64_t count = trial.size().length;
  Integers indices = rising(trial, kGreatest + 1, count);
  for (const int64_t last : {kGreatest, kGreatest + 1}) {
    indices.back() = last;
    const IndexCheck like{trial.indices(indices, check.indices.format), count, kGreatest,
                          check.must_rise};
    trial.answer_with(trial.engine().find_bad_index(like).value_or(-1));
  }
}

void pose_gather(Trial& trial, const GatherJob& job) {
  const int64_t length = trial.size().length;
  trial.engine().gather({trial.answer(length, job.element_bytes),
                         trial.bits(length * job.element_bytes), job.element_bytes,
                         trial.indices(reversed_lines({length, 1}), 4), 1, length, length, 1,
                         job.is_per_element, job.scatters});
}

void pose_within(Trial& trial, const WithinJob& job) {
  const int64_t count = trial.size().length;
  trial.engine().bring_within({trial.answer_indices(count, job.out.format),
                               {trial.bits(count * std::abs(job.in.format)), job.in.format},
                               count,
                               job.length,
                               job.wraps});
}

void pose_combination(Trial& trial, const CombineJob& job) {
  const int64_t count = trial.size().length;
  trial.engine().combine_indices({trial.answer_indices(count, job.out.format),
                                  count,
                                  {trial.bits(4 * count), 4},
                                  {trial.bits(4 * count), 4},
                                  3});
}

void pose_packing(Trial& trial, const PackJob& job) {
  const int64_t count = trial.size().length;
  PackJob like{trial.answer_indices(count, job.words.format), {}, count, count};
  for (const Field& field : job.fields) {
    Field& own = like.fields.emplace_back(Field{{}, field.bits, {}, field.nulls_first});
    const Column& column = field.column;
    if (is_given(column.keys))
      own.column = {trial.keys(count, column.bytes, column.order), column.bytes, column.order};
    if (is_given(field.valid)) own.valid = trial.indices(trial.many_below(2, count), 1).span;
  }
  if (is_given(job.order)) like.order = trial.indices(reversed_lines({count, 1}), 4);
  like.checks = job.checks;
  trial.answer_with(trial.engine().pack(like) ? 1 : 0);
}

void pose_unpacking(Trial& trial, const UnpackJob& job) {
  const int64_t count = trial.size().length;
  trial.engine().unpack({trial.answer_indices(count, job.high.format),
                         trial.answer_indices(count, job.low.format),
                         {trial.bits(count * std::abs(job.words.format)), job.words.format},
                         job.low_bits,
                         count});
}

void pose_bits(Trial& trial) {
  const int64_t count = trial.size().length;
  trial.engine().unpack_bits({trial.answer(count, 1), trial.bits(count / 8 + 2), 3, count});
}

// Every run has three keys, but for the last.
void pose_ranks(Trial& trial, const RankJob& job) {
  const int64_t count = trial.size().length;
  Integers offsets;
  Integers runs;
  for (int64_t i = 0; i < count; ++i) {
    if (i % 3 == 0) offsets.push_back(i);
    runs.push_back(i / 3);
  }
  offsets.push_back(count);
  trial.engine().write_ranks({job.method, count, count,
                              trial.answer_indices(count, job.ranks.format),
                              trial.indices(reversed_lines({count, 1}), 4),
                              trial.indices(offsets, 4), trial.indices(runs, 4)});
}

}  // namespace scl::checked
