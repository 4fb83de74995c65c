/* sort-cl across the ranks of an MPI communicator. Link libsort-cl-mpi.so, which is built for one
 * MPI implementation.
 *
 * The data  is the ranks' arrays laid end to end, in rank order. Their lengths may differ, and may
 * be 0. They are 1-D unless a function says otherwise, and may be views. Each rank works in its own
 * arrays' context, so ranks may use different devices. Sorts and selections give the bits that one
 * process would.
 *
 * Calls  are collective: every rank of `comm` makes them in the same order, with the same types and
 * the same arguments other than arrays. A difference is refused. `comm` is an intracommunicator.
 * MPI is used from the calling thread only, on a duplicate of `comm`, so the program's own messages
 * are left alone. Inputs are never changed. Outputs are new arrays, as in sortcl.h. All calls wait.
 *
 * Memory.  A thread keeps the host memory of its latest call, which the next reuses or frees.
 *
 * Errors.  When a call fails on any rank, all return the status of the lowest such rank, and
 * scl_last_error has that rank's number and message. The ranks can then carry on. So a flag from
 * scl_set_interrupt_flag that is set on one rank cancels the call on all. Two faults cannot
 * be passed to the others: a `comm` that cannot be used, which is SCL_ERR_ARGUMENT, and a failure
 * of MPI itself, which is SCL_ERR_COMMUNICATION.
 */
#ifndef SORTCL_MPI_H
#define SORTCL_MPI_H

#include <mpi.h>
#include <sortcl/sortcl.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Sorts the data, and deals it out evenly: of n elements on p ranks, rank r gets those from
 * position floor(n * r / p) on. An element is sent at most once. They take SCL_NAN_LAST and
 * SCL_UNSTABLE. */
SCL_API scl_status scl_mpi_sort(scl_array* out, scl_array in, scl_order order, scl_flags flags,
                                MPI_Comm comm);
SCL_API scl_status scl_mpi_sort_by_key(scl_array* keys_out, scl_array* values_out, scl_array keys,
                                       scl_array values, scl_order order, scl_flags flags,
                                       MPI_Comm comm);

/* Gives every rank the scl_topk of the data, with positions in the whole of it. Takes SCL_INDEX_64,
 * SCL_NAN_LAST, SCL_UNSTABLE and SCL_UNSORTED. */
SCL_API scl_status scl_mpi_topk(scl_array* values, scl_array* indices, scl_array in, int64_t k,
                                scl_order order, scl_flags flags, MPI_Comm comm);

/* Gives every rank the scl_quantile of the data, which is exact. Takes SCL_SKIP_NAN. */
SCL_API scl_status scl_mpi_quantile(scl_array* out, scl_array in, const double* quantiles,
                                    int64_t count, scl_quantile_method method, scl_flags flags,
                                    MPI_Comm comm);

/* Gives every rank the same one element: the scl_mean of all elements of every rank's `in`, which
 * may have any shape. `weights` is NULL for weights of 1. The ranks' sums are added in rank order,
 * so the last bits depend on how the data is divided. Takes SCL_SKIP_NAN. */
SCL_API scl_status scl_mpi_mean(scl_array* out, scl_array in, scl_array weights, scl_flags flags,
                                MPI_Comm comm);

/* Sorts a COO matrix as scl_coo_sort does with SCL_BY_ROW, and gives each rank whole rows. Each cut
 * of scl_mpi_sort moves to the nearer end of the row that it falls in. `row_starts` is NULL, or
 * gets one more number than there are ranks: rank r has the rows from row_starts[r] up to
 * row_starts[r + 1]. `values` is NULL on every rank or on none, and if it is, so is `values_out`.
 * Takes SCL_UNSTABLE. */
SCL_API scl_status scl_mpi_coo_sort(scl_array* rows_out, scl_array* columns_out,
                                    scl_array* values_out, int64_t* row_starts, scl_array rows,
                                    scl_array columns, scl_array values, int64_t row_count,
                                    int64_t column_count, scl_flags flags, MPI_Comm comm);

/* What this thread's latest successful call above cost on this rank. A phase includes the wait for
 * slower ranks. One that the call does not have is 0. */
typedef enum {
  SCL_MPI_LOCAL_NANOSECONDS = 0,    /* the work on this rank's own data, and its download */
  SCL_MPI_SPLIT_NANOSECONDS = 1,    /* finding where to cut */
  SCL_MPI_EXCHANGE_NANOSECONDS = 2, /* sending elements */
  SCL_MPI_MERGE_NANOSECONDS = 3,    /* uploading what came, and making the outputs of it */
  SCL_MPI_BYTES_SENT = 4,           /* of elements, to other ranks */
  SCL_MPI_BYTES_RECEIVED = 5,
  SCL_MPI_COUNTER_MAX_ENUM = 0x7FFFFFFF
} scl_mpi_counter;

/* Not collective. */
SCL_API scl_status scl_mpi_last_cost(uint64_t* value, scl_mpi_counter counter);

#ifdef __cplusplus
}
#endif

#endif /* SORTCL_MPI_H */
