// Tells the queue which bytes of the caller's buffers a call uses, so that the host engine maps no
// more than those.
#pragma once

#include <vector>

#include "runtime/array.h"

namespace scl {

// The bytes from an array's lowest element to its highest. It has at least one.
Region region_of(const Array& array, bool is_written);

// The least region that holds both.
Region joined(const Region& a, const Region& b);

// The arrays must outlive it.
class Reached final : public Reaches {
 public:
  Reached(Context& context, const std::vector<Array>& inputs)
      : queue_(context.queue()), inputs_(inputs), outer_(queue_.set_reaches(this)) {}
  ~Reached() override { queue_.set_reaches(outer_); }
  Reached(const Reached&) = delete;
  Reached& operator=(const Reached&) = delete;

  void add_output(const Array& output) { outputs_.push_back(&output); }

  std::optional<Region> of(const Allocation& storage) const override;

 private:
  Queue& queue_;
  const std::vector<Array>& inputs_;
  std::vector<const Array*> outputs_;
  const Reaches* outer_;
};

}  // namespace scl
