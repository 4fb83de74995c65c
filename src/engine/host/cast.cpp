// The twins of kernels/move/cast.cl, and of bring_within in kernels/move/transform.cl.
#include "shared/cast.h"

#include <algorithm>

#include "engine/host/integers.h"
#include "shared/move.h"

namespace scl::host {
namespace {

constexpr int64_t kCastBlock = 512;

// Calls use(words, first, count) for each block of `in`, widened to 64 bits.
template <class Use>
void for_each_widened(const Integers& in, int64_t count, const Use& use) {
  parallel_ranges(count, kGrain, [&](int64_t begin, int64_t end) {
    for (; begin < end; begin += kCastBlock) {
      uint64_t words[kCastBlock];
      const int64_t size = std::min(kCastBlock, end - begin);
      in.read(words, begin, size);
      use(words, begin, size);
    }
  });
}

// The processor converts integers to f32 and f64 as shared/cast.h does, and far sooner.
template <class Float>
void integers_to_floats(Float* to, const Integers& in, int64_t count, bool is_u64) {
  for_each_widened(in, count, [&](const uint64_t* words, int64_t first, int64_t size) {
    for (int64_t i = 0; i < size; ++i) {
      to[first + i] = is_u64 ? Float(words[i]) : Float(int64_t(words[i]));
    }
  });
}

}  // namespace

void HostEngine::cast(const CastJob& job) {
  Mapper mapper(context_);
  const shared::NumberFormat to = number_format(*job.to_type);
  const shared::NumberFormat from = number_format(*job.from_type);
  std::byte* source = mapper.map(job.from, job.from_type->bytes);
  const Integers out(mapper.map(job.to, job.to_type->bytes), to.bytes);

  if (from.fraction_bits == 0 && from.is_bool == 0) {
    const Integers in(source, from.is_signed != 0 ? -from.bytes : from.bytes);
    const bool is_u64 = job.from_type->id == SCL_U64;
    if (job.to_type->id == SCL_F32) {
      return integers_to_floats(mapper.map<float>(job.to), in, job.count, is_u64);
    }
    if (job.to_type->id == SCL_F64) {
      return integers_to_floats(mapper.map<double>(job.to), in, job.count, is_u64);
    }
    if (to.fraction_bits == 0 && to.is_bool == 0) {
      return for_each_widened(in, job.count,
                              [&](const uint64_t* words, int64_t first, int64_t size) {
                                out.write(first, words, size);
                              });
    }
  }

  const Integers in(source, from.bytes);
  for_each_widened(in, job.count * from.parts, [&](uint64_t* words, int64_t first, int64_t size) {
    for (int64_t i = 0; i < size; ++i) words[i] = shared::converted(words[i], from, to);
    if (from.parts == to.parts) return out.write(first, words, size);
    for (int64_t i = 0; i < size; i += from.parts) {
      const int64_t at = (first + i) / from.parts * to.parts;
      out.set(at, to.is_bool != 0 ? words[i] | words[i + 1] : words[i]);
      if (to.parts == 2) out.set(at + 1, 0);
    }
  });
}

void HostEngine::bring_within(const WithinJob& job) {
  Mapper mapper(context_);
  const Integers out(mapper, job.out);
  for_each_widened(
      Integers(mapper, job.in), job.count, [&](uint64_t* words, int64_t first, int64_t size) {
        for (int64_t i = 0; i < size; ++i) {
          words[i] =
              shared::within_line(words[i], job.in.format < 0, uint64_t(job.length), job.wraps);
        }
        out.write(first, words, size);
      });
}

}  // namespace scl::host
