#include "ops/lexsort.h"

#include <algorithm>
#include <list>

#include "api/guard.h"
#include "api/operands.h"

using namespace scl;

scl_status scl_lexsort(scl_array* indices, const scl_sort_column* columns, int count, int dim,
                       scl_flags flags) {
  return guard(__func__, [&] {
    require_flags(flags, SCL_INTO | SCL_INDEX_64 | SCL_UNSTABLE);
    if (count < 1) fail(SCL_ERR_ARGUMENT, "count is ", count, " but must be at least 1");
    constexpr const char* kFirst = "columns[0].keys";
    const Array first = require_keys(require_pointer(columns, "columns").keys, kFirst);
    require_dim(dim, first, kFirst);

    std::list<std::string> names;
    Operands operands(first, kFirst, flags);
    const auto add = [&](scl_array handle, int index, const char* member) {
      const char* name =
          names.emplace_back("columns[" + std::to_string(index) + "]." + member).c_str();
      Array array = require_keys(handle, name);
      require_same_shape(array, name, first, kFirst);
      operands.add_input(array, name);
      return array;
    };
    std::vector<SortColumn> checked;
    checked.reserve(size_t(std::min(count, 16)));
    for (int i = 0; i < count; ++i) {
      const Array keys = i == 0 ? first : add(columns[i].keys, i, "keys");
      std::optional<Array> valid;
      if (columns[i].valid != nullptr) {
        valid = add(columns[i].valid, i, "valid");
        require_type(*valid, names.back().c_str(), dtype(SCL_B8));
      }
      checked.push_back({keys, valid,
                         require_column_order(columns[i].order, columns[i].flags, *keys.type, i),
                         (columns[i].flags & SCL_NULLS_FIRST) != 0});
    }
    operands.add_index_output(indices, "indices", first.shape(), first.shape().dims[dim]);
    operands.run(
        [&](const Operands::Outputs& outputs) { lexsort_along(dim, *outputs[0], checked); });
  });
}
