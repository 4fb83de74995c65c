#include "engine/checked/trial.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "engine/host/primitives.h"

namespace scl::checked {
namespace {

// The fields of a float type, from the bits of its infinity.
struct FloatFields {
  explicit FloatFields(const DType& type)
      : sign(uint64_t{1} << (8 * type.bytes - 1)),
        infinity(type.infinity),
        fraction_bits(__builtin_ctzll(infinity)),
        bias(int(infinity >> fraction_bits >> 1)) {}

  // The number is 0, NaN or normal in the type.
  uint64_t bits_of(float number) const {
    if (number == 0 || std::isnan(number)) return number == 0 ? 0 : infinity | infinity >> 1;
    const int exponent = std::ilogb(number);
    return (number < 0 ? sign : 0) + (uint64_t(exponent + bias - 1) << fraction_bits) +
           uint64_t(std::ldexp(std::abs(number), fraction_bits - exponent));
  }

  double number_of(uint64_t bits) const {
    const uint64_t magnitude = bits & ~sign;
    if (magnitude > infinity) return NAN;
    const int exponent = std::max(int(magnitude >> fraction_bits), 1);
    const uint64_t digits = magnitude - (uint64_t(exponent - 1) << fraction_bits);
    const double size = std::ldexp(double(digits), exponent - bias - fraction_bits);
    return (bits & sign) != 0 ? -size : size;
  }

  uint64_t sign, infinity;
  int fraction_bits, bias;
};

bool are_close(const DType& type, uint64_t a, uint64_t b) {
  const double x = FloatFields(type).number_of(a);
  const double y = FloatFields(type).number_of(b);
  const double tolerance = type.bytes == 2 ? 1e-2 : 1e-4;
  return a == b || (std::isnan(x) && std::isnan(y)) ||
         std::abs(x - y) <= tolerance * (1 + std::min(std::abs(x), std::abs(y)));
}

}  // namespace

Integers Trial::many_below(int64_t limit, int64_t count) {
  Integers integers(size_t(count), 0);
  for (int64_t& integer : integers) integer = below(limit);
  return integers;
}

Span Trial::upload(const void* data, int64_t bytes) const {
  const Storage storage = context_->pool().allocate(bytes);
  if (bytes > 0) context_->queue().write(storage, 0, data, bytes);
  return {storage};
}

// The device and the host are both little-endian.
Indices Trial::indices(const Integers& integers, int32_t format) const {
  const auto bytes = size_t(std::abs(format));
  std::vector<std::byte> data(integers.size() * bytes);
  for (size_t i = 0; i < integers.size(); ++i) std::memcpy(&data[i * bytes], &integers[i], bytes);
  return {upload(data.data(), int64_t(data.size())), format};
}

Span Trial::bits(int64_t bytes) {
  std::vector<uint64_t> words(size_t(ceil_div(bytes, 8)));
  std::generate(words.begin(), words.end(), std::ref(random_));
  return upload(words.data(), bytes);
}

Span Trial::keys(int64_t count, int bytes, const KeyOrder& order, int64_t sorted_length) {
  const uint64_t sign = uint64_t{1} << (8 * bytes - 1);
  const uint64_t common[] = {0, sign,      order.infinity, order.quiet_nan(), ~uint64_t{0},
                             1, random_(), random_()};
  Integers keys(size_t(count), 0);
  for (int64_t& key : keys) key = int64_t(below(8) == 0 ? common[below(8)] : random_());
  host::with_codec(bytes, order, [&](auto codec) {
    for (auto line = keys.begin(); sorted_length > 1 && line != keys.end(); line += sorted_length) {
      std::stable_sort(line, line + sorted_length,
                       [&](int64_t a, int64_t b) { return codec.encode(a) < codec.encode(b); });
    }
  });
  return indices(keys, bytes).span;
}

Span Trial::numbers(const std::vector<float>& numbers, const DType& type) const {
  const DType& part = real_type_of(type);
  Integers bits;
  bits.reserve(numbers.size());
  for (const float number : numbers) {
    bits.push_back(is_integer(part) ? int64_t(number) : int64_t(FloatFields(part).bits_of(number)));
  }
  return indices(bits, part.bytes).span;
}

// What an engine leaves unwritten is then the same in both runs, and unlike any right answer.
Span Trial::answer(int64_t count, int bytes, int64_t unordered) {
  const std::vector<uint8_t> filler(size_t(count * bytes), 0x5B);
  Span room = upload(filler.data(), count * bytes);
  answers_.push_back({room.storage, std::clamp(bytes, 1, 8), unordered, nullptr});
  return room;
}

Span Trial::answer_numbers(int64_t count, const DType& type) {
  const DType& part = real_type_of(type);
  Span room = answer(count * type.bytes / part.bytes, part.bytes);
  if (!is_integer(part)) answers_.back().inexact = &part;
  return room;
}

Span Trial::answer_in(const Span& input) {
  answers_.push_back({input.storage, input.storage->bytes % 8 == 0 ? 8 : 1, 1, nullptr});
  return input;
}

std::vector<uint64_t> Trial::read(const Answer& answer) const {
  std::vector<std::byte> data(size_t(answer.storage->bytes));
  if (!data.empty()) context_->queue().read(data.data(), answer.storage, 0, answer.storage->bytes);
  std::vector<uint64_t> elements(data.size() / size_t(answer.bytes));
  for (size_t i = 0; i < elements.size(); ++i) {
    std::memcpy(&elements[i], &data[i * size_t(answer.bytes)], size_t(answer.bytes));
  }
  for (auto at = elements.begin(); answer.unordered > 1 && at != elements.end();
       at += answer.unordered) {
    std::sort(at, at + answer.unordered);
  }
  return elements;
}

bool Trial::agrees_with(const Trial& other) const {
  const auto agree = [&](const Answer& mine, const Answer& theirs) {
    const std::vector<uint64_t> a = read(mine);
    const std::vector<uint64_t> b = other.read(theirs);
    if (mine.inexact == nullptr) return a == b;
    return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                      [&](uint64_t x, uint64_t y) { return are_close(*mine.inexact, x, y); });
  };
  return results_ == other.results_ &&
         std::equal(answers_.begin(), answers_.end(), other.answers_.begin(), other.answers_.end(),
                    agree);
}

}  // namespace scl::checked
