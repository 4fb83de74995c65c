#include "engine/host/table_words.h"

#include <array>
#include <cstring>

namespace scl::host {
namespace {

// Without the empty statement, GCC finds that a function which only prefetches has no effect, and
// drops its calls.
void fetch_line(const void* address) {
  __builtin_prefetch(address);
  __asm__ volatile("");
}

template <class Word>
uint64_t load_word(const char* bytes) {
  Word word;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

// Up to the first 8 of `count` bytes, big-endian and padded with zeros. It reads none beyond them.
uint64_t head_of(const char* bytes, size_t count) {
  if (count >= 8) return __builtin_bswap64(load_word<uint64_t>(bytes));
  if (count >= 4) {
    const uint64_t last = load_word<uint32_t>(bytes + count - 4);
    return __builtin_bswap64(load_word<uint32_t>(bytes) | last << 8 * (count - 4));
  }
  if (count == 0) return 0;
  const auto placed = [&](size_t i) { return load_word<uint8_t>(bytes + i) << (56 - 8 * i); };
  return placed(0) | placed(count / 2) | placed(count - 1);
}

size_t matching_bytes(const char* a, const char* b, size_t most) {
  size_t match = 0;
  for (; match + 8 <= most; match += 8) {
    const uint64_t differences = load_word<uint64_t>(a + match) ^ load_word<uint64_t>(b + match);
    if (differences != 0) return match + size_t(__builtin_ctzll(differences)) / 8;
  }
  const uint64_t differences = head_of(a + match, most - match) ^ head_of(b + match, most - match);
  return differences == 0 ? most : match + size_t(__builtin_clzll(differences)) / 8;
}

// Compares strings with one pivot.
class Pivot {
 public:
  static constexpr size_t kBlock = 32;
  static constexpr size_t kReach = kBlock + 8;

  explicit Pivot(std::string_view pivot) : pivot_(pivot) { pivot.copy(first_.data(), kBlock); }

  [[gnu::noinline]] uint64_t word_of(std::string_view string) const {
    const size_t match =
        matching_bytes(string.data(), pivot_.data(), std::min(string.size(), pivot_.size()));
    const size_t rest = string.size() - match;
    return word_from(match, head_of(string.data() + match, rest), rest,
                     match < pivot_.size() ? pivot_[match] : '\0');
  }

  // The same where kReach bytes may be read from the string's start. Lengths and matches are hard
  // to predict, so this has no branch on them, unless the whole first block matches.
  uint64_t word_of_padded(std::string_view string) const {
    std::array<uint64_t, kBlock / 8 + 1> differences{0, 0, 0, 0, 1};
    unsigned differing = 1 << kBlock / 8;
    for (size_t i = 0; i < kBlock / 8; ++i) {
      differences[i] =
          load_word<uint64_t>(&string.data()[8 * i]) ^ load_word<uint64_t>(&first_[8 * i]);
      differing |= unsigned{differences[i] != 0} << i;
    }
    const auto word = size_t(__builtin_ctz(differing));
    const size_t match = std::min(8 * word + size_t(__builtin_ctzll(differences[word])) / 8,
                                  std::min(string.size(), pivot_.size()));
    if (match == kBlock) return word_of(string);
    const size_t rest = string.size() - match;
    const uint64_t kept = ~(~uint64_t{0} >> 8 * std::min<size_t>(rest, 7));
    return word_from(match, head_of(string.data() + match, 8) & kept, rest, first_[match]);
  }

  // Whether the first block shows that such a string is after the pivot, or with `flip` before it.
  bool is_surely_later(std::string_view string, uint64_t flip) const {
    const size_t most = std::min({string.size(), pivot_.size(), kBlock});
    const auto head = [flip](const char* bytes) {
      return __uint128_t{head_of(bytes, 8) ^ flip} << 64 | (head_of(bytes + 8, 8) ^ flip);
    };
    if (most >= 16 && head(string.data()) > head(first_.data())) return true;
    for (size_t i = 0; i < most; i += 8) {
      const uint64_t own = head_of(string.data() + i, 8);
      const uint64_t other = head_of(&first_[i], 8);
      if (own == other) continue;
      return i + size_t(__builtin_clzll(own ^ other)) / 8 < most && (own ^ flip) > (other ^ flip);
    }
    return false;
  }

 private:
  // `next` is the pivot's byte after the match, or 0 if it has none.
  uint64_t word_from(size_t match, uint64_t head, size_t rest, char next) const {
    const bool is_less =
        (int(match < pivot_.size()) & (int(rest == 0) | int(head >> 56 < uint8_t(next)))) != 0;
    const uint64_t if_equal = uint64_t{0} - uint64_t{(rest | (pivot_.size() - match)) == 0};
    return (shared::string_word(is_less, match, head, rest) & ~if_equal) |
           (shared::pivot_word() & if_equal);
  }

  std::string_view pivot_;
  std::array<char, kBlock> first_{};
};

template <class Key, bool kFloat>
FOR_EACH_VECTOR_WIDTH void encode_rows(uint64_t* ordered, const std::byte* numbers, RowBatch rows,
                                       KeyCodec<Key, kFloat> codec) {
  const auto* keys = reinterpret_cast<const Key*>(numbers);
  if (rows.list != nullptr) {
    for (int64_t i = 0; i < rows.count; ++i) ordered[i] = codec.encode(keys[rows.list[i]]);
  } else {
    for (int64_t i = 0; i < rows.count; ++i) ordered[i] = codec.encode(keys[rows.first + i]);
  }
}

FOR_EACH_VECTOR_WIDTH shared::KeyRange widened(shared::KeyRange range, const uint64_t* ordered,
                                               int64_t count) {
  for (int64_t i = 0; i < count; ++i) {
    range.least = std::min(range.least, ordered[i]);
    range.greatest = std::max(range.greatest, ordered[i]);
  }
  return range;
}

FOR_EACH_VECTOR_WIDTH void append_bits(uint64_t* words, const uint64_t* ordered, int64_t count,
                                       shared::WordPiece piece) {
  const uint64_t mask = ~uint64_t{0} >> (64 - piece.bits);
  for (int64_t i = 0; i < count; ++i) {
    words[i] =
        words[i] << (piece.bits - 1) << 1 | ((ordered[i] - piece.least) >> piece.shift & mask);
  }
}

}  // namespace

ColumnReader::ColumnReader(Mapper& mapper, const TableColumn& column, int64_t rows)
    : column_(column),
      rows_(rows),
      numbers_(mapper.map(column.numbers.keys, column.numbers.bytes)),
      offsets_(mapper.map(column.offsets.span, std::abs(column.offsets.format))),
      views_(mapper.map<uint32_t>(column.views)),
      valid_(mapper.map<uint8_t>(column.valid)) {
  for (const TableColumn::Bytes& buffer : column.buffers) {
    buffers_.emplace_back(buffer.count > 0 ? mapper.map<char>(buffer.span) : "",
                          size_t(buffer.count));
  }
}

inline ColumnReader::String ColumnReader::string_at(int64_t row, int64_t depth) const {
  const auto from = [depth](const char* bytes, int64_t first, int64_t end, int64_t beyond) {
    return String{bytes + first + depth, size_t(end - first - depth),
                  beyond - first - depth >= int64_t{Pivot::kReach}};
  };
  if (views_ == nullptr) {
    const auto by = [&](const auto* offsets) {
      return from(buffers_[0].data(), offsets[row], offsets[row + 1], int64_t(buffers_[0].size()));
    };
    return std::abs(column_.offsets.format) == 4 ? by(reinterpret_cast<const uint32_t*>(offsets_))
                                                 : by(reinterpret_cast<const int64_t*>(offsets_));
  }
  const uint32_t* view = views_ + 4 * row;
  if (view[0] <= shared::INLINE_VIEW_BYTES) {
    return from(reinterpret_cast<const char*>(view), 4, 4 + view[0], 16 * (rows_ - row));
  }
  const std::string_view buffer = buffers_[view[2]];
  return from(buffer.data(), view[3], int64_t{view[3]} + view[0], int64_t(buffer.size()));
}

bool ColumnReader::has_bad_view(int64_t row) const {
  const uint32_t* view = views_ + 4 * row;
  return view[0] > shared::INLINE_VIEW_BYTES &&
         (view[2] >= buffers_.size() ||
          int64_t{view[3]} + view[0] > column_.buffers[view[2]].count) &&
         !is_null(row);
}

shared::KeyRange ColumnReader::range(int64_t begin, int64_t end) const {
  shared::KeyRange range{UINT64_MAX, 0};
  std::array<uint64_t, RowBatch::kMost> ordered;
  for (; begin < end; begin += RowBatch::kMost) {
    const RowBatch rows{nullptr, begin, std::min(RowBatch::kMost, end - begin)};
    with_codec(column_.numbers.bytes, column_.numbers.order,
               [&](auto codec) { encode_rows(ordered.data(), numbers_, rows, codec); });
    int64_t kept = valid_ == nullptr ? rows.count : 0;
    for (int64_t i = kept; i < rows.count; ++i) {
      ordered[kept] = ordered[i];
      kept += int64_t{!is_null(begin + i)};
    }
    range = widened(range, ordered.data(), kept);
  }
  return range;
}

void ColumnReader::append_piece(uint64_t* words, const RowBatch& rows,
                                const shared::WordPiece& piece) const {
  if (piece.ranks_nulls != 0) {
    // The keys are wanted next, and can be on their way meanwhile.
    for (int64_t i = 0; rows.list != nullptr && i < rows.count; ++i) prefetch_key(rows.list[i]);
    for (int64_t i = 0; i < rows.count; ++i) {
      words[i] = words[i] << 1 | (uint64_t{is_null(rows[i])} ^ column_.validity.nulls_first);
    }
    return;
  }
  std::array<uint64_t, RowBatch::kMost> ordered;
  with_codec(column_.numbers.bytes, column_.numbers.order,
             [&](auto codec) { encode_rows(ordered.data(), numbers_, rows, codec); });
  for (int64_t i = 0; valid_ != nullptr && i < rows.count; ++i) {
    ordered[i] = is_null(rows[i]) ? piece.least : ordered[i];
  }
  append_bits(words, ordered.data(), rows.count, piece);
}

// All strings are found before any is read, so that the reads which miss the cache overlap.
void ColumnReader::make_string_words(uint64_t* words, const RowBatch& rows, int64_t depth,
                                     int64_t pivot) const {
  for (int64_t i = 0; rows.list != nullptr && i < rows.count; ++i) prefetch_key(rows.list[i]);
  std::array<String, RowBatch::kMost> strings;
  for (int64_t i = 0; i < rows.count; ++i) {
    strings[i] = is_null(rows[i]) ? String{} : string_at(rows[i], depth);
    prefetch(strings[i]);
  }
  const Pivot beside(is_null(pivot) ? "" : string_at(pivot, depth).view());
  const uint64_t null_word = column_.validity.nulls_first != 0 ? 0 : UINT64_MAX;
  const uint64_t flip = column_.flip;
  for (int64_t i = 0; i < rows.count; ++i) {
    const String& string = strings[i];
    words[i] = string.bytes == nullptr ? null_word
               : rows[i] == pivot      ? shared::pivot_word() ^ flip
               : string.is_padded      ? beside.word_of_padded(string.view()) ^ flip
                                       : beside.word_of(string.view()) ^ flip;
  }
}

RowBatch ColumnReader::without_later_strings(const RowBatch& rows, int64_t last,
                                             int64_t* list) const {
  if (is_null(last)) return rows;
  const Pivot beside(string_at(last, 0).view());
  const uint64_t flip = column_.flip;
  int64_t kept = 0;
  const auto keep_unless_later = [&](const auto& string_of) {
    for (int64_t row = rows.first, end = row + rows.count; row < end; ++row) {
      const String string = string_of(row);
      // Strings usually lie in order, but too far apart for the processor to read far enough ahead.
      constexpr uintptr_t kAhead = 2048;
      // NOLINTNEXTLINE(performance-no-int-to-ptr): the address may lie beyond the strings
      fetch_line(reinterpret_cast<const char*>(reinterpret_cast<uintptr_t>(string.bytes) + kAhead));
      if (!string.is_padded || !beside.is_surely_later(string.view(), flip)) list[kept++] = row;
    }
  };
  // The usual column has its own loop, which decides nothing about its layout for each row.
  if (valid_ == nullptr && views_ == nullptr && std::abs(column_.offsets.format) == 4) {
    const auto* offsets = reinterpret_cast<const uint32_t*>(offsets_);
    keep_unless_later([offsets, bytes = buffers_[0]](int64_t row) {
      return String{bytes.data() + offsets[row], offsets[row + 1] - offsets[row],
                    offsets[row] + Pivot::kReach <= bytes.size()};
    });
  } else {
    keep_unless_later([&](int64_t row) { return is_null(row) ? String{} : string_at(row, 0); });
  }
  return {list, 0, kept};
}

void ColumnReader::prefetch(const String& string) {
  fetch_line(string.bytes);
  fetch_line(string.bytes + (string.is_padded ? Pivot::kBlock - 1 : 0));
}

void ColumnReader::prefetch_key(int64_t row) const {
  if (numbers_ != nullptr) fetch_line(numbers_ + row * column_.numbers.bytes);
  if (offsets_ != nullptr) fetch_line(offsets_ + row * std::abs(column_.offsets.format));
  if (views_ != nullptr) fetch_line(views_ + 4 * row);
}

void ColumnReader::prefetch_string(int64_t row, int64_t depth) const {
  if (!is_null(row)) prefetch(string_at(row, depth));
}

std::optional<int64_t> HostEngine::find_bad_view(const TableColumn& column, int64_t rows) {
  Mapper mapper(context_);
  const ColumnReader reader(mapper, column, rows);
  std::vector<int64_t> firsts(size_t(ceil_div(rows, kGrain)), INT64_MAX);
  parallel_ranges(rows, kGrain, [&](int64_t begin, int64_t end) {
    int64_t row = begin;
    while (row < end && !reader.has_bad_view(row)) ++row;
    if (row < end) firsts[begin / kGrain] = row;
  });
  const int64_t first = *std::min_element(firsts.begin(), firsts.end());
  return first == INT64_MAX ? std::nullopt : std::optional(first);
}

}  // namespace scl::host
