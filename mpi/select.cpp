// Global top-k and quantiles. Only the elements that are selected cross the network.
#include <algorithm>

#include "collective.h"
#include "core/quantile_position.h"
#include "cuts.h"

using namespace scl;
using namespace scl::mpi;

namespace {

// Turns the s64 positions of a rank's winners into positions in the whole.
template <class Index>
HostLine global_indices(const HostLine& local, int64_t offset, scl_dtype type) {
  HostLine global(dtype(type), local.length());
  const auto* positions = reinterpret_cast<const int64_t*>(local.at(0));
  std::transform(positions, positions + local.length(), reinterpret_cast<Index*>(global.at(0)),
                 [&](int64_t position) { return Index(offset + position); });
  return global;
}

std::vector<Handle> topk_across(Ranks& ranks, const Line& keys, int64_t k, const scl_order& order,
                                scl_flags flags, bool wants_indices) {
  require_only(flags, SCL_INDEX_64 | SCL_NAN_LAST | SCL_UNSTABLE | SCL_UNSORTED);
  if (k < 0) fail(SCL_ERR_ARGUMENT, "k is ", k, ", which is negative");
  ranks.require_same({{"the type of in", keys.type->id, SCL_ERR_TYPE},
                      {"k", k},
                      {"order", number_of(order)},
                      {"flags", flags}});
  const int64_t total = ranks.sum({keys.length})[0];
  const int64_t offset = ranks.sum_before({keys.length})[0];
  const bool wide = (flags & SCL_INDEX_64) != 0;
  if (wants_indices && !wide && total - 1 > UINT32_MAX) {
    fail(SCL_ERR_TYPE, "indices of type u32 cannot hold the positions among ", total,
         " elements; use SCL_INDEX_64");
  }

  const Workplace place(keys.array);
  const scl_flags ordering = flags & SCL_NAN_LAST;
  const int64_t own = std::min(k, keys.length);
  std::vector<HostLine> columns;
  columns.emplace_back(*keys.type, own);
  const HostLine positions(dtype(SCL_S64), own);
  check(scl_topk(columns[0].wrap(place).out(), positions.wrap(place).out(), keys.array, own, 0,
                 order, ordering | SCL_INTO));
  columns.push_back(wide ? global_indices<int64_t>(positions, offset, SCL_S64)
                         : global_indices<uint32_t>(positions, offset, SCL_U32));
  ranks.end_phase(SCL_MPI_LOCAL_NANOSECONDS);

  const int64_t candidates = ranks.sum({own})[0];
  const Cut cut = find_cuts(ranks, columns[0], reader_for(*keys.type, order, flags), candidates,
                            {std::min(k, candidates)})[0];
  ranks.end_phase(SCL_MPI_SPLIT_NANOSECONDS);

  redistribute(ranks, place, columns, std::vector<Part>(ranks.size(), {0, cut.position}));
  std::vector<Handle> outputs(2);
  check(scl_sort_by_key(outputs[0].out(), outputs[1].out(), columns[0].wrap(place),
                        columns[1].wrap(place), 0, order, ordering));
  check(scl_context_sync(place));
  return outputs;
}

// The keys at these positions of the global sort.
HostLine fetch_keys(Ranks& ranks, const HostLine& sorted, const KeyReader& reader, int64_t total,
                    const std::vector<int64_t>& targets) {
  const std::vector<Cut> cuts = find_cuts(ranks, sorted, reader, total, targets);
  ranks.end_phase(SCL_MPI_SPLIT_NANOSECONDS);
  // One rank owns each, and the others add 0.
  const auto width = size_t(sorted.type().bytes);
  std::vector<int64_t> bits(targets.size());
  for (size_t t = 0; t < targets.size(); ++t) {
    if (cuts[t].owns) std::memcpy(&bits[t], sorted.at(cuts[t].position), width);
  }
  bits = ranks.sum(bits);
  HostLine keys(sorted.type(), int64_t(targets.size()));
  for (int64_t t = 0; t < keys.length(); ++t) std::memcpy(keys.at(t), &bits[t], width);
  ranks.end_phase(SCL_MPI_EXCHANGE_NANOSECONDS);
  return keys;
}

Handle window_of(scl_array array, int64_t first, int64_t length) {
  Handle window;
  check(scl_array_view(window.out(), array, first, 1, &length, nullptr));
  return window;
}

void require_same_quantiles(Ranks& ranks, const double* quantiles, int64_t count) {
  std::vector<Agreed> arguments(count, {"quantiles", 0});
  for (int64_t i = 0; i < count; ++i) {
    const double quantile = std::fabs(quantiles[i]);  // -0 is 0
    std::memcpy(&arguments[i].value, &quantile, sizeof quantile);
  }
  ranks.require_same(arguments);
}

// The ranks find the keys on either side of each quantile, and the core does the arithmetic on
// those, so that it rounds as it does in one process.
std::vector<Handle> quantile_across(Ranks& ranks, const Line& keys, const double* quantiles,
                                    int64_t count, const scl_quantile_method& method,
                                    scl_flags flags) {
  require_only(flags, SCL_SKIP_NAN);
  // The quantiles of one key check the arguments, and have the result's type and shape.
  const Workplace place(keys.array);
  const std::array<int64_t, 2> zero{};
  std::vector<Handle> outputs(1);
  check(scl_quantile(outputs[0].out(), place.upload(zero.data(), 1, *keys.type), quantiles, count,
                     method, 0, flags));
  ranks.require_same({{"the type of in", keys.type->id, SCL_ERR_TYPE},
                      {"count", count},
                      {"method", method},
                      {"flags", flags}});
  require_same_quantiles(ranks, quantiles, count);

  const HostLine sorted(*keys.type, keys.length);
  check(scl_sort(sorted.wrap(place).out(), keys.array, 0, SCL_ASCENDING, SCL_INTO));
  ranks.end_phase(SCL_MPI_LOCAL_NANOSECONDS);

  const KeyReader reader = reader_for(*keys.type, SCL_ASCENDING, 0);
  const uint64_t last_number =
      reader.greatest_ordered() - (keys.type->kind == Kind::kFloat ? 1 : 0);
  const std::vector<int64_t> sums = ranks.sum(
      {keys.length, reader.first_above(last_number, 0, keys.length,
                                       [&](int64_t position) { return sorted.at(position); })});
  const int64_t total = sums[0];
  const int64_t numbers = sums[1];
  if (total == 0) fail(SCL_ERR_ARGUMENT, "in is empty on every rank, so it has no quantiles");

  const bool propagates_nan = numbers < total && (flags & SCL_SKIP_NAN) == 0;
  std::vector<int64_t> targets;
  std::vector<double> fractions;
  for (int64_t i = 0; i < count; ++i) {
    const double position =
        propagates_nan ? double(numbers) : quantile_position(quantiles[i], numbers, method);
    targets.insert(targets.end(), {int64_t(position), int64_t(std::ceil(position))});
    fractions.push_back(position - std::floor(position));
  }
  const Handle pairs = fetch_keys(ranks, sorted, reader, total, targets).upload(place);
  const scl_quantile_method between =
      interpolates(method) ? SCL_QUANTILE_LINEAR : SCL_QUANTILE_LOWER;
  for (int64_t i = 0; i < count; ++i) {
    check(scl_quantile(window_of(outputs[0], i, 1).out(), window_of(pairs, 2 * i, 2), &fractions[i],
                       1, between, 0, flags | SCL_INTO));
  }
  check(scl_context_sync(place));
  return outputs;
}

}  // namespace

scl_status scl_mpi_topk(scl_array* values, scl_array* indices, scl_array in, int64_t k,
                        scl_order order, scl_flags flags, MPI_Comm comm) {
  return collective(__func__, comm, {{values, "values"}, {indices, "indices"}}, [&](Ranks& ranks) {
    return topk_across(ranks, Line(in, "in"), k, order, flags, indices != nullptr);
  });
}

scl_status scl_mpi_quantile(scl_array* out, scl_array in, const double* quantiles, int64_t count,
                            scl_quantile_method method, scl_flags flags, MPI_Comm comm) {
  return collective(__func__, comm, {{out, "out"}}, [&](Ranks& ranks) {
    return quantile_across(ranks, Line(in, "in"), quantiles, count, method, flags);
  });
}
