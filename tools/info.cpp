// sortcl-info: lists the devices, says which is the default and why, and tests it.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <numeric>
#include <random>
#include <set>
#include <sortcl/sortcl.hpp>
#include <sstream>

#include "pci_gpus.h"
#include "report.h"

namespace {

constexpr const char* kUsage =
    "Usage: sortcl-info [--no-test | --all | --report]\n"
    "       sortcl-info --precompile TYPE... [--cuda] [--index-64]\n"
    "Lists the devices, says which is the default and why, and tests it.\n"
    "  --no-test     only lists\n"
    "  --all         tests every device\n"
    "  --report      runs every kernel and a short benchmark, and prints a report to send us\n"
    "  --precompile  fills the disk cache for sorts and top-k of these types, such as f32\n"
    "  --cuda        does so for every CUDA GPU, and not for the default device\n"
    "  --index-64    does so for 64-bit indices, as Python uses\n"
    "SORTCL_LOG=1 shows each call's path, kernels and times.\n";

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

void list(const std::vector<sortcl::Device>& devices) {
  constexpr const char* kKinds[] = {"GPU", "OpenCL CPU", "accelerator", "CPU, without OpenCL"};
  constexpr double kGiB = 1 << 30;
  for (const sortcl::Device& device : devices) {
    std::printf("%d: %s\n   %s; %s; driver %s\n", device.index, device.name.c_str(),
                kKinds[device.kind], device.platform.c_str(), device.driver.c_str());
    std::printf("   %d compute units; %.1f GiB, in arrays of up to %.1f GiB\n",
                int(device.compute_units), double(device.memory_bytes) / kGiB,
                double(device.largest_array_bytes) / kGiB);
  }
  std::printf("\n");
  for (const char* name :
       {"SORTCL_DEVICE", "SORTCL_ENGINE", "SORTCL_CACHE_DIR", "SORTCL_TUNING", "OCL_ICD_VENDORS"}) {
    if (std::getenv(name) != nullptr) std::printf("%s=%s\n", name, variable(name).c_str());
  }
}

void explain_unusable(const std::vector<sortcl::Device>& devices) {
  std::vector<std::string> vendors;
  for (const sortcl::Device& device : devices) {
    if (device.kind == SCL_DEVICE_GPU) vendors.push_back(device.vendor);
  }
  std::vector<std::string> lines = gpus_without_a_driver("/sys/bus/pci/devices", vendors);
  std::istringstream problems(sortcl::device_problems());
  for (std::string line; std::getline(problems, line);) lines.push_back(line);
  for (const std::string& line : lines) std::printf("Not usable: %s\n", line.c_str());

  int count = 0;
  if (scl_cuda_device_count(&count) == SCL_SUCCESS) {
    std::printf("GPUs for CUDA contexts: %d\n", count);
  } else {
    std::printf("No CUDA contexts: %s\n", scl_last_error());
  }
}

const char* reason_for(const sortcl::Device& chosen, size_t device_count) {
  if (!variable("SORTCL_DEVICE").empty()) return "SORTCL_DEVICE selects it";
  if (chosen.kind == SCL_DEVICE_GPU) {
    return "it is the strongest GPU, by memory of its own and then compute units times clock";
  }
  if (chosen.kind == SCL_DEVICE_CPU) return "there is no GPU, and it is the strongest OpenCL CPU";
  return device_count > 1 ? "no OpenCL device is a GPU or a CPU"
                          : "no OpenCL driver offers a device; a GPU needs its vendor's driver";
}

template <class Check>
bool report(const char* name, const Check& check) {
  std::printf("   %-20s", name);
  std::fflush(stdout);
  const auto start = std::chrono::steady_clock::now();
  const bool passed = check();
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  std::printf("%s, %.0f ms\n", passed ? "ok" : "WRONG", time.count());
  return passed;
}

bool test(const sortcl::Device& device) {
  std::printf("\nSelf-test of %s (times include compiling)\n", device.name.c_str());
  std::vector<float> keys(100000);
  std::minstd_rand random;
  for (float& key : keys) key = float(random() % 50000) - 25000;
  std::vector<uint32_t> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](auto a, auto b) { return keys[a] < keys[b]; });
  std::vector<float> sorted = keys;
  std::sort(sorted.begin(), sorted.end());

  std::set<std::string> fallbacks;
  const auto hear = [](const char* line, void* lines) {
    if (!variable("SORTCL_LOG").empty() && variable("SORTCL_LOG") != "0")
      std::fprintf(stderr, "sort-cl: %s\n", line);
    if (std::string(line).rfind("the host engine takes over", 0) == 0) {
      static_cast<std::set<std::string>*>(lines)->emplace(line);
    }
  };
  try {
    const sortcl::Context context(device.index);
    context.set_log(hear, &fallbacks);
    const sortcl::Array array(keys, context);
    const bool results[] = {
        report("transfer", [&] { return array.read<float>() == keys; }),
        report("sort", [&] { return sortcl::sort(array).read<float>() == sorted; }),
        report("sort with indices",
               [&] { return sortcl::argsort(array).read<uint32_t>() == order; }),
        report("top-k", [&] {
          return sortcl::topk(array, 50, 0, SCL_ASCENDING)[1].read<uint32_t>() ==
                 std::vector(order.begin(), order.begin() + 50);
        })};
    for (const std::string& line : fallbacks) std::printf("   On this driver %s\n", line.c_str());
    return std::count(std::begin(results), std::end(results), false) == 0;
  } catch (const sortcl::Error& error) {
    std::printf("FAILED: %s\n", error.what());
    return false;
  }
}

int run(const std::string& option, const char* program) {
  const uint32_t version = sortcl::version();
  std::printf("sort-cl %u.%u.%u\n\n", version / 10000, version / 100 % 100, version % 100);
  const std::vector<sortcl::Device> devices = sortcl::devices();
  list(devices);
  explain_unusable(devices);
  const sortcl::Device chosen = sortcl::find_device();
  const bool is_cpu = chosen.kind == SCL_DEVICE_HOST ||
                      (chosen.kind == SCL_DEVICE_CPU && variable("SORTCL_ENGINE").empty());
  std::printf("Default: %d, %s\n   because %s\n   It runs %s.\n", chosen.index, chosen.name.c_str(),
              reason_for(chosen, devices.size()), is_cpu ? "the host engine" : "OpenCL kernels");

  bool passed = true;
  for (const sortcl::Device& device : devices) {
    if (option == "--all" || (option != "--no-test" && device.index == chosen.index)) {
      passed = test(device) && passed;
    }
  }
  if (option == "--report") passed = print_report(chosen, program) && passed;
  return passed ? 0 : 1;
}

void precompile(const std::vector<std::string>& words) {
  const std::map<std::string, scl_dtype> known{
      {"f16", SCL_F16}, {"bf16", SCL_BF16}, {"f32", SCL_F32}, {"f64", SCL_F64}, {"b8", SCL_B8},
      {"u8", SCL_U8},   {"u16", SCL_U16},   {"u32", SCL_U32}, {"u64", SCL_U64}, {"s8", SCL_S8},
      {"s16", SCL_S16}, {"s32", SCL_S32},   {"s64", SCL_S64}};
  std::vector<scl_dtype> types;
  scl_flags flags = 0;
  int gpus = 0;
  for (const std::string& word : words) {
    if (word == "--cuda") {
      gpus = sortcl::cuda_device_count();
    } else if (word == "--index-64") {
      flags = SCL_INDEX_64;
    } else if (known.count(word) != 0) {
      types.push_back(known.at(word));
    } else {
      throw std::invalid_argument(word + " is not a key type, such as f32, bf16, s64 or u8");
    }
  }
  if (types.empty()) throw std::invalid_argument("--precompile needs a type, such as f32");
  for (int ordinal = 0; ordinal < std::max(gpus, 1); ++ordinal) {
    const auto context = gpus > 0 ? sortcl::Context::cuda(ordinal) : sortcl::Context();
    context.set_log([](const char* line, void* /*user*/) { std::puts(line); });
    for (const scl_dtype type : types) context.precompile(type, flags);
  }
}

}  // namespace

int main(int argc, char** argv) {
  const std::string option = argc > 1 ? argv[1] : "";
  const bool precompiles = option == "--precompile";
  if (!precompiles && (argc > 2 || (argc == 2 && option != "--no-test" && option != "--all" &&
                                    option != "--report"))) {
    const bool is_asked = option == "--help" || option == "-h";
    std::fputs(kUsage, is_asked ? stdout : stderr);
    return is_asked ? 0 : 2;
  }
  try {
    if (!precompiles) return run(option, argv[0]);
    precompile({argv + 2, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::fflush(stdout);
    std::fprintf(stderr, "sortcl-info: %s\n", error.what());
    return 1;
  }
}
