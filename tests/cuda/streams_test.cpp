// Streams, threads and GPUs.
#include <future>
#include <thread>

#include "cuda/program.h"

namespace test {
namespace {

using Streams = CudaTest;

TEST_F(Streams, TheStandInSeesARaceAndASpoiltCapture) {
  if (stand_in().empty()) GTEST_SKIP() << "this is a real GPU";
  const Tensor keys(context, some_keys(1), stream);
  const Stream other = make_stream();
  sort_into(keys.array, keys.array);
  ok(scl_context_set_cuda_stream(context, other.get()));
  sort_into(keys.array, keys.array);
  EXPECT_THAT(take_violations(), testing::HasSubstr("races with another stream"));
  EXPECT_ANY_THROW(Graph(stream, [&] { keys.read(); }));
  EXPECT_THAT(take_violations(), testing::HasSubstr("spoils a capture"));
}

TEST_F(Streams, NeverShareScratchThatIsInUse) {
  std::vector<Stream> streams;
  std::vector<Tensor> tensors;
  tensors.reserve(8);
  for (int i = 0; i < 8; ++i) {
    tensors.emplace_back(context, some_keys(i), streams.emplace_back(make_stream()));
  }
  for (int round = 0; round < 3; ++round) {
    for (int i = 0; i < 8; ++i) {
      ok(scl_context_set_cuda_stream(context, streams[i].get()));
      sort_into(tensors[i].array, tensors[i].array);
    }
  }
  for (int i = 0; i < 8; ++i) EXPECT_TRUE(same(tensors[i].read(), sorted_copy(some_keys(i))));
}

// On the stand-in nothing ends until the host waits for it, so there only the flag ends this wait.
TEST_F(Streams, AnInterruptEndsAWaitForKernels) {
  const Data keys = some_keys(1);
  const Array array = Array(context, keys.type, {1 << 20}).view(0, {keys.size()}, {1});
  ok(scl_array_write(array, keys.bytes.data(), keys.bytes.size()));
  sort_into(array, array);
  int flag = 0;
  auto sender = std::async(std::launch::async, [&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(stand_in().empty() ? 500 : 10));
    __atomic_store_n(&flag, 1, __ATOMIC_RELAXED);
  });
  scl_set_interrupt_flag(&flag);
  EXPECT_EQ(scl_context_sync(context), stand_in().empty() ? SCL_SUCCESS : SCL_ERR_CANCELLED);
  scl_set_interrupt_flag(nullptr);
  sender.get();
  EXPECT_TRUE(same(array.read(), sorted_copy(keys)));
}

TEST_F(Streams, OneStreamReusesItsScratchWithoutWaiting) {
  const Tensor keys(context, some_keys(1), stream);
  const auto cached_after_a_sort = [&] {
    sort_into(keys.array, keys.array);
    uint64_t bytes = 0;
    ok(scl_context_memory(&bytes, context, SCL_MEMORY_CACHED));
    return bytes;
  };
  ok(scl_context_trim(context));
  const uint64_t first = cached_after_a_sort();
  EXPECT_GT(first, 0U);
  for (int i = 0; i < 4; ++i) EXPECT_EQ(cached_after_a_sort(), first);
}

TEST_F(Streams, CallsOnAnArrayOfThePoolKeepTheirOrder) {
  const Array keys(context, some_keys(1));
  Array sorted;
  {
    const Stream brief = make_stream();
    ok(scl_context_set_cuda_stream(context, brief.get()));
    ok(scl_sort(sorted.out(), keys, 0, SCL_ASCENDING, 0));
    ok(scl_context_set_cuda_stream(context, stream.get()));
  }
  keys.write(some_keys(2));
  EXPECT_TRUE(same(sorted.read(), sorted_copy(some_keys(1))));
}

TEST_F(Streams, OneCanWaitForAnother) {
  const Stream other = make_stream();
  const Tensor keys(context, some_keys(1), other);
  sort_into(keys.array, keys.array);
  ok(scl_context_set_cuda_stream(context, other.get()));
  ok(scl_context_wait_for_cuda(context, stream.get()));
  EXPECT_TRUE(same(keys.read(), sorted_copy(some_keys(1))));
}

TEST_F(Streams, EachThreadHasItsOwn) {
  const auto work = [&](int seed) {
    const OnGpu current(0);
    const Stream own = make_stream();
    ok(scl_context_set_cuda_stream(context, own.get()));
    for (int round = 0; round < 5; ++round) {
      const Tensor keys(context, some_keys(seed + round), own);
      sort_into(keys.array, keys.array);
      EXPECT_TRUE(same(keys.read(), sorted_copy(some_keys(seed + round))));
    }
  };
  std::vector<std::future<void>> threads(4);
  for (int i = 0; i < 4; ++i) threads[i] = std::async(std::launch::async, work, 10 * i);
  for (auto& thread : threads) thread.get();
}

void* current_context() {
  void* current = nullptr;
  cu("cuCtxGetCurrent", &current);
  return current;
}

TEST_F(Streams, TheCurrentDeviceIsLeftAsItWas) {
  int count = 0;
  ok(scl_cuda_device_count(&count));
  const auto work = [&] {
    void* const before = current_context();
    {
      const CudaContext last = make_context(count - 1);
      int ordinal = -1;
      ok(scl_context_cuda_device(&ordinal, last.get()));
      EXPECT_EQ(ordinal, count - 1);
      const Array keys(last.get(), some_keys(1));
      sort_into(keys, keys);
      EXPECT_EQ(current_context(), before);
      EXPECT_TRUE(same(keys.read(), sorted_copy(some_keys(1))));
    }
    EXPECT_EQ(current_context(), before);
  };
  work();
  std::async(std::launch::async, work).get();  // which has none
}

}  // namespace
}  // namespace test
