// The one order. Each key maps to its "ordered bits", an unsigned integer of the same width, and
// results are in ascending order of those. kernels/common/key_order.cl does the same in kernels.
#pragma once

#include <cstdint>

#include "core/dtype.h"
#include "shared/key_order.h"

namespace scl {

struct KeyOrder : shared::KeyOrder {
  bool is_float() const { return infinity != 0; }
  uint64_t quiet_nan() const { return infinity | infinity >> 1; }

  // Only a sort takes an order that ignores bits. Those that it keeps are adjacent.
  bool has_bit_range() const { return ignored != 0; }
  int low_bit() const { return ~ignored == 0 ? 0 : __builtin_ctzll(~ignored); }
  int bit_count(int key_bytes) const {
    return has_bit_range() ? __builtin_popcountll(~ignored) : 8 * key_bytes;
  }
};

inline KeyOrder key_order(const DType& type, bool descending, bool nan_last) {
  const uint64_t sign = uint64_t{1} << (8 * type.bytes - 1);
  const uint64_t ones = sign | (sign - 1);
  if (type.kind == Kind::kFloat) {
    return {{descending ? sign : 0, type.infinity, descending && !nan_last ? 0 : ones, 0}};
  }
  return {{(type.kind == Kind::kSigned ? sign : 0) ^ (descending ? ones : 0), 0, 0, 0}};
}

// A float's ordered bits are its magnitude, added to or taken from the middle value. Both zeros
// therefore get the same bits, as all NaNs do. Those two values are "ambiguous": they cannot be
// decoded.
template <class Key, bool kFloat>
class KeyCodec {
 public:
  static constexpr Key kSign = Key(Key{1} << (8 * sizeof(Key) - 1));
  static constexpr Key kOrderedZero = kSign;

  explicit KeyCodec(const KeyOrder& order)
      : flip_(Key(order.flip)),
        infinity_(Key(order.infinity)),
        ordered_nan_(Key(order.ordered_nan)) {}

  KeyOrder order() const {
    KeyOrder given{};
    given.flip = flip_;
    given.infinity = infinity_;
    given.ordered_nan = ordered_nan_;
    return given;
  }

  Key ordered_nan() const { return ordered_nan_; }

  bool is_nan(Key key) const { return kFloat && Key(key & (kSign - 1)) > infinity_; }

  Key encode(Key key) const {
    if constexpr (!kFloat) return key ^ flip_;
    const Key magnitude = key & Key(kSign - 1);
    const Key ordered = kOrderedZero + negate_if(((key ^ flip_) & kSign) != 0, magnitude);
    return magnitude > infinity_ ? ordered_nan_ : ordered;
  }

  Key decode(Key ordered) const {
    if constexpr (!kFloat) return ordered ^ flip_;
    const Key magnitude = negate_if(ordered < kOrderedZero, ordered - kOrderedZero);
    return Key(magnitude | (~ordered & kSign)) ^ flip_;
  }

 private:
  // Free of branches, as signs are often random.
  static Key negate_if(bool condition, Key value) {
    const Key mask = Key{0} - Key(condition);
    return (value ^ mask) - mask;
  }

  Key flip_, infinity_, ordered_nan_;
};

}  // namespace scl
