#include "runtime/devices.h"

#include <unistd.h>

#include <tuple>

#include "core/error.h"
#include "core/fork.h"
#include "core/parallel.h"
#include "core/text.h"
#include "runtime/environment.h"

namespace scl {
namespace {

Device describe_host() {
  Device host;
  host.name = host.platform = "host";
  host.vendor = "sort-cl";
  host.driver = concat(SCL_VERSION_MAJOR, ".", SCL_VERSION_MINOR, ".", SCL_VERSION_PATCH);
  host.compute_units = core_count();
  host.memory_bytes = host.largest_buffer_bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  return host;
}

// In Mesa 22.3, llvmpipe silently ends a thread's loops after 65535 turns in all, which no small
// known-answer test reaches. So even where it poses as a GPU, it runs kernels only on request.
bool is_taken_for_a_cpu(const Device& device) {
  return device.mesa_version != 0 && device.mesa_version < 2500 &&
         device.name.rfind("llvmpipe", 0) == 0 && environment("SORTCL_ENGINE").value_or("").empty();
}

const Discovery& discovery() {
  // Never destroyed: a driver may be gone by the time static destructors run.
  static MadeOnce<Discovery> made;
  return made.get([] {
    Discovery found = discover_devices();
    for (Device& device : found.devices) {
      if (is_taken_for_a_cpu(device)) device.kind = SCL_DEVICE_CPU;
    }
    found.devices.push_back(describe_host());
    for (size_t i = 0; i < found.devices.size(); ++i) found.devices[i].index = int(i);
    return found;
  });
}

// Compute units differ between vendors, so a GPU with its own memory always beats one without.
auto strength(const Device& device) {
  return std::tuple(device.kind == SCL_DEVICE_GPU,
                    device.kind == SCL_DEVICE_CPU && !is_replaced_by_host(device),
                    device.kind == SCL_DEVICE_HOST, !device.shares_host_memory,
                    device.compute_units * device.clock_mhz);
}

bool matches(const Device& device, const std::string& selector, bool is_index) {
  if (is_index) return selector == concat(device.index);
  if (selector == "gpu") return device.kind == SCL_DEVICE_GPU;
  if (selector == "cpu") return device.kind == SCL_DEVICE_CPU || device.kind == SCL_DEVICE_HOST;
  if (selector == "host") return device.kind == SCL_DEVICE_HOST;
  const std::string names = device.name + "\n" + device.vendor + "\n" + device.platform;
  return lower_case(names).find(selector) != std::string::npos;
}

}  // namespace

const std::vector<Device>& devices() { return discovery().devices; }

const std::string& discovery_problems() { return discovery().problems; }

const Device* listed_device(const Device& device) {
  if (device.cuda_ordinal < 0) return &devices()[size_t(device.index)];
  for (const Device& listed : devices()) {
    if (listed.uuid == device.uuid) return &listed;
  }
  return nullptr;
}

bool is_replaced_by_host(const Device& device) {
  return device.kind == SCL_DEVICE_CPU && !drivers_are_usable();
}

const Device& find_device(const std::string& selector, const char* source) {
  const std::string wanted = lower_case(trimmed(selector));
  // A longer number is part of a name, such as 4090.
  const bool is_index = !wanted.empty() && wanted.size() <= 2 &&
                        wanted.find_first_not_of("0123456789") == std::string::npos;
  const Device* best = nullptr;
  for (const Device& device : devices()) {
    if (!matches(device, wanted, is_index)) continue;
    if (best == nullptr || strength(device) > strength(*best)) best = &device;
  }
  if (best != nullptr) return *best;

  std::string known;
  for (const Device& device : devices()) {
    known += concat(known.empty() ? "" : ", ", device.index, ": ", device.name);
  }
  fail(SCL_ERR_ARGUMENT, source, " is \"", selector, "\", which matches no device (", known, ")");
}

const Device& default_device() {
  return find_device(environment("SORTCL_DEVICE").value_or(""), "SORTCL_DEVICE");
}

}  // namespace scl
