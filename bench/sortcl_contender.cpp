#include <cstdlib>

#include "contender.h"
#include "sortcl_api.h"

namespace bench {
namespace {

class SortclTrial final : public Trial {
 public:
  SortclTrial(const Workload& workload, SharedContext context, bool in_place)
      : workload_(workload), context_(std::move(context)), in_place_(in_place) {
    keys_ = array(workload.keys.data(), workload.type->id);
    keys_out_ = in_place ? keys_ : array(nullptr, workload.type->id);
    if (workload.payload == Payload::kValues) values_ = array(workload.positions().data(), SCL_U32);
    if (workload.payload != Payload::kNone) values_out_ = array(nullptr, SCL_U32);
    check(scl_context_trim(context_.get()));
  }

  ~SortclTrial() override {
    keys_ = keys_out_ = values_ = values_out_ = nullptr;
    scl_context_trim(context_.get());
  }

  void reset() override {
    if (!in_place_) return;
    check(scl_array_write(keys_.get(), workload_.keys.data(), size_t(workload_.keys.size())));
    check(scl_context_sync(context_.get()));
  }

  void run() override {
    scl_array keys_out = keys_out_.get();
    scl_array values_out = values_out_.get();
    if (workload_.payload == Payload::kNone) {
      check(scl_sort(&keys_out, keys_.get(), 0, SCL_ASCENDING, SCL_INTO));
    } else if (workload_.payload == Payload::kIndices) {
      check(scl_sort_index(&keys_out, &values_out, keys_.get(), 0, SCL_ASCENDING, SCL_INTO));
    } else {
      check(scl_sort_by_key(&keys_out, &values_out, keys_.get(), values_.get(), 0, SCL_ASCENDING,
                            SCL_INTO));
    }
    check(scl_context_sync(context_.get()));
  }

  void fetch(Output& output) override {
    check(scl_array_read(output.keys.data(), size_t(output.keys.size()), keys_out_.get()));
    if (values_out_ == nullptr) return;
    check(scl_array_read(output.positions.data(), size_t(output.positions.size()),
                         values_out_.get()));
  }

  std::optional<int64_t> scratch_bytes() override {
    uint64_t peak = 0;
    uint64_t arrays = 0;
    check(scl_context_memory(&peak, context_.get(), SCL_MEMORY_PEAK));
    check(scl_context_memory(&arrays, context_.get(), SCL_MEMORY_IN_USE));
    return int64_t(peak - arrays);
  }

  std::string profile() override {
    std::string text;
    const auto append = [](const char* line, void* to) {
      static_cast<std::string*>(to)->append(line).append("; ");
    };
    reset();
    check(scl_context_set_log(context_.get(), append, &text));
    run();
    check(scl_context_set_log(context_.get(), nullptr, nullptr));
    return text;
  }

 private:
  SharedArray array(const void* data, scl_dtype type) const {
    return make_array(context_, data, workload_.length, workload_.count() / workload_.length, type);
  }

  const Workload& workload_;
  SharedContext context_;
  bool in_place_;
  SharedArray keys_, keys_out_, values_, values_out_;
};

}  // namespace

Contender sortcl_contender(int device, const std::string& tuning, bool in_place) {
  const char* variable = std::getenv("SORTCL_TUNING");
  const std::string outer = variable != nullptr ? variable : "";
  setenv("SORTCL_TUNING", (outer + "," + tuning).c_str(), 1);
  scl_context handle = nullptr;
  check(scl_context_create(&handle, device));
  const SharedContext context(handle, scl_context_release);
  setenv("SORTCL_TUNING", outer.c_str(), 1);

  return {tuning.empty() ? "sort-cl" : tuning, "", [=](const Workload& workload) {
            return std::vector{routine<SortclTrial>("", workload, context, in_place)};
          }};
}

}  // namespace bench
