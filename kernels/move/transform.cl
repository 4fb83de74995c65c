// Checks of indices, and the steps that take each element alone.
#include "common/any_key.cl"
#include "shared/move.h"

// The first of this thread's share that is above `greatest` or, if they must rise, below the one
// before it.
INLINE long first_bad(INDICES(indices), long count, ulong greatest, bool must_rise) {
  long first = LONG_MAX;
  for (long base = FIRST_ELEMENT; base < count; base += ELEMENTS_PER_THREAD * GLOBAL_THREADS) {
    UNROLL for (uint k = 0; k < ELEMENTS_PER_THREAD; ++k) {
      const long i = min(base + k * THREADS, count - 1);
      const ulong index = INDEX_AT(indices, i);
      const ulong least = must_rise ? INDEX_AT(indices, max(i - 1, 0L)) : 0;
      first = index > greatest || index < least ? min(first, i) : first;
    }
  }
  return first;
}

KERNEL find_bad_index(global long* firsts, INDICES(indices), long count, ulong greatest,
                      uint must_rise) {
  local long found[THREADS];
  long first;
  FOR_USUAL_FORMATS(
      abs(indices_format) == 4 && greatest <= INT_MAX && !must_rise,
      (indices_format = 4, must_rise = 0),
      first = first_bad(indices, indices_offset, indices_format, count, greatest, must_rise));
  found[THREAD] = first;
  LOCAL_BARRIER();
  if (THREAD != 0) return;
  for (uint t = 1; t < THREADS; ++t) first = min(first, found[t]);
  firsts[GROUP] = first;
}

// `plus` and `minus` may be null.
KERNEL combine_indices(INDICES(out), INDICES(plus), INDICES(minus), long count, long step) {
  FOR_EACH_ELEMENT (i, count) {
    SET_INDEX(out, i, (plus ? INDEX_AT(plus, i) : 0) - (minus ? INDEX_AT(minus, i) : 0) + i * step);
  }
}

KERNEL bring_within(INDICES(out), INDICES(in), long count, long length, uint wraps) {
  FOR_EACH_ELEMENT (i, count) {
    SET_INDEX(out, i, within_line(INDEX_AT(in, i), in_format < 0, length, wraps));
  }
}

#define FIELD(name) \
  SPAN(const uchar, name##_keys), SPAN(const uchar, name##_valid), PackedField name
#define FIELD_ARGUMENTS(name) \
  name##_keys, name##_keys_offset, name##_valid, name##_valid_offset, name

INLINE ulong field_at(FIELD(field), long i) {
  const bool is_null = field_valid && field_valid[field_valid_offset + i] == 0;
  if (!field_keys) return is_null != (field.nulls_first != 0);
  return is_null ? 0 : ordered_at(field_keys, field.format, field_keys_offset + i);
}

INLINE ulong append(ulong word, PackedField field, ulong ordered) {
  if (field.bits == 0) return word;
  return word << (field.bits - 1) << 1 | (ordered & ~0UL >> (64 - field.bits));
}

INLINE void pack(INDICES(words), FIELD(high), FIELD(low), INDICES(order), long length, long count,
                 bool continues, global uint* is_beyond) {
  ulong word[ELEMENTS_PER_THREAD], high_ordered[ELEMENTS_PER_THREAD],
      low_ordered[ELEMENTS_PER_THREAD];
  FOR_EACH_CLAMPED (i, count) {
    const long source = order ? i - i % length + INDEX_AT(order, i) : i;
    word[k] = continues && i == FIRST_ELEMENT + k * THREADS ? INDEX_AT(words, i) : 0;
    high_ordered[k] = field_at(FIELD_ARGUMENTS(high), source);
    low_ordered[k] = field_at(FIELD_ARGUMENTS(low), source);
  }
  FOR_EACH_ELEMENT (i, count) {
    SET_INDEX(words, i, append(append(word[k], high, high_ordered[k]), low, low_ordered[k]));
    if (is_beyond && (high_ordered[k] > high.greatest || low_ordered[k] > low.greatest)) {
      atomic_or(is_beyond, 1);
    }
  }
}

#define IS_PLAIN(f) (f##_keys && !f##_valid && f.format.bytes == 4 && f.format.order.infinity == 0)
#define MAKE_PLAIN(f) f##_valid = 0, f.format.bytes = 4, f.format.order.infinity = 0

// Packs two fields, below what `words` holds if it `continues`. Unless `order` is null, element i
// of a line comes from its element order[i]. Unless `is_beyond` is null, it is set if a key's
// ordered bits are above its field's greatest.
KERNEL pack_fields(INDICES(words), FIELD(high), FIELD(low), INDICES(order), long length, long count,
                   uint continues, global uint* is_beyond) {
  FOR_USUAL_FORMATS(
      IS_PLAIN(high) && IS_PLAIN(low) && !order && !continues,
      (MAKE_PLAIN(high), MAKE_PLAIN(low), order = 0, continues = 0),
      pack(words, words_offset, words_format, FIELD_ARGUMENTS(high), FIELD_ARGUMENTS(low), order,
           order_offset, order_format, length, count, continues, is_beyond));
}

KERNEL unpack_fields(INDICES(high), INDICES(low), INDICES(words), uint low_bits, long count) {
  ulong packed[ELEMENTS_PER_THREAD];
  FOR_USUAL_FORMATS(words_format == 8, words_format = 8,
                    FOR_EACH_CLAMPED (i, count) packed[k] = INDEX_AT(words, i));
  FOR_EACH_ELEMENT (i, count) {
    SET_INDEX(high, i, packed[k] >> low_bits);
    SET_INDEX(low, i, packed[k] & ((1UL << low_bits) - 1));
  }
}
