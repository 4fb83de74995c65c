// Finds the embeddings in a table that are most like each query, by cosine similarity.
// Usage: sort-cl-search-embeddings [features table queries]
// Each file is raw f32, one vector after another, as NumPy's tofile writes them.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <random>
#include <sortcl/sortcl.hpp>

namespace {

constexpr int64_t kNeighbours = 5;

struct Vectors {
  int64_t features, count;
  std::vector<float> data;

  const float* operator[](int64_t i) const { return &data[i * features]; }
  sortcl::Array upload() const { return sortcl::Array(data, {features, count}); }
};

Vectors generate(int64_t features, int64_t count, unsigned seed) {
  std::vector<float> data(features * count);
  std::mt19937 random(seed);
  std::normal_distribution<float> normal;
  std::generate(data.begin(), data.end(), [&] { return normal(random); });
  return {features, count, std::move(data)};
}

Vectors load(int64_t features, const std::string& path) {
  std::error_code error;
  const auto bytes = int64_t(std::filesystem::file_size(path, error));
  if (error) throw std::runtime_error(path + ": " + error.message());
  if (bytes == 0 || bytes % (4 * features) != 0) {
    throw std::runtime_error(path + " has " + std::to_string(bytes) +
                             " bytes, but must hold one or more whole vectors of " +
                             std::to_string(4 * features) + " bytes");
  }
  std::vector<float> data(bytes / 4);
  if (!std::ifstream(path, std::ios::binary).read(reinterpret_cast<char*>(data.data()), bytes)) {
    throw std::runtime_error(path + " cannot be read");
  }
  if (!std::all_of(data.begin(), data.end(), [](float x) { return std::isfinite(x); })) {
    throw std::runtime_error(path + " holds a NaN or an infinity");
  }
  return {features, bytes / 4 / features, std::move(data)};
}

double cosine(const float* a, const float* b, int64_t features) {
  const auto dot = [&](const float* x, const float* y) {
    double sum = 0;
    for (int64_t f = 0; f < features; ++f) sum += double(x[f]) * y[f];
    return sum;
  };
  const double lengths = std::sqrt(dot(a, a) * dot(b, b));
  return lengths == 0 ? 0 : dot(a, b) / lengths;
}

// Scores every point in f64. Each winner must have its own score, and the score of its rank.
bool is_right(const Vectors& table, const float* query, const float* scores, const int64_t* ids,
              int64_t k) {
  std::vector<double> exact(table.count);
  for (int64_t p = 0; p < table.count; ++p) exact[p] = cosine(table[p], query, table.features);
  std::vector<double> best(k);
  std::partial_sort_copy(exact.begin(), exact.end(), best.begin(), best.end(), std::greater());
  const double bound = 3 * double(table.features + 4) * 0x1p-24;
  for (int64_t i = 0; i < k; ++i) {
    const bool holds =
        std::abs(scores[i] - exact.at(ids[i])) <= bound && std::abs(scores[i] - best[i]) <= bound;
    if (!holds || std::count(ids, ids + k, ids[i]) != 1) return false;
  }
  return true;
}

void search(const Vectors& table, const Vectors& queries) {
  const auto [score_array, id_array] =
      sortcl::knn(table.upload(), queries.upload(), kNeighbours, SCL_COSINE, SCL_INDEX_64);
  const std::vector<float> scores = score_array.read<float>();
  const std::vector<int64_t> ids = id_array.read<int64_t>();
  const int64_t k = id_array.dims()[0];  // a small table has fewer to give

  for (int64_t q = 0; q < queries.count; ++q) {
    if (!is_right(table, queries[q], &scores[q * k], &ids[q * k], k)) {
      throw std::runtime_error("The neighbours of query " + std::to_string(q) + " are wrong.");
    }
    std::printf("Query %lld:", static_cast<long long>(q));
    for (int64_t i = q * k; i < (q + 1) * k; ++i) {
      std::printf("  %lld (%.3f)", static_cast<long long>(ids[i]), scores[i]);
    }
    std::printf("\n");
  }
  std::printf("Verified against all %lld embeddings.\n", static_cast<long long>(table.count));
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc == 1) {
    search(generate(64, 20000, 1), generate(64, 8, 2));
    return 0;
  }
  char* rest = nullptr;
  const int64_t features = std::strtoll(argv[1], &rest, 10);
  if (argc != 4 || features < 1 || features > INT32_MAX || *rest != '\0') {
    std::fprintf(stderr, "usage: sort-cl-search-embeddings [features table.f32 queries.f32]\n");
    return 2;
  }
  const Vectors table = load(features, argv[2]);
  search(table, load(features, argv[3]));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
