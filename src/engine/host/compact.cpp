// Compaction on the host. The flags are found twice: to count them, and again to use them.
#include <algorithm>
#include <cstring>
#include <utility>

#include "engine/host/bit_folds.h"
#include "engine/host/integers.h"
#include "engine/host/key_loops.h"

namespace scl::host {
namespace {

constexpr int64_t kFlagBlock = 2048;

template <class Key>
void flag_nonzeros(uint8_t* __restrict flags, const Key* keys, int64_t count, Key magnitude) {
  for (int64_t i = 0; i < count; ++i) flags[i] = uint8_t((keys[i] & magnitude) != 0);
}

class HeadFlagger {
 public:
  HeadFlagger(Mapper& mapper, const HeadFlagJob& job)
      : job_(job),
        keys_(mapper.map(job.keys.keys, job.keys.bytes)),
        minor_(mapper.map(job.minor.keys, job.minor.bytes)) {}

  // Calls use(flags, first, count) for each block of the keys, with flags of 0 or 1.
  template <class Use>
  void for_each_block(int64_t begin, int64_t end, const Use& use) const {
    for (; begin < end; begin += kFlagBlock) {
      const int64_t count = std::min(kFlagBlock, end - begin);
      uint8_t flags[kFlagBlock];
      flag(flags, begin, count);
      use(flags, begin, count);
    }
  }

 private:
  void flag(uint8_t* flags, int64_t begin, int64_t count) const {
    if (job_.relation == Relation::kIsSet) {
      with_codec(job_.keys.bytes, job_.keys.order, [&](auto codec) {
        using Key = decltype(codec.ordered_nan());
        const Key magnitude = job_.keys.order.is_float() ? codec.kSign - 1 : ~Key{0};
        flag_nonzeros(flags, reinterpret_cast<const Key*>(keys_) + begin, count, magnitude);
      });
      return;
    }
    const bool descents = job_.relation == Relation::kDescends;
    const int64_t skipped = begin == 0 ? 1 : 0;
    const auto add = [&](const Column& column, const std::byte* bytes) {
      KeyLoops::of(column.bytes, column.order)
          .flag_steps(flags + skipped, bytes + (begin + skipped) * column.bytes, count - skipped,
                      descents, column.order);
    };
    std::fill_n(flags, count, 0);
    flags[0] = uint8_t(skipped);
    add(job_.keys, keys_);
    if (descents) {
      for (int64_t i = round_up(begin, job_.length); i < begin + count; i += job_.length)
        flags[i - begin] = 0;
      return;
    }
    if (minor_ != nullptr) add(job_.minor, minor_);
    if (job_.relation == Relation::kRepeats) {
      for (int64_t i = 0; i < count; ++i) flags[i] ^= 1;
    }
  }

  const HeadFlagJob& job_;
  const std::byte* keys_;
  const std::byte* minor_;
};

int64_t count_flags(const uint8_t* flags, int64_t size) {
  return BitFolds::of(1).tally(reinterpret_cast<const std::byte*>(flags), size,
                               BitTest::is_exactly(1));
}

// For a block with few gaps, such as the repeats among keys that are nearly all distinct.
void copy_between_gaps(std::byte* to, const std::byte* from, int64_t bytes, const uint8_t* flags,
                       int64_t size) {
  for (int64_t begin = 0; begin < size;) {
    const auto* gap =
        static_cast<const uint8_t*>(std::memchr(flags + begin, 0, size_t(size - begin)));
    const int64_t end = gap == nullptr ? size : gap - flags;
    to = std::copy(from + begin * bytes, from + end * bytes, to);
    begin = end + 1;
  }
}

// Lists the positions of a block's flags, and returns how many they are.
int64_t list_flags(uint64_t* found, const uint8_t* flags, int64_t first, int64_t size) {
  const auto* head = static_cast<const uint8_t*>(std::memchr(flags, 1, size_t(size)));
  if (head == nullptr) return 0;
  int64_t count = 0;
  for (int64_t i = head - flags; i < size; ++i) {
    found[count] = uint64_t(first + i);
    count += flags[i];
  }
  return count;
}

void copy_records(std::byte* to, const std::byte* from, int64_t bytes, const uint64_t* found,
                  int64_t count) {
  if (bytes > 16 || floor_pow2(bytes) != bytes) {
    for (int64_t i = 0; i < count; ++i) {
      std::memcpy(to + i * bytes, from + found[i] * bytes, size_t(bytes));
    }
    return;
  }
  with_element(int(bytes), [&](auto element) {
    auto* target = reinterpret_cast<decltype(element)*>(to);
    const auto* source = reinterpret_cast<const decltype(element)*>(from);
    for (int64_t i = 0; i < count; ++i) target[i] = source[found[i]];
  });
}

}  // namespace

HeadFlags HostEngine::flag_heads(const HeadFlagJob& job) {
  Mapper mapper(context_);
  const HeadFlagger flagger(mapper, job);
  std::vector<int64_t> counts(size_t(ceil_div(job.count, kGrain) + 1));
  parallel_ranges(job.count, kGrain, [&](int64_t begin, int64_t end) {
    int64_t count = 0;
    flagger.for_each_block(begin, end, [&](const uint8_t* flags, int64_t /*first*/, int64_t size) {
      count += count_flags(flags, size);
    });
    counts[begin / kGrain] = count;
  });
  int64_t total = 0;
  for (int64_t& count : counts) total += std::exchange(count, total);
  return {job, {}, {}, {}, std::move(counts)};
}

int64_t HostEngine::count_heads(const HeadFlags& flags) { return flags.earlier_on_host.back(); }

void HostEngine::compact(const HeadFlags& flags, const CompactJob& job) {
  Mapper mapper(context_);
  const HeadFlagger flagger(mapper, flags.job);
  const std::vector<int64_t>& earlier = flags.earlier_on_host;
  const Integers positions(mapper, job.positions);
  const Integers lengths(mapper, job.lengths);
  const Integers runs(mapper, job.runs);
  std::byte* to = mapper.map(job.to, job.element_bytes);
  const std::byte* from = mapper.map(job.from, job.element_bytes);
  const int64_t record_bytes = job.record * job.element_bytes;

  // The first and the last flag of each range. The length after the last is set at the end.
  std::vector<std::pair<uint64_t, uint64_t>> ends(earlier.size());
  const auto set_length = [&](int64_t place, uint64_t length) {
    if (lengths && place < job.room) lengths.set(place, length);
  };
  parallel_ranges(flags.job.count, kGrain, [&](int64_t begin, int64_t end) {
    const auto range = size_t(begin / kGrain);
    int64_t place = earlier[range];
    if (!runs && (place == earlier[range + 1] || (place >= job.room && !lengths))) return;
    flagger.for_each_block(begin, end, [&](const uint8_t* set, int64_t first, int64_t size) {
      if (to != nullptr && !positions && !lengths && !runs) {
        const int64_t count = count_flags(set, size);
        if (size - count <= size / 32 && place + count <= job.room) {
          copy_between_gaps(to + place * record_bytes, from + first * record_bytes, record_bytes,
                            set, size);
          place += count;
          return;
        }
      }
      uint64_t found[kFlagBlock];
      if (runs) {
        auto run = uint64_t(place - 1);
        for (int64_t i = 0; i < size; ++i) found[i] = run += set[i];
        runs.write(first, found, size);
      }
      const int64_t count = list_flags(found, set, first, size);
      if (count == 0) return;
      if (place == earlier[range]) ends[range].first = found[0];
      if (place != earlier[range]) set_length(place - 1, found[0] - ends[range].second);
      ends[range].second = found[count - 1];
      if (const int64_t kept = std::min(job.room - place, count); kept > 0) {
        if (positions) positions.write(place, found, kept);
        if (to != nullptr) copy_records(to + place * record_bytes, from, record_bytes, found, kept);
        for (int64_t i = 0; lengths && i + 1 < count; ++i) found[i] = found[i + 1] - found[i];
        if (lengths) lengths.write(place, found, std::min(kept, count - 1));
      }
      place += count;
    });
  });

  auto next = uint64_t(flags.job.count);
  for (size_t range = earlier.size() - 1; range-- > 0;) {
    if (earlier[range] == earlier[range + 1]) continue;
    set_length(earlier[range + 1] - 1, next - ends[range].second);
    next = ends[range].first;
  }
  if (job.appends_end) positions.set(std::min(earlier.back(), job.room), uint64_t(flags.job.count));
  if (const Integers total(mapper, job.total); total) total.set(0, uint64_t(earlier.back()));
}

}  // namespace scl::host
