#include "runtime/tuning.h"

#include <algorithm>
#include <charconv>
#include <sstream>

#include "runtime/environment.h"

namespace scl {
namespace {

// Settings are written as in SORTCL_TUNING, and as bench/tune.py prints them.
struct DeviceFamily {
  bool (*includes)(const Device& device);
  const char* settings;
};

bool is_gpu_of(const Device& device, uint32_t vendor_id) {
  return device.kind == SCL_DEVICE_GPU && device.vendor_id == vendor_id;
}

bool has_small_multiprocessors(const Device& device) {
  const int capability = 10 * device.nvidia_generation + device.nvidia_minor;
  return capability == 86 || capability == 88 || capability == 89 || capability >= 120;
}

// A device takes every row that includes it, in order.
constexpr DeviceFamily kDeviceFamilies[] = {
    // Compiling takes longer than specialising saves, and a few cores are soon filled.
    {[](const Device& device) { return device.kind == SCL_DEVICE_CPU; },
     "specialises=0,rank_keys=0"},
    // PoCL's subgroups have worked only with POCL_WORK_GROUP_METHOD=cbs, which is not its default.
    {[](const Device& device) {
       return device.platform == "Portable Computing Language" && device.kind == SCL_DEVICE_CPU;
     },
     "subgroups=0"},

    // Measured on an H100. Its registers are those of every NVIDIA GPU from Ampere on.
    {[](const Device& device) { return device.nvidia_generation >= 8; },
     // Half of a multiprocessor's local memory, less what the driver takes.
     "dependent_launch=1,local_bytes=114688,short_registers=80,rank_threads=512,rank_keys=512,"
     "counting_threads=1024,counting_groups=2,counting_registers=32,"
     // Writing part of a 32-byte sector is slow, so the longer a digit's run, the better.
     "radix_threads=512,radix_tile=16384,radix_registers=128,radix_short_tile=2048,"
     "radix_groups=4,radix_bits=24,radix_cached=50000000,"
     // NVIDIA starts groups in the order of their numbers, as CUB's scans also assume.
     "looks_back=1,scan_bytes=128,scan_registers=40,"
     "compact_threads=256,windows_from=50000000,"
     // Two levels then reach 2^29 keys, in runs of about a cache line.
     "max_fan=512,split_tile=8192,split_tile_stable_64=6144,bucket_slots=8192,"
     "lone_fan=1024,shared_sample_from=1024,split_ahead=132,"
     "plan_threads=512,plan_registers=64,"
     // Three groups of 4-byte words fit a multiprocessor without spilling, or two of anything
     // larger.
     "split_registers=128,split_registers_32=80,"
     "bucket_registers=64,bucket_registers_32=80,bucket_registers_64=128,"
     // With 64-bit keys, the third level costs less than the shorter runs would.
     "wide_tile_32=16384,wide_registers_32=64,wide_tile_stable_32=8192,wide_registers_stable_32="
     "128,"
     // The stable bucket sort waits on its barriers, and more threads hide that.
     "bucket_threads_stable_32=512,bucket_threads_stable_64=512,"
     "select_lone_threads=512,select_lone_slots=8192,select_counted=268435456,select_registers=64,"
     "row_slots=8192,row_threads=512,row_registers=64,"
     "pass_threads=512,pass_registers=40,pass_groups=3,"
     "filter_items=32,filter_registers=64,reduce_batch=16,reduce_groups=16,"
     "moment_groups=4,"
     // The best of seven sets for 131072 x 1024 x 128, and 17% faster than CLBlast's own.
     "gemm_mwg=64,gemm_nwg=64,gemm_kwi=8,gemm_mdim=8,gemm_ndim=8,gemm_strn=1"},

    // Through OpenCL a launch costs about 4 us, twice as much as a dependent one of CUDA's.
    // So steps that add launches pay only on longer lines.
    {[](const Device& device) { return device.nvidia_generation >= 9 && device.cuda_ordinal < 0; },
     "shared_sample_from=4096,presorted_from=33554432,narrow_from=67108864"},

    // The rows below have not been timed. They come from each device's limits, and from what
    // scripts/compile-for-gpus reports.

    // The A100 and the larger Blackwells. These settings were particular to the H100.
    {[](const Device& device) {
       return device.nvidia_generation >= 8 && device.nvidia_generation != 9;
     },
     "split_ahead=0,wide_tile=0,gemm_mwg=0"},
    {[](const Device& device) { return device.nvidia_generation == 8; }, "local_bytes=82944"},
    // The smaller Amperes and Blackwells, and Ada, have 100 KB and 1536 threads.
    {has_small_multiprocessors,
     "local_bytes=49152,counting_threads=512,counting_groups=3,counting_registers=40,"
     "radix_threads=256,radix_tile=4096,radix_cached=0,max_fan=256,lone_fan=256,"
     "split_tile_64=4096,split_tile_stable_32=4096,split_tile_stable_64=2048,reduce_groups=12"},

    // AMD's CDNA, and GCN before it, have 64 KB to a compute unit.
    {[](const Device& device) { return is_gpu_of(device, kAmdVendorId); }, "local_bytes=32768"},
    // RDNA has wavefronts of 32, and 128 KB to the pair of units that OpenCL counts as one.
    {[](const Device& device) {
       return is_gpu_of(device, kAmdVendorId) && device.subgroups.least_width() == 32;
     },
     "local_bytes=65536"},

    // Intel's Arc. A thread has twice the registers in a subgroup of 16 as in one of 32.
    {[](const Device& device) { return is_gpu_of(device, kIntelVendorId); },
     "subgroups=16,local_bytes=65536,short_registers=255,"
     "split_tile_stable_64=2048,bucket_registers_stable_64=255"},
    // Before Battlemage, which has no subgroups of 8, a register is half as wide.
    {[](const Device& device) {
       return is_gpu_of(device, kIntelVendorId) && device.subgroups.least_width() == 8;
     },
     "subgroups=8,bucket_registers_stable_32=255"},
};

// The whole suite has run on these. docs/testing.md has the list.
bool is_tested(const Device& device) {
  const bool is_pocl_3_1 = device.platform == "Portable Computing Language" &&
                           device.driver.rfind("3.1", 0) == 0 && device.kind == SCL_DEVICE_CPU;
  return device.kind == SCL_DEVICE_HOST || device.nvidia_generation == 9 || is_pocl_3_1;
}

// Where the compiler chooses the width, kernels can count only on the least that it might.
bool allows_subgroups(const Subgroups& subgroups, int64_t width) {
  if (subgroups.api == Subgroups::Api::kNone) return false;
  if (width != 8 && width != 16 && width != 32 && width != 64) return false;
  return subgroups.can_choose ? (subgroups.widths & width) != 0 : width <= subgroups.least_width();
}

// Each subgroup has a table of counts, so narrow ones leave too little room for the keys.
int64_t usual_subgroups(const Subgroups& subgroups) {
  for (const int64_t width : {32, 64, 16}) {
    if (allows_subgroups(subgroups, width)) return width;
  }
  return 0;
}

// These use nothing that is particular to a vendor.
Tuning defaults_for(const Device& device) {
  Tuning tuning;
  tuning.largest_group = device.largest_group;
  tuning.local_bytes = device.local_bytes;
  tuning.staging_bytes = device.shares_host_memory ? 0 : 16 << 20;
  tuning.f64 = device.has_f64 ? 1 : 0;
  tuning.known_answers = is_tested(device) ? 0 : 1;

  return tuning;
}

// SORTCL_TUNING also takes these names, and those that begin with them, in place of the second
// ones.
constexpr std::pair<std::string_view, std::string_view> kSynonyms[] = {
    {"partition_from", "sample_sort_from"},
    {"finish_buckets", "buckets_per_group"},
    {"finish_", "bucket_"},
    {"sift_", "filter_"},
    {"tournament", "by_blocks"},

    {"chunk_", "row_"},
    {"host_halving_threads", "host_two_way_threads"}};

std::string usual_name(std::string name) {
  for (const auto& [synonym, usual] : kSynonyms) {
    if (name.rfind(synonym, 0) == 0) return name.replace(0, synonym.size(), usual);
  }
  return name;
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
  if (name == "portable" && value != 0) tuning = defaults_for(device);
  offer("ptx", tuning.ptx, 0, device.nvidia_generation >= 8 ? 1 : 0);
  if (name == "subgroups") tuning.subgroups = allows_subgroups(device.subgroups, value) ? value : 0;
  offer("known_answers", tuning.known_answers, 0, 1);
  offer("largest_launch", tuning.largest_launch, 1024, UINT32_MAX);
  offer("dependent_launch", tuning.dependent_launch, 0, device.nvidia_generation >= 9 ? 1 : 0);
  offer("keeps_compiler", tuning.keeps_compiler, 0, 1);
  offer("largest_group", tuning.largest_group, 1, device.largest_group);
  offer("local_bytes", tuning.local_bytes, 16 << 10, 1 << 20);
  offer("staging_bytes", tuning.staging_bytes, 0, 1 << 30);
  offer("compile_threads", tuning.compile_threads, 1, 64);
  offer("rank_keys", tuning.rank_keys, 0, 1 << 16);
  offer("rank_threads", tuning.rank_threads, 1, 1024);
  offer("rank_tile", tuning.rank_tile, 32, std::min<int64_t>(device.local_bytes / 16, 2048));
  offer("rank_fan", tuning.rank_fan, 2, 256);
  offer("counting_from", tuning.counting_from, 0, INT64_MAX);
  offer("counting_threads", tuning.counting_threads, 1, 1024);
  offer("counting_groups", tuning.counting_groups, 1, 1024);
  offer("counting_registers", tuning.counting_registers, 0, 255);
  offer("split_ahead", tuning.split_ahead, 0, 1 << 16);
  offer("short_line", tuning.short_line, 0, 16384);
  offer("short_slots", tuning.short_slots, 32, 16384);
  offer("bitonic_levels", tuning.bitonic_levels, 4, 8);
  offer("radix_threads", tuning.radix_threads, 1, 1024);
  offer("radix_tile", tuning.radix_tile, 32, 16384);
  offer("radix_groups", tuning.radix_groups, 1, 1024);
  offer("radix_short_tile", tuning.radix_short_tile, 32, 16384);
  offer("radix_bits", tuning.radix_bits, 0, 64);
  offer("narrow_from", tuning.narrow_from, 0, INT64_MAX);
  offer("presorted_from", tuning.presorted_from, 0, INT64_MAX);

  offer("scan_threads", tuning.scan_threads, 1, 1024);
  offer("scan_bytes", tuning.scan_bytes, 16, 256);
  offer("scan_registers", tuning.scan_registers, 0, 255);

  offer("radix_cached", tuning.radix_cached, 0, INT64_MAX);
  offer("looks_back", tuning.looks_back, 0, 1);
  offer("windows_from", tuning.windows_from, 0, INT64_MAX);
  offer("flag_threads", tuning.flag_threads, 1, 256);
  offer("compact_threads", tuning.compact_threads, 1, 256);
  offer("merge_threads", tuning.merge_threads, 1, 1024);
  offer("merge_bytes", tuning.merge_bytes, 8, 124);
  offer("position_bytes", tuning.position_bytes, 4, 8);
  offer("sample_sort_from", tuning.sample_sort_from, 0, INT64_MAX);
  offer("max_fan", tuning.max_fan, 8, 1024);
  offer("lone_fan", tuning.lone_fan, 8, 1024);
  offer("oversampling", tuning.oversampling, 2, 256);
  offer("shared_sample_from", tuning.shared_sample_from, 0, INT64_MAX);
  offer("bucket_percent", tuning.bucket_percent, 10, 1000);
  offer("plan_threads", tuning.plan_threads, 1, 1024);
  offer("buckets_per_group", tuning.buckets_per_group, 1, 1024);
  offer_kinds("split_threads", tuning.split_threads, 1, 1024);
  offer_kinds("split_tile", tuning.split_tile, 32, 16384);
  offer_kinds("wide_tile", tuning.wide_tile, 0, 16384);
  offer_kinds("wide_registers", tuning.wide_registers, 0, 255);
  offer_kinds("bucket_threads", tuning.bucket_threads, 1, 1024);
  offer_kinds("bucket_slots", tuning.bucket_slots, 32, 16384);
  offer_kinds("bucket_bins", tuning.bucket_bins, 8, 8192);
  offer_kinds("split_registers", tuning.split_registers, 0, 255);
  offer_kinds("bucket_registers", tuning.bucket_registers, 0, 255);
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
  offer("filter_threads", tuning.filter_threads, 1, 1024);
  offer("filter_items", tuning.filter_items, 1, 32);
  offer("filter_registers", tuning.filter_registers, 0, 255);
  offer("by_blocks", tuning.by_blocks, 0, 2);

  offer("blocks_percent", tuning.blocks_percent, 1, 10000);
  offer("most_reread", tuning.most_reread, 1, INT64_MAX);
  offer("crowd_from", tuning.crowd_from, 0, INT32_MAX);
  offer("minima_threads", tuning.minima_threads, 1, 1024);
  offer("minima_packs", tuning.minima_packs, 2, 16);
  offer("short_row", tuning.short_row, 0, INT32_MAX);
  offer("usual_blocks", tuning.usual_blocks, 128, 32768);
  offer("row_slots", tuning.row_slots, 256, 16384);

  offer("row_threads", tuning.row_threads, 1, 1024);
  offer("row_registers", tuning.row_registers, 0, 255);
  offer("pass_threads", tuning.pass_threads, 1, 1024);
  offer("pass_items", tuning.pass_items, 1, 32);
  offer("pass_registers", tuning.pass_registers, 0, 255);
  offer("pass_groups", tuning.pass_groups, 1, 1024);
  offer("search_threads", tuning.search_threads, 1, 1024);
  offer("search_top", tuning.search_top, 2, 16384);
  offer("search_tree_from", tuning.search_tree_from, 0, INT64_MAX);
  offer("reduce_threads", tuning.reduce_threads, 1, 256);
  offer("reduce_batch", tuning.reduce_batch, 4, 16);
  offer("reduce_groups", tuning.reduce_groups, 1, 1024);
  offer("moment_groups", tuning.moment_groups, 1, 1024);
  offer("specialises", tuning.specialises, 0, 1);
  offer("nearest_tile_bytes", tuning.nearest_tile_bytes, 4096, 1 << 30);
  offer("nearest_gemm_from", tuning.nearest_gemm_from, 0, INT64_MAX);
  offer("nearest_spare", tuning.nearest_spare, 1, 4096);
  offer("gemm_mwg", tuning.gemm.mwg, 0, 256);
  offer("gemm_nwg", tuning.gemm.nwg, 8, 256);
  offer("gemm_kwg", tuning.gemm.kwg, 1, 64);
  offer("gemm_kwi", tuning.gemm.kwi, 1, 64);
  offer("gemm_mdim", tuning.gemm.mdim, 1, 64);
  offer("gemm_ndim", tuning.gemm.ndim, 1, 64);
  offer("gemm_vwm", tuning.gemm.vwm, 1, 8);
  offer("gemm_vwn", tuning.gemm.vwn, 1, 8);
  offer("gemm_sa", tuning.gemm.sa, 0, 1);
  offer("gemm_sb", tuning.gemm.sb, 0, 1);
  offer("gemm_strm", tuning.gemm.strm, 0, 1);
  offer("gemm_strn", tuning.gemm.strn, 0, 1);
  offer("host_shared_line", tuning.host_shared_line, 1, INT64_MAX);
  offer("host_two_way_threads", tuning.host_two_way_threads, 0, INT64_MAX);
}

void set_all(Tuning& tuning, const Device& device, const std::string& list) {
  std::istringstream settings(list);
  for (std::string setting; std::getline(settings, setting, ',');) {
    if (setting.empty()) continue;
    const size_t equals = std::min(setting.find('='), setting.size() - 1);
    const char* end = setting.data() + setting.size();
    int64_t value = 0;
    const auto parsed = std::from_chars(setting.data() + equals + 1, end, value);
    if (parsed.ec != std::errc() || parsed.ptr != end) {
      fail(SCL_ERR_ARGUMENT, "SORTCL_TUNING holds \"", setting, "\", which is not name=integer");
    }
    set(tuning, device, usual_name(setting.substr(0, equals)), value);
  }
}

}  // namespace

Tuning tuning_for(const Device& device) {
  Tuning tuning = defaults_for(device);
  tuning.ptx = device.nvidia_generation >= 8 ? 1 : 0;  // the first with `redux`
  tuning.subgroups = usual_subgroups(device.subgroups);
  for (const DeviceFamily& family : kDeviceFamilies) {
    if (family.includes(device)) set_all(tuning, device, family.settings);
  }
  set_all(tuning, device, environment("SORTCL_TUNING").value_or(""));
  return tuning;
}

}  // namespace scl
