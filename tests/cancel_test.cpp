// scl_set_cancel_flag and scl_set_interrupt_flag.
#include <chrono>
#include <thread>

#include "support/checks.h"

namespace test {
namespace {

class Cancel : public SetupTest {
 protected:
  void SetUp() override {
    SetupTest::SetUp();
    scl_set_cancel_flag(&flag_);
  }
  void TearDown() override {
    scl_set_cancel_flag(nullptr);
    SetupTest::TearDown();
  }

  void set_flag(int value) { __atomic_store_n(&flag_, value, __ATOMIC_RELAXED); }

 private:
  int flag_ = 0;
};

TEST_P(Cancel, StopsACallButNotOneInPlace) {
  const Data keys = generate(SCL_U32, {70000}, Fill::kUniformBits);
  Array in(context(), keys);
  Array out;
  set_flag(1);
  EXPECT_TRUE(refused(scl_sort(out.out(), in, 0, SCL_ASCENDING, 0), SCL_ERR_CANCELLED, "flag"));
  EXPECT_EQ(scl_array(out), nullptr);
  EXPECT_TRUE(same(in.read(), keys));
  std::thread([&] { ok(scl_sort(Array().out(), in, 0, SCL_ASCENDING, 0)); }).join();
  ok(scl_sort(in.out(), in, 0, SCL_ASCENDING, SCL_INTO));
  EXPECT_TRUE(same(in.read(), sorted_copy(keys)));
  set_flag(0);
  ok(scl_sort(out.out(), in, 0, SCL_ASCENDING, 0));
}

// Left alone, the search would take hours. The flag is set once it has begun to allocate.
TEST_P(Cancel, StopsALongSearchForNeighbours) {
  const Array vectors(context(), generate(SCL_F32, {1, 1 << 22}, Fill::kSorted));
  Array scores(context(), SCL_F32, {1, 1 << 22});
  ok(scl_context_trim(context()));
  const uint64_t before = context().memory(SCL_MEMORY_PEAK);
  std::thread canceller([&] {
    while (context().memory(SCL_MEMORY_PEAK) <= before + (17 << 20)) std::this_thread::yield();
    set_flag(1);
  });
  const scl_status status =
      scl_knn(scores.out(), nullptr, vectors, vectors, 1, SCL_INNER_PRODUCT, SCL_INTO);
  EXPECT_TRUE(refused(status, SCL_ERR_CANCELLED, "flag"));
  canceller.join();
}

RUN_ON(Cancel, kHost, kMappedHost, kComposite);

class Interrupt : public SetupTest {
 protected:
  // Interrupts `call` at once, and then ever later until it ends first. `after` follows each.
  template <class Call, class After>
  void sweep(const Call& call, const After& after) {
    for (int64_t delay = 0;; delay = delay * 3 / 2 + 100) {
      int flag = delay == 0 ? 1 : 0;
      std::thread sender([&] {
        std::this_thread::sleep_for(std::chrono::microseconds(delay));
        __atomic_store_n(&flag, 1, __ATOMIC_RELAXED);
      });
      scl_set_interrupt_flag(&flag);
      const scl_status status = call();
      scl_set_interrupt_flag(nullptr);
      sender.join();
      ASSERT_TRUE(status == SCL_ERR_CANCELLED || (status == SCL_SUCCESS && delay > 0)) << status;
      after();
      if (status == SCL_SUCCESS) return;
    }
  }
};

// A second sort gives the right bits only if the first has kept every item, and the order of ties.
TEST_P(Interrupt, StopsASortInPlaceThatCanThenBeMadeAgain) {
  for (const auto& [type, dims] :
       {std::pair(SCL_F32, Dims{100001}), {SCL_F16, {100001}}, {SCL_S64, {50, 1000}}}) {
    const Data keys = generate(type, dims, Fill::kSprinkled);
    Data positions(SCL_U32, dims);
    for (int64_t i = 0; i < positions.size(); ++i) positions.set_bits(i, i % dims[0]);
    const Data sorted = sorted_copy(keys);
    const Data order = sorted_positions(keys, {});
    for (const bool has_values : {false, true}) {
      Array own(context(), keys);
      Array values(context(), positions);
      const auto sort = [&] {
        return has_values ? scl_sort_by_key(own.out(), values.out(), own, values, 0, SCL_ASCENDING,
                                            SCL_INTO)
                          : scl_sort(own.out(), own, 0, SCL_ASCENDING, SCL_INTO);
      };
      sweep(sort, [&] {
        ok(sort());
        EXPECT_TRUE(same(own.read(), sorted));
        if (has_values) EXPECT_TRUE(same(values.read(), order));
        own = Array(context(), keys);
        values = Array(context(), positions);
      });
    }
  }
}

TEST_P(Interrupt, StopsASortOfAMatrix) {
  const Integers places = random_integers(70001, 300 * 300, 1);
  Integers parts[2];
  for (const int64_t place : places)
    parts[0].push_back(place / 300), parts[1].push_back(place % 300);
  const Data numbers = from_integers(SCL_U32, iota(70001));
  for (const scl_coo_order by : {SCL_BY_ROW, SCL_BY_VALUE}) {
    Integers falling = iota(70001);
    std::reverse(falling.begin(), falling.end());
    const Data given = by == SCL_BY_ROW ? numbers : from_integers(SCL_U32, falling);
    const Data order =
        sorted_positions(by == SCL_BY_ROW ? from_integers(SCL_U32, places) : given, {});
    Array arrays[3];
    const auto renew = [&] {
      for (int i = 0; i < 3; ++i)
        arrays[i] = Array(context(), i < 2 ? from_integers(SCL_S32, parts[i]) : given);
    };
    const auto sort = [&] {
      return scl_coo_sort(arrays[0], arrays[1], arrays[2], 300, 300, by, 0);
    };
    renew();
    sweep(sort, [&] {
      ok(sort());
      const Data found[] = {arrays[0].read(), arrays[1].read(), arrays[2].read()};
      for (int64_t i = 0; i < order.size(); ++i) {
        ASSERT_EQ(int64_t(found[0].bits(i) * 300 + found[1].bits(i)), places[order.bits(i)]);
        ASSERT_EQ(found[2].bits(i), given.bits(int64_t(order.bits(i))));
      }
      renew();
    });
  }
}

RUN_ON(Interrupt, kHost, kHostShared, kMappedHost);

TEST(InterruptFlag, LeavesKeysInPlaceAloneIfTheirIndicesAreNot) {
  const Context context(kHost);
  Data keys(SCL_U8, {1 << 22});
  for (int64_t i = 0; i < keys.size(); ++i) keys.bytes[i] = uint8_t(i * 7);
  Array own(context, keys);
  Array indices(context, SCL_U32, keys.dims);
  int flag = 1;
  scl_set_interrupt_flag(&flag);
  const auto sort = [&] {
    return scl_sort_index(own.out(), indices.out(), own, 0, SCL_ASCENDING, SCL_INTO);
  };
  EXPECT_EQ(sort(), SCL_ERR_CANCELLED);
  flag = 0;
  EXPECT_TRUE(own.read().bytes == keys.bytes);
  ok(sort());
  scl_set_interrupt_flag(nullptr);
  const Data found[] = {own.read(), indices.read()};
  for (int64_t i = 0; i < keys.size(); i += 1001) {
    ASSERT_EQ(found[0].bits(i), uint64_t(i >> 14));
    ASSERT_EQ(keys.bits(int64_t(found[1].bits(i))), uint64_t(i >> 14));
  }
}

// While it watches a flag, a thread cuts a line this long into parts, between which it can stop.
TEST(CancelFlag, ALongLineIsSortedInParts) {
  const Context context({"one_thread", Setup::kHost, "host_shared_line=1000000000000"});
  constexpr size_t kCount = (size_t{1} << 26) + 1000;
  constexpr uint32_t kMiddle = 1U << 31;
  std::vector<uint32_t> keys(kCount);
  std::vector<uint32_t> sorted(kCount);
  uint64_t checksum = 0;
  const auto mixed = [](uint64_t key) { return key * key * (key + 1); };
  for (size_t i = 0; i < kCount; ++i) {
    keys[i] = i % 7 < 3 ? kMiddle : uint32_t(i * 2654435761U);
    checksum += mixed(keys[i]);
  }
  Array in;
  Array out;
  ok(scl_array_wrap_host(in.out(), context, keys.data(), 4 * kCount, SCL_U32, nullptr, nullptr));
  ok(scl_array_wrap_host(out.out(), context, sorted.data(), 4 * kCount, SCL_U32, nullptr, nullptr));
  const int flag = 0;
  scl_set_cancel_flag(&flag);
  const scl_status status = scl_sort(out.out(), in, 0, SCL_ASCENDING, SCL_INTO);
  scl_set_cancel_flag(nullptr);
  ok(status);
  EXPECT_TRUE(std::is_sorted(sorted.begin(), sorted.end()));
  for (const uint32_t key : sorted) checksum -= mixed(key);
  EXPECT_EQ(checksum, 0U);
}

}  // namespace
}  // namespace test
