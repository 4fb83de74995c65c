// A tile of terms on chip, whose places the sums then take.
//   Number      the type of a term on chip, and of a sum
//   ADDS_REALS  whether that is Real
//   OUT_TYPE    an scl_dtype, as IN_TYPE of elements.cl is
//   ITEMS       to a thread, a power of two
#pragma once

#include "reduce/elements.cl"

// The sum of several terms.
#if ADDS_REALS
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double Total;
#else
typedef ulong Total;
#endif

#define TILE (ITEMS * THREADS)
#define READS MIN(ITEMS, 16)  // that a thread has in flight

// A gap after each thread's keeps them in different banks.
#define NUMBERS (TILE + THREADS)

// A thread adds adjacent numbers, but reads and writes memory in stripes.
#define OWN(j) numbers[thread * (ITEMS + 1) + (j)]
#define NUMBER(i) numbers[(i) + (i) / ITEMS]
#define STRIPED(j)                                                              \
  (*(THREADS % ITEMS == 0 ? &NUMBER(thread) + (j) * (THREADS + THREADS / ITEMS) \
                          : &NUMBER((j)*THREADS + thread)))
#define IS_HELD(j) ((int)((j)*THREADS) < (int)(size - thread))

INLINE Number term_of(ReduceParams job, ulong bits) {
  if (!ADDS_REALS) return IN_TYPE == B8 ? bits != 0 : bits;
  const Real term = to_real(IN_TYPE, bits);
  return SKIPS_NAN && isnan(term) ? 0 : term;
}

INLINE void store_sum(ReduceParams job, global uchar* out, long i, Number sum) {
  if (ADDS_REALS) {
    store_real(out, WIDE ? F64 : F32, i, sum);
  } else {
    store_integer(out, format_of(OUT_TYPE), i, sum);
  }
}

// Those beyond `size` are 0. It ends with a barrier.
INLINE void load_numbers(local Number* numbers, const global uchar* in, ReduceParams job,
                         long start, uint size) {
  const uint thread = THREAD;
  ADVANCE(in, (start + thread) * abs(format_of(IN_TYPE)));
  UNROLL for (uint first = 0; first < ITEMS; first += READS) {
    ulong bits[READS];
    FOR_EACH_IN (k, READS) {
      bits[k] =
          IS_HELD(first + k) ? load_integer(in, format_of(IN_TYPE), (first + k) * THREADS) : 0;
    }
    FOR_EACH_IN (k, READS) STRIPED(first + k) = term_of(job, bits[k]);
  }
  LOCAL_BARRIER();
}

// It begins with a barrier.
INLINE void store_numbers(local Number* numbers, global uchar* out, ReduceParams job, long start,
                          uint size) {
  LOCAL_BARRIER();
  const uint thread = THREAD;
  ADVANCE(out, (start + thread) * abs(format_of(OUT_TYPE)));
  FOR_EACH_IN (j, ITEMS) {
    if (IS_HELD(j)) store_sum(job, out, j * THREADS, STRIPED(j));
  }
}
