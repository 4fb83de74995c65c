// Results 0 and 1 of a file are the ascending keys with their indices or values; 2 and 3 descend.
#include "support/arrayfire_file.h"
#include "support/setups.h"

namespace test {
namespace {

class ArrayFire : public SetupTest {
 protected:
  void check_file(const std::string& name) const {
    SCOPED_TRACE(name);
    const ArrayFireFile file("sort/" + name + ".test");
    for (const scl_dtype type : {SCL_F32, SCL_F64, SCL_S32, SCL_U64}) {
      for (const scl_order order : {SCL_ASCENDING, SCL_DESCENDING}) check_as(file, type, order);
    }
  }

 private:
  void check_as(const ArrayFireFile& file, scl_dtype type, scl_order order) const {
    const auto as = [&](scl_dtype wanted, const std::vector<double>& numbers) {
      return from_numbers(wanted, {numbers.begin(), numbers.end()}, file.shapes[0]);
    };
    const size_t first = order == SCL_ASCENDING ? 0 : 2;
    const Array keys(context(), as(type, file.inputs[0]));
    Array alone;
    Array paired;
    Array payload;
    ok(scl_sort(alone.out(), keys, 0, order, 0));
    if (file.inputs.size() == 1) {
      ok(scl_sort_index(paired.out(), payload.out(), keys, 0, order, 0));
    } else {
      ok(scl_sort_by_key(paired.out(), payload.out(), keys,
                         Array(context(), as(SCL_U32, file.inputs[1])), 0, order, 0));
    }
    EXPECT_TRUE(same(alone.read(), as(type, file.results.at(first))));
    EXPECT_TRUE(same(paired.read(), as(type, file.results.at(first))));
    EXPECT_TRUE(same(payload.read(), as(SCL_U32, file.results.at(first + 1))));
  }
};

TEST_P(ArrayFire, Sort) {
  REQUIRE_TEST_DATA();
  for (const char* name : {"basic_2d", "sort", "sort_1000", "sort_10x10", "sort_med"})
    check_file(name);
}

TEST_P(ArrayFire, SortByKey) {
  REQUIRE_TEST_DATA();
  for (const std::string name : {"tiny", "2D", "1000", "large"}) check_file("sort_by_key_" + name);
}

RUN_ON_EACH(ArrayFire, sort_paths());

}  // namespace
}  // namespace test
