/* Turns a list of edges, with repeats and in no order, into CSR, and searches it breadth first. */
#include <sortcl/sortcl.h>
#include <stdio.h>
#include <stdlib.h>

enum { kVertices = 500, kEdges = 2000 };

static void check(scl_status status) {
  if (status == SCL_SUCCESS) return;
  fprintf(stderr, "%s\n", scl_last_error());
  exit(1);
}

static uint32_t sources[kEdges], targets[kEdges], weights[kEdges];

/* Vertex v has the edges from offsets[v] up to offsets[v + 1]. */
static uint32_t offsets[kVertices + 1], neighbours[kEdges], totals[kEdges];

static void build(void) {
  const int64_t count = kEdges;
  scl_array coo[3] = {NULL};
  check(scl_array_create(&coo[0], NULL, sources, 1, &count, SCL_U32));
  check(scl_array_create(&coo[1], NULL, targets, 1, &count, SCL_U32));
  check(scl_array_create(&coo[2], NULL, weights, 1, &count, SCL_U32));

  /* SCL_COALESCE makes repeated edges one, with the sum of their weights. */
  scl_array csr[3] = {NULL};
  check(scl_coo_to_csr(&csr[0], &csr[1], &csr[2], coo[0], coo[1], coo[2], kVertices, kVertices,
                       SCL_COALESCE));

  int64_t distinct = 0;
  check(scl_array_dims(&distinct, csr[1]));
  check(scl_array_read(offsets, sizeof offsets, csr[0]));
  check(scl_array_read(neighbours, (size_t)distinct * sizeof(uint32_t), csr[1]));
  check(scl_array_read(totals, (size_t)distinct * sizeof(uint32_t), csr[2]));
  for (int i = 0; i < 3; ++i) {
    check(scl_array_release(coo[i]));
    check(scl_array_release(csr[i]));
  }
}

/* The graph is the dense matrix of weights, row by row, without its zeros. */
static int is_right(void) {
  static uint32_t dense[kVertices][kVertices];
  for (int e = 0; e < kEdges; ++e) dense[sources[e]][targets[e]] += weights[e];
  uint32_t at = 0;
  for (uint32_t from = 0; from < kVertices; ++from) {
    if (offsets[from] != at) return 0;
    for (uint32_t to = 0; to < kVertices; ++to) {
      if (dense[from][to] == 0) continue;
      if (neighbours[at] != to || totals[at] != dense[from][to]) return 0;
      ++at;
    }
  }
  return offsets[kVertices] == at;
}

static void search_from(uint32_t root) {
  uint32_t queue[kVertices] = {root};
  char seen[kVertices] = {0};
  seen[root] = 1;
  for (int head = 0, tail = 1, hops = 0; head < tail; ++hops) {
    printf("  %3d at distance %d from vertex %u\n", tail - head, hops, (unsigned)root);
    for (const int end = tail; head < end; ++head) {
      for (uint32_t e = offsets[queue[head]]; e < offsets[queue[head] + 1]; ++e) {
        if (!seen[neighbours[e]]) queue[tail++] = neighbours[e];
        seen[neighbours[e]] = 1;
      }
    }
  }
}

int main(void) {
  /* A vertex has only ten possible targets, so many edges repeat. */
  for (int e = 0; e < kEdges; ++e) {
    sources[e] = (uint32_t)(rand() % kVertices);
    targets[e] = (sources[e] + (uint32_t)(1 + rand() % 10 * 11)) % kVertices;
    weights[e] = (uint32_t)(1 + rand() % 9);
  }
  build();
  if (!is_right()) {
    fprintf(stderr, "The graph differs from the list of edges.\n");
    return 1;
  }
  printf("Verified %d edges among %d vertices, of which %u are distinct.\n", kEdges, kVertices,
         (unsigned)offsets[kVertices]);
  search_from(sources[0]);
  return 0;
}
