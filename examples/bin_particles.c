/* Bins particles into the cells of a grid, so that those of one cell lie together. */
#include <sortcl/sortcl.h>
#include <stdio.h>
#include <stdlib.h>

enum { kParticles = 5000, kSide = 16, kCells = kSide * kSide * kSide };

typedef struct {
  float x, y, z, mass;
} Particle;

static void check(scl_status status) {
  if (status == SCL_SUCCESS) return;
  fprintf(stderr, "%s\n", scl_last_error());
  exit(1);
}

/* From 0, and below 1. */
static float uniform(void) { return (float)(rand() % 32768) / 32768; }

static uint32_t cell_of(Particle p) {
  return (uint32_t)(p.x * kSide) +
         kSide * ((uint32_t)(p.y * kSide) + kSide * (uint32_t)(p.z * kSide));
}

static Particle particles[kParticles], binned[kParticles];
static uint32_t cells[kParticles], starts[kCells], counts[kCells];

static void bin(void) {
  /* Dim 0 is the fastest, so an array of structs is 4 x n. */
  const int64_t dims[] = {4, kParticles};
  scl_array all = NULL;
  scl_array ids = NULL;
  check(scl_array_create(&all, NULL, particles, 2, dims, SCL_F32));
  check(scl_array_create(&ids, NULL, cells, 1, &dims[1], SCL_U32));

  scl_array sorted_ids = NULL;
  scl_array order = NULL;
  scl_array moved = NULL;
  scl_array lower = NULL;
  scl_array sizes = NULL;
  check(scl_sort_index(&sorted_ids, &order, ids, 0, SCL_ASCENDING, 0));
  /* A sort's indices need no check, and so nothing waits before the reads. */
  check(scl_gather(&moved, all, order, 1, SCL_SLICES | SCL_TRUSTED));
  check(scl_key_bounds(&lower, NULL, &sizes, sorted_ids, kCells, 0));

  check(scl_array_read(binned, sizeof binned, moved));
  check(scl_array_read(starts, sizeof starts, lower));
  check(scl_array_read(counts, sizeof counts, sizes));
  const scl_array arrays[] = {all, ids, sorted_ids, order, moved, lower, sizes};
  for (size_t i = 0; i < sizeof arrays / sizeof(scl_array); ++i) {
    check(scl_array_release(arrays[i]));
  }
}

/* The cells follow each other, and each has exactly its particles, in input order. */
static int is_right(void) {
  uint32_t at = 0;
  for (uint32_t cell = 0; cell < kCells; ++cell) {
    if (starts[cell] != at) return 0;
    for (int i = 0; i < kParticles; ++i) {
      if (cells[i] != cell) continue;
      const Particle a = particles[i];
      const Particle b = binned[at++];
      if (a.x != b.x || a.y != b.y || a.z != b.z || a.mass != b.mass) return 0;
    }
    if (counts[cell] != at - starts[cell]) return 0;
  }
  return 1;
}

int main(void) {
  for (int i = 0; i < kParticles; ++i) {
    particles[i] = (Particle){uniform(), uniform(), uniform(), 1 + uniform()};
    cells[i] = cell_of(particles[i]);
  }
  bin();
  if (!is_right()) {
    fprintf(stderr, "The cells do not hold their particles.\n");
    return 1;
  }

  int fullest = 0;
  for (int cell = 0; cell < kCells; ++cell) {
    if (counts[cell] > counts[fullest]) fullest = cell;
  }
  printf("Verified %d particles in %d cells. The fullest is cell %d:\n", kParticles, kCells,
         fullest);
  for (uint32_t i = starts[fullest]; i < starts[fullest] + counts[fullest]; ++i) {
    printf("  (%.3f, %.3f, %.3f), mass %.3f\n", binned[i].x, binned[i].y, binned[i].z,
           binned[i].mass);
  }
  return 0;
}
