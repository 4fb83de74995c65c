// The functions that Python calls.
#define CL_TARGET_OPENCL_VERSION 120
#include <sortcl/cuda.h>
#include <sortcl/opencl.h>

#include "function.h"

namespace native {
namespace {

template <class... Parameters>
Function declare(const char* name) {
  return {name, static_cast<scl_status (*)(Parameters...)>(nullptr)};
}

// The extension is built without MPI's header, so these are written out.
template <class Comm>
std::vector<Function> declare_mpi() {
  using In = scl_array;
  using Out = scl_array*;
  return {declare<Out, In, scl_order, scl_flags, Comm>("scl_mpi_sort"),
          declare<Out, Out, In, In, scl_order, scl_flags, Comm>("scl_mpi_sort_by_key"),
          declare<Out, Out, In, int64_t, scl_order, scl_flags, Comm>("scl_mpi_topk"),
          declare<Out, In, const double*, int64_t, scl_quantile_method, scl_flags, Comm>(
              "scl_mpi_quantile"),
          declare<Out, In, In, scl_flags, Comm>("scl_mpi_mean"),
          declare<Out, Out, Out, int64_t*, In, In, In, int64_t, int64_t, scl_flags, Comm>(
              "scl_mpi_coo_sort"),
          declare<uint64_t*, int>("scl_mpi_last_cost")};
}

}  // namespace

#define DECLARED(name) Function(#name, static_cast<decltype(&name)>(nullptr))

const std::vector<Function>& declared_functions() {
  static const auto* const functions = new std::vector<Function>{
      DECLARED(scl_set_num_threads),
      DECLARED(scl_get_num_threads),
      DECLARED(scl_device_count),
      DECLARED(scl_device_text),
      DECLARED(scl_device_number),
      DECLARED(scl_device_find),
      DECLARED(scl_device_problems),
      DECLARED(scl_context_create),

      DECLARED(scl_context_device),
      DECLARED(scl_context_sync),
      DECLARED(scl_context_memory),
      DECLARED(scl_context_set_memory_limit),
      DECLARED(scl_context_trim),
      DECLARED(scl_context_precompile),
      DECLARED(scl_context_set_log),
      DECLARED(scl_array_create),
      DECLARED(scl_array_wrap_host),
      DECLARED(scl_array_view),
      DECLARED(scl_array_read_only_view),
      DECLARED(scl_array_is_read_only),
      DECLARED(scl_array_to_host),
      DECLARED(scl_copy),
      DECLARED(scl_cast),
      DECLARED(scl_array_read),
      DECLARED(scl_array_write),
      DECLARED(scl_array_ndims),
      DECLARED(scl_array_dims),
      DECLARED(scl_array_strides),
      DECLARED(scl_array_dtype),
      DECLARED(scl_array_context),

      DECLARED(scl_sort),
      DECLARED(scl_sort_index),
      DECLARED(scl_sort_by_key),
      DECLARED(scl_sort_with),
      DECLARED(scl_sort_segments),
      DECLARED(scl_lexsort),
      DECLARED(scl_rank),
      DECLARED(scl_gather),
      DECLARED(scl_flatnonzero),
      DECLARED(scl_compress),
      DECLARED(scl_compress_into),
      DECLARED(scl_compare),
      DECLARED(scl_topk),
      DECLARED(scl_topk_ragged),
      DECLARED(scl_sample),
      DECLARED(scl_filter_logits),
      DECLARED(scl_kth),
      DECLARED(scl_partition),
      DECLARED(scl_quantile),
      DECLARED(scl_median),
      DECLARED(scl_topk_segments),
      DECLARED(scl_quantile_segments),
      DECLARED(scl_lexsort_table),
      DECLARED(scl_sort_strings),
      DECLARED(scl_topk_table),
      DECLARED(scl_rank_table),
      DECLARED(scl_group_table),
      DECLARED(scl_unpack_bits),
      DECLARED(scl_is_sorted),
      DECLARED(scl_search_sorted),
      DECLARED(scl_key_bounds),
      DECLARED(scl_merge),
      DECLARED(scl_set_union),
      DECLARED(scl_set_intersection),
      DECLARED(scl_unique),
      DECLARED(scl_run_length_encode),
      DECLARED(scl_coo_sort),
      DECLARED(scl_coo_coalesce),
      DECLARED(scl_coo_to_csr),
      DECLARED(scl_coo_to_csc),
      DECLARED(scl_reduce),
      DECLARED(scl_mean),
      DECLARED(scl_weighted_sum),
      DECLARED(scl_variance),
      DECLARED(scl_reduce_segments),
      DECLARED(scl_variance_segments),
      DECLARED(scl_reduce_by_key),
      DECLARED(scl_variance_by_key),
      DECLARED(scl_prefix_sum),
      DECLARED(scl_knn),
      DECLARED(scl_large_sort),
      DECLARED(scl_large_sort_by_key),
      DECLARED(scl_large_topk),
      DECLARED(scl_cuda_device_count),
      DECLARED(scl_context_create_cuda),
      DECLARED(scl_context_cuda_device),
      DECLARED(scl_context_wait_for_cuda),
      DECLARED(scl_array_from_cuda),
      DECLARED(scl_array_to_cuda),
      DECLARED(scl_context_from_cl),
      DECLARED(scl_context_to_cl),
      DECLARED(scl_context_wait_for_cl),
      DECLARED(scl_context_record_cl),
      DECLARED(scl_array_from_cl),
      DECLARED(scl_array_to_cl),
  };
  return *functions;
}

const std::vector<Function>& mpi_functions(bool comm_is_int) {
  static const auto* const functions =
      new std::vector<Function>(comm_is_int ? declare_mpi<int>() : declare_mpi<void*>());
  return *functions;
}

}  // namespace native
