// The ranks of one call, and all that they say to each other.
//
// Every step that communicates begins with a roll call, after it has got its memory. A rank that
// fails, wherever that is, answers the next roll call with its error. So no rank is ever left
// waiting in a step that another will not reach.
#pragma once

#include <sortcl/mpi.h>

#include <array>
#include <chrono>
#include <cstddef>
#include <cstring>
#include <vector>

#include "core/error.h"

namespace scl::mpi {

// An error as it is sent, and thrown once every rank has it. Making one needs no memory.
struct Verdict {
  scl_status status;
  std::array<char, 1024> cause;
};

// An argument that must be the same on all ranks.
struct Agreed {
  const char* name;
  int64_t value;
  scl_status refusal = SCL_ERR_ARGUMENT;
};

// The elements that go to one rank, or come from it.
struct Part {
  int64_t first, count;
};

using Costs = std::array<uint64_t, SCL_MPI_BYTES_RECEIVED + 1>;

class Ranks {
 public:
  explicit Ranks(MPI_Comm comm);
  ~Ranks() { MPI_Comm_free(&comm_); }
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;

  int rank() const { return rank_; }
  int size() const { return size_; }

  // Throws the Verdict of the lowest rank that has one.
  void roll_call(const Verdict* own = nullptr);

  void require_same(const std::vector<Agreed>& arguments);

  // These add up each number over all ranks, or over the lower ones.
  std::vector<int64_t> sum(std::vector<int64_t> numbers);
  std::vector<int64_t> sum_before(std::vector<int64_t> numbers);

  // Every rank's numbers, in rank order.
  std::vector<double> gather(const std::vector<double>& numbers);

  // Where each rank's part will arrive: end to end, in rank order.
  std::vector<Part> announce(const std::vector<Part>& sent);

  // Parts are sent in rounds, each of which takes a fraction of a second. The first gives their
  // number, which is the same on all ranks.
  int64_t rounds_for(const std::vector<Part>& sent, int64_t element_bytes);
  void exchange(std::byte* to, const std::vector<Part>& received, const std::byte* from,
                const std::vector<Part>& sent, int64_t element_bytes, int64_t round);

  // Waits for all ranks, and books the time since the last phase ended.
  void end_phase(scl_mpi_counter phase);
  const Costs& costs() const { return costs_; }

 private:
  MPI_Comm comm_ = MPI_COMM_NULL;
  int rank_ = 0, size_ = 0;
  std::chrono::steady_clock::time_point phase_start_ = std::chrono::steady_clock::now();
  Costs costs_{};
};

// The exception being handled.
Verdict current_verdict() noexcept;

// A C caller may pass any integer as an enum, which C++ may not read as one.
template <class Enum>
int32_t number_of(const Enum& value) {
  int32_t number = 0;
  std::memcpy(&number, &value, sizeof number);
  return number;
}

}  // namespace scl::mpi
