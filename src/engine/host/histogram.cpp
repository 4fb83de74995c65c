// Counts integer keys in any order. Each thread that takes part has a table of its own.
#include "engine/host/integers.h"

namespace scl::host {

bool HostEngine::count_keys(const BoundsJob& job) {
  // Many threads sort faster than a few of them count.
  const int64_t parts =
      std::clamp<int64_t>(job.length / (4 * job.count + 4 * kGrain), 1, thread_count());
  if (job.length > UINT32_MAX || (job.length > 16 * kGrain && 4 * parts < thread_count()))
    return false;
  context_.log().note("path: host histogram");
  constexpr int64_t kBlock = 512;
  Mapper mapper(context_);
  const Integers keys(mapper, job.keys, job.order.flip != 0 ? -job.key_bytes : job.key_bytes);
  const Integers counts(mapper, job.counts);
  const int64_t pitch = round_up(job.count + 1, 16);  // the last takes the keys outside the range
  // Neighbours that share a count would wait for each other, so few counts come in four copies.
  const int64_t copies = pitch <= 2048 && job.length >= 32 * pitch ? 4 : 1;
  auto* tables = mapper.scratch<uint32_t>(parts * copies * pitch);
  parallel_for(parts, [&](int64_t part) {
    uint32_t* table = tables + part * copies * pitch;
    std::fill_n(table, copies * pitch, 0);
    const auto last = uint64_t(job.count);
    const int64_t step = copies > 1 ? pitch : 0;
    const int64_t end = job.length * (part + 1) / parts;
    for (int64_t begin = job.length * part / parts; begin < end; begin += kBlock) {
      Cancellable::check();
      uint64_t room[kBlock];
      const int64_t size = std::min(kBlock, end - begin);
      const uint64_t* own = keys.as_wide(room, begin, size);
      int64_t i = 0;
      for (; i + 4 <= size; i += 4) {
        for (int64_t copy = 0; copy < 4; ++copy)
          ++table[copy * step + std::min(own[i + copy], last)];
      }
      for (; i < size; ++i) ++table[std::min(own[i], last)];
    }
  });
  parallel_ranges(job.count, kGrain, [&](int64_t begin, int64_t end) {
    for (int64_t part = 1; part < parts * copies; ++part) {
      for (int64_t key = begin; key < end; ++key) tables[key] += tables[part * pitch + key];
    }
    for (; begin < end; begin += kBlock) {
      uint64_t wide[kBlock];
      const int64_t size = std::min(kBlock, end - begin);
      Integers(reinterpret_cast<std::byte*>(tables), 4).read(wide, begin, size);
      counts.write(begin, wide, size);
    }
  });
  return true;
}

}  // namespace scl::host
