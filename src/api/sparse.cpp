#include "ops/sparse.h"

#include "api/guard.h"
#include "api/operands.h"

using namespace scl;

namespace {

// A matrix as the caller gives it.
struct CooArguments {
  CooArguments(scl_array row_handle, scl_array column_handle, scl_array value_handle,
               bool needs_values, int64_t rows_in_all, int64_t columns_in_all, scl_flags call_flags)
      : rows(require_1d(require_indices(row_handle, "rows"), "rows")),
        columns(require_indices(column_handle, "columns")),
        row_count(require_count(rows_in_all, "row_count")),
        column_count(require_count(columns_in_all, "column_count")),
        flags(call_flags),
        operands(rows, "rows", flags) {
    operands.add_input(require_beside(column_handle, "columns", rows, "rows"), "columns");
    operands.waits((flags & SCL_TRUSTED) == 0 || (flags & SCL_COALESCE) != 0);
    if (value_handle == nullptr && !needs_values) return;
    values = require_beside(value_handle, "values", rows, "rows");
    operands.add_input(*values, "values");
  }

  CooMatrix matrix(bool by_column, bool with_values) const {
    return {{by_column ? columns : rows, by_column ? rows : columns,
             with_values ? values : std::nullopt},
            by_column ? column_count : row_count,
            by_column ? row_count : column_count,
            by_column,
            (flags & SCL_TRUSTED) != 0};
  }

  const DType& value_type() const { return values ? *values->type : *rows.type; }

  Array rows, columns;
  std::optional<Array> values;
  int64_t row_count, column_count;
  scl_flags flags;
  Operands operands;
};

void compress(bool by_column, scl_array* offsets, scl_array* minor_out, scl_array* values_out,
              scl_array rows, scl_array columns, scl_array values, int64_t row_count,
              int64_t column_count, scl_flags flags) {
  require_flags(flags, SCL_INTO | SCL_INDEX_64 | SCL_TRUSTED | SCL_COALESCE);
  const bool coalesces = (flags & SCL_COALESCE) != 0;
  if (coalesces && (flags & SCL_INTO) != 0) {
    fail(SCL_ERR_ARGUMENT, "flags has SCL_INTO, but with SCL_COALESCE the data sizes the outputs");
  }
  CooArguments coo(rows, columns, values, values_out != nullptr, row_count, column_count, flags);
  const CooMatrix matrix = coo.matrix(by_column, values_out != nullptr);
  const Array& minor = matrix.entries.minor;
  coo.operands.add_index_output(
      offsets, "offsets",
      require_table(matrix.major_count, by_column ? "column_count" : "row_count", 1),
      minor.shape().elements() + 1);
  coo.operands.add_output(minor_out, by_column ? "rows_out" : "columns_out", *minor.type,
                          coalesces ? Shape() : minor.shape(), by_column ? "rows" : "columns");
  coo.operands.add_output(values_out, "values_out", coo.value_type(),
                          coalesces || !coo.values ? Shape() : coo.values->shape(), "values");
  coo.operands.run([&](Operands::Outputs& outputs) {
    Compressed compressed{outputs[0], outputs[1], outputs[2]};
    compress_coo(compressed, matrix, coalesces);
    outputs = {compressed.offsets, compressed.minor, compressed.values};
  });
}

}  // namespace

scl_status scl_coo_sort(scl_array rows, scl_array columns, scl_array values, int64_t row_count,
                        int64_t column_count, scl_coo_order by, scl_flags flags) {
  return guard(__func__, [&] {
    require_flags(flags, SCL_INTO | SCL_UNSTABLE | SCL_TRUSTED);
    require_enum(by, SCL_BY_VALUE, "by", "scl_coo_order");
    if (by == SCL_BY_VALUE) require_keys(values, "values");
    CooArguments coo(rows, columns, values, false, row_count, column_count, flags | SCL_INTO);
    coo.operands.add_output(&rows, "rows", *coo.rows.type, coo.rows.shape(), "rows");
    coo.operands.add_output(&columns, "columns", *coo.columns.type, coo.columns.shape(), "columns");
    if (coo.values) {
      coo.operands.add_output(&values, "values", *coo.values->type, coo.values->shape(), "values");
    }
    coo.operands.sorts().run([&](const Operands::Outputs& /*the inputs*/) {
      sort_coo(coo.matrix(by == SCL_BY_COLUMN, true), by == SCL_BY_VALUE);
    });
  });
}

scl_status scl_coo_coalesce(scl_array* rows_out, scl_array* columns_out, scl_array* values_out,
                            scl_array rows, scl_array columns, scl_array values, int64_t row_count,
                            int64_t column_count, scl_coo_order by, scl_flags flags) {
  return guard(__func__, [&] {
    require_flags(flags, SCL_TRUSTED);
    if (raw_value(by) != SCL_BY_ROW && raw_value(by) != SCL_BY_COLUMN) {
      fail(SCL_ERR_ARGUMENT, "by is ", raw_value(by), " but must be SCL_BY_ROW or SCL_BY_COLUMN");
    }
    CooArguments coo(rows, columns, values, values_out != nullptr, row_count, column_count, flags);
    coo.operands.add_output(rows_out, "rows_out", *coo.rows.type, Shape());
    coo.operands.add_output(columns_out, "columns_out", *coo.columns.type, Shape());
    coo.operands.add_output(values_out, "values_out", coo.value_type(), Shape());
    coo.operands.waits().run([&](Operands::Outputs& outputs) {
      const bool by_column = by == SCL_BY_COLUMN;
      const Entries distinct = coalesce_coo(coo.matrix(by_column, outputs[2].has_value()));
      if (outputs[0]) outputs[0] = by_column ? distinct.minor : distinct.major;
      if (outputs[1]) outputs[1] = by_column ? distinct.major : distinct.minor;
      outputs[2] = distinct.values;
    });
  });
}

scl_status scl_coo_to_csr(scl_array* offsets, scl_array* columns_out, scl_array* values_out,
                          scl_array rows, scl_array columns, scl_array values, int64_t row_count,
                          int64_t column_count, scl_flags flags) {
  return guard(__func__, [&] {
    compress(false, offsets, columns_out, values_out, rows, columns, values, row_count,
             column_count, flags);
  });
}

scl_status scl_coo_to_csc(scl_array* offsets, scl_array* rows_out, scl_array* values_out,
                          scl_array rows, scl_array columns, scl_array values, int64_t row_count,
                          int64_t column_count, scl_flags flags) {
  return guard(__func__, [&] {
    compress(true, offsets, rows_out, values_out, rows, columns, values, row_count, column_count,
             flags);
  });
}
