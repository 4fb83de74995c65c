#include "engine/host/quickselect.h"

#include "engine/host/bit_folds.h"
#include "engine/host/key_sort.h"

namespace scl::host {
namespace {

constexpr int64_t kShortestSplit = 96;
constexpr int64_t kLongestSplit = 1 << 16;

// Aims each cut a little beyond the wanted rank, on its longer side, so that the most is cut off.
template <class Word>
void select_word(Word* words, int64_t count, int64_t wanted, Word* spare) {
  const auto split = BitFolds::of(sizeof(Word)).split;
  const auto move_to_front = [&](Word cut) {
    auto* bytes = reinterpret_cast<std::byte*>(words);
    const int64_t lows = split(bytes, reinterpret_cast<std::byte*>(spare), bytes, count, cut);
    std::copy_n(spare, count - lows, words + lows);
    return lows;
  };
  // A sort ends the work on input that misleads every sample.
  for (int rounds = 24; count > kShortestSplit && rounds > 0; --rounds) {
    Word sample[64];
    const int64_t size = count > 1024 ? 64 : 9;
    for (int64_t i = 0; i < size; ++i) sample[i] = words[(2 * i + 1) * count / (2 * size)];
    sort_words(sample, size);
    const int64_t aim = wanted * size / count + (2 * wanted < count ? 1 : -1) * (size / 16 + 1);
    const Word pivot = sample[std::clamp<int64_t>(aim, 0, size - 1)];
    int64_t lows = move_to_front(pivot);
    if (lows == 0) {
      if (pivot == Word(~Word{0})) return;
      lows = move_to_front(Word(pivot + 1));
      if (wanted < lows) return;
    }
    if (wanted < lows) {
      count = lows;
    } else {
      words += lows, count -= lows, wanted -= lows;
    }
  }
  sort_words(words, count);
}

template <class Key, bool kFloat>
bool partition_line(Mapper& mapper, const SelectJob& job, KeyCodec<Key, kFloat> codec) {
  if constexpr (sizeof(Key) >= 4) {
    const Key* keys = mapper.map<Key>(job.keys);
    if constexpr (kFloat) {
      if (has_ambiguous(keys, job.length, codec)) return false;
    }
    Key* spare = mapper.scratch<Key>(job.length);
    Key* out = mapper.map<Key>(job.keys_out);
    encode_all(keys, out, job.length, codec);
    select_word(out, job.length, job.first, spare);
    decode_all(out, job.length, codec);
  }
  return sizeof(Key) >= 4;
}

}  // namespace

bool partition_by_quickselect(Context& context, const SelectJob& job) {
  if (job.lines > 1 || job.position_bytes > 0 || job.length <= 2 * kShortestSplit ||
      job.length > kLongestSplit)
    return false;
  Mapper mapper(context);
  bool is_done = false;
  with_codec(job.key_bytes, job.order,
             [&](auto codec) { is_done = partition_line(mapper, job, codec); });
  if (is_done) context.log().note("path: host quickselect");
  return is_done;
}

}  // namespace scl::host
