/* Each rank makes some measurements. Together they sort them, and find the percentiles.
 *
 *   cc sort_across_ranks.c $(pkg-config --cflags --libs sort-cl-mpi) && mpirun -n 4 ./a.out
 */
#include <sortcl/mpi.h>
#include <stdio.h>
#include <stdlib.h>

static void check(scl_status status) {
  if (status == SCL_SUCCESS) return;
  fprintf(stderr, "%s\n", scl_last_error());
  MPI_Abort(MPI_COMM_WORLD, 1);
}

static float element(scl_array array, int64_t position) {
  const int64_t one = 1;
  scl_array view = NULL;
  float value = 0;
  check(scl_array_view(&view, array, position, 1, &one, NULL));
  check(scl_array_read(&value, sizeof value, view));
  check(scl_array_release(view));
  return value;
}

int main(int argc, char** argv) {
  int rank = 0;
  int ranks = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  /* Between them, the ranks have each number below 1000 times their count once. */
  enum { kCount = 1000 };
  const int64_t count = kCount;
  float measured[kCount];
  for (int i = 0; i < kCount; ++i) measured[i] = (float)(i * 37 % kCount * ranks + rank);
  scl_array own = NULL;
  check(scl_array_create(&own, NULL, measured, 1, &count, SCL_F32));

  scl_array share = NULL;
  int64_t length = 0;
  check(scl_mpi_sort(&share, own, SCL_ASCENDING, 0, MPI_COMM_WORLD));
  check(scl_array_dims(&length, share));
  printf("rank %d has %g to %g\n", rank, element(share, 0), element(share, length - 1));

  const double wanted[] = {0.5, 0.99};
  scl_array found = NULL;
  check(scl_mpi_quantile(&found, own, wanted, 2, SCL_QUANTILE_LINEAR, 0, MPI_COMM_WORLD));
  if (rank == 0) printf("median %g, 99th percentile %g\n", element(found, 0), element(found, 1));

  check(scl_array_release(found));
  check(scl_array_release(share));
  check(scl_array_release(own));
  MPI_Finalize();
  return 0;
}
