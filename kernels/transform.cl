// Checks of indices, and the steps that take each element alone.
#include "any_key.cl"

// Each thread finds the first of its share that is above `greatest` or, if they must rise, below
// the one before it; and each group the first of those.
KERNEL find_bad_index(global long* firsts, INDICES(indices), long count, ulong greatest,
                      uint must_rise) {
  local long found[THREADS];
  long first = LONG_MAX;
  for (long base = FIRST_ELEMENT; base < count; base += ELEMENTS_PER_THREAD * get_global_size(0)) {
    UNROLL for (uint k = 0; k < ELEMENTS_PER_THREAD; ++k) {
      const long i = min(base + k * THREADS, count - 1);
      const ulong index = INDEX_AT(indices, i);
      if (index > greatest || (must_rise && i > 0 && index < INDEX_AT(indices, i - 1))) {
        first = min(first, i);
      }
    }
  }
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

// Some bits of a packed word. With no keys, the bit says whether the key is a null.
typedef struct {
  Coding coding;
  uint bits, nulls_first;
} Field;

#define FIELD(name) SPAN(const uchar, name##_keys), SPAN(const uchar, name##_valid), Field name
#define APPEND(name) \
  append(word, name##_keys, name##_keys_offset, name##_valid, name##_valid_offset, name, source)

INLINE ulong append(ulong word, const global uchar* keys, long keys_offset,
                    const global uchar* valid, long valid_offset, Field field, long i) {
  if (field.bits == 0) return word;
  const bool is_null = valid && valid[valid_offset + i] == 0;
  ulong code = is_null != (field.nulls_first != 0);
  if (keys) code = is_null ? 0 : code_at(keys, field.coding, keys_offset + i);
  return word << (field.bits - 1) << 1 | (code & ~0UL >> (64 - field.bits));
}

// Packs two fields, below what `words` holds if it `continues`. Unless `order` is null, element i
// of a line comes from its element order[i].
KERNEL pack_fields(INDICES(words), FIELD(high), FIELD(low), INDICES(order), long length, long count,
                   uint continues) {
  ulong packed[ELEMENTS_PER_THREAD];
  FOR_EACH_ELEMENT (i, count) {
    const long source = order ? i - i % length + INDEX_AT(order, i) : i;
    ulong word = continues ? INDEX_AT(words, i) : 0;
    word = APPEND(high);
    packed[k] = APPEND(low);
  }
  FOR_EACH_ELEMENT (i, count) SET_INDEX(words, i, packed[k]);
}

KERNEL unpack_fields(INDICES(high), INDICES(low), INDICES(words), uint low_bits, long count) {
  ulong packed[ELEMENTS_PER_THREAD];
  FOR_EACH_ELEMENT (i, count) packed[k] = INDEX_AT(words, i);
  FOR_EACH_ELEMENT (i, count) {
    SET_INDEX(high, i, packed[k] >> low_bits);
    SET_INDEX(low, i, packed[k] & ((1UL << low_bits) - 1));
  }
}
