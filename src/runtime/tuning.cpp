#include "runtime/tuning.h"

#include <algorithm>
#include <charconv>
#include <sstream>

#include "runtime/environment.h"

namespace scl {
namespace {

// Measured on an H100.
void tune_for_hopper(Tuning& tuning) {
  tuning.local_bytes = 112 << 10;  // half of a multiprocessor's, less what the driver takes
  tuning.short_registers = 80;

  // Writing part of a 32-byte sector is slow, so the longer a digit's run, the better.
  tuning.radix_threads = 512;
  tuning.radix_tile = 16384;
  tuning.radix_registers = 128;

  tuning.select_lone_threads = 512;
  tuning.select_lone_slots = 8192;
  tuning.select_counted = 1 << 28;
  tuning.select_registers = 64;
  tuning.sift_items = 32;
  tuning.sift_registers = 64;

  tuning.reduce_batch = 16;
  tuning.reduce_groups = 16;

  // The best of seven sets for 131072 x 1024 x 128, and 17% faster than CLBlast's own.
  tuning.gemm_mwg = tuning.gemm_nwg = 64;
  tuning.gemm_kwi = tuning.gemm_mdim = tuning.gemm_ndim = 8;
  tuning.gemm_strn = 1;

  // Two levels then reach 2^29 keys, in runs of about a cache line.
  tuning.max_fan = 512;
  tuning.split_tile = {8192, 8192, 8192, 6144};
  tuning.finish_slots = {8192, 8192, 8192, 8192};
  tuning.plan_threads = 512;
  tuning.plan_registers = 64;
  // Three groups of 4-byte words fit a multiprocessor without spilling, or two of anything larger.
  tuning.split_registers = {80, 128, 128, 128};
  tuning.finish_registers = {80, 128, 64, 64};
  // The stable finish waits on its barriers, and more threads hide that.
  tuning.finish_threads = {256, 256, 512, 512};
  tuning.finish_bins = {3072, 3072, 2048, 2048};
}

Tuning table_row(const Device& device) {
  Tuning tuning;
  tuning.largest_group = device.largest_group;
  tuning.local_bytes = device.local_bytes;
  tuning.staging_bytes = device.shares_host_memory ? 0 : 16 << 20;
  tuning.f64 = device.has_f64 ? 1 : 0;
  tuning.ptx = device.nvidia_generation >= 8 ? 1 : 0;  // the first with `redux`
  tuning.specialises = device.kind == SCL_DEVICE_CPU ? 0 : 1;
  if (device.nvidia_generation == 9) tune_for_hopper(tuning);
  return tuning;
}

// Values are clamped to what the kernels can work with, and unknown names are passed over, so that
// a setting written for one version runs under any other.
void set(Tuning& tuning, const Device& device, const std::string& name, int64_t value) {
  const auto offer = [&](const char* known, int64_t& field, int64_t least, int64_t most) {
    if (name == known) field = std::clamp(value, least, std::max(least, most));
  };
  const auto offer_kinds = [&](const std::string& known, Tuning::ByKind& fields, int64_t least,
                               int64_t most) {
    constexpr const char* kSuffixes[] = {"_32", "_64", "_stable_32", "_stable_64"};
    for (size_t kind = 0; kind < fields.size(); ++kind) {
      offer(known.c_str(), fields[kind], least, most);
      offer((known + kSuffixes[kind]).c_str(), fields[kind], least, most);
    }
  };
  offer("ptx", tuning.ptx, 0, device.nvidia_generation >= 8 ? 1 : 0);
  offer("largest_group", tuning.largest_group, 1, device.largest_group);
  offer("local_bytes", tuning.local_bytes, 16 << 10, 1 << 20);
  offer("staging_bytes", tuning.staging_bytes, 0, 1 << 30);
  offer("short_line", tuning.short_line, 0, 16384);
  offer("short_slots", tuning.short_slots, 32, 16384);
  offer("bitonic_levels", tuning.bitonic_levels, 4, 8);
  offer("radix_threads", tuning.radix_threads, 1, 1024);
  offer("radix_tile", tuning.radix_tile, 32, 16384);
  offer("radix_groups", tuning.radix_groups, 1, 1024);
  offer("position_bytes", tuning.position_bytes, 4, 8);
  offer("partition_from", tuning.partition_from, 0, INT64_MAX);
  offer("max_fan", tuning.max_fan, 8, 1024);
  offer("oversampling", tuning.oversampling, 2, 256);
  offer("bucket_percent", tuning.bucket_percent, 10, 1000);
  offer("plan_threads", tuning.plan_threads, 1, 1024);
  offer("finish_buckets", tuning.finish_buckets, 1, 1024);
  offer_kinds("split_threads", tuning.split_threads, 1, 1024);
  offer_kinds("split_tile", tuning.split_tile, 32, 16384);
  offer_kinds("finish_threads", tuning.finish_threads, 1, 1024);
  offer_kinds("finish_slots", tuning.finish_slots, 32, 16384);
  offer_kinds("finish_bins", tuning.finish_bins, 8, 8192);
  offer_kinds("split_registers", tuning.split_registers, 0, 255);
  offer_kinds("finish_registers", tuning.finish_registers, 0, 255);
  offer("plan_registers", tuning.plan_registers, 0, 255);
  offer("radix_registers", tuning.radix_registers, 0, 255);
  offer("short_registers", tuning.short_registers, 0, 255);
  offer("f64", tuning.f64, 0, device.has_f64 ? 1 : 0);
  offer("select_from", tuning.select_from, 64, INT64_MAX);
  offer("select_slots", tuning.select_slots, 256, 16384);
  offer("select_threads", tuning.select_threads, 1, 1024);
  offer("select_lone_slots", tuning.select_lone_slots, 256, 16384);
  offer("select_counted", tuning.select_counted, 0, INT64_MAX);
  offer("select_lone_threads", tuning.select_lone_threads, 1, 1024);
  offer("select_lone_line", tuning.select_lone_line, 0, INT64_MAX);
  offer("select_registers", tuning.select_registers, 0, 255);
  offer("select_margin", tuning.select_margin, 0, 100);
  offer("sift_threads", tuning.sift_threads, 1, 1024);
  offer("sift_items", tuning.sift_items, 1, 32);
  offer("sift_registers", tuning.sift_registers, 0, 255);
  offer("search_threads", tuning.search_threads, 1, 1024);
  offer("search_top", tuning.search_top, 2, 16384);
  offer("search_tree_from", tuning.search_tree_from, 0, INT64_MAX);
  offer("reduce_threads", tuning.reduce_threads, 1, 256);
  offer("reduce_batch", tuning.reduce_batch, 4, 16);
  offer("reduce_groups", tuning.reduce_groups, 1, 1024);
  offer("specialises", tuning.specialises, 0, 1);
  offer("nearest_tile_bytes", tuning.nearest_tile_bytes, 4096, 1 << 30);
  offer("nearest_gemm_from", tuning.nearest_gemm_from, 0, INT64_MAX);
  offer("nearest_spare", tuning.nearest_spare, 1, 4096);
  offer("gemm_mwg", tuning.gemm_mwg, 0, 256);
  offer("gemm_nwg", tuning.gemm_nwg, 8, 256);
  offer("gemm_kwg", tuning.gemm_kwg, 1, 64);
  offer("gemm_kwi", tuning.gemm_kwi, 1, 64);
  offer("gemm_mdim", tuning.gemm_mdim, 1, 64);
  offer("gemm_ndim", tuning.gemm_ndim, 1, 64);
  offer("gemm_vwm", tuning.gemm_vwm, 1, 8);
  offer("gemm_vwn", tuning.gemm_vwn, 1, 8);
  offer("gemm_sa", tuning.gemm_sa, 0, 1);
  offer("gemm_sb", tuning.gemm_sb, 0, 1);
  offer("gemm_strm", tuning.gemm_strm, 0, 1);
  offer("gemm_strn", tuning.gemm_strn, 0, 1);
  offer("host_shared_line", tuning.host_shared_line, 1, INT64_MAX);
}

}  // namespace

Tuning tuning_for(const Device& device) {
  Tuning tuning = table_row(device);
  std::istringstream settings(environment("SORTCL_TUNING").value_or(""));
  for (std::string setting; std::getline(settings, setting, ',');) {
    if (setting.empty()) continue;
    const size_t equals = std::min(setting.find('='), setting.size() - 1);
    const char* end = setting.data() + setting.size();
    int64_t value = 0;
    const auto parsed = std::from_chars(setting.data() + equals + 1, end, value);
    if (parsed.ec != std::errc() || parsed.ptr != end) {
      fail(SCL_ERR_ARGUMENT, "SORTCL_TUNING holds \"", setting, "\", which is not name=integer");
    }
    set(tuning, device, setting.substr(0, equals), value);
  }
  return tuning;
}

}  // namespace scl
