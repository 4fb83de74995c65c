#include "robustness/fuzz/judge.h"

#include "support/reduce_oracle.h"

namespace test {
namespace {

Data flat(Data data) {
  data.dims = {data.size()};
  return data;
}

Integers integers_of(const Data& data) {
  Integers numbers;
  for (int64_t i = 0; i < data.size(); ++i) numbers.push_back(int64_t(data.bits(i)));
  return numbers;
}

template <class Test>
int64_t count_where(const Data& data, const Test& test) {
  int64_t count = 0;
  for (int64_t i = 0; i < data.size(); ++i) count += test(data.number(i)) ? 1 : 0;
  return count;
}

// Where each run of equal keys begins, and then their number.
Integers run_offsets(const Data& keys) {
  Integers offsets;
  for (int64_t i = 0; i <= keys.size(); ++i) {
    if (i == 0 || i == keys.size() || !are_equal_keys(keys.number(i - 1), keys.number(i)))
      offsets.push_back(i);
  }
  return offsets;
}

Integers starts_of(const Integers& offsets) { return {offsets.begin(), offsets.end() - 1}; }

Ordering ordering_of(const Arguments& arguments) {
  const bool puts_nans_last = (arguments.flags & (SCL_NAN_LAST | SCL_SKIP_NAN)) != 0;
  return {std::max(arguments.dim, 0), scl_order(arguments.order),
          puts_nans_last ? SCL_NAN_LAST : 0};
}

// Each gives the results in column-major order, or the first few of them, or none.
class Oracle {
 public:
  Oracle(const Arguments& arguments, const MaybeData& inputs)
      : given_(arguments), in_(inputs), ordering_(ordering_of(arguments)), keys_(*inputs[0]) {}

  MaybeData of(const std::string& name) const {
    if (name == "scl_sort" || name == "scl_sort_index" || name == "scl_topk" || name == "scl_kth")
      return window(name);
    if (name == "scl_sort_by_key") return {sorted_along(keys_), sorted_along(*in_[1])};
    if (name == "scl_sort_segments") return picked(segment_order(), 2);
    if (name == "scl_coo_sort") return picked(entry_order(given_.choice), 3);
    if (name == "scl_coo_to_csr" || name == "scl_coo_to_csc") return compressed(name.back() == 'c');
    if (name == "scl_gather" && keys_.dims.size() == 1 &&
        (given_.flags & (SCL_WRAP | SCL_CLIP)) == 0)
      return {pick(keys_, integers_of(*in_[1]))};
    if (name == "scl_search_sorted" && keys_.dims.size() == 1) return {search()};
    if (name == "scl_key_bounds")
      return {bounds(keys_, given_.count, 0), bounds(keys_, given_.count, 1)};
    if (name == "scl_merge") return merged();
    if (name == "scl_set_union" || name == "scl_set_intersection")
      return {combined(name == "scl_set_union")};
    if (name == "scl_unique") return groups(sorted_copy(flat(keys_)), false);
    if (name == "scl_run_length_encode") return groups(keys_, true);
    return {};
  }

 private:
  Data indices(const Integers& numbers) const {
    return from_integers((given_.flags & SCL_INDEX_64) != 0 ? SCL_S64 : SCL_U32, numbers);
  }

  Integers order_of(const Data& line) const {
    return integers_of(sorted_positions(flat(line), ordering_));
  }

  Data sorted_along(const Data& moved) const {
    return take_along(moved, sorted_positions(keys_, ordering_), ordering_.dim);
  }

  MaybeData window(const std::string& name) const {
    const Data keys = given_.dim == SCL_ALL_DIMS ? flat(keys_) : keys_;
    const int dim = ordering_.dim;
    Data positions = sorted_positions(keys, ordering_);
    if (name == "scl_topk")
      positions = slice_along(positions, dim, 0, std::min(given_.count, keys.dims[dim]));
    if (name == "scl_kth") positions = slice_along(positions, dim, given_.count, 1);
    return {take_along(keys, positions, dim), indices(integers_of(positions))};
  }

  MaybeData picked(const Integers& order, size_t columns) const {
    MaybeData results(columns);
    for (size_t c = 0; c < columns; ++c) {
      if (in_[c]) results[c] = pick(*in_[c], order);
    }
    return results;
  }

  Integers segment_order() const {
    const Integers offsets = integers_of(*in_[2]);
    Integers order = iota(keys_.size());
    for (size_t s = 1; s < offsets.size(); ++s) {
      std::stable_sort(order.begin() + offsets[s - 1], order.begin() + offsets[s],
                       [&](int64_t a, int64_t b) {
                         return comes_before(keys_.number(a), keys_.number(b), ordering_);
                       });
    }
    return order;
  }

  Integers entry_order(int by) const {
    Integers order = iota(keys_.size());
    for (const int column : by == SCL_BY_VALUE ? std::vector{2} : std::vector{1 - by, by}) {
      std::stable_sort(order.begin(), order.end(), [&](int64_t a, int64_t b) {
        return comes_before(in_[column]->number(a), in_[column]->number(b));
      });
    }
    return order;
  }

  MaybeData compressed(int by) const {
    if ((given_.flags & SCL_COALESCE) != 0 || given_.count > 1000) return {};
    const MaybeData entries = picked(entry_order(by), 3);
    return {bounds(*in_[by], given_.count + 1, 0), entries[1 - by], entries[2]};
  }

  std::optional<Data> bounds(const Data& keys, int64_t count, int64_t beyond) const {
    if (count > 1001) return {};
    Integers table;
    for (int64_t key = 0; key < count; ++key) {
      table.push_back(count_where(keys, [&](long double x) { return x < key + beyond; }));
    }
    return indices(table);
  }

  Data search() const {
    Integers places;
    for (int64_t q = 0; q < in_[1]->size(); ++q) {
      const long double query = in_[1]->number(q);
      places.push_back(count_where(keys_, [&](long double key) {
        return given_.choice == SCL_LOWER ? comes_before(key, query, ordering_)
                                          : !comes_before(query, key, ordering_);
      }));
    }
    return indices(places);
  }

  MaybeData merged() const {
    const Data keys = joined(keys_, *in_[2]);
    if (!in_[1]) return {pick(keys, order_of(keys))};
    return {pick(keys, order_of(keys)), pick(joined(*in_[1], *in_[3]), order_of(keys))};
  }

  Data combined(bool is_union) const {
    const Data all = sorted_copy(joined(keys_, *in_[1]), ordering_);
    Integers kept;
    for (const int64_t start : starts_of(run_offsets(all))) {
      const auto is_it = [&](long double x) { return are_equal_keys(x, all.number(start)); };
      if (is_union || count_where(keys_, is_it) * count_where(*in_[1], is_it) > 0)
        kept.push_back(start);
    }
    return pick(all, kept);
  }

  MaybeData groups(const Data& keys, bool are_runs) const {
    const Integers offsets = run_offsets(keys);
    Integers counts;
    for (size_t r = 1; r < offsets.size(); ++r) counts.push_back(offsets[r] - offsets[r - 1]);
    const Data values = pick(keys, starts_of(offsets));
    if (are_runs) return {values, indices(counts), indices(offsets)};
    return {values, pick(indices(order_of(keys_)), starts_of(offsets)), {}, indices(counts)};
  }

  const Arguments& given_;
  const MaybeData& in_;
  const Ordering ordering_;
  const Data& keys_;
};

// The bounds on rounding hold only where nothing overflows or underflows.
bool is_tame(const Data& data, int op) {
  if (data.type == SCL_C32 || data.type == SCL_C64) return false;
  if (facts(data.type).exponent_bits == 0 || (op > SCL_PRODUCT && op < SCL_MEAN)) return true;
  return op != SCL_PRODUCT && count_where(data, [](long double x) {
                                return std::abs(x) > 1000 || (x != 0 && std::abs(x) < 0.001);
                              }) == 0;
}

}  // namespace

bool is_specified(const Operation& operation, const Arguments& arguments, const MaybeData& in) {
  if ((arguments.flags & (SCL_UNSTABLE | SCL_UNSORTED | SCL_TRUSTED)) != 0) return false;
  for (size_t i = 0; i < in.size(); ++i) {
    if (operation.inputs[i].is_sorted() &&
        !same(sorted_copy(*in[i], ordering_of(arguments)), *in[i]))
      return false;
  }
  return true;
}

testing::AssertionResult judge(const Operation& operation, const Arguments& arguments,
                               const MaybeData& in, const MaybeData& results) {
  if (operation.name == "scl_reduce" && is_tame(*in[0], arguments.choice) &&
      (arguments.flags & SCL_INDEX_64) == 0) {
    return is_reduction(*results[0], {arguments.choice, (arguments.flags & SCL_SKIP_NAN) != 0},
                        *in[0], {}, members_along(in[0]->dims, arguments.dim));
  }
  const MaybeData expected = Oracle(arguments, in).of(operation.name);
  for (size_t r = 0; r < std::min(expected.size(), results.size()); ++r) {
    if (!expected[r] || !results[r]) continue;
    testing::AssertionResult verdict = same(flat(*results[r]), flat(*expected[r]));
    if (!verdict) return verdict << " in result " << r;
  }
  return testing::AssertionSuccess();
}

}  // namespace test
