#include "engine/opencl/gemm.h"

#if SORTCL_HAVE_CLBLAST
#include <clblast.h>

#include <mutex>
#endif

namespace scl::opencl {

#if SORTCL_HAVE_CLBLAST
namespace {

// CLBlast's caches and parameters belong to the process, and its calls are not safe together.
std::mutex& clblast_mutex() {
  static auto* const mutex = new std::mutex;
  return *mutex;
}

void check_clblast(clblast::StatusCode status) {
  if (status != clblast::StatusCode::kSuccess) throw cl::Error(cl_int(status), "CLBlast's GEMM");
}

// CLBlast's table has no row for recent GPUs.
void tune_clblast(const Context& context) {
  const Tuning& tuning = context.tuning();
  if (tuning.gemm_mwg == 0) return;
  const std::unordered_map<std::string, size_t> parameters{{"GEMMK", 0},
                                                           {"KREG", 1},
                                                           {"MWG", tuning.gemm_mwg},
                                                           {"NWG", tuning.gemm_nwg},
                                                           {"KWG", tuning.gemm_kwg},
                                                           {"KWI", tuning.gemm_kwi},
                                                           {"MDIMA", tuning.gemm_mdim},
                                                           {"MDIMC", tuning.gemm_mdim},
                                                           {"NDIMB", tuning.gemm_ndim},
                                                           {"NDIMC", tuning.gemm_ndim},
                                                           {"VWM", tuning.gemm_vwm},
                                                           {"VWN", tuning.gemm_vwn},
                                                           {"SA", tuning.gemm_sa},
                                                           {"SB", tuning.gemm_sb},
                                                           {"STRM", tuning.gemm_strm},
                                                           {"STRN", tuning.gemm_strn}};
  check_clblast(clblast::OverrideParameters(context.device().handle(), "Xgemm",
                                            clblast::Precision::kSingle, parameters));
}

template <class Real>
void multiply_as(Context& context, const Products& job) {
  using clblast::Layout;
  using clblast::Transpose;
  cl_command_queue queue = context.queue().handle()();
  const auto m = size_t(job.rows);
  const auto n = size_t(job.columns);
  const auto k = size_t(job.features);
  const auto left = size_t(job.left.offset);
  const auto right = size_t(job.right.offset);
  size_t bytes = 0;
  check_clblast(clblast::GemmTempBufferSize<Real>(Layout::kColMajor, Transpose::kYes,
                                                  Transpose::kNo, m, n, k, left, k, right, k, 0,
                                                  size_t(job.pitch), &queue, bytes));
  const Storage scratch = context.pool().allocate(int64_t(bytes));
  check_clblast(clblast::Gemm<Real>(
      Layout::kColMajor, Transpose::kYes, Transpose::kNo, m, n, k, 1,
      job.left.storage->block.buffer(), left, k, job.right.storage->block.buffer(), right, k, 0,
      job.out->block.buffer(), 0, size_t(job.pitch), &queue, nullptr, scratch->block.buffer()));
}

}  // namespace

bool has_gemm() { return true; }

void multiply(Context& context, const Products& job) {
  std::shared_ptr<void>& attachment = context.queue().attachment();
  const bool is_first = attachment == nullptr;
  if (is_first) {
    // CLBlast's cache would keep the OpenCL context alive.
    attachment = {&clblast_mutex(), [](std::mutex* mutex) {
                    const std::lock_guard lock(*mutex);
                    clblast::ClearCache();
                  }};
  }
  const std::lock_guard lock(clblast_mutex());
  if (is_first) tune_clblast(context);
  job.element_bytes == 8 ? multiply_as<double>(context, job) : multiply_as<float>(context, job);
}

#else

bool has_gemm() { return false; }

void multiply(Context& /*context*/, const Products& /*job*/) {
  fail(SCL_ERR_INTERNAL, "this build has no CLBlast");
}

#endif

}  // namespace scl::opencl
