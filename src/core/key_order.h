// The one order. A key's code is an unsigned integer of the same width, and results are in
// ascending order of code. kernels/key_order.cl is this file's twin.
#pragma once

#include <cstdint>

#include "core/dtype.h"

namespace scl {

// Kernels take this by value.
struct KeyOrder {
  uint64_t flip;      // XORed into a key first: it holds the direction and an integer's sign
  uint64_t infinity;  // the largest magnitude that is not a NaN; 0 for integers
  uint64_t nan_code;  // the least code or the greatest

  bool is_float() const { return infinity != 0; }
  uint64_t quiet_nan() const { return infinity | infinity >> 1; }
};

inline KeyOrder key_order(const DType& type, bool descending, bool nan_last) {
  const uint64_t sign = uint64_t{1} << (8 * type.bytes - 1);
  const uint64_t ones = sign | (sign - 1);
  if (type.kind == Kind::kFloat) {
    return {descending ? sign : 0, type.infinity, descending && !nan_last ? 0 : ones};
  }
  return {(type.kind == Kind::kSigned ? sign : 0) ^ (descending ? ones : 0), 0, 0};
}

// A float's code is its magnitude added to or taken from the middle code. Both zeros therefore
// share a code, as all NaNs do. Those two codes are "ambiguous": they cannot be decoded.
template <class Key, bool kFloat>
class KeyCodec {
 public:
  static constexpr Key kSign = Key(Key{1} << (8 * sizeof(Key) - 1));
  static constexpr Key kZeroCode = kSign;

  explicit KeyCodec(const KeyOrder& order)
      : flip_(Key(order.flip)), infinity_(Key(order.infinity)), nan_code_(Key(order.nan_code)) {}

  Key nan_code() const { return nan_code_; }

  bool is_nan(Key key) const { return kFloat && Key(key & (kSign - 1)) > infinity_; }

  Key encode(Key key) const {
    if constexpr (!kFloat) return key ^ flip_;
    const Key magnitude = key & Key(kSign - 1);
    const Key code = kZeroCode + negate_if(((key ^ flip_) & kSign) != 0, magnitude);
    return magnitude > infinity_ ? nan_code_ : code;
  }

  Key decode(Key code) const {
    if constexpr (!kFloat) return code ^ flip_;
    const Key magnitude = negate_if(code < kZeroCode, code - kZeroCode);
    return Key(magnitude | (~code & kSign)) ^ flip_;
  }

 private:
  // Free of branches, as signs are often random.
  static Key negate_if(bool condition, Key value) {
    const Key mask = Key{0} - Key(condition);
    return (value ^ mask) - mask;
  }

  Key flip_, infinity_, nan_code_;
};

}  // namespace scl
