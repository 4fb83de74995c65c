#include "cuts.h"

#include <algorithm>

namespace scl::mpi {

// Each target's ordered bits are found a digit at a time, from the counts of keys below each digit.
std::vector<Cut> find_cuts(Ranks& ranks, const HostLine& sorted, const KeyReader& reader,
                           int64_t total, const std::vector<int64_t>& targets) {
  if (targets.empty()) return {};
  // With few targets the rounds are what costs, and with many the searches.
  const int digit_bits = targets.size() <= 64 ? 4 : 2;
  const size_t probes = (size_t{1} << digit_bits) - 1;
  const auto key_at = [&](int64_t position) { return sorted.at(position); };

  // Until the last round, the ties are the keys that share the digits so far.
  std::vector<Cut> cuts(targets.size(), {0, false, 0, {0, sorted.length()}, {0, total}});
  std::vector<int64_t> own(targets.size() * probes);
  for (int shift = 8 * sorted.type().bytes - digit_bits; shift >= 0; shift -= digit_bits) {
    for (size_t t = 0; t < targets.size(); ++t) {
      const Part& ties = cuts[t].ties;
      int64_t position = ties.first;
      for (size_t digit = 0; digit < probes; ++digit) {
        const uint64_t bound = cuts[t].ordered + (uint64_t{digit + 1} << shift) - 1;
        position = reader.first_above(bound, position, ties.first + ties.count, key_at);
        own[t * probes + digit] = position;
      }
    }
    const std::vector<int64_t> all = ranks.sum(own);
    for (size_t t = 0; t < targets.size(); ++t) {
      const int64_t* ends = &all[t * probes];
      const auto digit = size_t(std::upper_bound(ends, ends + probes, targets[t]) - ends);
      const auto narrow = [&](Part& part, const int64_t* digit_ends) {
        const int64_t first = digit == 0 ? part.first : digit_ends[digit - 1];
        part = {first, (digit == probes ? part.first + part.count : digit_ends[digit]) - first};
      };
      narrow(cuts[t].ties, &own[t * probes]);
      narrow(cuts[t].all_ties, ends);
      cuts[t].ordered += uint64_t{digit} << shift;
    }
  }

  own.resize(targets.size());
  for (size_t t = 0; t < targets.size(); ++t) own[t] = cuts[t].ties.count;
  const std::vector<int64_t> earlier = ranks.sum_before(own);
  for (size_t t = 0; t < targets.size(); ++t) {
    Cut& cut = cuts[t];
    const int64_t among_own = targets[t] - cut.all_ties.first - earlier[t];
    cut.position = cut.ties.first + std::clamp<int64_t>(among_own, 0, cut.ties.count);
    cut.owns = among_own >= 0 && among_own < cut.ties.count;
  }
  return cuts;
}

std::vector<int64_t> even_starts(int64_t total, int ranks) {
  std::vector<int64_t> starts(size_t(ranks) - 1);
  for (int r = 1; r < ranks; ++r) starts[r - 1] = total / ranks * r + total % ranks * r / ranks;
  return starts;
}

std::vector<Part> parts_between(const std::vector<Cut>& cuts, int64_t length) {
  std::vector<Part> parts(cuts.size() + 1);
  for (size_t r = 0; r < parts.size(); ++r) {
    const int64_t first = r == 0 ? 0 : cuts[r - 1].position;
    parts[r] = {first, (r == cuts.size() ? length : cuts[r].position) - first};
  }
  return parts;
}

bool redistribute(Ranks& ranks, const Workplace& place, std::vector<HostLine>& columns,
                  const std::vector<Part>& parts) {
  const std::vector<Part> received = ranks.announce(parts);
  for (HostLine& column : columns) {
    HostLine arrived(column.type(), received.back().first + received.back().count);
    const int64_t rounds = ranks.rounds_for(parts, column.type().bytes);
    for (int64_t round = 0; round < rounds; ++round) {
      check(scl_context_sync(place));  // which fails at an interrupt
      ranks.exchange(arrived.at(0), received, column.at(0), parts, column.type().bytes, round);
    }
    column = std::move(arrived);
  }
  ranks.end_phase(SCL_MPI_EXCHANGE_NANOSECONDS);
  return std::count_if(received.begin(), received.end(),
                       [](const Part& part) { return part.count > 0; }) <= 1;
}

}  // namespace scl::mpi
