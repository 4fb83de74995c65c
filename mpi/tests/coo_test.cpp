#include <cstdlib>

#include "world.h"

namespace test {
namespace {

struct Entries {
  Data rows, columns;
  int64_t row_count, column_count;
};

Entries random_entries(scl_dtype type, int64_t count, Fill fill, int64_t row_count) {
  Entries entries{generate(type, {count}, fill), generate(type, {count}, Fill::kUniformBits, 2),
                  row_count, 9};
  for (int64_t i = 0; i < count; ++i) {
    entries.rows.set_bits(i, entries.rows.bits(i) % uint64_t(row_count));
    entries.columns.set_bits(i, entries.columns.bits(i) % 9);
  }
  return entries;
}

void check_global_coo_sort(scl_context context, const Entries& entries, Spread spread) {
  const int64_t count = entries.rows.size();
  const Data values = generate(SCL_F64, {count}, Fill::kUniformBits, 3);
  Array rows;
  Array columns;
  Array moved;
  std::vector<int64_t> starts(ranks() + 1);
  ok(scl_mpi_coo_sort(rows.out(), columns.out(), moved.out(), starts.data(),
                      Array(context, part_of(entries.rows, spread)),
                      Array(context, part_of(entries.columns, spread)),
                      Array(context, part_of(values, spread)), entries.row_count,
                      entries.column_count, 0, MPI_COMM_WORLD));
  EXPECT_EQ(starts.front(), 0);
  EXPECT_EQ(starts.back(), entries.row_count);
  EXPECT_TRUE(std::is_sorted(starts.begin(), starts.end()));
  std::vector<int64_t> first = starts;
  MPI_Bcast(first.data(), ranks() + 1, MPI_INT64_T, 0, MPI_COMM_WORLD);
  EXPECT_EQ(starts, first);

  std::vector<uint32_t> own;
  std::map<int64_t, int64_t> row_lengths;
  int64_t longest = 0;
  int64_t before = 0;
  for (uint32_t i = 0; i < count; ++i) {
    const auto row = int64_t(entries.rows.bits(i));
    if (row >= starts[rank()] && row < starts[rank() + 1]) own.push_back(i);
    before += row < starts[rank()] ? 1 : 0;
    longest = std::max(longest, ++row_lengths[row]);
  }
  EXPECT_LE(2 * std::abs(before - start_of(rank(), count)), longest);
  std::stable_sort(own.begin(), own.end(), [&](uint32_t a, uint32_t b) {
    return std::pair(entries.rows.bits(a), entries.columns.bits(a)) <
           std::pair(entries.rows.bits(b), entries.columns.bits(b));
  });
  const Data order = Data::of(SCL_U32, own);
  EXPECT_TRUE(same(rows.read(), take_along(entries.rows, order, 0)));
  EXPECT_TRUE(same(columns.read(), take_along(entries.columns, order, 0)));
  EXPECT_TRUE(same(moved.read(), take_along(values, order, 0)));
}

TEST_F(Mpi, SortsAMatrixIntoWholeRows) {
  for (const Spread spread : kSpreads) {
    for (const Fill fill : {Fill::kUniformBits, Fill::kHalfEqual, Fill::kAllEqual}) {
      check_global_coo_sort(context(), random_entries(SCL_S32, 900, fill, 70), spread);
    }
  }
  for (const scl_dtype type : {SCL_U32, SCL_S64, SCL_U64}) {
    const int64_t row_count = type == SCL_U32 ? int64_t{1} << 32 : INT64_MAX;
    for (const int64_t count : {0, 1, 500}) {
      check_global_coo_sort(context(), random_entries(type, count, Fill::kUniformBits, row_count),
                            Spread::kUneven);
    }
  }
}

TEST_F(Mpi, SortsAMatrixWithoutValuesAndSharesItsErrors) {
  const bool last = rank() == ranks() - 1;
  const Array rows(context(), from_numbers(SCL_S32, {last ? 0.0L : 1.0L + rank()}));
  const Array columns(context(), from_numbers(SCL_S32, {last ? 7.0L : 0.0L}));
  Array out;
  const auto sort = [&](int64_t column_count, scl_array values, scl_array* values_out) {
    return scl_mpi_coo_sort(out.out(), nullptr, values_out, nullptr, rows, columns, values, ranks(),
                            column_count, 0, MPI_COMM_WORLD);
  };
  EXPECT_TRUE(refused(sort(7, nullptr, nullptr), SCL_ERR_ARGUMENT,
                      "on rank " + std::to_string(ranks() - 1) + ", columns[0] is 7"));
  EXPECT_TRUE(refused(sort(8, nullptr, Array().out()), SCL_ERR_ARGUMENT, "values is NULL"));
  if (ranks() > 1) {
    EXPECT_TRUE(refused(sort(8, last ? scl_array(rows) : nullptr, nullptr), SCL_ERR_ARGUMENT,
                        "whether values is NULL"));
  }
  ok(sort(8, nullptr, nullptr));
  EXPECT_TRUE(same(out.read(), from_numbers(SCL_S32, {static_cast<long double>(rank())})));
}

}  // namespace
}  // namespace test
