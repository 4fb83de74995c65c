// What the benchmarks of large data share.
#pragma once

#include <algorithm>
#include <chrono>
#include <vector>

#include "sortcl_api.h"

namespace bench {

inline SharedContext context_on(const std::string& selector) {
  int device = 0;
  check(scl_device_find(&device, selector.c_str()));
  scl_context context = nullptr;
  check(scl_context_create(&context, device));
  return {context, scl_context_release};
}

template <class Work>
double seconds_of(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

inline double median(std::vector<double> times) {
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

}  // namespace bench
