// A fault on one rank must be returned on all of them, and leave them able to carry on.
#include "world.h"

namespace test {
namespace {

class MpiErrors : public Mpi {
 protected:
  void TearDown() override {
    EXPECT_EQ(scl_array(out_), nullptr);
    ok(sort(own_));
    out_ = {};
    own_ = {};
    Mpi::TearDown();
  }

  scl_status sort(scl_array in, scl_order order = SCL_ASCENDING, scl_flags flags = 0) {
    return scl_mpi_sort(out_.out(), in, order, flags, MPI_COMM_WORLD);
  }

  static bool last() { return rank() == ranks() - 1; }
  static std::string on_last(const std::string& cause) {
    return "on rank " + std::to_string(ranks() - 1) + ", " + cause;
  }

  Array own_{context(), generate(SCL_F32, {2000}, Fill::kNormal, rank())};
  Array out_;
};

TEST_F(MpiErrors, SharesOneRanksBadArgument) {
  const auto on_last_rank = [&](const Array& bad) { return scl_array(last() ? bad : own_); };
  EXPECT_TRUE(
      refused(sort(on_last_rank({})), SCL_ERR_ARGUMENT, "scl_mpi_sort: " + on_last("in is NULL")));
  scl_array released = Array(context(), SCL_F32, {1});
  EXPECT_TRUE(refused(sort(last() ? released : own_), SCL_ERR_ARGUMENT, "has been released"));
  EXPECT_TRUE(refused(sort(on_last_rank(own_.view(0, {2, 2}, {1, 2}))), SCL_ERR_SHAPE,
                      on_last("in must be 1-D")));
  EXPECT_TRUE(refused(sort(own_, SCL_ASCENDING, last() ? SCL_INTO : 0), SCL_ERR_ARGUMENT,
                      on_last("flags has 0x2")));
  EXPECT_TRUE(
      refused(scl_mpi_sort(last() ? nullptr : out_.out(), own_, SCL_ASCENDING, 0, MPI_COMM_WORLD),
              SCL_ERR_ARGUMENT, on_last("out is NULL")));
  EXPECT_TRUE(
      refused(scl_mpi_sort_by_key(out_.out(), nullptr, own_, on_last_rank(own_.view(0, {5}, {1})),
                                  SCL_ASCENDING, 0, MPI_COMM_WORLD),
              SCL_ERR_SHAPE, on_last("values has 5 elements but keys has 2000")));
  EXPECT_TRUE(refused(
      scl_mpi_topk(out_.out(), nullptr, own_, last() ? -1 : 1, SCL_ASCENDING, 0, MPI_COMM_WORLD),
      SCL_ERR_ARGUMENT, on_last("k is -1")));
  const double quantile = last() ? 2 : 0.5;
  EXPECT_TRUE(refused(
      scl_mpi_quantile(out_.out(), own_, &quantile, 1, SCL_QUANTILE_LINEAR, 0, MPI_COMM_WORLD),
      SCL_ERR_ARGUMENT, on_last("quantiles[0] is 2")));
}

TEST_F(MpiErrors, ReportsTheLowestRankWhereAllFail) {
  EXPECT_TRUE(refused(sort(own_, scl_order(0)), SCL_ERR_ARGUMENT, "on rank 0, order is 0"));
  EXPECT_TRUE(refused(sort(Array(context(), SCL_C32, {3})), SCL_ERR_TYPE, "have no order"));
  EXPECT_TRUE(
      refused(scl_mpi_topk(out_.out(), out_.out(), own_, 1, SCL_ASCENDING, 0, MPI_COMM_WORLD),
              SCL_ERR_ARGUMENT, "indices is the same pointer as values"));
  const double half = 0.5;
  EXPECT_TRUE(refused(scl_mpi_quantile(out_.out(), own_.view(0, {0}, {1}), &half, 1,
                                       SCL_QUANTILE_LINEAR, 0, MPI_COMM_WORLD),
                      SCL_ERR_ARGUMENT, "empty on every rank"));
}

TEST_F(MpiErrors, RefusesRanksThatDisagree) {
  if (ranks() == 1) return;
  EXPECT_TRUE(refused(sort(own_, last() ? SCL_DESCENDING : SCL_ASCENDING), SCL_ERR_ARGUMENT,
                      on_last("order is not the same as on rank 0")));
  EXPECT_TRUE(refused(sort(Array(context(), last() ? SCL_U64 : SCL_U8, {3})), SCL_ERR_TYPE,
                      on_last("the type of the keys")));
  const auto topk = [&](int64_t k) {
    return scl_mpi_topk(out_.out(), nullptr, own_, k, SCL_ASCENDING, 0, MPI_COMM_WORLD);
  };
  EXPECT_TRUE(refused(topk(last() ? 1 : 2), SCL_ERR_ARGUMENT, on_last("k is not the same")));
  EXPECT_TRUE(refused(last() ? topk(1) : sort(own_), SCL_ERR_ARGUMENT, "the function that is"));
  const double quantiles[] = {0.5, last() ? 0.1 : 0.2};
  const auto quantile = [&](int64_t count) {
    return scl_mpi_quantile(out_.out(), own_, quantiles, count, SCL_QUANTILE_LINEAR, 0,
                            MPI_COMM_WORLD);
  };
  EXPECT_TRUE(refused(quantile(2), SCL_ERR_ARGUMENT, on_last("quantiles is not the same")));
  EXPECT_TRUE(refused(quantile(last() ? 1 : 2), SCL_ERR_ARGUMENT, on_last("count is not")));
}

// A rank with no data gets as far as the merge, and one with data fails at once.
TEST_F(MpiErrors, SharesRunningOutOfMemoryBeforeAndAfterTheExchange) {
  for (const bool starts_empty : {false, ranks() > 1}) {
    if (last()) ok(scl_context_set_memory_limit(context(), 1));
    traffic() = {};
    const scl_status status = sort(own_.view(0, {last() && starts_empty ? 0 : 2000}, {1}));
    EXPECT_TRUE(refused(status, SCL_ERR_NO_MEMORY, on_last("")));
    EXPECT_EQ(traffic().bytes > 0, starts_empty && !last());
    ok(scl_context_set_memory_limit(context(), SCL_NO_MEMORY_LIMIT));
  }
}

TEST_F(MpiErrors, SharesAnInterrupt) {
  const int flag = last() ? 1 : 0;
  scl_set_interrupt_flag(&flag);
  EXPECT_TRUE(refused(sort(own_), SCL_ERR_CANCELLED, on_last("the cancel flag is set")));
  EXPECT_TRUE(refused(scl_mpi_mean(out_.out(), own_, nullptr, 0, MPI_COMM_WORLD), SCL_ERR_CANCELLED,
                      on_last("")));
  scl_set_interrupt_flag(nullptr);
}

TEST_F(MpiErrors, ReturnsAFailureOfMpi) {
  if (ranks() == 1) return;
  traffic().refuses = true;
  EXPECT_TRUE(refused(sort(own_), SCL_ERR_COMMUNICATION, "MPI failed: "));
  traffic().refuses = false;
}

TEST_F(MpiErrors, RefusesABadCommunicatorOrCounter) {
  EXPECT_TRUE(refused(scl_mpi_sort(out_.out(), own_, SCL_ASCENDING, 0, MPI_COMM_NULL),
                      SCL_ERR_ARGUMENT, "comm is MPI_COMM_NULL"));
  uint64_t value = 0;
  EXPECT_TRUE(refused(scl_mpi_last_cost(&value, scl_mpi_counter(6)), SCL_ERR_ARGUMENT, "is 6"));
  EXPECT_TRUE(refused(scl_mpi_last_cost(nullptr, SCL_MPI_BYTES_SENT), SCL_ERR_ARGUMENT, "NULL"));
  if (ranks() != 2) return;
  MPI_Comm bridge = MPI_COMM_NULL;
  MPI_Intercomm_create(MPI_COMM_SELF, 0, MPI_COMM_WORLD, 1 - rank(), 0, &bridge);
  EXPECT_TRUE(refused(scl_mpi_sort(out_.out(), own_, SCL_ASCENDING, 0, bridge), SCL_ERR_ARGUMENT,
                      "intercommunicator"));
  MPI_Comm_free(&bridge);
}

}  // namespace
}  // namespace test
