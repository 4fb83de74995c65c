// Lines of billions of keys. These need a GPU of 80 GB and 40 GB of host memory, so they run only
// with --gtest_also_run_disabled_tests.
#include <atomic>
#include <memory>
#include <thread>

#include "support/setups.h"

namespace test {
namespace {

constexpr int64_t kHugeLength = (int64_t{1} << 32) + 1000003;

uint64_t scrambled(uint64_t x) {
  x = (x ^ x >> 31) * 0x9E3779B97F4A7C15;
  x = (x ^ x >> 29) * 0xBF58476D1CE4E5B9;
  return x ^ x >> 32;
}

// The sum of `term` over all positions, on all cores.
template <class Term>
uint64_t sum_over_line(int64_t length, const Term& term) {
  const int64_t count = std::thread::hardware_concurrency();
  std::atomic<uint64_t> total{0};
  std::vector<std::thread> threads;
  for (int64_t t = 0; t < count; ++t) {
    threads.emplace_back([&, t] {
      uint64_t sum = 0;
      for (int64_t i = length * t / count; i < length * (t + 1) / count; ++i) sum += term(i);
      total += sum;
    });
  }
  for (std::thread& thread : threads) thread.join();
  return total;
}

// Its pages are first touched on all cores, which saves most of the test's time.
template <class T>
std::unique_ptr<T[]> scrambled_line(int64_t length) {
  std::unique_ptr<T[]> line(new T[length]);
  sum_over_line(length, [&](int64_t i) { return line[i] = T(scrambled(i)); });
  return line;
}

TEST(DISABLED_HugeLine, IsSorted) {
  const int64_t length = kHugeLength;
  const Context context(kKernels);
  const auto line = scrambled_line<uint32_t>(length);
  const auto checksum = [&] {
    return sum_over_line(length, [&](int64_t i) { return scrambled(line[i]); });
  };
  const uint64_t before = checksum();
  Array keys;
  ok(scl_array_create(keys.out(), context, line.get(), 1, &length, SCL_U32));
  ok(scl_sort(keys.out(), keys, 0, SCL_ASCENDING, SCL_INTO));
  ok(scl_array_read(line.get(), 4 * length, keys));
  EXPECT_EQ(checksum(), before);
  EXPECT_EQ(sum_over_line(length, [&](int64_t i) { return i > 0 && line[i - 1] > line[i]; }), 0U);
}

// The line is shorter if the indices would not fit in the device's largest array.
TEST(DISABLED_HugeLine, HasIndicesOf64Bits) {
  int64_t largest = 0;
  ok(scl_device_number(&largest, *device_for(Setup::kKernels), SCL_DEVICE_LARGEST_ARRAY_BYTES));
  const int64_t length = std::min(kHugeLength, largest / 8);
  ASSERT_GT(length, INT32_MAX);
  const Context context(kKernels);
  const auto line = scrambled_line<uint8_t>(length);
  const auto positions = scrambled_line<int64_t>(length);
  Array keys;
  Array sorted;
  Array indices;
  ok(scl_array_create(keys.out(), context, line.get(), 1, &length, SCL_U8));
  ok(scl_sort_index(sorted.out(), indices.out(), keys, 0, SCL_ASCENDING, SCL_INDEX_64));
  ok(scl_array_read(line.get(), length, sorted));
  ok(scl_array_read(positions.get(), 8 * length, indices));
  const auto is_wrong = [&](int64_t i) {
    const int64_t from = positions[i];
    return from < 0 || from >= length || line[i] != uint8_t(scrambled(from)) ||
           (i > 0 && std::pair(line[i - 1], positions[i - 1]) >= std::pair(line[i], from));
  };
  EXPECT_EQ(sum_over_line(length, is_wrong), 0U);
}

}  // namespace
}  // namespace test
