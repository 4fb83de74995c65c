#include "ranks.h"

#include <algorithm>
#include <climits>
#include <cstdio>
#include <cstdlib>

#include "core/integers.h"

namespace scl::mpi {
namespace {

Verdict verdict_of(scl_status status, const char* start, const char* rest = "") noexcept {
  Verdict verdict{status, {}};
  std::snprintf(verdict.cause.data(), verdict.cause.size(), "%s%.960s", start, rest);
  return verdict;
}

// After this the ranks may be out of step, so it is not put to a roll call.
void check_mpi(int ordered) {
  if (ordered == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(ordered, text.data(), &length);
  throw verdict_of(SCL_ERR_COMMUNICATION, "MPI failed: ", text.data());
}

template <class T>
int count_of(const std::vector<T>& items) {
  if (items.size() > INT_MAX) {
    fail(SCL_ERR_NOT_SUPPORTED, "a step needs ", items.size(), " numbers, more than MPI can count");
  }
  return int(items.size());
}

// Counts are ints before MPI 4, so no message may be longer than this.
int64_t message_bytes() {
  constexpr int64_t kMost = 1 << 30;
  constexpr std::string_view kName = "mpi_message_bytes=";
  const char* tuning = std::getenv("SORTCL_TUNING");
  const char* setting = tuning != nullptr ? std::strstr(tuning, kName.data()) : nullptr;
  if (setting == nullptr) return kMost;
  return std::clamp<int64_t>(std::strtoll(setting + kName.size(), nullptr, 10), 1, kMost);
}

// Of one part in one round.
int64_t round_bytes(int ranks) {
  return std::min<int64_t>(std::max((1 << 28) / ranks, 1 << 20), 64 * message_bytes());
}

// Messages under way. Their buffers must outlive them, also where one of them fails.
class Requests {
 public:
  explicit Requests(int64_t most) { requests_.reserve(size_t(most)); }
  ~Requests() {
    for (MPI_Request& request : requests_) {
      if (request != MPI_REQUEST_NULL) MPI_Cancel(&request);
      MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
  }
  Requests(const Requests&) = delete;
  Requests& operator=(const Requests&) = delete;

  MPI_Request* add() { return &requests_.emplace_back(MPI_REQUEST_NULL); }
  void wait() {
    check_mpi(MPI_Waitall(count_of(requests_), requests_.data(), MPI_STATUSES_IGNORE));
  }

 private:
  std::vector<MPI_Request> requests_;
};

}  // namespace

Verdict current_verdict() noexcept {
  try {
    throw;
  } catch (const Verdict& verdict) {
    return verdict;
  } catch (const Error& error) {
    return verdict_of(error.status(), error.what());
  } catch (const std::bad_alloc&) {
    return verdict_of(SCL_ERR_NO_MEMORY, "the host is out of memory");
  } catch (const std::exception& error) {
    return verdict_of(SCL_ERR_INTERNAL, error.what());
  } catch (...) {
    return verdict_of(SCL_ERR_INTERNAL, "an unknown exception was thrown");
  }
}

Ranks::Ranks(MPI_Comm comm) {
  int started = 0;
  int ended = 0;
  check_mpi(MPI_Initialized(&started));
  check_mpi(MPI_Finalized(&ended));
  if (started == 0 || ended != 0) {
    fail(SCL_ERR_ARGUMENT, "comm cannot be used ",
         ended != 0 ? "after MPI_Finalize" : "before MPI_Init");
  }
  if (comm == MPI_COMM_NULL) fail(SCL_ERR_ARGUMENT, "comm is MPI_COMM_NULL");
  int joins_groups = 0;
  check_mpi(MPI_Comm_test_inter(comm, &joins_groups));
  if (joins_groups != 0) fail(SCL_ERR_ARGUMENT, "comm is an intercommunicator");
  check_mpi(MPI_Comm_rank(comm, &rank_));
  check_mpi(MPI_Comm_size(comm, &size_));
  check_mpi(MPI_Comm_dup(comm, &comm_));
  MPI_Comm_set_errhandler(comm_, MPI_ERRORS_RETURN);
}

void Ranks::roll_call(const Verdict* own) {
  int lowest = own != nullptr ? rank_ : size_;
  check_mpi(MPI_Allreduce(MPI_IN_PLACE, &lowest, 1, MPI_INT, MPI_MIN, comm_));
  if (lowest == size_) return;
  Verdict verdict{};
  if (own != nullptr) {
    std::array<char, 32> where{};
    std::snprintf(where.data(), where.size(), "on rank %d, ", rank_);
    verdict = verdict_of(own->status, where.data(), own->cause.data());
  }
  check_mpi(MPI_Bcast(&verdict, sizeof verdict, MPI_BYTE, lowest, comm_));
  throw Verdict(verdict);
}

void Ranks::require_same(const std::vector<Agreed>& arguments) {
  std::vector<int64_t> first(arguments.size());
  for (size_t i = 0; i < first.size(); ++i) first[i] = arguments[i].value;
  const int count = count_of(first);
  roll_call();
  check_mpi(MPI_Bcast(first.data(), count, MPI_INT64_T, 0, comm_));
  for (size_t i = 0; i < first.size(); ++i) {
    if (first[i] != arguments[i].value) {
      fail(arguments[i].refusal, arguments[i].name, " is not the same as on rank 0");
    }
  }
}

std::vector<int64_t> Ranks::sum(std::vector<int64_t> numbers) {
  const int count = count_of(numbers);
  roll_call();
  check_mpi(MPI_Allreduce(MPI_IN_PLACE, numbers.data(), count, MPI_INT64_T, MPI_SUM, comm_));
  return numbers;
}

std::vector<int64_t> Ranks::sum_before(std::vector<int64_t> numbers) {
  const int count = count_of(numbers);
  roll_call();
  check_mpi(MPI_Exscan(MPI_IN_PLACE, numbers.data(), count, MPI_INT64_T, MPI_SUM, comm_));
  if (rank_ == 0) std::fill(numbers.begin(), numbers.end(), 0);  // MPI leaves these undefined
  return numbers;
}

std::vector<double> Ranks::gather(const std::vector<double>& numbers) {
  const int count = count_of(numbers);
  std::vector<double> all(numbers.size() * size_t(size_));
  roll_call();
  check_mpi(MPI_Allgather(numbers.data(), count, MPI_DOUBLE, all.data(), count, MPI_DOUBLE, comm_));
  return all;
}

std::vector<Part> Ranks::announce(const std::vector<Part>& sent) {
  require_same({{"mpi_message_bytes in SORTCL_TUNING", message_bytes()}});
  static_assert(sizeof(Part) == 2 * sizeof(int64_t));
  std::vector<Part> received(sent.size());
  roll_call();
  check_mpi(MPI_Alltoall(sent.data(), 2, MPI_INT64_T, received.data(), 2, MPI_INT64_T, comm_));
  int64_t next = 0;
  for (Part& part : received) {
    part.first = next;
    next += part.count;
  }
  return received;
}

int64_t Ranks::rounds_for(const std::vector<Part>& sent, int64_t element_bytes) {
  int64_t longest = 0;
  for (const Part& part : sent) longest = std::max(longest, part.count);
  roll_call();
  check_mpi(MPI_Allreduce(MPI_IN_PLACE, &longest, 1, MPI_INT64_T, MPI_MAX, comm_));
  return ceil_div(longest * element_bytes, round_bytes(size_));
}

void Ranks::exchange(std::byte* to, const std::vector<Part>& received, const std::byte* from,
                     const std::vector<Part>& sent, int64_t element_bytes, int64_t round) {
  const int64_t limit = message_bytes();
  const int64_t most = round_bytes(size_);
  const auto bytes_of = [&](const Part& part) {
    const int64_t done = std::min(round * most, part.count * element_bytes);
    return Part{part.first * element_bytes + done,
                std::min(most, part.count * element_bytes - done)};
  };
  const auto for_each_message = [&](const Part& part, const auto& use) {
    const auto [first, count] = bytes_of(part);
    for (int64_t at = 0; at < count; at += limit) use(first + at, int(std::min(limit, count - at)));
  };
  Requests requests(2 * size_ * ceil_div(most, limit));
  roll_call();

  // Each rank starts at its neighbour, so that they do not all send to the same one. Messages
  // between two ranks match in the order of posting, so one tag serves.
  for (int step = 1; step < size_; ++step) {
    const int source = (rank_ + size_ - step) % size_;
    for_each_message(received[source], [&](int64_t at, int bytes) {
      check_mpi(MPI_Irecv(to + at, bytes, MPI_BYTE, source, 0, comm_, requests.add()));
      costs_[SCL_MPI_BYTES_RECEIVED] += bytes;
    });
  }
  for (int step = 1; step < size_; ++step) {
    const int target = (rank_ + step) % size_;
    for_each_message(sent[target], [&](int64_t at, int bytes) {
      check_mpi(MPI_Isend(from + at, bytes, MPI_BYTE, target, 0, comm_, requests.add()));
      costs_[SCL_MPI_BYTES_SENT] += bytes;
    });
  }
  const Part own = bytes_of(sent[rank_]);
  std::copy_n(from + own.first, own.count, to + bytes_of(received[rank_]).first);
  requests.wait();
}

void Ranks::end_phase(scl_mpi_counter phase) {
  roll_call();
  const auto now = std::chrono::steady_clock::now();
  costs_[phase] += (now - phase_start_) / std::chrono::nanoseconds(1);
  phase_start_ = now;
}

}  // namespace scl::mpi
