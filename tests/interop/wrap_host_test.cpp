// Arrays of the caller's host memory.
#include <sys/mman.h>

#include "support/oracle.h"
#include "support/setups.h"

namespace test {
namespace {

class WrapHost : public SetupTest {
 protected:
  // The elements of `data` from `first` on.
  Array wrap(Data& data, int64_t first = 0) const {
    return wrap(data.bytes.data() + first * data.width, data.size() - first, data.type);
  }
  Array wrap(void* data, int64_t count, scl_dtype type) const {
    Array array;
    ok(scl_array_wrap_host(array.out(), context(), data, size_t(count * facts(type).bytes), type,
                           nullptr, nullptr));
    return array;
  }

  static Data sorted(const Data& keys) { return take_along(keys, sorted_positions(keys, {}), 0); }
};

TEST_P(WrapHost, EachCallSeesTheMemoryAndLeavesItsResultThere) {
  Data memory(SCL_U32, {900});
  Array array = wrap(memory);
  for (const uint64_t seed : {1, 2}) {
    const Data keys = generate(SCL_U32, {900}, Fill::kUniformBits, seed);
    std::copy(keys.bytes.begin(), keys.bytes.end(), memory.bytes.begin());
    ok(scl_sort(array.out(), array, 0, SCL_ASCENDING, SCL_INTO));
    EXPECT_TRUE(same(memory, sorted(keys)));
  }
}

TEST_P(WrapHost, OnlyKernelsCopy) {
  Data memory = generate(SCL_U32, {900}, Fill::kUniformBits);
  Array array = wrap(memory);
  EXPECT_EQ(context().memory(SCL_MEMORY_IN_USE), 0U);
  const std::string log =
      context().log_of([&] { ok(scl_sort(array.out(), array, 0, SCL_ASCENDING, SCL_INTO)); });
  const bool copies = GetParam().engine == Setup::kKernels;
  EXPECT_EQ(log.find("upload: 3600 bytes") != std::string::npos, copies) << log;
  EXPECT_EQ(log.find("download: 3600 bytes") != std::string::npos, copies) << log;
}

TEST_P(WrapHost, AnInputMayBeReadOnlyMemory) {
  const Data keys = generate(SCL_U32, {900}, Fill::kZipf);
  void* pages = mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  std::memcpy(pages, keys.bytes.data(), keys.bytes.size());
  ASSERT_EQ(mprotect(pages, 4096, PROT_READ), 0);
  Array out;
  ok(scl_sort(out.out(), wrap(pages, 900, SCL_U32), 0, SCL_ASCENDING, 0));
  munmap(pages, 4096);
  EXPECT_TRUE(same(out.read(), sorted(keys)));
}

TEST_P(WrapHost, TwoWrapsOfOneMemoryAreInPlace) {
  const Data keys = generate(SCL_U32, {900}, Fill::kUniformBits);
  const Data values = generate(SCL_U32, {903}, Fill::kUniformBits, 2);
  Data key_memory = keys;
  Data value_memory = values;
  Array keys_out = wrap(key_memory);
  Array values_out = wrap(value_memory, 3);
  ok(scl_sort_by_key(keys_out.out(), values_out.out(), wrap(key_memory),
                     wrap(value_memory).view(3, {900}, {1}), 0, SCL_ASCENDING, SCL_INTO));
  const Data moved = take_along(gather_view(values, 3, {900}, {1}), sorted_positions(keys, {}), 0);
  EXPECT_TRUE(same(key_memory, sorted(keys)));
  EXPECT_TRUE(same(value_memory, scatter_view(values, 3, {1}, moved)));
}

TEST_P(WrapHost, InterleavedWrapsLeaveEachOtherAlone) {
  const Data before = generate(SCL_U32, {2700}, Fill::kUniformBits);
  Data memory = before;
  Array values = wrap(memory, 1).view(0, {900}, {3});
  Array indices = wrap(memory, 2).view(2697, {900}, {-3});
  ok(scl_sort_index(values.out(), indices.out(), wrap(memory).view(0, {900}, {3}), 0, SCL_ASCENDING,
                    SCL_INTO));
  const Data keys = gather_view(before, 0, {900}, {3});
  EXPECT_TRUE(same(memory, scatter_view(scatter_view(before, 1, {3}, sorted(keys)), 2699, {-3},
                                        sorted_positions(keys, {}))));
}

TEST_P(WrapHost, OverlappingWrapsAreRefusedWhateverTheirTypes) {
  Data memory(SCL_U32, {64});
  uint8_t* bytes = memory.bytes.data();
  Array shifted = wrap(bytes + 4, 8, SCL_U32);
  EXPECT_TRUE(refused(scl_sort(shifted.out(), wrap(bytes, 8, SCL_U32), 0, SCL_ASCENDING, SCL_INTO),
                      SCL_ERR_ARGUMENT, "without being exactly it"));

  // The indices are bytes 32 to 39 and 48 to 55. The keys are two bytes, 16 apart.
  Array indices = wrap(bytes + 32, 3, SCL_U64).view(0, {2}, {2});
  for (int first = 8; first < 60; ++first) {
    const Array keys = wrap(bytes + first, 17, SCL_U8).view(0, {2}, {16});
    const bool overlaps = first >= 16 && first < 56 && first % 16 < 8;
    if (!overlaps && GetParam().engine == Setup::kKernels) continue;  // saves compiling for u8
    EXPECT_EQ(scl_sort_index(nullptr, indices.out(), keys, 0, SCL_ASCENDING, SCL_INTO),
              overlaps ? SCL_ERR_ARGUMENT : SCL_SUCCESS)
        << first;
  }
}

TEST_P(WrapHost, ReadsAndWritesMayOverlapTheMemory) {
  Data memory = from_numbers(SCL_U32, {0, 1, 2, 3, 4, 5});
  const Array array = wrap(memory);
  ok(scl_array_read(memory.bytes.data() + 4, 16, array.view(0, {4}, {1})));
  EXPECT_TRUE(same(memory, from_numbers(SCL_U32, {0, 0, 1, 2, 3, 5})));
  ok(scl_array_write(array.view(5, {6}, {-1}), memory.bytes.data(), 24));
  EXPECT_TRUE(same(memory, from_numbers(SCL_U32, {5, 3, 2, 1, 0, 0})));
}

TEST_P(WrapHost, DoneRunsOnceAfterTheLastView) {
  struct Owner {
    scl_context context;
    int calls = 0;
  } owner{context()};
  const auto done = [](void* user) {
    auto* self = static_cast<Owner*>(user);
    self->calls += scl_context_sync(self->context) == SCL_SUCCESS ? 1 : 100;
  };
  uint32_t keys[4] = {};
  Array array;
  EXPECT_NE(scl_array_wrap_host(array.out(), context(), keys, 15, SCL_U32, done, &owner), 0);
  ok(scl_array_wrap_host(array.out(), context(), keys, 16, SCL_U32, done, &owner));
  Array view = array.view(0, {2}, {1});
  array = Array();
  EXPECT_EQ(owner.calls, 0);
  view = Array();
  EXPECT_EQ(owner.calls, 1);
}

TEST_P(WrapHost, AFailedCallLeavesTheMemoryWholeAndUsable) {
  const Data keys = generate(SCL_F32, {900}, Fill::kUniformBits);  // floats need scratch
  Data memory = keys;
  Array array = wrap(memory);
  Array out;
  ok(scl_context_set_memory_limit(context(), 4000));  // room for the upload, or for the output
  const scl_status status = scl_sort(out.out(), array, 0, SCL_ASCENDING, 0);
  ok(scl_context_set_memory_limit(context(), SCL_NO_MEMORY_LIMIT));
  EXPECT_EQ(status, SCL_ERR_NO_MEMORY);
  EXPECT_TRUE(same(array.read(), keys));
  ok(scl_sort(array.out(), array, 0, SCL_ASCENDING, SCL_INTO));
  EXPECT_TRUE(same(memory, sorted(keys)));
}

TEST_P(WrapHost, BadMemoryIsRefused) {
  alignas(16) uint8_t bytes[32] = {};
  const auto try_wrap = [&](void* data, size_t size, scl_dtype type) {
    Array array;
    return scl_array_wrap_host(array.out(), context(), data, size, type, nullptr, nullptr);
  };
  EXPECT_TRUE(refused(try_wrap(nullptr, 4, SCL_U32), SCL_ERR_ARGUMENT, "data is NULL"));
  EXPECT_TRUE(refused(try_wrap(bytes, 6, SCL_U32), SCL_ERR_ARGUMENT, "bytes is 6"));
  EXPECT_TRUE(refused(try_wrap(bytes + 4, 8, SCL_F64), SCL_ERR_ARGUMENT, "aligned to 8"));
  EXPECT_TRUE(refused(try_wrap(bytes, SIZE_MAX, SCL_U8), SCL_ERR_SHAPE, "overflows"));
  ok(try_wrap(bytes + 4, 8, SCL_C32));

  Array empty = wrap(nullptr, 0, SCL_U32);
  ok(scl_sort(empty.out(), empty, 0, SCL_ASCENDING, SCL_INTO));
}

RUN_ON(WrapHost, ENGINES);

}  // namespace
}  // namespace test
