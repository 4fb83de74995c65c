// Sorts random floats on the best device, checks the result against std::sort and compares rates.
// Usage: sort-cl-demo [number of keys]
#include <sortcl/sortcl.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

namespace {

void check(scl_status status) {
  if (status == SCL_SUCCESS) return;
  std::fprintf(stderr, "%s\n", scl_last_error());
  std::exit(1);
}

template <class Work>
double seconds(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

int main(int argc, char** argv) {
  char* rest = nullptr;
  const int64_t count = argc > 1 ? std::strtoll(argv[1], &rest, 10) : 1 << 24;
  if (argc > 2 || count < 1 || (rest != nullptr && *rest != '\0')) {
    std::fprintf(stderr, "usage: sort-cl-demo [number of keys]\n");
    return 2;
  }

  // NULL is the default context, on the best device.
  int device = 0;
  const char* name = nullptr;
  check(scl_context_device(&device, nullptr));
  check(scl_device_text(&name, device, SCL_DEVICE_NAME));
  std::printf("Sorting %lld floats on %s\n", static_cast<long long>(count), name);

  scl_array in = nullptr;
  scl_array out = nullptr;
  check(scl_array_create(&in, nullptr, nullptr, 1, &count, SCL_F32));
  std::vector<float> keys(count);
  std::mt19937 random;
  std::normal_distribution<float> normal;
  std::generate(keys.begin(), keys.end(), [&] { return normal(random); });
  check(scl_array_write(in, keys.data(), keys.size() * sizeof(float)));

  // The first sort also compiles kernels and fills the memory pool.
  check(scl_sort(&out, in, 0, SCL_ASCENDING, 0));
  check(scl_context_sync(nullptr));
  const double ours = seconds([&] {
    check(scl_sort(&out, in, 0, SCL_ASCENDING, SCL_INTO));
    check(scl_context_sync(nullptr));
  });

  std::vector<float> sorted(count);
  check(scl_array_read(sorted.data(), sorted.size() * sizeof(float), out));
  check(scl_array_release(in));
  check(scl_array_release(out));

  const double standard = seconds([&] { std::sort(keys.begin(), keys.end()); });
  if (sorted != keys) {
    std::fprintf(stderr, "The result differs from std::sort's.\n");
    return 1;
  }
  std::printf("  sort-cl    %10.1f million keys a second, with the data on the device\n",
              double(count) / ours / 1e6);
  std::printf("  std::sort  %10.1f million keys a second\n", double(count) / standard / 1e6);
  std::printf("Verified. sort-cl was %.1f times as fast.\n", standard / ours);
}
