#include <algorithm>

#include "core/copy_tiles.h"
#include "core/parallel.h"
#include "engine/host/primitives.h"

namespace scl::host {
namespace {

// A tile of 8-byte elements fills a first-level cache.
constexpr int kLogTile = 12;
constexpr int64_t kTilesPerTask = 16;

template <class T>
void copy_tiles(T* to, const T* from, const CopyTiles& tiles, int64_t begin, int64_t end) {
  for (int64_t tile = begin; tile < end; ++tile) {
    T* target = to;
    const T* source = from;
    Extents size{};
    int64_t rest = tile;
    for (int d = 0; d < tiles.ndims; ++d) {
      const int64_t index = rest % tiles.count(d) * tiles.step(d);
      rest /= tiles.count(d);
      size[d] = std::min(tiles.step(d), tiles.dims[d] - index);
      target += index * tiles.to_strides[d];
      source += index * tiles.from_strides[d];
    }
    const int64_t to_stride = tiles.to_strides[0];
    const int64_t from_stride = tiles.from_strides[0];
    for (int64_t y = 0; y < size[1]; ++y) {
      T* to_row = target + y * tiles.to_strides[1];
      const T* from_row = source + y * tiles.from_strides[1];
      for (int64_t x = 0; x < size[0]; ++x) to_row[x * to_stride] = from_row[x * from_stride];
    }
  }
}

}  // namespace

void HostEngine::copy(const Array& to, const Array& from) {
  const CopyTiles tiles(to.layout, from.layout, kLogTile);
  Mapper mapper(context_);
  with_element(to.type->bytes, [&](auto element) {
    auto* target = mapper.map<decltype(element)>(to.span());
    const auto* source = mapper.map<decltype(element)>(from.span());
    parallel_ranges(tiles.total(), kTilesPerTask, [&](int64_t begin, int64_t end) {
      copy_tiles(target, source, tiles, begin, end);
    });
  });
}

}  // namespace scl::host
