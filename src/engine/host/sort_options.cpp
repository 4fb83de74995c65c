#include "engine/host/sort_options.h"

#include <algorithm>
#include <cstring>

#include "engine/host/integers.h"
#include "shared/move.h"

namespace scl::host {
namespace {

// Writes each key's bits within the range, as ordered bits from bit 0.
void extract_range(Context& context, const SortJob& job, const Indices& fields) {
  constexpr int64_t kFieldBlock = 512;
  Mapper mapper(context);
  const Integers keys(mapper, job.keys, job.key_bytes);
  const Integers out(mapper, fields);
  const KeyOrder order = job.order;
  const int shift = order.low_bit();
  parallel_ranges(job.elements(), kGrain, [&](int64_t begin, int64_t end) {
    for (; begin < end; begin += kFieldBlock) {
      uint64_t words[kFieldBlock];
      const int64_t count = std::min(kFieldBlock, end - begin);
      keys.read(words, begin, count);
      for (int64_t i = 0; i < count; ++i)
        words[i] = ((words[i] ^ order.flip) & ~order.ignored) >> shift;
      out.write(begin, words, count);
    }
  });
}

// The input, or a copy if the output is going to overwrite it.
Span apart_from(Context& context, const Span& output, const Span& input, int64_t count, int bytes) {
  if (!(input == output)) return input;
  Span copy{context.pool().allocate(count * bytes)};
  Mapper mapper(context);
  std::memcpy(mapper.map(copy, bytes), mapper.map(input, bytes), size_t(count * bytes));
  return copy;
}

}  // namespace

void sort_up_to_count(Context& context, SortJob job) {
  {
    Mapper mapper(context);
    job.length =
        int64_t(shared::within_line(Integers(mapper, job.device_count)[0],
                                    job.device_count.format < 0, uint64_t(job.length) + 1, false));
  }
  job.device_count = {};
  if (job.length > 0) HostEngine(context).sort(job);
}

// The range is sorted as the narrowest type that holds it, and its positions gather the rest.
void sort_by_bit_range(Context& context, const SortJob& job) {
  HostEngine engine(context);
  const int64_t count = job.elements();
  const auto field_bytes = int(ceil_pow2(ceil_div(job.order.bit_count(job.key_bytes), 8)));
  const Span fields{context.pool().allocate(count * field_bytes)};
  const bool gives_positions = job.payload == Payload::kPositions;
  const int position_bytes = gives_positions ? job.value_bytes : job.length > UINT32_MAX ? 8 : 4;
  const Span positions =
      gives_positions ? job.values_out : Span{context.pool().allocate(count * position_bytes)};
  const Span keys = apart_from(context, job.keys_out, job.keys, count, job.key_bytes);
  const Span values = job.payload == Payload::kValues
                          ? apart_from(context, job.values_out, job.values, count, job.value_bytes)
                          : Span();

  extract_range(context, job, {fields, field_bytes});
  engine.sort({{{job.length, job.lines}, KeyOrder{}, field_bytes, fields},
               fields,
               Payload::kPositions,
               position_bytes,
               {},
               positions});
  const auto gather = [&](const Span& to, const Span& from, int bytes) {
    engine.gather(
        {to, from, bytes, {positions, position_bytes}, 1, job.length, job.length, job.lines, true});
  };
  gather(job.keys_out, keys, job.key_bytes);
  if (job.payload == Payload::kValues) gather(job.values_out, values, job.value_bytes);
}

}  // namespace scl::host
