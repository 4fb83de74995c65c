// The twins of kernels/move/transform.cl and kernels/move/gather.cl.
#include <algorithm>
#include <atomic>
#include <cstring>
#include <numeric>

#include "engine/host/bit_folds.h"
#include "engine/host/integers.h"

namespace scl::host {
namespace {

// Returns whether any key's ordered bits are above the greatest.
template <class Key, bool kFloat>
FOR_EACH_VECTOR_WIDTH bool append_adjacent(uint64_t* __restrict words, const Key* keys,
                                           int64_t count, const Field& field,
                                           KeyCodec<Key, kFloat> codec) {
  const int shift = field.bits % 64;
  const uint64_t mask = field.bits == 0 ? 0 : ~uint64_t{0} >> (64 - field.bits);
  Key greatest = 0;
  for (int64_t i = 0; i < count; ++i) {
    const Key ordered = codec.encode(keys[i]);
    words[i] = (words[i] << shift & ~mask) | (ordered & mask);
    greatest = std::max(greatest, ordered);
  }
  return greatest > field.greatest;
}

// The same for keys anywhere, which may be null.
bool append_field(uint64_t* words, const int64_t* sources, int64_t count, const Field& field,
                  const OrderedKeys& ordered_keys, const uint8_t* valid) {
  const uint64_t mask = field.bits == 0 ? 0 : ~uint64_t{0} >> (64 - field.bits);
  uint64_t greatest = 0;
  for (int64_t i = 0; i < count; ++i) {
    const bool is_null = valid != nullptr && valid[sources[i]] == 0;
    const uint64_t ordered = !ordered_keys ? uint64_t(is_null != field.nulls_first)
                             : is_null     ? 0
                                           : ordered_keys[sources[i]];
    words[i] = words[i] * (mask + 1) | (ordered & mask);
    greatest = std::max(greatest, ordered);
  }
  return greatest > field.greatest;
}

constexpr int64_t kIndexBlock = 512;

// Moves single elements, of lines that lie along the fastest dim. A gather returns whether every
// index was within its line.
template <class T>
bool gather_in_lines(T* to, const T* from, const Integers& indices, const GatherJob& job,
                     int64_t begin, int64_t end) {
  bool are_within = true;
  const auto last = uint64_t(job.length - 1);
  int64_t line = begin / job.picks;
  int64_t pick = begin % job.picks;
  while (begin < end) {
    const int64_t count = std::min({kIndexBlock, end - begin, job.picks - pick});
    uint64_t widened[kIndexBlock];
    const uint64_t* places = indices.as_wide(widened, job.is_per_element ? begin : pick, count);

    const int64_t start = line * job.length;
    if (job.scatters) {
      for (int64_t i = 0; i < count; ++i) to[start + std::min(places[i], last)] = from[begin + i];
    } else {
#pragma GCC unroll 4
      for (int64_t i = 0; i < count; ++i) {
        if (__builtin_expect(long{places[i] <= last}, 1) != 0) {
          to[begin + i] = from[start + places[i]];
        } else {
          to[begin + i] = from[start + last];
          are_within = false;
        }
      }
    }
    begin += count;
    pick += count;
    if (pick < job.picks) continue;
    pick = 0;
    ++line;
  }
  return are_within;
}

// Moves the slices from `begin` up to `end` whole, each of which is `bytes` adjacent bytes.
void gather_slices(std::byte* to, const std::byte* from, const Integers& indices,
                   const GatherJob& job, int64_t bytes, int64_t begin, int64_t end) {
  int64_t outer = begin / job.picks;
  for (int64_t i = begin, pick = begin % job.picks; i < end; ++i) {
    const int64_t far =
        outer * job.length + int64_t(std::min(indices[pick], uint64_t(job.length - 1)));
    std::memcpy(to + (job.scatters ? far : i) * bytes, from + (job.scatters ? i : far) * bytes,
                size_t(bytes));
    if (++pick < job.picks) continue;
    pick = 0;
    ++outer;
  }
}

template <class T>
void gather_range(T* to, const T* from, const Integers& indices, const GatherJob& job,
                  int64_t begin, int64_t end) {
  int64_t x = begin % job.inner;
  int64_t pick = begin / job.inner % job.picks;
  int64_t outer = begin / job.inner / job.picks;
  for (int64_t i = begin; i < end; ++i) {
    const uint64_t index =
        std::min(indices[job.is_per_element ? i : pick], uint64_t(job.length - 1));
    const int64_t far = (outer * job.length + int64_t(index)) * job.inner + x;
    job.scatters ? to[far] = from[i] : to[i] = from[far];
    if (++x < job.inner) continue;
    x = 0;
    if (++pick < job.picks) continue;
    pick = 0;
    ++outer;
  }
}

// Whether none of these offsets is below the one before, or above `greatest`. It has no early exit,
// so that the compiler makes vectors of it.
bool rise_up_to(const uint32_t* offsets, int64_t begin, int64_t end, uint64_t greatest) {
  unsigned falls = 0;
  for (int64_t i = std::max<int64_t>(begin, 1); i < end; ++i)
    falls |= unsigned{offsets[i] < offsets[i - 1]};
  return falls == 0 && offsets[end - 1] <= greatest;
}

}  // namespace

std::optional<int64_t> HostEngine::find_bad_index(const IndexCheck& check) {
  Mapper mapper(context_);
  const Integers indices(mapper, check.indices);
  std::vector<int64_t> firsts(size_t(ceil_div(check.count, kGrain)), INT64_MAX);
  const int bytes = std::abs(check.indices.format);
  const std::byte* bits = mapper.map(check.indices.span, bytes);
  const uint64_t of_type = UINT64_MAX >> (64 - 8 * bytes + (check.indices.format < 0 ? 1 : 0));
  const uint64_t greatest = std::min(uint64_t(check.greatest), of_type);
  parallel_ranges(check.count, kGrain, [&](int64_t begin, int64_t end) {
    if (!check.must_rise &&
        BitFolds::of(bytes).ends(bits + begin * bytes, end - begin)[1] <= greatest)
      return;
    if (check.must_rise && bytes == 4 &&
        rise_up_to(reinterpret_cast<const uint32_t*>(bits), begin, end, greatest))
      return;
    uint64_t least = check.must_rise && begin > 0 ? indices[begin - 1] : 0;
    for (int64_t i = begin; i < end; ++i) {
      const uint64_t index = indices[i];
      if (index < least || index > uint64_t(check.greatest)) {
        firsts[begin / kGrain] = i;
        break;
      }
      if (check.must_rise) least = index;
    }
  });
  const int64_t first = *std::min_element(firsts.begin(), firsts.end());
  return first == INT64_MAX ? std::nullopt : std::optional(first);
}

bool HostEngine::are_known_bits(const Span& bytes, int64_t count) {
  Mapper mapper(context_);
  const uint8_t* data = mapper.map<uint8_t>(bytes);
  std::atomic<bool> are{true};
  parallel_ranges(count, 16 * kGrain, [&](int64_t begin, int64_t end) {
    if (std::accumulate(data + begin, data + end, uint8_t{0}, std::bit_or<uint8_t>()) > 1)
      are = false;
  });
  return are;
}

// The indices of single elements are checked as they are used, which saves a pass over them.
bool HostEngine::gather_and_check(const GatherJob& job, int64_t count) {
  if (job.inner > 1 || job.length == 0) return Engine::gather_and_check(job, count);
  Mapper mapper(context_);
  const Integers indices(mapper, job.indices);
  std::atomic<bool> are_within{true};
  with_element(job.element_bytes, [&](auto element) {
    auto* to = mapper.map<decltype(element)>(job.to);
    const auto* from = mapper.map<decltype(element)>(job.from);
    parallel_ranges(job.picks * job.outer, kGrain, [&](int64_t begin, int64_t end) {
      if (!gather_in_lines(to, from, indices, job, begin, end)) are_within = false;
    });
  });
  return are_within;
}

void HostEngine::gather(const GatherJob& job) {
  Mapper mapper(context_);
  const Integers indices(mapper, job.indices);
  std::byte* to = mapper.map(job.to, job.element_bytes);
  const std::byte* from = mapper.map(job.from, job.element_bytes);
  const int64_t slices = job.picks * job.outer;
  const int64_t slice_bytes = job.inner * job.element_bytes;
  const bool moves_slices = job.inner == 1 || !job.is_per_element;
  const bool are_elements =
      moves_slices && slice_bytes <= 16 && floor_pow2(slice_bytes) == slice_bytes;
  if (moves_slices && !are_elements && job.inner <= kGrain) {
    return parallel_ranges(slices, ceil_div(kGrain, job.inner), [&](int64_t begin, int64_t end) {
      gather_slices(to, from, indices, job, slice_bytes, begin, end);
    });
  }
  with_element(are_elements ? int(slice_bytes) : job.element_bytes, [&](auto element) {
    using T = decltype(element);
    auto* target = reinterpret_cast<T*>(to);
    const auto* source = reinterpret_cast<const T*>(from);
    parallel_ranges(are_elements ? slices : slices * job.inner, kGrain,
                    [&](int64_t begin, int64_t end) {
                      if (!are_elements)
                        return gather_range(target, source, indices, job, begin, end);
                      gather_in_lines(target, source, indices, job, begin, end);
                    });
  });
}

void HostEngine::combine_indices(const CombineJob& job) {
  Mapper mapper(context_);
  const Integers out(mapper, job.out);
  const Integers plus(mapper, job.plus);
  const Integers minus(mapper, job.minus);
  parallel_ranges(job.count, kGrain, [&](int64_t begin, int64_t end) {
    for (; begin < end; begin += kIndexBlock) {
      const int64_t count = std::min(kIndexBlock, end - begin);
      uint64_t sums[kIndexBlock];
      uint64_t taken[kIndexBlock];
      plus ? plus.read(sums, begin, count) : void(std::fill_n(sums, count, 0));
      minus ? minus.read(taken, begin, count) : void(std::fill_n(taken, count, 0));
      for (int64_t i = 0; i < count; ++i) sums[i] += uint64_t((begin + i) * job.step) - taken[i];
      out.write(begin, sums, count);
    }
  });
}

bool HostEngine::pack(const PackJob& job) {
  Mapper mapper(context_);
  const Integers out(mapper, job.words);
  const Integers order(mapper, job.order);
  struct Source {
    OrderedKeys ordered_keys;
    const uint8_t* valid;
    const std::byte* adjacent;  // null where the keys need more than a plain read
  };
  std::vector<Source> mapped;
  mapped.reserve(job.fields.size());
  bool are_all_adjacent = true;
  for (const Field& field : job.fields) {
    const uint8_t* valid = mapper.map<uint8_t>(field.valid);
    const std::byte* keys = mapper.map(field.column.keys, field.column.bytes);
    mapped.push_back({{mapper, field.column}, valid, order || valid != nullptr ? nullptr : keys});
    are_all_adjacent &= mapped.back().adjacent != nullptr;
  }
  std::atomic<bool> is_beyond{false};
  constexpr int64_t kBatch = 2048;
  parallel_ranges(job.count, kBatch, [&](int64_t begin, int64_t end) {
    const int64_t count = end - begin;
    uint64_t words[kBatch];
    std::fill_n(words, count, 0);
    int64_t sources[kBatch];
    if (!are_all_adjacent) {
      for (int64_t i = begin; i < end; ++i) {
        sources[i - begin] = order ? i - i % job.length + int64_t(order[i]) : i;
      }
    }
    for (size_t f = 0; f < job.fields.size(); ++f) {
      const Field& field = job.fields[f];
      const Source& source = mapped[f];
      if (source.adjacent == nullptr) {
        if (append_field(words, sources, count, field, source.ordered_keys, source.valid))
          is_beyond = true;
        continue;
      }
      with_codec(field.column.bytes, field.column.order, [&](auto codec) {
        const auto* keys = reinterpret_cast<const decltype(codec.ordered_nan())*>(source.adjacent);
        if (append_adjacent(words, keys + begin, count, field, codec)) is_beyond = true;
      });
    }
    out.write(begin, words, count);
  });
  return !job.checks || !is_beyond;
}

void HostEngine::unpack(const UnpackJob& job) {
  Mapper mapper(context_);
  const Integers high(mapper, job.high);
  const Integers low(mapper, job.low);
  const Integers words(mapper, job.words);
  parallel_ranges(job.count, kGrain, [&](int64_t begin, int64_t end) {
    const int shift = job.low_bits;
    for (; begin < end; begin += kIndexBlock) {
      const int64_t count = std::min(kIndexBlock, end - begin);
      uint64_t parts[2][kIndexBlock];
      words.read(parts[0], begin, count);
      for (int64_t i = 0; i < count; ++i) {
        parts[1][i] = parts[0][i] & ((uint64_t{1} << shift) - 1);
        parts[0][i] >>= shift;
      }
      high.write(begin, parts[0], count);
      low.write(begin, parts[1], count);
    }
  });
}

}  // namespace scl::host
