// std::sort on one thread, and std::stable_sort where there is a payload.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "contender.h"

namespace bench {
namespace {

template <class Key>
struct NansLast {
  bool operator()(Key a, Key b) const { return std::isnan(b) ? !std::isnan(a) : a < b; }
};

template <class Key, class Less>
class StdTrial final : public Trial {
 public:
  explicit StdTrial(const Workload& workload) : workload_(workload) {}

  void reset() override {
    const Key* keys = workload_.keys.data<Key>();
    if (workload_.payload == Payload::kNone) return keys_.assign(keys, keys + workload_.count());
    pairs_.resize(size_t(workload_.count()));
    for (size_t i = 0; i < pairs_.size(); ++i)
      pairs_[i] = {keys[i], uint32_t(i % workload_.length)};
  }

  void run() override {
    for (auto line = keys_.begin(); line != keys_.end(); line += workload_.length) {
      std::sort(line, line + workload_.length, Less());
    }
    for (auto line = pairs_.begin(); line != pairs_.end(); line += workload_.length) {
      std::stable_sort(line, line + workload_.length,
                       [](const auto& a, const auto& b) { return Less()(a.first, b.first); });
    }
  }

  void fetch(Output& output) override {
    std::copy(keys_.begin(), keys_.end(), output.keys.data<Key>());
    for (size_t i = 0; i < pairs_.size(); ++i) {
      std::tie(output.keys.data<Key>()[i], output.positions.data<uint32_t>()[i]) = pairs_[i];
    }
  }

 private:
  const Workload& workload_;
  std::vector<Key> keys_;
  std::vector<std::pair<Key, uint32_t>> pairs_;
};

}  // namespace

Contender std_contender() {
  return {"std::sort", "one thread", [](const Workload& workload) {
            std::vector<Routine> routines;
            with_wide_number(*workload.type, [&](auto zero) {
              using Key = decltype(zero);
              const Key* keys = workload.keys.data<Key>();
              const bool has_nan = std::any_of(keys, keys + workload.count(),
                                               [](Key key) { return std::isnan(key); });
              routines = {has_nan ? routine<StdTrial<Key, NansLast<Key>>>("", workload)
                                  : routine<StdTrial<Key, std::less<>>>("", workload)};
            });
            return routines;
          }};
}

}  // namespace bench
