#include "engine/opencl/gemm.h"

#if SORTCL_HAVE_CLBLAST
#include <clblast.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <mutex>
#endif

namespace scl::opencl {

#if SORTCL_HAVE_CLBLAST
namespace {

// CLBlast's caches and parameters belong to the process, and its calls are not safe together.
std::mutex clblast_mutex;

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
  context.commands().watch([&](cl::Event* last) {
    check_clblast(clblast::Gemm<Real>(
        Layout::kColMajor, Transpose::kYes, Transpose::kNo, m, n, k, 1,
        job.left.storage->block.buffer(), left, k, job.right.storage->block.buffer(), right, k, 0,
        job.out->block.buffer(), 0, size_t(job.pitch), &queue,
        last != nullptr ? &(*last)() : nullptr, scratch->block.buffer()));
  });
}

// CLBlast's table may ask for more than the device has. It finds that out at the launch, and
// prints.
bool fits_device(const Device& device, int element_bytes) {
  std::unordered_map<std::string, size_t> p;
  const auto precision =
      element_bytes == 8 ? clblast::Precision::kDouble : clblast::Precision::kSingle;
  for (const char* kernel : {"Xgemm", "XgemmDirect", "Copy", "Pad", "Transpose", "Padtranspose"}) {
    check_clblast(clblast::RetrieveParameters(device.handle(), kernel, precision, p));
  }
  const size_t threads =
      std::max({p["MDIMC"] * p["NDIMC"], p["MDIMCD"] * p["NDIMCD"], p["COPY_DIMX"] * p["COPY_DIMY"],
                p["PAD_DIMX"] * p["PAD_DIMY"], p["TRA_DIM"] * p["TRA_DIM"],
                p["PADTRA_TILE"] * p["PADTRA_TILE"]});
  const size_t padded_side = p["PADTRA_WPT"] * p["PADTRA_TILE"];
  const size_t on_chip =
      std::max({p["KWG"] * (p["SA"] * p["MWG"] + p["SB"] * p["NWG"]),
                p["WGD"] * (2 * p["WGD"] + p["PADA"] + p["PADB"]),
                p["TRA_WPT"] * p["TRA_WPT"] * p["TRA_DIM"] * (p["TRA_DIM"] + p["TRA_PAD"]),
                padded_side * (padded_side + p["PADTRA_PAD"])});
  return int64_t(threads) <= device.largest_group &&
         int64_t(on_chip) * element_bytes <= device.local_bytes;
}

// Whether CLBlast fits one context's device, for f32 and for f64.
struct GemmUser {
  GemmUser() = default;
  GemmUser(const GemmUser&) = delete;
  GemmUser& operator=(const GemmUser&) = delete;

  // CLBlast's cache would keep the OpenCL context alive.
  ~GemmUser() {
    const std::lock_guard lock(clblast_mutex);
    clblast::ClearCache();
  }

  std::array<std::optional<bool>, 2> fits;
};

// CLBlast's static destructors release its programs, and run after those of a driver, which is
// loaded later. An exit handler that is added later still runs before both.
void clear_cache_at_exit() {
  [[maybe_unused]] static const int added = std::atexit([] {
    const std::unique_lock lock(clblast_mutex, std::try_to_lock);
    if (lock.owns_lock() && opencl_is_usable()) clblast::ClearCache();
  });
}

}  // namespace

bool has_gemm(Context& context, int element_bytes) {
  std::shared_ptr<void>& attachment = context.queue().attachment();
  if (attachment == nullptr) attachment = std::make_shared<GemmUser>();
  std::optional<bool>& fits = static_cast<GemmUser*>(attachment.get())->fits[element_bytes / 8];
  if (!fits) {
    const std::lock_guard lock(clblast_mutex);
    if (element_bytes == 4) tune_clblast(context);
    fits = fits_device(context.device(), element_bytes);
  }
  return *fits;
}

void multiply(Context& context, const Products& job) {
  const std::lock_guard lock(clblast_mutex);
  clear_cache_at_exit();
  job.element_bytes == 8 ? multiply_as<double>(context, job) : multiply_as<float>(context, job);
}

#else

bool has_gemm(Context& /*context*/, int /*element_bytes*/) { return false; }

void multiply(Context& /*context*/, const Products& /*job*/) {
  fail(SCL_ERR_INTERNAL, "this build has no CLBlast");
}

#endif

}  // namespace scl::opencl
