// The primitives as steps on whole dense arrays, from which the composite operations are made.
// Every step accepts empty arrays.
#pragma once

#include "ops/lines.h"

namespace scl {

class Steps {
 public:
  explicit Steps(std::shared_ptr<Context> context)
      : context_(std::move(context)), engine_(make_engine(*context_)) {}

  Engine& engine() const { return *engine_; }

  Array make(const DType& type, int64_t count) const {
    return Array::allocate(context_, type, Shape{1, {count}});
  }

  // The array itself if it is dense, or else a copy.
  Array dense(const Array& array) const { return LineInput(*engine_, array, 0).lines; }
  std::optional<Array> dense(const std::optional<Array>& array) const {
    return array ? std::optional(dense(*array)) : std::nullopt;
  }

  // The dense keys that a primitive should compare.
  Array comparable(const Array& keys) const {
    return LineInput(*engine_, keys, 0).make_comparable(*engine_).lines;
  }

  // These refuse the first index that is outside [0, limit), and the first offset that is outside
  // [0, limit] or falls. `limit_name` says what the limit is, and `owner` goes before the
  // offsets' name. They wait.
  void check_indices(const Array& indices, const char* name, int64_t limit,
                     const char* limit_name) const;
  void check_offsets(const Array& offsets, int64_t limit, const std::string& owner = "") const;

  // to[i] = from[indices[i]], and to[indices[i]] = from[i].
  void gather(const Array& to, const Array& from, const Array& indices) const;
  void scatter(const Array& to, const Array& from, const Array& indices) const;

  Array gathered(const Array& from, const Array& indices) const {
    Array to = make(*from.type, indices.shape().elements());
    gather(to, from, indices);
    return to;
  }

  // The indices themselves if they have that type, or else a copy that does.
  Array as_type(const Array& indices, const DType& type) const;

  struct Heads {
    Array offsets;  // the flagged keys' positions, and then the number of keys
    int64_t count;

    Array positions() const { return offsets.with_layout(Layout::dense({1, {count}})); }
  };

  // The usual use of a Compaction: it lists the keys that differ from the one before, or whose
  // `minor` does.
  // `runs` gets each key's run. It waits.
  Heads find_heads(Relation relation, const Array& keys, const DType& index_type,
                   const std::optional<Array>& minor = {},
                   const std::optional<Array>& runs = {}) const;

 private:
  std::shared_ptr<Context> context_;
  std::unique_ptr<Engine> engine_;
};

inline Column column_of(const Array& dense, const KeyOrder& order) {
  return {dense.span(), dense.type->bytes, order};
}

inline KeyOrder ascending_order(const DType& type) { return key_order(type, false, false); }

// The narrowest type for scratch that holds indices up to `greatest`.
inline const DType& index_type_for(int64_t greatest) {
  return dtype(greatest <= UINT32_MAX ? SCL_U32 : SCL_S64);
}

}  // namespace scl
