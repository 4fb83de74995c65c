#include "robustness/operations.h"

#include <sstream>

namespace test {
namespace {

constexpr int64_t kSide = 50;  // of the sparse matrix, and the number of distinct keys

// Passes any integer as any enum, as a C caller could.
struct Raw {
  template <class Enum>
  __attribute__((no_sanitize("enum"))) operator Enum() const {
    Enum result{};
    std::memcpy(&result, &value, sizeof result);
    return result;
  }
  int32_t value;
};

constexpr scl_flags kSorts = SCL_INTO | SCL_UNSTABLE | SCL_NAN_LAST;
constexpr scl_flags kIndexes = SCL_INTO | SCL_INDEX_64;
constexpr scl_flags kReduces = SCL_INTO | SCL_SKIP_NAN;
constexpr scl_flags kCompresses = kIndexes | SCL_TRUSTED | SCL_COALESCE;

std::vector<Operation> list_operations() {
#define CALL(function, ...)                             \
  [](const Arguments& given) {                          \
    const auto& [in, out, dim, o, c, k, flags] = given; \
    [[maybe_unused]] const Raw order{o}, choice{c};     \
    return function(__VA_ARGS__, flags);                \
  }
  const auto lexsort = [](const Arguments& given) {
    const scl_sort_column columns[] = {{given.in[0], given.in[1], Raw{given.order}, 0},
                                       {given.in[2], nullptr, SCL_DESCENDING, 0}};
    return scl_lexsort(given.out[0], columns, 2, given.dim, given.flags);
  };
  // Its one column is in[0], with in[1] as its mask.
#define ON_TABLE(function, ...)                                                   \
  [](const Arguments& given) {                                                    \
    const auto& [in, out, dim, order, c, k, flags] = given;                       \
    const scl_table_column column{                                                \
        SCL_COLUMN_NUMBERS, Raw{order}, 0, 0, in[0], nullptr, nullptr, in[1], 0}; \
    [[maybe_unused]] const Raw choice{c};                                         \
    return function(__VA_ARGS__, flags);                                          \
  }
  const auto is_sorted = [](const Arguments& given) {
    int sorted = 0;
    return scl_is_sorted(&sorted, given.in[0], given.dim, Raw{given.order}, given.flags);
  };
  const auto sample = [](const Arguments& given) {
    scl_sampling settings = scl_sampling_defaults();
    settings.top_ps = given.in[1];
    settings.seeds = given.in[2];
    return scl_sample(given.out[0], given.out[1], given.in[0], &settings, given.flags);
  };
  const auto filter_logits = [](const Arguments& given) {
    scl_sampling settings = scl_sampling_defaults();
    settings.top_ps = given.in[1];
    return scl_filter_logits(given.out[0], given.in[0], &settings, given.flags);
  };
  const auto sort_with = [](const Arguments& given) {
    const scl_sort_options options{sizeof options, 0, 0, nullptr};
    return scl_sort_with(given.out[0], given.out[1], given.in[0], given.in[1], given.dim,
                         Raw{given.order}, &options, given.flags);
  };
  static constexpr double kQuantiles[] = {0.25, 1};
  const Operation topk("scl_topk values=0 indices < in# | dim order count:k",
                       kSorts | kIndexes | SCL_UNSORTED,
                       CALL(scl_topk, out[0], out[1], in[0], k, dim, order));
  const Operation coo_sort("scl_coo_sort < rows! columns! values!?* | enum:by count:row_count",
                           SCL_INTO | SCL_UNSTABLE | SCL_TRUSTED,
                           CALL(scl_coo_sort, in[0], in[1], in[2], k, k, choice));
  const Operation csr(
      "scl_coo_to_csr offsets columns_out=1 values_out=2 < rows columns values* | count:row_count",
      kCompresses, CALL(scl_coo_to_csr, out[0], out[1], out[2], in[0], in[1], in[2], k, k));
  const Operation segments(
      "scl_sort_segments keys_out=0 values_out=1 < keys values* offsets | order",
      kSorts | SCL_TRUSTED, CALL(scl_sort_segments, out[0], out[1], in[0], in[1], in[2], order));
  return {
      {"scl_sort out=0 < in# | dim order", kSorts, CALL(scl_sort, out[0], in[0], dim, order)},
      Operation("scl_sort_index values=0 indices < in# | dim order", kSorts | kIndexes,
                CALL(scl_sort_index, out[0], out[1], in[0], dim, order))
          .with_flags(SCL_INDEX_64),
      {"scl_sort_by_key keys_out=0 values_out=1 < keys values* | dim order", kSorts,
       CALL(scl_sort_by_key, out[0], out[1], in[0], in[1], dim, order)},
      {"scl_sort_with keys_out=0 values_out=1 < keys values?* | dim order", kSorts | kIndexes,
       sort_with},
      segments,
      Operation(segments).with_flags(SCL_TRUSTED),
      {"scl_lexsort indices < columns[0].keys columns[0].valid? columns[1].keys | dim order",
       kIndexes | SCL_UNSTABLE, lexsort},
      {"scl_gather out < in*# indices | dim",
       SCL_INTO | SCL_TRUSTED | SCL_WRAP | SCL_CLIP | SCL_SLICES | SCL_PER_LINE,
       CALL(scl_gather, out[0], in[0], in[1], dim)},
      {"scl_flatnonzero positions < condition# |", SCL_INDEX_64,
       CALL(scl_flatnonzero, out[0], in[0])},
      {"scl_compress out < condition in* | dim", 0, CALL(scl_compress, out[0], in[0], in[1], dim)},
      {"scl_compress_into count < out! condition in?* |", kIndexes,
       CALL(scl_compress_into, out[0], in[0], in[1], in[2])},
      {"scl_cast out < in*# |", SCL_INTO, CALL(scl_cast, out[0], in[0], SCL_F32)},
      {"scl_copy out < in*# |", SCL_INTO, CALL(scl_copy, out[0], in[0])},
      {"scl_compare out < a b | enum:comparison", SCL_INTO,
       CALL(scl_compare, out[0], in[0], in[1], choice)},
      Operation(topk).with_count(3),
      Operation(topk).with_count(130),
      Operation("scl_topk_ragged values indices < in# starts? lengths? | dim order count:k",
                kSorts | kIndexes | SCL_UNSORTED,
                CALL(scl_topk_ragged, out[0], out[1], in[0], in[1], in[2], k, dim, order))
          .with_count(3),
      {"scl_sample tokens logprobs < logits# top_ps? seeds? |", kIndexes, sample},
      {"scl_filter_logits out=0 < logits# top_ps? |", SCL_INTO, filter_logits},
      Operation("scl_kth values indices < in# | dim order count:k",
                kSorts | kIndexes | SCL_SKIP_NAN,
                CALL(scl_kth, out[0], out[1], in[0], k, dim, order))
          .with_count(7),
      Operation("scl_partition values indices < in# | dim order count:k", kSorts | kIndexes,
                CALL(scl_partition, out[0], out[1], in[0], k, dim, order))
          .with_count(7),
      {"scl_quantile out < in# | dim enum:method", kReduces,
       CALL(scl_quantile, out[0], in[0], kQuantiles, 2, choice, dim)},
      {"scl_median out < in# | dim", kReduces, CALL(scl_median, out[0], in[0], dim)},
      {"scl_rank ranks < in# | dim order enum:method", kIndexes | SCL_NAN_LAST,
       CALL(scl_rank, out[0], in[0], choice, dim, order)},
      Operation("scl_topk_segments values indices < in offsets | order count:k",
                kIndexes | SCL_NAN_LAST,
                CALL(scl_topk_segments, out[0], out[1], in[0], in[1], k, order))
          .with_count(3),
      {"scl_quantile_segments out < in offsets | enum:method", kReduces,
       CALL(scl_quantile_segments, out[0], in[0], in[1], kQuantiles, 2, choice)},
      {"scl_sort_strings indices < bytes offsets | order", kIndexes | SCL_UNSTABLE,
       CALL(scl_sort_strings, out[0], in[0], in[1], order)},
      {"scl_lexsort_table indices < columns[0].keys columns[0].valid? | order",
       kIndexes | SCL_UNSTABLE, ON_TABLE(scl_lexsort_table, out[0], &column, 1)},
      Operation("scl_topk_table indices < columns[0].keys columns[0].valid? | order count:k",
                kIndexes | SCL_UNSTABLE, ON_TABLE(scl_topk_table, out[0], &column, 1, k))
          .with_count(3),
      {"scl_rank_table ranks < columns[0].keys columns[0].valid? | order enum:method", kIndexes,
       ON_TABLE(scl_rank_table, out[0], &column, 1, choice)},
      {"scl_group_table indices offsets < columns[0].keys columns[0].valid? | order", SCL_INDEX_64,
       ON_TABLE(scl_group_table, out[0], out[1], &column, 1)},
      Operation("scl_unpack_bits mask < bitmap | count:count", SCL_INTO,
                CALL(scl_unpack_bits, out[0], in[0], 3, k))
          .with_count(kSide),
      {"scl_is_sorted < in# | dim order", SCL_NAN_LAST, is_sorted},
      {"scl_search_sorted positions < sorted queries# | order enum:side", kIndexes | SCL_NAN_LAST,
       CALL(scl_search_sorted, out[0], in[0], in[1], choice, order)},
      Operation("scl_key_bounds lower upper counts < sorted_keys | count:key_count",
                kIndexes | SCL_UNSORTED, CALL(scl_key_bounds, out[0], out[1], out[2], in[0], k))
          .with_count(kSide),
      {"scl_merge keys_out values_out < a_keys a_values b_keys b_values | order",
       SCL_INTO | SCL_NAN_LAST, CALL(scl_merge, out[0], out[1], in[0], in[1], in[2], in[3], order)},
      {"scl_set_union out < a b | order", SCL_NAN_LAST,
       CALL(scl_set_union, out[0], in[0], in[1], order)},
      {"scl_set_intersection out < a b | order", SCL_NAN_LAST,
       CALL(scl_set_intersection, out[0], in[0], in[1], order)},
      {"scl_unique values indices inverse counts < in# |", SCL_INDEX_64,
       CALL(scl_unique, out[0], out[1], out[2], out[3], in[0])},
      {"scl_run_length_encode values counts offsets < in |", SCL_INDEX_64,
       CALL(scl_run_length_encode, out[0], out[1], out[2], in[0])},
      Operation(coo_sort).with_count(kSide),
      Operation(coo_sort).with_count(int64_t{1} << 20),
      Operation(coo_sort).with_count(kSide).with_choice(SCL_BY_VALUE),
      Operation("scl_coo_coalesce rows_out columns_out values_out < rows columns values* | enum:by "
                "count:row_count",
                SCL_TRUSTED,
                CALL(scl_coo_coalesce, out[0], out[1], out[2], in[0], in[1], in[2], k, k, choice))
          .with_count(kSide),
      Operation(csr).with_count(kSide),
      Operation(csr).with_count(kSide).with_flags(SCL_COALESCE),
      Operation(
          "scl_coo_to_csc offsets rows_out=0 values_out=2 < rows columns values* | count:row_count",
          kCompresses, CALL(scl_coo_to_csc, out[0], out[1], out[2], in[0], in[1], in[2], k, k))
          .with_count(kSide),
      {"scl_reduce out < in*# | dim enum:op", kReduces | kIndexes,
       CALL(scl_reduce, out[0], in[0], choice, dim)},
      {"scl_mean out < in* weights? | dim", kReduces, CALL(scl_mean, out[0], in[0], in[1], dim)},
      {"scl_weighted_sum sums weight_sums < in* weights? | dim", kReduces,
       CALL(scl_weighted_sum, out[0], out[1], in[0], in[1], dim)},
      {"scl_variance variance deviation < in* weights? | dim", kReduces,
       CALL(scl_variance, out[0], out[1], in[0], in[1], 1, dim)},
      {"scl_reduce_segments out < values* weights? offsets | dim enum:op",
       kReduces | kIndexes | SCL_TRUSTED,
       CALL(scl_reduce_segments, out[0], in[0], in[1], in[2], choice, dim)},
      {"scl_variance_segments variance deviation < values* weights? offsets | dim",
       kReduces | SCL_TRUSTED,
       CALL(scl_variance_segments, out[0], out[1], in[0], in[1], in[2], 1, dim)},
      {"scl_reduce_by_key keys_out out < keys values* weights? | dim enum:op",
       SCL_SKIP_NAN | SCL_INDEX_64,
       CALL(scl_reduce_by_key, out[0], out[1], in[0], in[1], in[2], choice, dim)},
      {"scl_variance_by_key keys_out variance deviation < keys values* weights? | dim",
       SCL_SKIP_NAN,
       CALL(scl_variance_by_key, out[0], out[1], out[2], in[0], in[1], in[2], 1, dim)},
      {"scl_prefix_sum out=0 < in*# | dim enum:prefix", kReduces,
       CALL(scl_prefix_sum, out[0], in[0], choice, dim)},
      Operation("scl_knn scores indices < points queries | enum:metric count:k", kIndexes,
                CALL(scl_knn, out[0], out[1], in[0], in[1], k, choice))
          .with_count(1),
  };
#undef ON_TABLE
#undef CALL
}

}  // namespace

bool Operand::is_sorted() const {
  return std::string(" sorted sorted_keys a b a_keys b_keys ").find(' ' + name + ' ') !=
         std::string::npos;
}

// A signature is "function outputs < inputs | other arguments", with the header's names. After an
// output, =N is the input that it may be. After an input, ? says that it may be NULL, * that it may
// have any type, # any shape, and ! that it is written.
Operation::Operation(const std::string& signature, scl_flags accepted_flags, Function function)
    : accepted(accepted_flags), call(function) {
  std::istringstream words(signature);
  std::string word;
  words >> name;
  const auto has = [&](char mark) { return word.find(mark) != std::string::npos; };
  const auto operand = [&] {
    return Operand{word.substr(0, word.find_first_of("=?*#!")),
                   has('?'),
                   has('*'),
                   has('#'),
                   has('!'),
                   has('=') ? word.back() - '0' : -1};
  };
  while (words >> word && word != "<") outputs.push_back(operand());
  while (words >> word && word != "|") inputs.push_back(operand());
  while (words >> word) {
    has_dim = has_dim || word == "dim";
    has_order = has_order || word == "order";
    if (has(':')) (word[0] == 'e' ? choice_name : count_name) = word.substr(word.find(':') + 1);
  }
}

Operation& Operation::with_choice(int32_t choice) {
  valid.choice = choice;
  return *this;
}

Operation& Operation::with_count(int64_t count) {
  valid.count = count;
  return *this;
}

Operation& Operation::with_flags(scl_flags flags) {
  valid.flags = flags;
  return *this;
}

// Nearly all is 4 bytes wide, which keeps the kernels few.
Data Operation::sample(size_t input, int64_t length) const {
  const std::string& role = inputs[input].name;
  if (name == "scl_knn")
    return generate(SCL_F32, {4, input == 0 ? length : 2}, Fill::kNormal, input);
  if (role == "logits") return generate(SCL_F32, {length}, Fill::kNormal, 1);
  if (role == "top_ps") return from_numbers(SCL_F32, {0.5});
  if (role == "starts" || role == "lengths" || role == "seeds") return from_integers(SCL_U32, {40});
  if (role == "offsets") return from_integers(SCL_U32, {1, 4, 4, 20, length - 2});
  Integers numbers = random_integers(length, kSide, input + 1);
  if (inputs[input].is_sorted()) std::sort(numbers.begin(), numbers.end());
  if (role == "bytes" || role == "bitmap") return from_integers(SCL_U8, numbers);
  if (role == "weights" || role == "columns[0].valid") return from_integers(SCL_B8, numbers);
  if ((accepted & SCL_SKIP_NAN) == 0 || role == "keys") return from_integers(SCL_U32, numbers);
  return from_numbers(SCL_F32, {numbers.begin(), numbers.end()});
}

const std::vector<Operation>& operations() {
  static const std::vector<Operation> all = list_operations();
  return all;
}

}  // namespace test
