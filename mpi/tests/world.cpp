#include "world.h"

namespace test {

int rank() {
  int number = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &number);
  return number;
}

int ranks() {
  int count = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &count);
  return count;
}

int64_t start_of(int of_rank, int64_t total, Spread spread) {
  const int64_t r = of_rank;
  const int64_t p = ranks();
  switch (spread) {
    case Spread::kEven: return total * r / p;
    case Spread::kUneven: return total * r * r * r / (p * p * p);
    case Spread::kAllOnLast: return r < p ? 0 : total;
    default: return total * ((r + 1) / 2) / ((p + 1) / 2);
  }
}

Data part_of(const Data& whole, Spread spread) {
  const int64_t first = start_of(rank(), whole.size(), spread);
  return slice_along(whole, 0, first, start_of(rank() + 1, whole.size(), spread) - first);
}

Traffic& traffic() {
  static Traffic counted;
  return counted;
}

const Context& Mpi::context() {
  int gpu = 0;
  static const auto* const shared =
      new Context(scl_device_find(&gpu, "gpu") == SCL_SUCCESS ? kKernels : kHost);
  return *shared;
}

namespace {

// A rank that fails may leave a test early, and the others would wait for it for ever.
class AbortOnFailure : public testing::EmptyTestEventListener {
  void OnTestPartResult(const testing::TestPartResult& result) override {
    if (!result.failed()) return;
    std::cerr << "rank " << rank() << ": " << result << std::endl;
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
};

}  // namespace
}  // namespace test

int MPI_Isend(const void* buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request* request) {
  test::Traffic& traffic = test::traffic();
  if (traffic.refuses) return MPI_ERR_OTHER;
  int width = 0;
  MPI_Type_size(datatype, &width);
  traffic.bytes += int64_t{count} * width;
  traffic.largest_message = std::max(traffic.largest_message, int64_t{count} * width);
  return PMPI_Isend(buf, count, datatype, dest, tag, comm, request);
}

int main(int argc, char** argv) {
  const auto refuses = [](const char* words) {
    scl_array out = nullptr;
    return test::refused(scl_mpi_sort(&out, nullptr, SCL_ASCENDING, 0, MPI_COMM_WORLD),
                         SCL_ERR_ARGUMENT, words);
  };
  const bool refused_before = refuses("before MPI_Init");
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  testing::InitGoogleTest(&argc, argv);
  testing::TestEventListeners& listeners = testing::UnitTest::GetInstance()->listeners();
  if (test::rank() != 0) delete listeners.Release(listeners.default_result_printer());
  listeners.Append(new test::AbortOnFailure);
  const int result = RUN_ALL_TESTS();
  MPI_Finalize();
  if (refused_before && refuses("after MPI_Finalize")) return result;
  std::cerr << "a call outside MPI_Init and MPI_Finalize was not refused\n";
  return 1;
}
