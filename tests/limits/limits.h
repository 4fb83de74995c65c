// What SORTCL_TEST_LIMITS asks of the layer: name=integer pairs, with commas between.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <sstream>
#include <string>

namespace test {

// Device queries that the layer adds. Each gives the bytes that have been mapped so far, as a
// size_t.
constexpr unsigned kMappedReadOnly = 0x7F000001, kMappedWritable = 0x7F000002;

struct Limits {
  // A name that is not known throws.
  Limits() {
    const std::map<std::string, size_t*> fields{{"group", &group},
                                                {"kernel_group", &kernel_group},
                                                {"local", &local},
                                                {"buffer", &buffer},
                                                {"fp64", &fp64},
                                                {"atomics64", &atomics64},
                                                {"gpu", &gpu},
                                                {"nvidia", &nvidia},
                                                {"nvidia_minor", &nvidia_minor},
                                                {"amd", &amd},
                                                {"intel", &intel},
                                                {"llvmpipe", &llvmpipe},
                                                {"threads", &threads},
                                                {"subnormals", &subnormals},
                                                {"khr_subgroups", &khr_subgroups}};
    const char* text = std::getenv("SORTCL_TEST_LIMITS");
    std::istringstream pairs(text != nullptr ? text : "");
    for (std::string name, value;
         std::getline(pairs, name, '=') && std::getline(pairs, value, ',');) {
      *fields.at(name) = std::stoul(value);
    }
    kernel_group = std::min(kernel_group, group);
  }

  size_t group = 1024;          // the device's largest work-group
  size_t kernel_group = 1024;   // each built kernel's
  size_t threads = UINT32_MAX;  // in a launch
  size_t local = 64 << 10;
  size_t buffer = 3 << 20;
  size_t fp64 = 1;
  size_t subnormals = 1;
  size_t atomics64 = 0;
  size_t khr_subgroups = 1;  // whether Khronos's extensions for them stay, if the device has any
  size_t gpu = 1;            // pose as one, with memory of its own
  // Pose as this generation of NVIDIA's, which reports 48 KB of local memory whatever it has.
  size_t nvidia = 0, nvidia_minor = 0;
  // Pose as AMD's with wavefronts of this width, or as Intel's with subgroups from this width up.
  // PoCL cannot compile what the library then asks for.
  size_t amd = 0, intel = 0;
  size_t llvmpipe = 0;  // pose as that of this year's Mesa, whose programs PoCL cannot build either
};

}  // namespace test
