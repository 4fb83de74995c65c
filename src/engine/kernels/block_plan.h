// The sizes of the kernels that select by blocks, for top-k and for sampling.
#pragma once

#include "engine/kernels/primitives.h"

namespace scl::kernels {

// How many rows the device takes at once.
int64_t rows_at_once(const Context& context);

// The group that takes a whole row.
class RowGroup {
 public:
  // It suits `count` winners, as far as the device allows. Weights take more local memory.
  RowGroup(Context& context, const KeyRows& keys, int64_t count, bool has_weights = false);

  // The most winners that it can find.
  int64_t most_winners() const { return length_ <= slots ? length_ : slots / 2; }

  Program& program(const char* file, const Defines& defines) const;

  int64_t blocks;  // that it can choose among
  int64_t slots;
  bool is_short;    // whether a block is one pack, whose minimum the group finds itself
  bool is_crowded;  // whether there are more rows than the device takes at once

 private:
  Context& context_;
  int64_t length_, key_bytes_;
  int64_t threads_;
};

// The macros of blocks.cl and ranked_item.cl.
Defines block_defines(const Context& context, const KeyRows& keys, bool must_know = false);

// The bytes of a block's minimum.
inline int minimum_bytes(const KeyRows& keys) { return std::max(keys.key_bytes, 4); }

// A program that includes block_minima.cl, and the keys that each of its groups reads. No block may
// be longer.
Program& minima_program(Context& context, const char* file, const Defines& defines);
int64_t tile_keys(const Context& context, const Program& minima, const KeyRows& keys);

// The number of blocks for which choosing among them costs as much as reading the chosen ones
// again. It is a power of two.
int64_t balanced_blocks(const Context& context, int64_t length, int64_t count);

}  // namespace scl::kernels
