// Launches kernels/select/.
#include <algorithm>

#include "core/integers.h"
#include "engine/kernels/bitonic_sort.h"
#include "engine/kernels/block_select.h"
#include "engine/kernels/select_plan.h"
#include "shared/select.h"

namespace scl::kernels {
namespace {

using shared::FilterState;
using shared::SelectParams;

// The buffers of one round, in the order of the kernels' ROUND parameters.
struct Lists {
  Storage states, words, tags;
  uint32_t capacity = 0;
};

Defines position_defines(const Context& context, const SelectJob& job) {
  return key_defines(context, job).with("Value", type_of_size(std::max(job.position_bytes, 4)));
}

class Selection {
 public:
  Selection(Context& context, const SelectJob& job, const SelectPlan& plan)
      : context_(context), queue_(context.queue()), job_(job), plan_(plan), sizes_(job) {
    const Tuning& tuning = context.tuning();
    const Defines shared = position_defines(context, job)
                               .with("Word", type_of_size(sizes_.word))
                               .with("ListedWord", type_of_size(sizes_.listed_word))
                               .with("RANKED", true)
                               .with("TAGGED", sizes_.has_tags)
                               .with("Tag", "uint")
                               .with("SLOTS", plan.slots)
                               .with("PREFIX", job.is_prefix() && !plan.is_large);
    select_ = &context_.program("select/floyd_rivest.cl", shared.with("ITEMS", tuning.filter_items),
                                plan.threads, tuning.select_registers);
    if (plan.is_large || !plan.search.rounds.empty()) {
      filter_ = &context_.program("select/filter.cl", shared.with("ITEMS", tuning.filter_items),
                                  tuning.filter_threads, tuning.filter_registers);
    }
    context.log().note("path: select, ", plan.search.rounds.size() + (plan.shortlist ? 1 : 0),
                       " rounds", plan.is_large ? " and a sort of the winners" : "");
  }

  void run(Engine& engine) {
    if (!plan_.is_large) {
      log_misses(search({}, job_.keys_out, job_.positions_out, context_.log().enabled()));
      return;
    }
    SelectParams prefix = job_for(0, job_.count);
    Lists winners;
    {
      const Lists shortlist = plan_.shortlist ? round(prefix, {}, *plan_.shortlist) : Lists();
      const Storage up_to_last = search(shortlist, {}, {}, true);
      winners = allocate_lists(up_to_last, job_.count);
      filter(prefix, shortlist, winners);
    }
    log_misses(winners.states);
    // Counting takes count^2 steps but one launch, where a sort of few words takes five.
    const bool counts = job_.count <= context_.tuning().select_counted / job_.lines / job_.count;
    const bool sorts = job_.sorted && !counts;
    // Tagged winners are put in order of position, and their keys then sorted stably.
    if (sorts)
      sort_in_place(engine, sizes_.has_tags ? winners.tags : winners.words,
                    sizes_.has_tags ? sizes_.tag : sizes_.word);
    prefix.sorts = job_.sorted && counts;
    const int64_t groups =
        ceil_div(job_.count, prefix.sorts != 0 ? subgroup_size(context_.tuning(), select_->threads)
                                               : select_->threads);
    queue_.launch(*select_, "write_lists", job_.lines * groups, prefix, job_.keys, winners.words,
                  winners.tags, job_.keys_out, job_.positions_out, uint32_t(groups));
    winners = {};
    if (sorts && sizes_.has_tags) sort_outputs(engine);
  }

 private:
  SelectParams job_for(int64_t first, int64_t count) const {
    return {job_.order,
            uint32_t(job_.length),
            uint32_t(job_.windows),
            uint32_t(first),
            uint32_t(count),
            job_.firsts.storage != nullptr,
            job_.propagates_nan,
            fresh_seed(),
            uint32_t(context_.tuning().select_margin),
            job_.sorted,
            0};
  }

  Storage allocate_states() const {
    return context_.pool().allocate_for<FilterState>(job_.tasks());
  }

  Lists allocate_lists(const Storage& states, int64_t capacity) const {
    const int64_t items = job_.tasks() * capacity;
    return {states, context_.pool().allocate(items * sizes_.listed_word),
            context_.pool().allocate(items * sizes_.tag), uint32_t(capacity)};
  }

  template <class... Arguments>
  void launch(Program& program, const char* name, int64_t groups, const SelectParams& job,
              const Lists& last, const Arguments&... arguments) const {
    queue_.launch(program, name, job_.tasks() * groups, job, job_.keys, job_.firsts.storage,
                  last.states, last.words, last.tags, last.capacity, arguments...);
  }

  void filter(const SelectParams& job, const Lists& last, const Lists& next) const {
    const int64_t size = last.capacity != 0 ? last.capacity : job_.length;
    const int64_t groups = ceil_div(size, filter_->threads * context_.tuning().filter_items);
    launch(*filter_, "filter", groups, job, last, next.states, next.words, next.tags, next.capacity,
           uint32_t(groups));
  }

  Lists round(const SelectParams& job, const Lists& last, const SelectPlan::Round& sizes) const {
    Lists next = allocate_lists(allocate_states(), sizes.capacity);
    launch(*select_, "bound_window", 1, job, last, next.states, uint32_t(sizes.samples));
    filter(job, last, next);
    return next;
  }

  // Returns, if asked, filter states that let through all up to the window's last item.
  Storage search(Lists last, const Span& keys_out, const Span& positions_out,
                 bool wants_last) const {
    const SelectPlan::Search& search = plan_.search;
    for (const SelectPlan::Round& sizes : search.rounds) {
      last = round(job_for(search.first, search.count), last, sizes);
    }
    Storage last_item = wants_last ? allocate_states() : nullptr;
    launch(*select_, "select_window", 1, job_for(search.first, search.count), last,
           uint32_t(search.last_samples), keys_out, positions_out, last_item);
    return last_item;
  }

  void sort_in_place(Engine& engine, const Storage& words, int bytes) const {
    const KeyOrder order = key_order(dtype(bytes == 8 ? SCL_U64 : SCL_U32), false, false);
    engine.sort({{{job_.count, job_.lines}, order, bytes, {words}}, {words}});
  }

  void sort_outputs(Engine& engine) const {
    engine.sort({{{job_.count, job_.lines}, job_.order, job_.key_bytes, job_.keys_out},
                 job_.keys_out,
                 job_.position_bytes != 0 ? Payload::kValues : Payload::kNone,
                 job_.position_bytes,
                 job_.positions_out,
                 job_.positions_out});
  }

  void log_misses(const Storage& states) const {
    if (!context_.log().enabled()) return;

    int64_t misses = 0;
    for (const FilterState& state : read_back<FilterState>(context_, states, job_.tasks()))
      misses += state.misses;
    if (misses != 0) context_.log().note("recovered from ", misses, " misleading samples");
  }

  Context& context_;
  Queue& queue_;
  const SelectJob& job_;
  const SelectPlan& plan_;
  const ItemSizes sizes_;
  Program* select_ = nullptr;
  Program* filter_ = nullptr;
};

}  // namespace

bool KernelEngine::select(const SelectJob& job) {
  if (select_by_blocks(context_, job)) return true;
  if (const std::optional<SelectPlan> plan = plan_selection(context_, job)) {
    Selection(context_, job, *plan).run(*this);
    return true;
  }
  const SortJob sort = job.as_sort(job.keys_out, job.positions_out);
  if (!job.is_prefix() || job.length > longest_bitonic_line(context_, sort)) return false;
  bitonic_sort(context_, sort, job.count);
  return true;
}

void KernelEngine::take_windows(const SelectJob& job, const Span& sorted_positions) {
  Queue& queue = context_.queue();
  Program& program =
      context_.program("select/take_windows.cl", position_defines(context_, job), 256);
  const shared::WindowParams windows{job.order,
                                     job.length,
                                     job.windows,
                                     job.first,
                                     job.count,
                                     job.tasks() * job.count,
                                     job.propagates_nan ? 1 : 0};
  queue.launch(program, "take_windows", ceil_div(windows.elements, program.threads), windows,
               job.keys, sorted_positions, job.firsts.storage, job.keys_out, job.positions_out);
}

}  // namespace scl::kernels
