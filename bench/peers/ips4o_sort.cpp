// IPS4o in parallel, through OpenMP. Its threads and buffers are made beforehand. The sizes are the
// number of keys and of threads.
#include <ips4o.hpp>
#include <vector>

#include "key_types.h"
#include "trial.h"

namespace {

template <class Key>
class Ips4oTrial final : public Trial {
 public:
  explicit Ips4oTrial(const Job& job)
      : fresh_(static_cast<const Key*>(job.first)),
        keys_(size_t(job.sizes[0])),
        sorter_(ips4o::parallel::make_sorter<Key*>(int(job.sizes[1]))) {}

  void reset() override { std::copy_n(fresh_, keys_.size(), keys_.begin()); }
  void run() override { sorter_(keys_.data(), keys_.data() + keys_.size()); }
  void fetch(void* keys, void* /*values*/) override {
    std::copy(keys_.begin(), keys_.end(), static_cast<Key*>(keys));
  }

 private:
  const Key* fresh_;
  std::vector<Key> keys_;
  decltype(ips4o::parallel::make_sorter<Key*>()) sorter_;
};

}  // namespace

// It has no version of its own.
std::string peer_version() { return "with OpenMP"; }

std::unique_ptr<Trial> make_trial(const Job& job) {
  std::unique_ptr<Trial> trial;
  with_wide_key(job.type,
                [&](auto zero) { trial = std::make_unique<Ips4oTrial<decltype(zero)>>(job); });
  return trial;
}
