#include "engine/host/quickselect.h"

#include <cmath>

#include "engine/host/key_sort.h"

namespace scl::host {
namespace {

constexpr int64_t kShortestSplit = 96;
constexpr int64_t kLongestShared = 1 << 17;  // beyond which more threads win

// Aims a little beyond the wanted rank, on its longer side, so that the most is cut off.
template <class Word, class Encode>
Word choose_pivot(const Word* words, int64_t count, int64_t wanted, const Encode& encode) {
  Word sample[1024];
  const int64_t size = count > 1 << 16 ? 1024 : count > 1024 ? 64 : 9;
  const int64_t step = count / size;
  for (int64_t i = 0; i < size; ++i) sample[i] = encode(words[i * step + step / 2]);
  sort_words(sample, size);
  const auto margin = int64_t(std::sqrt(double(size)) / 2);
  const int64_t aim = wanted * size / count + (2 * wanted < count ? margin : -margin);
  return sample[std::clamp<int64_t>(aim, 0, size - 1)];
}

// Orders the words as they are after an XOR with `flip`.
template <class Word>
void select_word(Word* words, int64_t count, int64_t wanted, Word flip) {
  const auto flipped = [flip](Word word) { return Word(word ^ flip); };
  // A sort ends the work on input that misleads every sample.
  for (int rounds = 32; count > kShortestSplit && rounds > 0; --rounds) {
    const Word pivot = choose_pivot(words, count, wanted, flipped);
    int64_t lows = move_to_front(words, count, pivot, flip);
    if (lows == 0) {
      if (pivot == Word(~Word{0})) return;
      lows = move_to_front(words, count, Word(pivot + 1), flip);
      if (wanted < lows) return;
    }
    if (wanted < lows) {
      count = lows;
    } else {
      words += lows, count -= lows, wanted -= lows;
    }
  }
  std::transform(words, words + count, words, flipped);
  sort_words(words, count);
  std::transform(words, words + count, words, flipped);
}

// The first split is made on the way to the output. Only floats are encoded.
template <class Key, bool kFloat>
bool partition_line(Mapper& mapper, const SelectJob& job, KeyCodec<Key, kFloat> codec) {
  if constexpr (sizeof(Key) >= 4) {
    const Key* keys = mapper.map<Key>(job.keys);
    Key* out = mapper.map<Key>(job.keys_out);
    if constexpr (kFloat) {
      if (has_ambiguous(keys, job.length, codec)) return false;
    }
    const Key flip = kFloat ? 0 : codec.encode(0);
    const auto encode = [codec](Key key) { return codec.encode(key); };
    LowsFirst<Key> placed(out, choose_pivot(keys, job.length, job.first, encode), flip);
    for (int64_t start = 0; start < job.length; start += placed.kMostAtOnce) {
      const int64_t count = std::min(placed.kMostAtOnce, job.length - start);
      Key block[LowsFirst<Key>::kMostAtOnce];
      if (kFloat) encode_all(keys + start, block, count, codec);
      placed.add(kFloat ? block : keys + start, count);
    }
    const int64_t start = job.first < placed.lows() ? 0 : placed.lows();
    const int64_t end = job.first < placed.lows() ? placed.lows() : job.length;
    select_word(out + start, end - start, job.first - start, flip);
    if (kFloat) decode_all(out, job.length, codec);
  }
  return sizeof(Key) >= 4;
}

}  // namespace

bool partition_by_quickselect(Context& context, const SelectJob& job) {
  // Floats take two more passes, which cost too much outside the cache.
  const bool takes_long = thread_count() == 1 && !job.order.is_float();
  if (job.lines > 1 || job.position_bytes > 0 || job.length <= 2 * kShortestSplit ||
      job.length > (takes_long ? kStretch : kLongestShared))
    return false;
  Mapper mapper(context);
  bool is_done = false;
  with_codec(job.key_bytes, job.order,
             [&](auto codec) { is_done = partition_line(mapper, job, codec); });
  if (is_done) context.log().note("path: host quickselect");
  return is_done;
}

}  // namespace scl::host
