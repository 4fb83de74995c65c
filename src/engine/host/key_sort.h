// Sorts a line with no payload on the calling thread, as ordered bits in the place of its output.
#pragma once

#include "engine/host/bit_folds.h"
#include "engine/host/line.h"
#include "engine/host/word_sort.h"

namespace scl::host {

inline int64_t key_sort_bytes(const SortJob& job, int64_t length) {
  return job.order.is_float() ? length * job.key_bytes : 0;
}

template <class Key, bool kFloat>
FOR_EACH_VECTOR_WIDTH void encode_all(const Key* keys, Key* ordered_keys, int64_t count,
                                      KeyCodec<Key, kFloat> codec) {
  for (int64_t i = 0; i < count; ++i) ordered_keys[i] = codec.encode(keys[i]);
}

template <class Key, bool kFloat>
FOR_EACH_VECTOR_WIDTH void decode_all(Key* ordered_keys, int64_t count,
                                      KeyCodec<Key, kFloat> codec) {
  if (!kFloat && codec.encode(0) == 0) return;
  for (int64_t i = 0; i < count; ++i) ordered_keys[i] = codec.decode(ordered_keys[i]);
}

template <class Key>
bool is_float_zero(Key key) {
  return Key(key << 1) == 0;
}

template <class Key>
FOR_EACH_VECTOR_WIDTH bool has_ambiguous(const Key* keys, int64_t count,
                                         KeyCodec<Key, true> codec) {
  Key found = 0;
  for (int64_t i = 0; i < count; ++i) {
    found |= Key(is_float_zero(keys[i])) | Key(codec.is_nan(keys[i]));
  }
  return found != 0;
}

// Zeros and NaNs cannot be decoded from their ordered bits. So those keys are set aside in input
// order, from the two ends of some scratch, and written over their runs afterwards.
template <class Key, bool kFloat>
class Aside {
 public:
  static constexpr int64_t kKeysAtOnce = 512;

  // `room` holds `length` keys, if they are floats.
  Aside(KeyCodec<Key, kFloat> codec, std::byte* room, int64_t length)
      : codec_(codec), room_(reinterpret_cast<Key*>(room)), length_(length) {}

  // Calls encode(start, count) for each block of the keys. Returns how many it did before a stop.
  template <class Encode>
  int64_t take(const Key* keys, EarlyStop* stop, const Encode& encode) {
    for (int64_t start = 0; start < length_; start += kKeysAtOnce) {
      if (start > 0 && start % kStretch == 0) {
        Cancellable::check();
        if (EarlyStop::is_due(stop)) return start;
      }
      const int64_t count = std::min(kKeysAtOnce, length_ - start);
      if constexpr (kFloat) {
        if (has_ambiguous(keys + start, count, codec_)) take_from(keys + start, count);
      }
      encode(start, count);
    }
    return length_;
  }

  int64_t zeros() const { return zeros_; }
  int64_t nans() const { return nans_; }
  Key zero(int64_t i) const { return room_[i]; }
  Key nan(int64_t i) const { return room_[length_ - 1 - i]; }

 private:
  void take_from(const Key* keys, int64_t count) {
    int64_t zeros = zeros_;
    for (int64_t i = 0; i < count; ++i) {
      room_[zeros] = keys[i];  // with no branch, as zeros may be many
      zeros += int64_t{is_float_zero(keys[i])};
      if (codec_.is_nan(keys[i])) room_[length_ - ++nans_] = keys[i];
    }
    zeros_ = zeros;
  }

  KeyCodec<Key, kFloat> codec_;
  Key* room_;
  int64_t length_, zeros_ = 0, nans_ = 0;
};

// Turns sorted ordered bits back into keys. decode() does that for all that are not ambiguous.
template <class Key, bool kFloat, class Decode>
void decode_sorted(Key* words, int64_t length, KeyCodec<Key, kFloat> codec,
                   std::initializer_list<Aside<Key, kFloat>> asides, const Decode& decode) {
  int64_t zeros = 0;
  int64_t nans = 0;
  for (const auto& aside : asides) zeros += aside.zeros(), nans += aside.nans();
  Key* zero = zeros == 0 ? words : std::lower_bound(words, words + length, codec.kOrderedZero);
  Key* nan = codec.ordered_nan() == 0 ? words : words + length - nans;
  decode();
  for (const auto& aside : asides) {
    for (int64_t i = 0; i < aside.zeros(); ++i) *zero++ = aside.zero(i);
    for (int64_t i = 0; i < aside.nans(); ++i) *nan++ = aside.nan(i);
  }
}

// The same after a stop, for ordered bits in any order.
template <class Key, bool kFloat>
void decode_unsorted(Key* words, int64_t length, KeyCodec<Key, kFloat> codec,
                     std::initializer_list<Aside<Key, kFloat>> asides) {
  const auto* of_zeros = asides.begin();
  const auto* of_nans = asides.begin();
  int64_t zeros = 0;
  int64_t nans = 0;
  for (int64_t start = 0; start < length; start += Aside<Key, kFloat>::kKeysAtOnce) {
    Key* block = words + start;
    const int64_t count = std::min(Aside<Key, kFloat>::kKeysAtOnce, length - start);
    Key is_ambiguous = 0;
    for (int64_t i = 0; kFloat && i < count; ++i) {
      is_ambiguous |= Key(block[i] == codec.kOrderedZero) | Key(block[i] == codec.ordered_nan());
    }
    if (is_ambiguous == 0) decode_all(block, count, codec);
    for (int64_t i = 0; is_ambiguous != 0 && i < count; ++i) {
      if (block[i] == codec.kOrderedZero) {
        for (; zeros == of_zeros->zeros(); ++of_zeros) zeros = 0;
        block[i] = of_zeros->zero(zeros++);
      } else if (block[i] == codec.ordered_nan()) {
        for (; nans == of_nans->nans(); ++of_nans) nans = 0;
        block[i] = of_nans->nan(nans++);
      } else {
        block[i] = codec.decode(block[i]);
      }
    }
  }
}

// Copies f64 up to the first block that has a zero, or a number that is not normal. Returns whether
// there was none.
inline bool copy_while_normal(uint64_t* out, const uint64_t* keys, int64_t length) {
  constexpr uint64_t kExponent = uint64_t{0x7FF} << 52;
  for (int64_t start = 0; start < length; start += 1024) {
    const int64_t count = std::min<int64_t>(1024, length - start);
    const auto* block = reinterpret_cast<const std::byte*>(keys + start);
    for (const uint64_t exponent : {uint64_t{0}, kExponent}) {
      if (BitFolds::of(8).find(block, count, {kExponent, exponent, 0}) < count) return false;
    }
    if (out != keys) std::copy_n(keys + start, count, out + start);
  }
  return true;
}

template <class Key, bool kFloat>
void sort_keys(const Line& line, KeyCodec<Key, kFloat> codec, std::byte* scratch, EarlyStop* stop) {
  const Key* keys = line.from.keys_as<Key>();
  Key* out = line.to.keys_as<Key>();
  if (!kFloat && keys == out && codec.encode(0) == 0) return sort_words(out, line.length, stop);
  if constexpr (kFloat && sizeof(Key) == 8) {
    if (suits_doubles(keys, line.length) && copy_while_normal(out, keys, line.length) &&
        sort_as_doubles(out, line.length, codec.order())) {
      return;
    }
  }
  Aside aside(codec, scratch, line.length);
  const int64_t encoded = aside.take(keys, stop, [&](int64_t start, int64_t count) {
    encode_all(keys + start, out + start, count, codec);
  });
  sort_words(out, encoded, stop);
  if (EarlyStop::is_due(stop)) return decode_unsorted(out, encoded, codec, {aside});
  decode_sorted(out, line.length, codec, {aside}, [&] { decode_all(out, line.length, codec); });
}

}  // namespace scl::host
