#include "engine/host/marked.h"

#include "engine/host/bit_folds.h"

namespace scl::host {
namespace {

void copy_marked_array(std::byte* to, const std::byte* from, int bytes, int64_t begin, int64_t end,
                       Marks marks) {
  // Few marks are quicker to take one at a time.
  if (bytes >= 4 && marks.count > (end - begin) / 6) {
    const Progress progress = BitFolds::of(bytes).compress(to, from, begin, end, marks);
    begin = progress.next;
    to += progress.written * bytes;
  }
  const auto copy = [](auto element_at, auto* out, int64_t first, int64_t stop, Marks own) {
    for (; first < stop; first += 64) {
      for (MarkWord word = own.from(first, stop); word != 0; word &= word - 1) {
        *out++ = element_at(first + __builtin_ctzll(word));
      }
    }
  };
  with_array(from, to, bytes, copy, begin, end, marks);
}

}  // namespace

void copy_marked(const Items& to, const std::byte* keys, int64_t begin, int64_t end, Marks marks) {
  if (to.keys != nullptr) copy_marked_array(to.keys, keys, to.key_bytes, begin, end, marks);
  if (to.value_bytes > 0) copy_marked_array(to.values, nullptr, to.value_bytes, begin, end, marks);
}

}  // namespace scl::host
