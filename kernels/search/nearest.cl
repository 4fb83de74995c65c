// The steps of a search for nearest neighbours around its GEMMs and selections.
// docs/architecture.md explains the algorithm. A "cost" is a score made to rise with distance.
//   Real  float or double
//   WIDE  whether it is double
//   HALF  1 for points of f16, 2 for those of bf16, and 0 if they are Real as the queries are
#include "common/indices.cl"
#include "shared/search.h"

#if WIDE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double4 Real4;
#define EPSILON DBL_EPSILON
#define TINY DBL_MIN
#define GREATEST DBL_MAX
#else
typedef float4 Real4;
#define EPSILON FLT_EPSILON
#define TINY FLT_MIN
#define GREATEST FLT_MAX
#endif

#if HALF
typedef ushort Feature;
#else
typedef Real Feature;
#endif

INLINE Real feature_of(const global Feature* point, long f) {
#if HALF == 1
  return vload_half(f, (const global half*)point);
#elif HALF == 2
  return as_float((uint)point[f] << 16);
#else
  return point[f];
#endif
}

#define SQUARED_L2 0
#define INNER_PRODUCT 1
#define COSINE 2

#define FEATURES (128 / (uint)sizeof(Real))

INLINE long query_of(QueryBatch job, const global long* picked, long q) {
  q = job.first_query + min(q, job.queries - 1);
  return picked ? picked[GUARDED(q)] : q;
}

// Without `blocks`, the columns are all of the points.
INLINE long point_of(QueryBatch job, const global uint* blocks, long q, long column) {
  if (!blocks) return column;
  return (long)blocks[(q * job.columns + column) / POINT_BLOCK] * POINT_BLOCK +
         column % POINT_BLOCK;
}

// Whether a squared norm is too far from the ends of the range to have lost anything.
INLINE bool is_safe(Real norm) {
  return norm == 0 || (norm >= TINY / EPSILON / EPSILON && norm <= GREATEST * EPSILON);
}

INLINE Real largest_of(const global Feature* x, long features) {
  Real largest = 0;
  NO_UNROLL for (long f = 0; f < features; ++f) largest = fmax(largest, fabs(feature_of(x, f)));
  return largest;
}

INLINE Real cosine_of(Real product, Real norm, Real other_norm) {
  const Real lengths = sqrt(norm) * sqrt(other_norm);
  const Real cosine = lengths == 0 && !isnan(product) ? 0 : product / lengths;
  return cosine > 1 ? 1 : cosine < -1 ? -1 : cosine;
}

// An inner product or a cosine, of the vectors scaled to about 1. It keeps the `plain` score of
// those that are not finite.
RARE Real score_with_care(const global Feature* a, const global Real* b, long features, int metric,
                          Real plain) {
  const Real a_size = largest_of(a, features);
  Real b_size = 0;
  NO_UNROLL for (long f = 0; f < features; ++f) b_size = fmax(b_size, fabs(b[f]));
  if (isinf(a_size) || isinf(b_size)) return plain;
  const int a_shift = a_size == 0 ? 0 : ilogb(a_size), b_shift = b_size == 0 ? 0 : ilogb(b_size);
  Real product = 0, a_norm = 0, b_norm = 0;
  NO_UNROLL for (long f = 0; f < features; ++f) {
    const Real x = ldexp(feature_of(a, f), -a_shift), y = ldexp(b[f], -b_shift);
    product = fma(x, y, product);
    a_norm = fma(x, x, a_norm);
    b_norm = fma(y, y, b_norm);
  }
  return metric == COSINE ? cosine_of(product, a_norm, b_norm) : ldexp(product, a_shift + b_shift);
}

typedef struct {
  Real points[THREADS][FEATURES + 1];
  Real queries[MANY_QUERIES][FEATURES];
  long starts[THREADS];
} Stage;

#define MEASURE_PARAMETERS                                                                       \
  global Real *scores, SPAN(const Feature, points), SPAN(const Real, queries),                   \
      const global Real *point_norms, const global Real *query_norms, const global long *picked, \
      const global uint *blocks, QueryBatch job
#define MEASURE_ARGUMENTS                                                                   \
  scores, points, points_offset, queries, queries_offset, point_norms, query_norms, picked, \
      blocks, job

// Computes scores directly, a point to a thread. Norms are squared. With no queries, it measures
// from the origin, and gives 0 only for the origin itself.
INLINE void measure(local Stage* s, uint together, MEASURE_PARAMETERS) {
  const uint batches = CEIL_DIV(job.queries, together);
  const long first = GROUP % batches * together,
             column = (long)(GROUP / batches) * THREADS + THREAD;
  const long point = point_of(job, blocks, first, min(column, job.columns - 1));
  s->starts[THREAD] = points_offset + min(point, job.points - 1) * job.features;
  Real sum[MANY_QUERIES];
  UNROLL for (uint q = 0; q < together; ++q) sum[q] = 0;
  long done = 0;
  do {
    const uint left = min(job.features - done, (long)FEATURES);
    LOCAL_BARRIER();
    Real held[FEATURES];
    UNROLL for (uint j = 0; j < FEATURES; ++j) {
      const uint i = j * THREADS + THREAD, f = i % FEATURES;
      held[j] = f < left ? feature_of(points, s->starts[i / FEATURES] + done + f) : 0;
    }
    FOR_GROUP (i, together * FEATURES) {
      const uint q = i / FEATURES, f = i % FEATURES;
      const long start = queries_offset + query_of(job, picked, first + q) * job.features;
      s->queries[q][f] = queries && f < left ? queries[start + done + f] : 0;
    }
    UNROLL for (uint j = 0; j < FEATURES; ++j) {
      const uint i = j * THREADS + THREAD;
      s->points[i / FEATURES][i % FEATURES] = held[j];
    }
    LOCAL_BARRIER();
#define ACCUMULATE(a, b)                                         \
  UNROLL for (uint f = 0; f < FEATURES; ++f) {                   \
    UNROLL for (uint q = 0; q < together; ++q) {                 \
      const Real x = s->points[THREAD][f], y = s->queries[q][f]; \
      sum[q] = fma(a, b, sum[q]);                                \
    }                                                            \
  }
    if (job.metric == SQUARED_L2) {
      ACCUMULATE(x - y, x - y)
    } else {
      ACCUMULATE(x, y)
    }
  } while ((done += FEATURES) < job.features);

  UNROLL for (uint q = 0; q < together; ++q) {
    if (column >= job.columns || first + q >= job.queries) break;
    const global Feature* own = points + s->starts[THREAD];
    Real score = point < job.points ? sum[q] : NAN;
    if (together == 1 && !queries && score == 0 && largest_of(own, job.features) != 0) score = TINY;
    if (job.metric != SQUARED_L2 && point < job.points) {
      const long query = query_of(job, picked, first + q);
      bool is_sound = isfinite(score);
      if (job.metric == COSINE) {
        is_sound = is_safe(point_norms[point]) && is_safe(query_norms[query]);
        score = cosine_of(score, point_norms[point], query_norms[query]);
      }
      if (!is_sound) {
        score = score_with_care(own, queries + queries_offset + query * job.features, job.features,
                                job.metric, score);
      }
    }
    scores[(first + q) * job.columns + column] = score;
  }
}

KERNEL measure_each(MEASURE_PARAMETERS) {
  local Stage s;
  measure(&s, 1, MEASURE_ARGUMENTS);
}

KERNEL measure_many(MEASURE_PARAMETERS) {
  local Stage s;
  measure(&s, MANY_QUERIES, MEASURE_ARGUMENTS);
}

// For queries, and for a tile of the points on its way to the GEMM.
KERNEL widen_vectors(global Real* out, SPAN(const Feature, vectors), long count) {
  FOR_EACH_ELEMENT (i, count) out[i] = feature_of(vectors, vectors_offset + i);
}

// What the bound of a cost needs of a norm. A cosine's is NaN if the norm is not safe.
INLINE Real term_of(int metric, Real norm, Real slack) {
  if (metric == SQUARED_L2) return norm * (1 - slack);
  if (metric == INNER_PRODUCT) return sqrt(norm + TINY / EPSILON);
  return norm == 0 ? 0 : is_safe(norm) ? 1 / sqrt(norm) : NAN;
}

// For each query and block of a tile, a number that no directly computed cost in the block is
// below. A sum of n products is off by at most n * EPSILON / 2 of the sum of their sizes, in any
// order. `slack` covers that for the GEMM, the two norms and the direct score together.
KERNEL bound_blocks(global Real* bounds, const global Real* products,
                    const global Real* point_norms, const global Real* query_norms, QueryBatch job,
                    long first_point, long size) {
  const uint groups = CEIL_DIV(job.columns, THREADS);
  const long block = GROUP % groups * THREADS + THREAD,
             pitch = CEIL_DIV(size, POINT_BLOCK) * POINT_BLOCK;
  if (block >= job.columns) return;
  const int held = clamp(size - block * POINT_BLOCK, 0L, (long)POINT_BLOCK);
  const Real slack = (2.25f * job.features + 16) * EPSILON,
             underflow = (8 * job.features + 8) * TINY;
  Real term[POINT_BLOCK];
  UNROLL for (int j = 0; j < POINT_BLOCK; ++j) {
    term[j] = j < held
                  ? term_of(job.metric, point_norms[first_point + block * POINT_BLOCK + j], slack)
                  : 0;
  }

  // The last queries come first, as the GEMM has left their products in the cache.
  const long last = job.queries - GROUP / groups * BOUND_QUERIES;
  for (long q = max(last - BOUND_QUERIES, 0L); q < last; ++q) {
    Real product[POINT_BLOCK];
    const global Real4* row =
        (const global Real4*)(products + q * pitch + (held > 0 ? block * POINT_BLOCK : 0));
    UNROLL for (int j = 0; j < POINT_BLOCK / 4; ++j) vstore4(row[j], j, product);
    const Real own = term_of(job.metric, query_norms[job.first_query + q], slack);
    Real least = INFINITY;
#define BOUND(cost)                                                        \
  UNROLL for (int j = 0; j < POINT_BLOCK; ++j) {                           \
    const Real bound = cost;                                               \
    if (j < held) least = isfinite(bound) ? min(least, bound) : -INFINITY; \
  }
    if (job.metric == SQUARED_L2) {
      BOUND(term[j] + own - 2 * product[j])
    } else if (job.metric == INNER_PRODUCT) {
      BOUND(-product[j] - slack * (term[j] * own))
    } else {
      BOUND(-(product[j] + underflow) * (term[j] * own) - slack)
    }
    bounds[q * job.columns + block] = least - underflow;
  }
}

// Turns the tiles' winners, `kept` for each query, into one list for each query.
KERNEL collect_blocks(global Real* all_bounds, global uint* all_blocks, const global Real* bounds,
                      const global uint* blocks, QueryBatch job, long kept, uint tile_blocks) {
  FOR_EACH_ELEMENT (i, job.queries * job.columns) {
    const long tile = i % job.columns / kept;
    const long at = (tile * job.queries + i / job.columns) * kept + i % kept;
    all_bounds[i] = bounds[at];
    all_blocks[i] = tile * tile_blocks + blocks[at];
  }
}

// Writes each query's k winners. With `blocks`, it also says whether a point outside them might
// have won. `bounds` are theirs, in order.
KERNEL write_neighbours(SPAN(Real, scores_out), INDICES(indices), global uchar* doubts,
                        const global Real* scores, const global long* columns,
                        const global long* picked, const global uint* blocks,
                        const global Real* bounds, QueryBatch job, long wanted) {
  FOR_EACH_ELEMENT (i, job.queries * wanted) {
    const long q = i / wanted, query = query_of(job, picked, q), at = query * wanted + i % wanted;
    scores_out[scores_out_offset + at] = scores[i];
    SET_INDEX(indices, at, point_of(job, blocks, q, columns[i]));
    if (!blocks || i % wanted != wanted - 1) continue;
    const Real cost = job.metric == SQUARED_L2 ? scores[i] : -scores[i];
    doubts[query] = !(cost < bounds[(q + 1) * (job.columns / POINT_BLOCK) - 1]);
  }
}
