// sortcl.hpp. The operations have their own tests, so these check that each argument arrives.
#include <gtest/gtest.h>

#include <cmath>
#include <sortcl/sortcl.hpp>

namespace {

using sortcl::Array;
using Floats = std::vector<float>;
using Ints = std::vector<int32_t>;
using Indices = std::vector<uint32_t>;

class Cpp : public testing::Test {
 protected:
  void TearDown() override { EXPECT_EQ(host_.memory(SCL_MEMORY_IN_USE), 0U); }

  Array floats(const Floats& data) const { return Array(data, host_); }
  Array ints(const Ints& data) const { return Array(data, host_); }

  const sortcl::Context host_{"host"};
};

template <class T>
void expect(const Array& array, const std::vector<T>& expected) {
  EXPECT_EQ(array.read<T>(), expected);
}

template <class Call>
scl_status status_of(const Call& call) {
  try {
    call();
  } catch (const sortcl::Error& error) {
    return error.status();
  }
  return SCL_SUCCESS;
}

TEST_F(Cpp, ContainersGiveTheirTypeAndSize) {
  const int16_t plain[] = {1, 2, 3, 4, 5, 6};
  const Array matrix(plain, {3, 2}, host_);
  EXPECT_EQ(matrix.dtype(), SCL_S16);
  EXPECT_EQ(matrix.dims(), (sortcl::Dims{3, 2}));
  EXPECT_EQ(matrix.strides(), (sortcl::Dims{1, 3}));
  EXPECT_EQ(matrix.context().device().kind, SCL_DEVICE_HOST);
  expect<int16_t>(matrix.view(5, {2}, {-3}), {6, 3});
  EXPECT_EQ(Array(plain, {6}).size(), 6);
  EXPECT_EQ(Array(std::array<std::complex<double>, 2>(), host_).dtype(), SCL_C64);
  EXPECT_EQ(Array(std::vector<unsigned long long>(), host_).dtype(), SCL_U64);
  expect<uint8_t>(Array(std::array{true, false}, host_), {1, 0});
}

TEST_F(Cpp, FailuresAreThrown) {
  const Array keys = floats({3, 1, 2});
  EXPECT_EQ(status_of([&] { keys.read<int32_t>(); }), SCL_ERR_TYPE);
  EXPECT_EQ(status_of([&] { Array(Floats(5), {3, 2}, host_).size(); }), SCL_ERR_ARGUMENT);
  EXPECT_EQ(status_of([&] { keys.view(0, {3}, {1, 1}); }), SCL_ERR_SHAPE);
  EXPECT_EQ(status_of([&] { sortcl::topk(keys, 1, 0, SCL_ASCENDING, sortcl::into(keys)); }),
            SCL_ERR_ARGUMENT);
  EXPECT_EQ(status_of([&] { sortcl::sort(keys, 0, SCL_ASCENDING, SCL_INTO); }), SCL_ERR_ARGUMENT);
  try {
    sortcl::sort(keys, 4);
    FAIL();
  } catch (const std::exception& error) {
    EXPECT_EQ(std::string(error.what()).find("scl_sort: dim is 4"), 0U);
  }
}

TEST_F(Cpp, CopiesShareAndTheLastReleases) {
  Array copy;
  {
    Array first = floats({1, 2});
    copy.share(first.get());
    const Array second = copy;
    const Array moved = std::move(first);
    moved.write(Floats{3, 4});
  }
  expect(copy, Floats{3, 4});
}

TEST_F(Cpp, OutputsAreNewOrTheCallersOrNotWanted) {
  Floats memory{3, 1, 2};
  const Array keys = Array::wrap(memory, host_);
  const auto [none, wide] =
      sortcl::sort_index(keys, 0, SCL_DESCENDING, sortcl::only({false, true}) | SCL_INDEX_64);
  EXPECT_EQ(none.get(), nullptr);
  expect<int64_t>(wide, {0, 2, 1});
  sortcl::sort_index(keys, 0, SCL_ASCENDING, sortcl::into(Array(), wide));
  expect<int64_t>(wide, {1, 2, 0});
  EXPECT_EQ(sortcl::sort(keys, 0, SCL_ASCENDING, sortcl::into(keys)).get(), keys.get());
  EXPECT_EQ(memory, (Floats{1, 2, 3}));
}

TEST_F(Cpp, SortsAndSelects) {
  const Array keys = floats({30, 10, 40, 20});
  expect(sortcl::argsort(keys), Indices{1, 3, 0, 2});
  expect(sortcl::sort_by_key(keys, ints({1, 2, 3, 4}))[1], Ints{2, 4, 1, 3});
  expect(sortcl::topk(keys, 2)[0], Floats{40, 30});
  expect(sortcl::kth(keys, 1)[1], Indices{3});
  expect(sortcl::partition(floats({30, 10, 20}), 1)[1], Indices{1, 2, 0});
  expect(sortcl::quantile(keys, {0.5, 1}, SCL_QUANTILE_LOWER), Floats{20, 40});
  expect(sortcl::median(keys), Floats{25});
}

TEST_F(Cpp, SamplesFromReadOnlyHostMemory) {
  std::vector<float> logits{1, 7, 3};
  const Array frozen = Array::wrap(logits, host_).read_only_view();
  EXPECT_TRUE(frozen.is_read_only());
  EXPECT_EQ(frozen.host_data(), logits.data());
  scl_sampling settings = sortcl::sampling_defaults();
  settings.top_k = 1;
  EXPECT_EQ(sample(frozen, settings)[0].read<uint32_t>().at(0), 1U);
  EXPECT_EQ(filter_logits(frozen, settings).read<float>(),
            (std::vector<float>{-INFINITY, 7, -INFINITY}));

  EXPECT_EQ(topk_ragged(frozen, ints({2}), {}, 1)[1].read<uint32_t>().at(0), 2U);
}

TEST_F(Cpp, SortsSegmentsAndColumns) {
  const Array keys = floats({30, 10, 40, 20});
  const auto [sorted, none] = sortcl::sort_segments(keys, {}, ints({0, 2, 4}));
  expect(sorted, Floats{10, 30, 20, 40});
  EXPECT_EQ(none.get(), nullptr);
  const Array order = sortcl::lexsort({{ints({1, 1, 0, 0})}, {keys, {}, SCL_DESCENDING}});
  expect(order, Indices{2, 3, 0, 1});
  expect(sortcl::gather(keys, order), Floats{40, 20, 30, 10});
  const sortcl::Array room = floats({9, 9, 9});
  const sortcl::Array count = sortcl::compress_into(room, ints({1, 0, 1}), floats({5, 6, 4}));
  sortcl::sort_with(room, {}, {0, 0, count}, 0, SCL_ASCENDING, sortcl::into(room, sortcl::Array()));
  expect(room, Floats{4, 5, 9});
  expect(sortcl::compress(ints({0, 7, 1}), room), Floats{5, 9});
  expect(sortcl::cast(sortcl::flatnonzero(ints({0, 7, 1})), SCL_F32), Floats{1, 2});
  expect(sortcl::compare(floats({1, 3}), ints({2}), SCL_LESS), std::vector<uint8_t>{1, 0});
}

TEST_F(Cpp, TheLimitOnThreads) {
  const int before = sortcl::get_num_threads();
  sortcl::set_num_threads(1);
  EXPECT_EQ(sortcl::get_num_threads(), 1);
  sortcl::set_num_threads(0);
  EXPECT_EQ(sortcl::get_num_threads(), before);
  EXPECT_EQ(scl_get_num_threads(nullptr), SCL_ERR_ARGUMENT);
}

TEST_F(Cpp, RanksAndSelectsFromSegments) {
  const Array keys = floats({30, 10, 30, 20});
  expect(sortcl::rank(keys), std::vector<double>{3.5, 1, 3.5, 2});
  expect(sortcl::rank(keys, SCL_RANK_DENSE, 0, SCL_DESCENDING), Indices{1, 3, 1, 2});
  expect(sortcl::topk_segments(keys, ints({1, 2, 4}), 2)[1], Indices{1, UINT32_MAX, 2, 3});
  expect(sortcl::quantile_segments(keys, ints({0, 2, 4}), {0.5}), Floats{20, 25});
}

TEST_F(Cpp, Tables) {
  const Array bytes(std::vector<uint8_t>{'b', 'a', 'b', 'a', 'b'}, host_);
  const Array offsets = ints({0, 1, 3, 4, 5});
  expect(sortcl::sort_strings(bytes, offsets, SCL_DESCENDING), Indices{0, 3, 1, 2});
  const auto names = sortcl::TableColumn::strings(bytes, offsets);
  auto prices = sortcl::TableColumn::numbers(floats({1, 2, 3, 4}));
  prices.valid = Array(std::vector<uint8_t>{0b11100}, host_);
  prices.valid_offset = 1;
  expect(sortcl::unpack_bits(prices.valid, 1, 4), std::vector<uint8_t>{0, 1, 1, 1});
  expect(sortcl::lexsort_table({names, prices}), Indices{2, 1, 3, 0});
  expect(sortcl::topk_table({prices}, 2), Indices{1, 2});
  expect(sortcl::rank_table({names}, SCL_RANK_MAX), Indices{4, 2, 1, 4});
  expect(sortcl::group_table({names})[1], Indices{0, 1, 2, 4});
  const Array views(Indices{13, 0, 0, 0, 1, 'a', 0, 0}, {4, 2}, host_);
  const Array buffer(std::vector<uint8_t>(13, 'b'), host_);
  expect(sortcl::lexsort_table({sortcl::TableColumn::string_views(views, {buffer})}),
         Indices{1, 0});
}

TEST_F(Cpp, SortedDataAndGroups) {
  const Array a = ints({1, 1, 3});
  const Array b = ints({2, 3});
  EXPECT_TRUE(sortcl::is_sorted(a));
  EXPECT_FALSE(sortcl::is_sorted(a, 0, SCL_DESCENDING));
  expect(sortcl::search_sorted(a, b, SCL_UPPER), Indices{2, 3});
  expect(sortcl::key_bounds(a, 4)[2], Indices{0, 2, 0, 1});
  expect(sortcl::merge(a, floats({1, 2, 3}), b, floats({4, 5}))[1], Floats{1, 2, 4, 3, 5});
  expect(sortcl::set_union(a, b), Ints{1, 2, 3});
  expect(sortcl::set_intersection(a, b), Ints{3});
  expect(sortcl::unique(a)[2], Indices{0, 0, 1});
  expect(sortcl::run_length_encode(a)[2], Indices{0, 2, 3});
}

TEST_F(Cpp, SparseMatrices) {
  const sortcl::Coo matrix{ints({1, 0, 1}), ints({0, 2, 0}), floats({1, 2, 3}), 2, 3};
  expect(sortcl::coo_coalesce(matrix).values, Floats{2, 4});
  expect(sortcl::coo_to_csr(matrix)[0], Indices{0, 1, 3});
  expect(sortcl::coo_to_csc(matrix, SCL_COALESCE)[0], Indices{0, 1, 1, 2});
  sortcl::coo_sort(matrix);
  expect(matrix.values, Floats{2, 1, 3});
}

TEST_F(Cpp, Reductions) {
  const Array values = floats({1, 3, 4, 8});
  const Array weights = floats({1, 1, 0, 2});
  const Array offsets = ints({0, 2, 4});
  const Array keys = ints({7, 7, 5, 5});
  expect(sortcl::reduce(values, SCL_SUM), Floats{16});
  expect(sortcl::mean(values, weights), Floats{5});
  expect(sortcl::weighted_sum(values, weights)[1], Floats{4});
  expect(sortcl::variance(values)[0], Floats{6.5});
  expect(sortcl::reduce_segments(values, {}, offsets, SCL_MAX), Floats{3, 8});
  expect(sortcl::variance_segments(values, {}, offsets, 1)[0], Floats{2, 8});
  expect(sortcl::reduce_by_key(keys, values, weights, SCL_MEAN)[1], Floats{2, 8});
  expect(sortcl::variance_by_key(keys, values)[2], Floats{1, 2});
  expect(sortcl::prefix_sum(values, SCL_EXCLUSIVE), Floats{0, 1, 4, 8});
}

TEST_F(Cpp, NearestNeighbours) {
  const Array points(Floats{0, 0, 3, 4, 1, 1}, {2, 3}, host_);
  expect(sortcl::knn(points, floats({3, 3}), 2)[1], Indices{1, 2});
}

TEST_F(Cpp, LargeDataWithProgress) {
  Floats keys{3, 1, 2};
  Ints values{30, 10, 20};
  const auto [best, indices] = sortcl::large_topk(keys, 2, SCL_DESCENDING, 0, host_);
  EXPECT_EQ(best, (Floats{3, 2}));
  EXPECT_EQ(indices, (std::vector<int64_t>{0, 2}));

  double last = 0;
  sortcl::large_sort_by_key(keys, values, SCL_ASCENDING, 0, host_, [&](double done) {
    last = done;
    return true;
  });
  EXPECT_EQ(values, (Ints{10, 20, 30}));
  EXPECT_EQ(last, 1);
  sortcl::large_sort(keys, SCL_DESCENDING, 0, host_);
  EXPECT_EQ(keys, (Floats{3, 2, 1}));

  const auto stop = [](double) { return false; };
  const auto fail = [](double) -> bool { throw std::domain_error("mine"); };
  EXPECT_EQ(status_of([&] { sortcl::large_sort(keys, SCL_ASCENDING, 0, host_, stop); }),
            SCL_ERR_CANCELLED);
  EXPECT_THROW(sortcl::large_sort(keys, SCL_ASCENDING, 0, host_, fail), std::domain_error);
}

}  // namespace
