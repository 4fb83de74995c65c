// Boost.Compute on the same OpenCL device.
#define CL_TARGET_OPENCL_VERSION 120
#include <boost/compute/algorithm/sort.hpp>
#include <boost/compute/algorithm/stable_sort_by_key.hpp>
#include <boost/compute/container/vector.hpp>
#include <boost/compute/system.hpp>
#include <boost/version.hpp>

#include "contender.h"

namespace bench {
namespace {

namespace compute = boost::compute;

template <class Key>
class BoostTrial final : public Trial {
 public:
  BoostTrial(const Workload& workload, compute::command_queue queue)
      : workload_(workload),
        queue_(std::move(queue)),
        positions_(has_values() ? workload.positions() : Bytes()),
        keys_(size_t(workload.count()), queue_.get_context()),
        values_(size_t(positions_.size() / 4), queue_.get_context()) {}

  void reset() override {
    compute::copy_n(workload_.keys.data<Key>(), keys_.size(), keys_.begin(), queue_);
    compute::copy_n(positions_.data<uint32_t>(), values_.size(), values_.begin(), queue_);
    queue_.finish();
  }

  void run() override {
    if (has_values()) {
      compute::stable_sort_by_key(keys_.begin(), keys_.end(), values_.begin(), queue_);
    } else {
      compute::sort(keys_.begin(), keys_.end(), queue_);
    }
    queue_.finish();
  }

  void fetch(Output& output) override {
    compute::copy(keys_.begin(), keys_.end(), output.keys.data<Key>(), queue_);
    compute::copy(values_.begin(), values_.end(), output.positions.data<uint32_t>(), queue_);
  }

 private:
  bool has_values() const { return workload_.payload != Payload::kNone; }

  const Workload& workload_;
  compute::command_queue queue_;
  Bytes positions_;
  compute::vector<Key> keys_;
  compute::vector<uint32_t> values_;
};

}  // namespace

std::optional<Contender> boost_contender(const std::string& device_name) {
  for (const compute::platform& platform : compute::system::platforms()) {
    for (const compute::device& device : platform.devices()) {
      if (device.name().find(device_name) == std::string::npos) continue;
      const compute::command_queue queue(compute::context(device), device);
      return Contender{"Boost.Compute", BOOST_LIB_VERSION, [queue](const Workload& workload) {
                         std::vector<Routine> routines;
                         with_wide_number(*workload.type, [&](auto zero) {
                           if (workload.is_batch()) return;
                           routines = {routine<BoostTrial<decltype(zero)>>("", workload, queue)};
                         });
                         return routines;
                       }};
    }
  }
  return {};
}

}  // namespace bench
