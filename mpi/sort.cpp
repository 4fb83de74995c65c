// The global sort: each rank sorts its own, sends each rank its share, and merges what arrives.
#include "collective.h"
#include "cuts.h"

using namespace scl;
using namespace scl::mpi;

namespace {

// `arrays` holds keys, or keys and values.
void sort_columns(std::vector<Handle>& out, const std::vector<scl_array>& arrays, scl_order order,
                  scl_flags flags) {
  check(arrays.size() == 1
            ? scl_sort(out[0].out(), arrays[0], 0, order, flags)
            : scl_sort_by_key(out[0].out(), out[1].out(), arrays[0], arrays[1], 0, order, flags));
}

std::vector<Handle> wrap_all(const std::vector<HostLine>& columns, const Workplace& place) {
  std::vector<Handle> wrapped(columns.size());
  for (size_t c = 0; c < columns.size(); ++c) wrapped[c] = columns[c].wrap(place);
  return wrapped;
}

std::vector<Handle> sort_across(Ranks& ranks, const Line& keys, const Line* values,
                                const scl_order& order, scl_flags flags) {
  require_only(flags, SCL_NAN_LAST | SCL_UNSTABLE);
  ranks.require_same(
      {{"the type of the keys", keys.type->id, SCL_ERR_TYPE},
       {"the type of values", values != nullptr ? values->type->id : 0, SCL_ERR_TYPE},
       {"order", number_of(order)},
       {"flags", flags}});
  const Workplace place(keys.array);
  std::vector<scl_array> inputs = {keys.array};
  std::vector<HostLine> columns;
  columns.emplace_back(*keys.type, keys.length);
  if (values != nullptr) {
    inputs.push_back(values->array);
    columns.emplace_back(*values->type, keys.length);
  }
  {
    std::vector<Handle> sorted = wrap_all(columns, place);
    sort_columns(sorted, inputs, order, flags | SCL_INTO);
  }
  ranks.end_phase(SCL_MPI_LOCAL_NANOSECONDS);

  const int64_t total = ranks.sum({keys.length})[0];
  const std::vector<Cut> cuts = find_cuts(ranks, columns[0], reader_for(*keys.type, order, flags),
                                          total, even_starts(total, ranks.size()));
  ranks.end_phase(SCL_MPI_SPLIT_NANOSECONDS);

  // The runs arrive in rank order, so a stable sort merges them. The host engine finds the runs and
  // does a k-way merge, and a GPU sorts them in a fraction of the upload's time.
  std::vector<Handle> outputs(columns.size());
  if (redistribute(ranks, place, columns, parts_between(cuts, keys.length))) {
    for (size_t c = 0; c < columns.size(); ++c) outputs[c] = columns[c].upload(place);
  } else {
    const std::vector<Handle> runs = wrap_all(columns, place);
    sort_columns(outputs, {runs.begin(), runs.end()}, order, flags);
  }
  check(scl_context_sync(place));
  return outputs;
}

}  // namespace

scl_status scl_mpi_sort(scl_array* out, scl_array in, scl_order order, scl_flags flags,
                        MPI_Comm comm) {
  return collective(__func__, comm, {{out, "out"}}, [&](Ranks& ranks) {
    return sort_across(ranks, Line(in, "in"), nullptr, order, flags);
  });
}

scl_status scl_mpi_sort_by_key(scl_array* keys_out, scl_array* values_out, scl_array keys,
                               scl_array values, scl_order order, scl_flags flags, MPI_Comm comm) {
  return collective(__func__, comm, {{keys_out, "keys_out"}, {values_out, "values_out"}},
                    [&](Ranks& ranks) {
                      const Line key_line(keys, "keys");
                      const Line value_line(values, "values");
                      value_line.require_length_of(key_line);
                      return sort_across(ranks, key_line, &value_line, order, flags);
                    });
}
