// A device that is lost in the middle of a sort in place.
#include <dlfcn.h>

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <atomic>
#include <numeric>

#include "support/setups.h"

namespace {

// Negative while the device is well.
std::atomic<int64_t> reads_until_lost{-1};

}  // namespace

// The library's calls come here on their way to the OpenCL loader. Those that fail leave rubbish.
cl_int clEnqueueReadBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_read,
                           size_t offset, size_t size, void* ptr, cl_uint num_events_in_wait_list,
                           const cl_event* event_wait_list, cl_event* event) {
  static const auto real =
      reinterpret_cast<decltype(&clEnqueueReadBuffer)>(dlsym(RTLD_NEXT, "clEnqueueReadBuffer"));
  if (reads_until_lost == 0) {
    std::memset(ptr, 0xEE, size);
    return CL_INVALID_COMMAND_QUEUE;
  }
  if (reads_until_lost > 0) --reads_until_lost;
  return real(command_queue, buffer, blocking_read, offset, size, ptr, num_events_in_wait_list,
              event_wait_list, event);
}

namespace test {
namespace {

TEST(LargeFaults, LosesNothingWhereverTheDeviceIsLost) {
  REQUIRE_ENGINE(Setup::kMappedHost);
  const auto key_of = [](uint32_t position) { return position * 2654435761U; };
  std::vector<uint32_t> positions(14001);
  std::iota(positions.begin(), positions.end(), 0);
  for (const char* tuning : {"staging_bytes=0", "staging_bytes=8192"}) {
    for (const uint64_t limit : {uint64_t{130000}, SCL_NO_MEMORY_LIMIT}) {
      const Context context({"", Setup::kMappedHost, tuning});
      ok(scl_context_set_memory_limit(context, limit));
      scl_status status = SCL_ERR_DEVICE;
      int64_t reads = 0;
      for (; status == SCL_ERR_DEVICE; ++reads) {
        std::vector<uint32_t> values = positions;
        std::vector<uint32_t> keys(values.size());
        std::transform(values.begin(), values.end(), keys.begin(), key_of);
        reads_until_lost = reads;
        status = scl_large_sort_by_key(keys.data(), values.data(), context, keys.data(),
                                       values.data(), int64_t(keys.size()), SCL_U32, SCL_U32,
                                       SCL_ASCENDING, 0, nullptr, nullptr);
        reads_until_lost = -1;
        EXPECT_EQ(context.memory(SCL_MEMORY_IN_USE), 0);
        for (size_t i = 0; i < keys.size(); ++i) ASSERT_EQ(keys[i], key_of(values[i])) << reads;
        std::sort(values.begin(), values.end());
        ASSERT_EQ(values, positions) << reads;
      }
      ok(status);
      EXPECT_GT(reads, 2);
    }
  }
}

}  // namespace
}  // namespace test
