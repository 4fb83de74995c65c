// Launches kernels/sampling/. A row's own arguments decide which steps work on it, so a step is
// left out only where the scalars show that no row can need it.
#include <algorithm>

#include "engine/kernels/block_plan.h"

namespace scl::kernels {
namespace {

// The k that a group is sized for: where each row has its own, and where rows have no shortlist.
// It has at least twice as many slots. Logits of 16 bits tie more, and get twice that again.
constexpr int64_t kUsualTopK = 256;
constexpr int64_t kEdgeCount = 2048;

class Sampler {
 public:
  Sampler(Context& context, const SamplingJob& job)
      : context_(context),
        job_(job),
        defines_(block_defines(context, job, true).with("IS_F16", job.is_f16)),
        k_varies_(job.top_ks.span.storage != nullptr),
        lister_(context, job,
                k_varies_ ? kUsualTopK
                          : std::max<int64_t>(shared::rule_for(job.scalars, job.length).top_k, 1)),
        drawer_(context, job, kEdgeCount * (job.key_bytes == 2 ? 2 : 1), true) {
    params_.order = job.order;
    params_.scalars = job.scalars;
    params_.offset_step = job.offset_step();
    params_.rows = uint32_t(job.lines);
    params_.length = uint32_t(job.length);
    params_.draws = job.draws();
    params_.most_listed = uint32_t(lister_.most_winners());
    params_.slots = uint32_t(drawer_.slots);
    params_.rule = shared::rule_in_kernels(job.scalars, params_.length, params_.most_listed);
    params_.is_uniform = !k_varies_ && job.temperatures.storage == nullptr &&
                         job.top_ps.storage == nullptr && job.min_ps.storage == nullptr;

    const shared::RowRule& rule = params_.rule;
    const bool is_listed = rule.top_k != 0 && rule.top_k <= params_.most_listed;
    const bool may_have_p = job.top_ps.storage != nullptr || rule.has_top_p != 0;
    lists_ = is_listed || params_.is_uniform == 0;
    skips_list_ = job.length > params_.most_listed && (k_varies_ || !is_listed);
    bins_ = skips_list_ && (k_varies_ || rule.top_k == 0) && (may_have_p || job.draws());
    weighs_ = bins_ || (may_have_p && rule.is_joint != 0);
    params_.scatters = !job.draws() && lists_ && !(job.filtered == job.keys);
    masks_ = !job.draws() && (skips_list_ || params_.scatters == 0);
    context.log().note("path: sampling", lists_ ? ", with a shortlist" : "",
                       bins_ ? ", with a histogram" : "");
  }

  void run() {
    const Tuning& tuning = context_.tuning();
    Program& scan = minima_program(context_, "sampling/scan.cl", defines_);
    Program* shortlist = lists_ ? &lister_.program("sampling/shortlist.cl", defines_) : nullptr;
    Program* draw = skips_list_ ? &drawer_.program("sampling/draw.cl", defines_) : nullptr;
    Program* passes = nullptr;
    if (weighs_ || masks_) {
      passes = &context_.program("sampling/passes.cl",
                                 defines_.with("ITEMS", pass_items()).with("SLOTS", 32),
                                 tuning.pass_threads, tuning.pass_registers);
    }
    divide_rows(tile_keys(context_, scan, job_));

    Pool& pool = context_.pool();
    const int64_t rows = job_.lines;
    const Storage minima = pool.allocate_for<uint32_t>(rows * params_.most_blocks);
    const Storage edges = bins_ ? pool.allocate_for<uint64_t>(rows * drawer_.slots) : nullptr;
    const Storage cuts = masks_ ? pool.allocate_for<shared::RowCut>(rows) : nullptr;
    greatests_ = pool.allocate_for<uint32_t>(rows * params_.tiles);
    states_ = pool.allocate_for<shared::RowState>(weighs_ || skips_list_ ? rows : 0);

    const Indices& tokens = job_.tokens;
    if (!lister_.is_short || weighs_ || skips_list_ || params_.scatters != 0)
      launch(scan, "scan_rows", params_.tiles, minima, job_.filtered);
    if (weighs_) launch(*passes, "weigh_rows", params_.groups);
    if (bins_) launch(*passes, "list_edges", params_.groups, edges);
    if (skips_list_)
      launch(*draw, "draw_tokens", 1, edges, cuts, tokens.span, tokens.format, job_.logprobs);
    if (lists_) {
      launch(*shortlist, "draw_from_shortlist", 1, minima, job_.filtered, cuts, tokens.span,
             tokens.format, job_.logprobs);
    }
    if (masks_) launch(*passes, "mask_rows", params_.groups, cuts, job_.filtered);
  }

 private:
  int64_t pass_items() const {
    return std::min<int64_t>(context_.tuning().pass_items * (job_.key_bytes < 4 ? 2 : 1), 32);
  }

  void divide_rows(int64_t tile) {
    const Tuning& tuning = context_.tuning();
    const int64_t length = job_.length;
    params_.tiles = uint32_t(ceil_div(length, tile));
    params_.groups =
        uint32_t(std::clamp(tuning.pass_groups * context_.device().compute_units / job_.lines,
                            int64_t{1}, ceil_div(length, tuning.pass_threads * pass_items())));
    if (lists_ && length <= lister_.blocks * tile) params_.most_blocks = uint32_t(lister_.blocks);
  }

  // The arguments begin with ROW_PARAMETERS.
  template <class... Arguments>
  void launch(Program& program, const char* name, int64_t groups, const Arguments&... more) const {
    context_.queue().launch(program, name, job_.lines * groups, params_, job_.keys,
                            job_.temperatures, job_.top_ks.span, job_.top_ks.format, job_.top_ps,
                            job_.min_ps, job_.seeds.span, job_.seeds.format, job_.offsets.span,
                            job_.offsets.format, greatests_, states_, more...);
  }

  Context& context_;
  const SamplingJob& job_;
  const Defines defines_;
  const bool k_varies_;
  const RowGroup lister_, drawer_;
  shared::SamplingParams params_{};
  bool lists_, skips_list_;  // whether some row may have a shortlist, and whether some may not
  bool weighs_, bins_, masks_;
  Storage greatests_, states_;
};

}  // namespace

void KernelEngine::sample(const SamplingJob& job) { Sampler(context_, job).run(); }

}  // namespace scl::kernels
