#include "engine/host/primitives.h"

namespace scl {
namespace {

class HostEngine final : public Engine {
 public:
  explicit HostEngine(Context& context) : context_(context) {}

  void copy(const Array& to, const Array& from) override { host::copy(context_, to, from); }
  void sort(const SortJob& job) override { host::sort(context_, job); }
  bool select(const SelectJob& job) override { return host::select(context_, job); }
  void take_windows(const SelectJob& job, const Span& sorted_positions) override {
    host::take_windows(context_, job, sorted_positions);
  }
  void place_quantiles(const QuantileJob& job) override { host::place_quantiles(context_, job); }
  void interpolate(const QuantileJob& job) override { host::interpolate(context_, job); }

 private:
  Context& context_;
};

}  // namespace

std::unique_ptr<Engine> make_host_engine(Context& context) {
  return std::make_unique<HostEngine>(context);
}

}  // namespace scl
