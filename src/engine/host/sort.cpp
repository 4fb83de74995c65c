// The host's sort. A line becomes unsigned words whose order is the result's, with each key's
// position in the low half where a payload must follow, so any unstable sort of them will do.
#include <algorithm>

#include "core/parallel.h"
#include "engine/host/primitives.h"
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
        shares_lines_(job.length >= context.tuning().host_shared_line && thread_count() > 1 &&
                      job.lines < 4 * thread_count()),
        mapper_(context),
        keys_(mapper_.map<Key>(job.keys)),
        keys_out_(mapper_.map<Key>(job.keys_out)),
        values_(mapper_.map(job.values, job.value_bytes)),
        values_out_(mapper_.map(job.values_out, job.value_bytes)) {
    context.log().note("path: host, ",
                       shares_lines_ ? "all threads to a line" : "a thread to a line");
  }

  void run() {
    const int64_t workers =
        shares_lines_ ? 1
                      : std::min({thread_count(), job_.lines, ceil_div(job_.elements(), kGrain)});
    Word* words = mapper_.scratch<Word>(workers * job_.length);
    if (job_.payload == Payload::kValues && values_ == values_out_) {
      const int64_t bytes = job_.elements() * job_.value_bytes;
      std::byte* saved = mapper_.scratch<std::byte>(bytes);
      parallel_memcpy(saved, values_, bytes);
      values_ = saved;
    }
    parallel_for(workers, [&](int64_t worker) {
      const int64_t end = job_.lines * (worker + 1) / workers;
      for (int64_t line = job_.lines * worker / workers; line < end; ++line) {
        sort_line(words + worker * job_.length, line * job_.length);
      }
    });
  }

 private:
  struct Range {
    int64_t begin = 0, end = 0;
  };

  void sort_line(Word* words, int64_t start) const {
    const Key* keys = keys_ + start;
    const int64_t length = job_.length;
    const auto word_at = [codec = codec_, keys](int64_t i) {
      return Format::pack(codec.encode(keys[i]), i);
    };
    if (shares_lines_) {
      sort_on_all_threads(words, length, word_at);
    } else {
      for (int64_t i = 0; i < length; ++i) words[i] = word_at(i);
      sort_words(words, length);
    }

    Range zeros;
    Range nans;
    if constexpr (kFloat) {
      zeros = run_of(words, Codec::kZeroCode);
      nans = run_of(words, codec_.nan_code());
      restore_ambiguous(words, keys, zeros, nans);
    }
    const auto emit = [&](int64_t begin, int64_t end) {
      emit_keys(words, keys_out_ + start, {begin, end}, {zeros, nans});
      emit_payload(words, start, {begin, end});
    };
    shares_lines_ ? parallel_ranges(length, kGrain, emit) : emit(0, length);
  }

  Range run_of(const Word* words, Key code) const {
    const Word* end = words + job_.length;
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
  const bool shares_lines_;
  Mapper mapper_;
  const Key* keys_;
  Key* keys_out_;
  const std::byte* values_;
  std::byte* values_out_;
};

template <class Key, bool kFloat>
void sort_keys(Context& context, const SortJob& job, const KeyCodec<Key, kFloat>& /*codec*/) {
  if (job.payload == Payload::kNone) {
    return LineSorter<Key, kFloat, BareCode<Key>>(context, job).run();
  }
  with_pair_format<Key>(context.tuning(), job, [&](auto format) {
    LineSorter<Key, kFloat, decltype(format)>(context, job).run();
  });
}

}  // namespace

void sort(Context& context, const SortJob& job) {
  with_codec(job.key_bytes, job.order, [&](const auto& codec) { sort_keys(context, job, codec); });
}

}  // namespace scl::host
