// The host's ways to sort a line, at the sizes that reach them, on one thread and on all.
#include <cmath>

#include "support/checks.h"
#include "support/sort_checks.h"

namespace test {
namespace {

const Setup kOneThreadToALine{"one_thread", Setup::kHost, "host_shared_line=1000000000000"};

class HostLines : public SetupTest {
 protected:
  // Successive calls vary the order, the placement and the payload.
  void check_alone(const Data& keys) {
    ++turn_;
    check_sort(context(), keys, ordering(), placement());
  }

  void check_with_payload(const Data& keys) {
    constexpr scl_dtype kPayloads[] = {SCL_U32, SCL_U8, SCL_C64, SCL_U16, SCL_F64};
    const int payload = ++turn_ % 7;
    Ordering with_indices = ordering();
    if (payload == 6) with_indices.flags |= SCL_INDEX_64;
    payload < 5 ? check_sort_by_key(context(), keys, kPayloads[payload], ordering(), placement())
                : check_sort_index(context(), keys, with_indices, placement());
  }

  void check_both(const Data& keys) {
    for (int placements = 0; placements < 2; ++placements) check_alone(keys);
    for (int placements = 0; placements < 2; ++placements) check_with_payload(keys);
  }

 private:
  Ordering ordering() const {
    return {0, turn_ % 3 == 0 ? SCL_ASCENDING : SCL_DESCENDING, turn_ % 3 == 2 ? SCL_NAN_LAST : 0};
  }
  Placement placement() const { return turn_ % 2 == 0 ? Placement::kNew : Placement::kInPlace; }

  int turn_ = 0;
};

TEST_P(HostLines, NarrowKeysAroundCountingAndDigits) {
  for (const scl_dtype type : {SCL_U8, SCL_S8}) {
    for (const int64_t length : {31, 32, 1023, 1024, 70001}) {
      check_both(generate(type, {length}, Fill::kUniformBits));
    }
  }
  for (const int64_t length : {2047, 2048, 65535, 65536}) {
    check_both(generate(SCL_S16, {length}, Fill::kUniformBits));
  }
}

TEST_P(HostLines, CountedFloatsKeepTheirZerosAndNans) {
  Data keys = generate(SCL_BF16, {66000}, Fill::kNormal);
  keys.set_number(5, 0);
  keys.set_number(6, -INFINITY);
  for (const uint64_t bits : {0x0000, 0x8000, 0x7FFF, 0xFFC1}) {
    keys.set_bits(7, bits);
    for (int orders = 0; orders < 3; ++orders) check_alone(keys);
  }
}

// With 4096 positions, a word holds 52 bits of a key. Each cluster's keys share those.
TEST_P(HostLines, WideKeysThatDifferOnlyInTheirLowBits) {
  const Integers clusters = random_integers(4096, 40, 1);
  for (const int64_t spread : {1, 3, 1 << 11, 1 << 13}) {
    Integers keys = random_integers(4096, spread, 2);
    for (size_t i = 0; i < keys.size(); ++i) keys[i] += int64_t(uint64_t(clusters[i]) << 58);
    for (const scl_dtype type : {SCL_S64, SCL_F64}) check_both(from_integers(type, keys));
  }
}

// Where the ranges that are checked meet, one key out of order must still be seen.
TEST_P(HostLines, ThatAreSortedOrAlmost) {
  const Integers sorted = iota(66000, 1);
  check_all_sorts(context(), from_integers(SCL_U32, sorted));
  for (const size_t place : {1, 64, 65, 16384, 16385, 65999}) {
    Integers keys = sorted;
    keys[place] = 0;
    check_sort(context(), from_integers(SCL_U32, keys));
  }
  Data zeros(SCL_F32, {66000});
  for (int64_t i = 0; i < zeros.size(); i += 3) zeros.set_number(i, -0.0L);
  check_both(zeros);
}

TEST_P(HostLines, ThatFallWithTies) {
  Integers keys = iota(70001);
  for (int64_t& key : keys) key = 50000 - key / 3;
  check_all_sorts(context(), from_integers(SCL_S64, keys));
}

RUN_ON(HostLines, kHost, kOneThreadToALine);

class HostBuckets : public HostLines {};

TEST_P(HostBuckets, OfEveryDistribution) {
  constexpr scl_dtype kTypes[] = {SCL_F32, SCL_U64, SCL_S32, SCL_F64};
  for (const Fill fill : all_fills()) {
    SCOPED_TRACE(testing::Message() << "fill " << int(fill));
    check_alone(generate(kTypes[int(fill) % 4], {70001}, fill));
    check_with_payload(generate(kTypes[(int(fill) + 1) % 4], {70001}, fill));
  }
}

TEST_P(HostBuckets, WhereTheLeastOrGreatestKeyIsCommon) {
  for (const uint64_t common : {uint64_t{0}, UINT64_MAX}) {
    Data keys = generate(SCL_U64, {70001}, Fill::kUniformBits);
    for (int64_t i = 0; i < keys.size(); ++i) {
      if (i % 1000 != 0) keys.set_bits(i, common);
    }
    check_both(keys);
  }
}

// There are as many buckets as can be, or one of equal keys that threads share.
TEST_P(HostBuckets, OfAMillionKeys) {
  check_alone(generate(SCL_U32, {(1 << 20) + 77}, Fill::kUniformBits));
  check_with_payload(generate(SCL_U32, {600011}, Fill::kHalfEqual));
}

TEST_P(HostBuckets, CountedInSeveralParts) {
  check_alone(generate(SCL_U16, {300007}, Fill::kAndOfThree));
}

RUN_ON(HostBuckets, kHost);

// With two samples to a bucket, about one in 60 is too large for its thread's scratch. The line is
// long enough for one thread to deal it too. Each key is there twice, so its place is known.
TEST(HostOverflow, FromAPoorSampleIsDealtAgain) {
  Integers keys = iota((1 << 21) + 2);
  for (int64_t& key : keys) key /= 2;
  const Data sorted = from_integers(SCL_U32, keys);
  std::shuffle(keys.begin(), keys.end(), std::mt19937_64(1));
  Integers positions(keys.size(), -1);
  for (size_t i = 0; i < keys.size(); ++i) {
    positions[2 * keys[i] + (positions[2 * keys[i]] < 0 ? 0 : 1)] = int64_t(i);
  }
  for (const auto& setup : {kHost, kOneThreadToALine}) {
    const Context context({"", setup.engine, "oversampling=2," + setup.tuning});
    Array keys_out;
    Array indices;
    ok(scl_sort_index(keys_out.out(), indices.out(), Array(context, from_integers(SCL_U32, keys)),
                      0, SCL_ASCENDING, 0));
    EXPECT_TRUE(same(keys_out.read(), sorted));
    EXPECT_TRUE(same(indices.read(), from_integers(SCL_U32, positions)));
  }
}

}  // namespace
}  // namespace test
