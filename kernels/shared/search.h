// The arguments of the searches, of merging and of nearest neighbours.
#pragma once

#include "shared/key_order.h"

BEGIN_SHARED

// Level l of a line's search tree has the last of every 2^(LOG_NODE * l) keys.
SHARED_CONSTANT(LOG_NODE, 4);
SHARED_CONSTANT(QUERIES_PER_THREAD, 8);
SHARED_CONSTANT(BOUNDS_PER_THREAD, 4);

SHARED_STRUCT(SearchParams) {
  KeyOrder order;
  s64 length;   // of a line
  s64 queries;  // for each line
  s64 count;    // of all queries
  u32 is_upper, unused;
};
CHECK_SIZE(SearchParams, 64);

SHARED_STRUCT(MergeParams) {
  KeyOrder order;
  s64 first_length, second_length;
};
CHECK_SIZE(MergeParams, 48);

SHARED_CONSTANT(POINT_BLOCK, 16);    // adjacent points that are candidates together
SHARED_CONSTANT(MANY_QUERIES, 16);   // that share one read of the points
SHARED_CONSTANT(BOUND_QUERIES, 16);  // that share one read of the points' norms

SHARED_STRUCT(QueryBatch) {
  s64 features, points;
  s64 first_query, queries;  // of this batch, in `picked` if there is such a list
  s64 columns;               // the scores or bounds for each query
  s32 metric, unused;
};
CHECK_SIZE(QueryBatch, 48);

END_SHARED
