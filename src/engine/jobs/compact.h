// Compaction: flagging some keys, and writing what belongs to those side by side.
#pragma once

#include <utility>
#include <vector>

#include "engine/jobs/search.h"
#include "shared/compact.h"

namespace scl {

// How a flagged key stands to the one before it. The first key differs.
enum class Relation {
  kDiffers = shared::DIFFERS,
  kRepeats = shared::REPEATS,
  kDescends = shared::DESCENDS,
  kIsSet = shared::IS_SET  // in any way, if the key is not zero
};

struct HeadFlagJob {
  Relation relation;
  int64_t count;
  int64_t length;  // of a line; no key descends from another line's
  Column keys;
  Column minor{};  // with kDiffers, a second key that may differ instead
};

// What an engine keeps of the flags, and of how many come before each of its tiles.
struct HeadFlags {
  HeadFlagJob job;
  Storage bitmap{}, summaries{}, earlier{};  // with kernels
  std::vector<int64_t> earlier_on_host{};

  bool is_on_host() const { return !earlier_on_host.empty(); }
};

// Any output may be none.
struct CompactJob {
  int64_t room = 0;  // later flags than this many are not written

  // `from` has a record of so many elements for each key.
  Span to{}, from{};
  int element_bytes = 1;
  int64_t record = 1;

  Indices positions{};
  bool appends_end = false;  // the number of keys follows the last position
  Indices lengths{};         // from each flag to the next, or to the end
  Indices runs{};            // for each key, the number of the last flag up to it
  Indices total{};           // one count, of all the flags
};

}  // namespace scl
