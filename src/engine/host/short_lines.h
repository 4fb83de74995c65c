// Sorts many short lines with a sorting network. A vector holds one key from each of a batch of
// lines, so a comparator is a minimum and a maximum, with no shuffle.
#pragma once

#include <vector>

#include "engine/host/line.h"

namespace scl::host {

class ShortLines {
 public:
  static constexpr int64_t kBatch = 16;
  static constexpr int64_t kLongest = 256;

  static bool suit(const SortJob& job);

  explicit ShortLines(const SortJob& job);

  // Sorts kBatch adjacent lines, of which `first` is the first. It returns false, with each line
  // sorted or unwritten, for keys alone that include a -0 or a NaN: those must keep their order.
  bool sort(const Line& first) const;

  struct Comparator {
    uint16_t low, high;  // places in a batch
  };

 private:
  const SortJob& job_;
  std::vector<Comparator> network_;
};

}  // namespace scl::host
