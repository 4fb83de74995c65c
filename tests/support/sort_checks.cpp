#include "support/sort_checks.h"

namespace test {
namespace {

// An input and the output that replaces it.
class Sorted {
 public:
  Sorted(scl_context context, const Data& data, Placement placement)
      : data_(data), in_(context, data), in_place_(placement == Placement::kInPlace) {}

  scl_array in() const { return in_; }
  scl_array* out() { return in_place_ ? in_.out() : out_.out(); }

  void check(const Data& positions, const Ordering& ordering, const char* what) const {
    SCOPED_TRACE(testing::Message()
                 << what << ", dim " << ordering.dim << ", order " << ordering.order << ", flags "
                 << ordering.flags << ", in place " << in_place_);
    EXPECT_TRUE(same((in_place_ ? in_ : out_).read(), take_along(data_, positions, ordering.dim)));
    if (!in_place_) {
      EXPECT_TRUE(same(in_.read(), data_)) << "the input changed";
    }
  }

 private:
  const Data& data_;
  Array in_, out_;
  bool in_place_;
};

scl_flags flags_for(const Ordering& ordering, Placement placement) {
  return ordering.flags | (placement == Placement::kInPlace ? SCL_INTO : 0);
}

}  // namespace

void check_sort(scl_context context, const Data& keys, const Ordering& ordering,
                Placement placement) {
  Sorted sorted(context, keys, placement);
  ok(scl_sort(sorted.out(), sorted.in(), ordering.dim, ordering.order,
              flags_for(ordering, placement)));
  sorted.check(sorted_positions(keys, ordering), ordering, "scl_sort");
}

void check_sort_index(scl_context context, const Data& keys, const Ordering& ordering,
                      Placement placement) {
  const scl_dtype type = (ordering.flags & SCL_INDEX_64) != 0 ? SCL_S64 : SCL_U32;
  Sorted sorted(context, keys, placement);
  Array indices = placement == Placement::kInPlace ? Array(context, type, keys.dims) : Array();
  ok(scl_sort_index(sorted.out(), indices.out(), sorted.in(), ordering.dim, ordering.order,
                    flags_for(ordering, placement)));
  const Data positions = sorted_positions(keys, ordering, type);
  sorted.check(positions, ordering, "scl_sort_index");
  EXPECT_TRUE(same(indices.read(), positions)) << "indices of " << keys.describe();
}

void check_sort_by_key(scl_context context, const Data& keys, scl_dtype value_type,
                       const Ordering& ordering, Placement placement) {
  const Data values = generate(value_type, keys.dims, Fill::kUniformBits, 99);
  Sorted sorted_keys(context, keys, placement);
  Sorted sorted_values(context, values, placement);
  ok(scl_sort_by_key(sorted_keys.out(), sorted_values.out(), sorted_keys.in(), sorted_values.in(),
                     ordering.dim, ordering.order, flags_for(ordering, placement)));
  const Data positions = sorted_positions(keys, ordering);
  sorted_keys.check(positions, ordering, "keys of scl_sort_by_key");
  sorted_values.check(positions, ordering, "values of scl_sort_by_key");
}

void check_all_sorts(scl_context context, const Data& keys, const Ordering& ordering,
                     Placement placement) {
  check_sort(context, keys, ordering, placement);
  check_sort_index(context, keys, ordering, placement);
  check_sort_by_key(context, keys, SCL_U32, ordering, placement);
}

}  // namespace test
