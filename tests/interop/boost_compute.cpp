// Sorts a Boost.Compute vector where it lies, straight after one of Boost.Compute's own kernels.
#define CL_TARGET_OPENCL_VERSION 120
#include <sortcl/opencl.h>

#include <algorithm>
#include <boost/compute/algorithm/transform.hpp>
#include <boost/compute/container/vector.hpp>
#include <boost/compute/functional/integer.hpp>
#include <cstdio>
#include <cstdlib>
#include <sortcl/sortcl.hpp>

namespace compute = boost::compute;

namespace {

bool sorts_in_place(compute::command_queue& queue) {
  std::vector<int> numbers(900);
  for (size_t i = 0; i < numbers.size(); ++i) numbers[i] = int(i * 7919 % 1009) - 500;
  compute::vector<int> vector(numbers.begin(), numbers.end(), queue);
  vector.reserve(1000, queue);  // so the buffer is larger than the vector
  compute::transform(vector.begin(), vector.end(), vector.begin(), compute::abs<int>(), queue);

  sortcl::Context context;
  sortcl::check(scl_context_from_cl(context.put(), queue.get()));
  sortcl::Array buffer;
  sortcl::check(scl_array_from_cl(buffer.put(), context, vector.get_buffer().get(), SCL_S32));
  const sortcl::Array keys = buffer.view(0, {int64_t(vector.size())});
  sortcl::sort(keys, 0, SCL_ASCENDING, sortcl::into(keys));

  std::vector<int> result(numbers.size());
  compute::copy(vector.begin(), vector.end(), result.begin(), queue);
  for (int& number : numbers) number = std::abs(number);
  std::sort(numbers.begin(), numbers.end());
  return result == numbers;
}

}  // namespace

int main() {
  compute::command_queue queue = compute::system::default_queue();
  for (const char* engine : {"", "kernels"}) {
    setenv("SORTCL_ENGINE", engine, 1);
    if (!sorts_in_place(queue)) {
      std::printf("wrong with SORTCL_ENGINE=%s\n", engine);
      return 1;
    }
  }
  return 0;
}
