// The known-answer tests of selections, quantiles and sampling.
#include <algorithm>
#include <numeric>

#include "engine/checked/questions.h"

namespace scl::checked {
namespace {

SelectJob selection_like(Trial& trial, const SelectJob& job, bool are_sorted) {
  SelectJob like{keys_like(trial, job, trial.rows(), are_sorted), job.windows};
  like.count = std::min(job.count, like.length);
  const int64_t places = like.length - like.count + 1;
  like.first = job.first == 0 ? 0 : std::min(job.first, places / 2);
  if (is_given(job.firsts))
    like.firsts = trial.indices(trial.many_below(places, like.tasks()), 8).span;
  like.propagates_nan = job.propagates_nan;
  like.sorted = job.sorted;
  like.position_bytes = job.position_bytes;
  // With a NaN in every line, there would be nothing to find.
  if (job.propagates_nan && !are_sorted) {
    like.keys =
        trial.indices(trial.many_below(int64_t(job.order.infinity), like.elements()), job.key_bytes)
            .span;
  }
  const int64_t unordered = job.sorted ? 1 : like.count;
  like.keys_out = trial.answer(like.tasks() * like.count, job.key_bytes, unordered);
  if (job.position_bytes != 0) {
    like.positions_out = trial.answer(like.tasks() * like.count, job.position_bytes, unordered);
  }
  return like;
}

// It has long segments, and no `found` yet.
SegmentSelectJob segment_selection_like(Trial& trial, const SegmentSelectJob& job) {
  const Rows rows = uneven_rows(trial, {trial.size().length, 1}, job.offsets.format);
  const Column keys{trial.keys(rows.length, job.keys.bytes, job.keys.order), job.keys.bytes,
                    job.keys.order};
  SegmentSelectJob like{keys,          rows.length, rows.bounds,
                        rows.segments, job.windows, std::min(job.count, rows.length)};
  if (!job.is_prefix()) {
    const Integers offsets = uneven_offsets(rows.length);
    Integers firsts;
    for (int64_t task = 0; task < like.segments * like.windows; ++task) {
      const int64_t segment = task / like.windows;
      firsts.push_back(trial.below(offsets[segment + 1] - offsets[segment] + 1) - 1);
    }
    like.firsts = trial.indices(firsts, 8).span;
  }
  like.values = keys.keys;
  like.values_out = trial.answer(like.slots(), keys.bytes);
  like.positions_out = trial.answer_indices(like.slots(), -8);
  return like;
}

}  // namespace

void pose_selection(Trial& trial, const SelectJob& job) {
  select_or_sort(trial.context(), trial.engine(), selection_like(trial, job, false), false);
}

void pose_ragged_selection(Trial& trial, const RaggedSelectJob& job) {
  RaggedSelectJob like{selection_like(trial, job, false)};
  like.starts = trial.indices(trial.many_below(like.length / 4 + 1, like.lines), 8);
  like.lengths = trial.indices(trial.many_below(2 * like.length, like.lines), 8);
  trial.engine().select_ragged(like);
}

void pose_windows(Trial& trial, const SelectJob& job) {
  const SelectJob like = selection_like(trial, job, true);
  trial.engine().take_windows(like, trial.bits(like.elements() * like.position_bytes));
}

// An engine that declines leaves the work to a sort, which here is of the positions.
void pose_segment_selection(Trial& trial, const SegmentSelectJob& job) {
  SegmentSelectJob like = segment_selection_like(trial, job);
  like.found = trial.indices(Integers(size_t(like.slots()), 0), job.found.format);
  if (!trial.engine().select_segments(like)) {
    Integers positions(size_t(like.length), 0);
    std::iota(positions.begin(), positions.end(), 0);
    like.found = trial.indices(positions, 8);
    like.has_found_all = true;
    const Rows rows = Rows{like.length, 1}.cut_by(Rows::Cut::kOffsets, like.offsets, like.segments);
    trial.engine().sort_segments({{rows, like.keys.order, like.keys.bytes, like.keys.keys},
                                  {trial.context().pool().allocate(like.length * like.keys.bytes)},
                                  Payload::kValues,
                                  8,
                                  like.found.span,
                                  like.found.span},
                                 false);
  }
  trial.engine().take_segment_windows(like);
}

void pose_segment_windows(Trial& trial, const SegmentSelectJob& job) {
  SegmentSelectJob like = segment_selection_like(trial, job);
  like.has_found_all = true;
  like.found = trial.indices(trial.many_below(like.length, like.length), 8);
  trial.engine().take_segment_windows(like);
}

// One program has both steps.
void pose_quantiles(Trial& trial, const QuantileJob& job) {
  const Rows rows = job.is_ragged()
                        ? uneven_rows(trial, {trial.size().length, 1}, job.bounds.format)
                        : trial.rows();
  QuantileJob like{
      keys_like(trial, job, rows), {0, 0.3, 0.5, 1}, job.method, job.skips_nan, job.count};
  like.firsts = trial.answer(like.tasks(), 8);
  like.fractions = trial.answer_numbers(like.tasks(), dtype(SCL_F64));
  like.out_bytes = job.out_bytes;
  trial.engine().place_quantiles(like);
  if (job.out_bytes < 4) return;  // the method does not interpolate

  like.windows = trial.keys(like.tasks() * like.count, job.key_bytes, job.order, like.count);
  like.out = trial.answer(like.tasks(), job.out_bytes);
  trial.engine().interpolate(like);
}

void pose_sampling(Trial& trial, const SamplingJob& job) {
  const Size& size = trial.size();
  const auto eighths = [&](int64_t count, int64_t limit, scl_dtype type) {
    std::vector<float> numbers;
    for (const int64_t whole : trial.many_below(limit, count))
      numbers.push_back(float(whole + 1) / 8);
    return trial.numbers(numbers, dtype(type));
  };
  const scl_dtype type = job.key_bytes == 4 ? SCL_F32 : job.is_f16 ? SCL_F16 : SCL_BF16;
  SamplingJob like{{trial.rows(), job.order, job.key_bytes, eighths(size.elements(), 100, type)},
                   job.is_f16,
                   job.scalars};
  if (is_given(job.temperatures)) like.temperatures = eighths(size.lines, 16, SCL_F32);
  if (is_given(job.top_ps)) like.top_ps = eighths(size.lines, 8, SCL_F32);
  if (is_given(job.min_ps)) like.min_ps = eighths(size.lines, 2, SCL_F32);
  if (is_given(job.top_ks)) {
    Integers top_ks = trial.many_below(100, size.lines);
    top_ks.back() = 0;
    like.top_ks = trial.indices(top_ks, job.top_ks.format);
  }
  if (job.draws()) {
    like.tokens = trial.answer_indices(size.lines, 8);
    like.logprobs = trial.answer_numbers(size.lines, dtype(SCL_F32));
  } else {
    like.filtered = trial.answer(size.elements(), job.key_bytes);
  }
  trial.engine().sample(like);
}

}  // namespace scl::checked
