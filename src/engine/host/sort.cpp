// The host's sort. A line becomes unsigned words whose order is the result's, with each key's
// position in the low half where a payload must follow, so any unstable sort of them will do.
#include <algorithm>

#include "engine/host/integers.h"
#include "engine/host/shared_sort.h"
#include "engine/host/word_formats.h"

namespace scl::host {
namespace {

template <class Key, bool kFloat, class Format>
class LineSorter {
  using Word = typename Format::Word;
  using Codec = KeyCodec<Key, kFloat>;

 public:
  LineSorter(Context& context, const SortJob& job)
      : job_(job),
        codec_(job.order),
        shared_from_(thread_count() > 1 ? context.tuning().host_shared_line : INT64_MAX),
        log_(context.log()),
        mapper_(context),
        keys_(mapper_.map<Key>(job.keys)),
        keys_out_(mapper_.map<Key>(job.keys_out)),
        values_(mapper_.map(job.values, job.value_bytes)),
        values_out_(mapper_.map(job.values_out, job.value_bytes)) {}

  void sort_lines() {
    const bool shares = job_.length >= shared_from_ && job_.lines < 4 * thread_count();
    log_.note("path: host, ", shares ? "all threads to a line" : "a thread to a line");
    const int64_t workers = shares ? 1 : workers_for(job_);
    Word* words = mapper_.scratch<Word>(workers * job_.length);
    save_values();
    deal_lines(job_.lines, workers, [&](int64_t line, int64_t worker) {
      sort_line(words + worker * job_.length, line * job_.length, job_.length, shares);
    });
  }

  // A task takes the segments that start in its stretch of the keys. Those that are too long for
  // one thread come afterwards.
  void sort_segments(const Indices& offset_array, int64_t segments) {
    log_.note("path: host, segments");
    const Integers offsets(mapper_, offset_array);
    const auto offset = [&](int64_t s) { return int64_t(offsets[s]); };
    const int64_t tasks = ceil_div(job_.length, kGrain);
    const int64_t longest = std::max(shared_from_ - 1, job_.length / (4 * thread_count()));
    std::vector<std::vector<int64_t>> deferred(static_cast<size_t>(tasks));
    Word* words = mapper_.scratch<Word>(job_.length);
    save_values();
    copy_unsorted({0, offset(0)});
    copy_unsorted({offset(segments), job_.length});
    parallel_for(tasks, [&](int64_t task) {
      int64_t s = 0;
      for (int64_t step = floor_pow2(segments); step > 0; step /= 2) {
        if (s + step <= segments && offset(s + step - 1) < task * kGrain) s += step;
      }
      for (; s < segments && offset(s) < (task + 1) * kGrain; ++s) {
        const int64_t length = offset(s + 1) - offset(s);
        if (length > longest) {
          deferred[task].push_back(s);
        } else if (length > 0) {
          sort_line(words + offset(s), offset(s), length, false);
        }
      }
    });
    for (const std::vector<int64_t>& list : deferred) {
      for (const int64_t s : list) sort_line(words, offset(s), offset(s + 1) - offset(s), true);
    }
  }

 private:
  struct Range {
    int64_t begin = 0, end = 0;
  };

  void save_values() {
    if (job_.payload != Payload::kValues || values_ != values_out_) return;
    const int64_t bytes = job_.elements() * job_.value_bytes;
    std::byte* saved = mapper_.scratch<std::byte>(bytes);
    parallel_memcpy(saved, values_, bytes);
    values_ = saved;
  }

  void copy_unsorted(Range part) const {
    const int64_t count = part.end - part.begin;
    if (keys_ != keys_out_) {
      parallel_memcpy(keys_out_ + part.begin, keys_ + part.begin, count * job_.key_bytes);
    }
    const int64_t at = part.begin * job_.value_bytes;
    parallel_memcpy(values_out_ + at, values_ + at, count * job_.value_bytes);
  }

  void sort_line(Word* words, int64_t start, int64_t length, bool shares) const {
    const Key* keys = keys_ + start;
    const auto word_at = [codec = codec_, keys](int64_t i) {
      return Format::pack(codec.encode(keys[i]), i);
    };
    if (shares) {
      sort_on_all_threads(words, length, word_at);
    } else {
      for (int64_t i = 0; i < length; ++i) words[i] = word_at(i);
      sort_words(words, length);
    }

    Range zeros;
    Range nans;
    if constexpr (kFloat) {
      zeros = run_of(words, length, Codec::kZeroCode);
      nans = run_of(words, length, codec_.nan_code());
      restore_ambiguous(words, keys, zeros, nans);
    }
    const auto emit = [&](int64_t begin, int64_t end) {
      emit_keys(words, keys_out_ + start, {begin, end}, {zeros, nans});
      emit_payload(words, start, {begin, end});
    };
    shares ? parallel_ranges(length, kGrain, emit) : emit(0, length);
  }

  Range run_of(const Word* words, int64_t length, Key code) const {
    const Word* end = words + length;
    const Word* first =
        std::partition_point(words, end, [&](Word word) { return Format::code(word) < code; });
    const Word* last =
        std::partition_point(first, end, [&](Word word) { return Format::code(word) == code; });
    return {first - words, last - words};
  }

  // Replaces the codes of zeros and NaNs by the keys themselves, in input order, while the input
  // is still whole.
  void restore_ambiguous(Word* words, const Key* keys, Range zeros, Range nans) const {
    const Codec codec = codec_;
    for (int64_t i = 0; zeros.begin < zeros.end || nans.begin < nans.end; ++i) {
      const Key code = codec.encode(keys[i]);
      if (code == Codec::kZeroCode) words[zeros.begin++] = Format::pack(keys[i], i);
      if (code == codec.nan_code()) words[nans.begin++] = Format::pack(keys[i], i);
    }
  }

  void emit_keys(const Word* words, Key* out, Range part,
                 std::initializer_list<Range> restored) const {
    const Codec codec = codec_;
    for (int64_t i = part.begin; i < part.end; ++i) out[i] = codec.decode(Format::code(words[i]));
    for (const Range& run : restored) {
      const int64_t end = std::min(part.end, run.end);
      for (int64_t i = std::max(part.begin, run.begin); i < end; ++i) {
        out[i] = Format::code(words[i]);
      }
    }
  }

  void emit_payload(const Word* words, int64_t start, Range part) const {
    if constexpr (!std::is_same_v<Format, BareCode<Key>>) {
      if (job_.payload == Payload::kValues) {
        with_element(job_.value_bytes, [&](auto element) {
          const auto* values = reinterpret_cast<const decltype(element)*>(values_) + start;
          emit_each(words, start, part, [values](int64_t position) { return values[position]; });
        });
      } else if (job_.value_bytes == 4) {
        emit_each(words, start, part, [](int64_t position) { return uint32_t(position); });
      } else {
        emit_each(words, start, part, [](int64_t position) { return position; });
      }
    }
  }

  template <class ValueAt>
  void emit_each(const Word* words, int64_t start, Range part, const ValueAt& value_at) const {
    auto* out = reinterpret_cast<decltype(value_at(0))*>(values_out_) + start;
    for (int64_t i = part.begin; i < part.end; ++i) out[i] = value_at(Format::position(words[i]));
  }

  const SortJob& job_;
  const Codec codec_;
  const int64_t shared_from_;
  Log& log_;
  Mapper mapper_;
  const Key* keys_;
  Key* keys_out_;
  const std::byte* values_;
  std::byte* values_out_;
};

template <class Key, bool kFloat, class Use>
void with_sorter(Context& context, const SortJob& job, const KeyCodec<Key, kFloat>& /*codec*/,
                 const Use& use) {
  if (job.payload == Payload::kNone)
    return use(LineSorter<Key, kFloat, BareCode<Key>>(context, job));
  with_pair_format<Key>(context.tuning(), job, [&](auto format) {
    use(LineSorter<Key, kFloat, decltype(format)>(context, job));
  });
}

}  // namespace

void HostEngine::sort(const SortJob& job) {
  with_codec(job.key_bytes, job.order, [&](const auto& codec) {
    with_sorter(context_, job, codec, [](auto sorter) { sorter.sort_lines(); });
  });
}

bool HostEngine::sort_segments(const SegmentSortJob& job) {
  if (find_bad_index({job.offsets, job.segments + 1, job.length, true})) return job.is_trusted;
  with_codec(job.key_bytes, job.order, [&](const auto& codec) {
    with_sorter(context_, job, codec,
                [&](auto sorter) { sorter.sort_segments(job.offsets, job.segments); });
  });
  return true;
}

}  // namespace scl::host
