#include "world.h"

namespace test {
namespace {

// Against the oracle, and against the library in one process.
void check_global_sort(scl_context context, const Data& keys, Spread spread,
                       const Ordering& by = {}, scl_dtype value_type = SCL_U32) {
  SCOPED_TRACE(keys.describe());
  const Data values = generate(value_type, keys.dims, Fill::kUniformBits, 5);
  const Data positions = part_of(sorted_positions(keys, by));
  const Array own(context, part_of(keys, spread));

  Array alone;
  Array single;
  ok(scl_mpi_sort(alone.out(), own, by.order, by.flags, MPI_COMM_WORLD));
  ok(scl_sort(single.out(), Array(context, keys), 0, by.order, by.flags));
  EXPECT_TRUE(same(alone.read(), take_along(keys, positions, 0)));
  EXPECT_TRUE(same(alone.read(), part_of(single.read())));

  Array sorted;
  Array moved;
  ok(scl_mpi_sort_by_key(sorted.out(), moved.out(), own, Array(context, part_of(values, spread)),
                         by.order, by.flags, MPI_COMM_WORLD));
  EXPECT_TRUE(same(sorted.read(), alone.read()));
  EXPECT_TRUE(same(moved.read(), take_along(values, positions, 0)));
  EXPECT_TRUE(same(own.read(), part_of(keys, spread)));
}

TEST_F(Mpi, SortsEveryType) {
  for (const scl_dtype type : kKeyTypes) {
    const Data keys = generate(type, {1001}, Fill::kSprinkled);
    check_global_sort(context(), keys, Spread::kUneven);
    check_global_sort(context(), keys, Spread::kEven, {0, SCL_DESCENDING});
  }
  const Data extremes = generate(SCL_F32, {1001}, Fill::kExtremes);
  check_global_sort(context(), extremes, Spread::kUneven, {}, SCL_C64);
  check_global_sort(context(), extremes, Spread::kEven, {0, SCL_DESCENDING, SCL_NAN_LAST}, SCL_U8);
}

// The expected share is the even one, so this also checks the balance.
TEST_F(Mpi, SortsAndBalancesEveryDistributionFromEverySpread) {
  for (const Fill fill : all_fills()) {
    const Data keys = generate(SCL_U32, {703}, fill);
    for (const Spread spread : kSpreads) check_global_sort(context(), keys, spread);
  }
}

TEST_F(Mpi, TakesAnyByteButZeroAsTrue) {
  const auto bools = [](const std::vector<uint8_t>& bytes) { return Data::of(SCL_B8, bytes); };
  Array sorted;
  ok(scl_mpi_sort(sorted.out(),
                  Array(context(), part_of(bools({255, 9, 0, 1, 7, 0, 2, 1}), Spread::kEven)),
                  SCL_ASCENDING, 0, MPI_COMM_WORLD));
  EXPECT_TRUE(same(sorted.read(), part_of(bools({0, 0, 255, 9, 1, 7, 2, 1}))));
}

TEST_F(Mpi, SortsFewerElementsThanRanks) {
  for (const int64_t count : {0, 1, 2, 3, 5}) {
    check_global_sort(context(), generate(SCL_S64, {count}, Fill::kExtremes), Spread::kAllOnLast);
  }
}

TEST_F(Mpi, SortsWithRanksOnDifferentEngines) {
  if (ranks() != 2) GTEST_SKIP() << "compiling kernels once is enough";
  REQUIRE_ENGINE(Setup::kKernels);
  const Context own(rank() == 0 ? kRadix : kHost);
  check_global_sort(own, generate(SCL_F32, {3001}, Fill::kSprinkled), Spread::kEven);
}

TEST_F(Mpi, SortsViewsOnASubcommunicator) {
  MPI_Comm pair = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank() / 2, rank(), &pair);
  int size = 0;
  MPI_Comm_size(pair, &size);
  const long double base = rank() % 2;
  const Array stored(context(), from_numbers(SCL_S32, {base, 99, base + 4, 99, base + 2}));
  Array out;
  ok(scl_mpi_sort(out.out(), stored.view(4, {3, 1}, {-2, 0}), SCL_ASCENDING, 0, pair));
  MPI_Comm_free(&pair);
  EXPECT_TRUE(
      same(out.read(), size == 1 ? from_numbers(SCL_S32, {0, 2, 4})
                                 : from_numbers(SCL_S32, {3 * base, 3 * base + 1, 3 * base + 2})));
}

TEST_F(Mpi, SendsJustTheElementsThatChangeRank) {
  for (const Fill fill : {Fill::kUniformBits, Fill::kAllEqual, Fill::kReversed}) {
    const Data keys = generate(SCL_U64, {4000}, fill);
    const Data staying = part_of(sorted_positions(keys, {}));
    int64_t leaving = part_of(keys).size();
    for (int64_t i = 0; i < staying.size(); ++i) {
      const auto from = int64_t(staying.bits(i));
      leaving -= from >= start_of(rank(), 4000) && from < start_of(rank() + 1, 4000) ? 1 : 0;
    }
    traffic() = {};
    ok(scl_mpi_sort(Array().out(), Array(context(), part_of(keys)), SCL_ASCENDING, 0,
                    MPI_COMM_WORLD));
    EXPECT_EQ(traffic().bytes, 8 * leaving);
    for (const scl_mpi_counter counter : {SCL_MPI_BYTES_SENT, SCL_MPI_BYTES_RECEIVED}) {
      uint64_t reported = 0;
      ok(scl_mpi_last_cost(&reported, counter));
      EXPECT_EQ(reported, 8 * leaving);
    }
  }
}

// The parts are long enough to be merged, and for their memory to be kept.
TEST_F(Mpi, ReusesItsMemoryForOtherData) {
  for (const int64_t each : {17000, 17100, 100, 16900}) {
    check_global_sort(context(), generate(SCL_F32, {each * ranks()}, Fill::kSprinkled, each),
                      Spread::kEven);
  }
}

// Those messages take several rounds.
TEST_F(Mpi, SplitsLongPartsIntoMessages) {
  context();
  const ScopedVariable tuning("SORTCL_TUNING", "mpi_message_bytes=101");
  traffic() = {};
  check_global_sort(context(), generate(SCL_F64, {3000}, Fill::kNormal), Spread::kUneven);
  EXPECT_EQ(traffic().largest_message, ranks() > 1 ? 101 : 0);
}

TEST_F(Mpi, LeavesTheProgramsMessagesAlone) {
  int received = -1;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
  check_global_sort(context(), generate(SCL_U32, {100}, Fill::kReversed), Spread::kEven);
  const int sent = 42;
  MPI_Send(&sent, 1, MPI_INT, (rank() + 1) % ranks(), 0, MPI_COMM_WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT_EQ(received, sent);
}

}  // namespace
}  // namespace test
