// The global sort of a COO matrix, which is cut only between rows.
#include <algorithm>

#include "collective.h"
#include "cuts.h"

using namespace scl;
using namespace scl::mpi;

namespace {

struct Matrix {
  scl_array rows, columns, values;
  int64_t row_count, column_count;
};

std::vector<HostLine> download_entries(Ranks& ranks, const Matrix& matrix, scl_flags flags) {
  std::vector<Line> lines;
  lines.emplace_back(matrix.rows, "rows");
  lines.emplace_back(matrix.columns, "columns");
  if (matrix.values != nullptr) lines.emplace_back(matrix.values, "values");
  for (const Line& line : lines) line.require_length_of(lines[0]);
  ranks.require_same({{"whether values is NULL", int64_t(lines.size())},
                      {"the type of rows", lines[0].type->id, SCL_ERR_TYPE},
                      {"the type of columns", lines[1].type->id, SCL_ERR_TYPE},
                      {"the type of values", lines.back().type->id, SCL_ERR_TYPE},
                      {"row_count", matrix.row_count},
                      {"column_count", matrix.column_count},
                      {"flags", flags}});
  return {lines.begin(), lines.end()};
}

// Moves each cut to the nearer end of its row, and returns the row at which
// each rank starts.
std::vector<int64_t> keep_rows_whole(std::vector<Cut>& cuts, const std::vector<int64_t>& targets,
                                     const DType& row_type, int64_t row_count) {
  const uint64_t code_of_row_0 = key_order(row_type, false, false).flip;
  // A matrix without entries has its rows dealt out evenly.
  std::vector<int64_t> starts = even_starts(row_count, int(cuts.size()) + 1);
  for (size_t r = 0; r < cuts.size(); ++r) {
    Cut& cut = cuts[r];
    if (cut.all_ties.count == 0) continue;
    const bool after = 2 * (targets[r] - cut.all_ties.first) > cut.all_ties.count;
    cut.position = cut.ties.first + (after ? cut.ties.count : 0);
    starts[r] = int64_t(cut.ordered - code_of_row_0) + (after ? 1 : 0);
  }
  starts.insert(starts.begin(), 0);
  starts.push_back(row_count);
  return starts;
}

std::vector<Handle> coo_sort_across(Ranks& ranks, const Matrix& matrix, scl_flags flags,
                                    std::vector<int64_t>& row_starts) {
  require_only(flags, SCL_UNSTABLE);
  std::vector<HostLine> entries = download_entries(ranks, matrix, flags);
  const Workplace place(matrix.rows);
  const auto sort = [&](const std::vector<Handle>& arrays, scl_flags trust) {
    check(scl_coo_sort(arrays[0], arrays[1], arrays[2], matrix.row_count, matrix.column_count,
                       SCL_BY_ROW, flags | trust));
  };
  {
    std::vector<Handle> wrapped(3);
    for (size_t c = 0; c < entries.size(); ++c) wrapped[c] = entries[c].wrap(place);
    sort(wrapped, 0);
  }
  ranks.end_phase(SCL_MPI_LOCAL_NANOSECONDS);

  const DType& row_type = entries[0].type();
  const int64_t length = entries[0].length();
  const int64_t total = ranks.sum({length})[0];
  const std::vector<int64_t> targets = even_starts(total, ranks.size());
  std::vector<Cut> cuts =
      find_cuts(ranks, entries[0], reader_for(row_type, SCL_ASCENDING, 0), total, targets);
  row_starts = keep_rows_whole(cuts, targets, row_type, matrix.row_count);
  ranks.end_phase(SCL_MPI_SPLIT_NANOSECONDS);

  const bool in_order = redistribute(ranks, place, entries, parts_between(cuts, length));
  std::vector<Handle> outputs(3);
  for (size_t c = 0; c < entries.size(); ++c) outputs[c] = entries[c].upload(place);
  if (!in_order) sort(outputs, SCL_TRUSTED);
  check(scl_context_sync(place));
  return outputs;
}

}  // namespace

scl_status scl_mpi_coo_sort(scl_array* rows_out, scl_array* columns_out, scl_array* values_out,
                            int64_t* row_starts, scl_array rows, scl_array columns,
                            scl_array values, int64_t row_count, int64_t column_count,
                            scl_flags flags, MPI_Comm comm) {
  std::vector<int64_t> starts;
  const scl_status status =
      collective(__func__, comm,
                 {{rows_out, "rows_out"}, {columns_out, "columns_out"}, {values_out, "values_out"}},
                 [&](Ranks& ranks) {
                   if (values == nullptr && values_out != nullptr) {
                     fail(SCL_ERR_ARGUMENT, "values_out is wanted, but values is NULL");
                   }
                   return coo_sort_across(ranks, {rows, columns, values, row_count, column_count},
                                          flags, starts);
                 });
  if (status == SCL_SUCCESS && row_starts != nullptr) {
    std::copy(starts.begin(), starts.end(), row_starts);
  }
  return status;
}
