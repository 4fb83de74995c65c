// What the MPI tests share. Every rank generates all of the data, and takes its own part.
#pragma once

#include <sortcl/mpi.h>

#include "support/oracle.h"
#include "support/setups.h"

namespace test {

int rank();
int ranks();

// How the data lies on the ranks at first.
enum class Spread { kEven, kUneven, kAllOnLast, kEveryOtherEmpty };
inline const std::vector<Spread> kSpreads = {Spread::kEven, Spread::kUneven, Spread::kAllOnLast,
                                             Spread::kEveryOtherEmpty};

// Where a rank's part starts. The rank after the last gives the end.
int64_t start_of(int of_rank, int64_t total, Spread spread = Spread::kEven);
Data part_of(const Data& whole, Spread spread = Spread::kEven);

// Counted through MPI's profiling interface, so not by the library.
struct Traffic {
  int64_t bytes = 0, largest_message = 0;
  bool refuses = false;  // makes sends fail
};
Traffic& traffic();

// Its context is on the GPU if there is one, and must end with no memory in use.
class Mpi : public testing::Test {
 protected:
  static const Context& context();
  void TearDown() override { EXPECT_EQ(context().memory(SCL_MEMORY_IN_USE), 0); }
};

}  // namespace test
