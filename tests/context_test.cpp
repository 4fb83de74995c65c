// Devices, contexts, their settings and their pool.
#include <sys/wait.h>
#include <unistd.h>

#include <thread>

#include "support/setups.h"
#include "support/sort_checks.h"

namespace test {
namespace {

int64_t number_of(int device, scl_device_number_field field) {
  int64_t number = -1;
  ok(scl_device_number(&number, device, field));
  return number;
}

std::string name_of(int device) {
  const char* name = nullptr;
  ok(scl_device_text(&name, device, SCL_DEVICE_NAME));
  return name;
}

int find(const std::string& selector) {
  int device = -1;
  ok(scl_device_find(&device, selector.c_str()));
  return device;
}

int device_count() {
  int count = 0;
  ok(scl_device_count(&count));
  return count;
}

TEST(Library, HasTheHeadersVersion) { EXPECT_EQ(scl_version(), uint32_t{SCL_VERSION}); }

TEST(Devices, AreListedWithTheHostLast) {
  const int count = device_count();
  for (int device = 0; device < count; ++device) {
    EXPECT_NE(name_of(device), "");
    EXPECT_EQ(number_of(device, SCL_DEVICE_KIND) == SCL_DEVICE_HOST, device == count - 1);
    EXPECT_GT(number_of(device, SCL_DEVICE_COMPUTE_UNITS), 0);
    EXPECT_GE(number_of(device, SCL_DEVICE_MEMORY_BYTES),
              number_of(device, SCL_DEVICE_LARGEST_ARRAY_BYTES));
  }
  int64_t number = 0;
  EXPECT_TRUE(
      refused(scl_device_number(&number, count, SCL_DEVICE_KIND), SCL_ERR_ARGUMENT, "device is"));
  EXPECT_TRUE(refused(scl_device_number(&number, 0, scl_device_number_field(99)), SCL_ERR_ARGUMENT,
                      "field is 99"));
}

TEST(Devices, AreFoundByIndexKindAndName) {
  for (int device = 0; device < device_count(); ++device) {
    EXPECT_EQ(find(std::to_string(device)), device);
    EXPECT_EQ(name_of(find(name_of(device))), name_of(device));
  }
  EXPECT_EQ(find(" HOST "), device_count() - 1);
  int device = -1;
  for (const char* selector : {"no such thing", "99"}) {
    EXPECT_TRUE(refused(scl_device_find(&device, selector), SCL_ERR_ARGUMENT, "matches no device"));
  }
}

TEST(Devices, TheDefaultIsAGpuThenACpuThenTheHost) {
  const ScopedVariable unset("SORTCL_DEVICE", {});
  int64_t best = SCL_DEVICE_HOST;
  for (int device = 0; device < device_count(); ++device) {
    const int64_t kind = number_of(device, SCL_DEVICE_KIND);
    if (kind != SCL_DEVICE_ACCELERATOR) best = std::min(best, kind);
  }
  EXPECT_EQ(number_of(find(""), SCL_DEVICE_KIND), best);
}

TEST(Environment, ChoosesTheDevice) {
  const ScopedVariable host("SORTCL_DEVICE", "host");
  scl_context context = nullptr;
  int device = -1;
  ok(scl_context_create(&context, SCL_DEFAULT_DEVICE));
  ok(scl_context_retain(context));
  ok(scl_context_release(context));
  ok(scl_context_device(&device, context));
  ok(scl_context_release(context));
  EXPECT_EQ(device, device_count() - 1);
}

TEST(Environment, BadValuesAreNamed) {
  for (const auto& [name, value] : {std::pair{"SORTCL_DEVICE", "abacus"},
                                    {"SORTCL_ENGINE", "steam"},
                                    {"SORTCL_TUNING", "max_fan"},
                                    {"SORTCL_TUNING", "max_fan=8x"}}) {
    const ScopedVariable variable(name, value);
    scl_context context = nullptr;
    EXPECT_TRUE(refused(scl_context_create(&context, SCL_DEFAULT_DEVICE), SCL_ERR_ARGUMENT, name));
  }
}

TEST(Environment, UnknownTuningIsPassedOver) {
  check_sort(Context({"", Setup::kHost, "from_a_later_version=3"}),
             generate(SCL_U32, {100}, Fill::kZipf));
}

TEST(DefaultContext, ServesNull) {
  check_sort(nullptr, generate(SCL_F32, {1000}, Fill::kNormal));
  EXPECT_EQ(scl_context_sync(nullptr), SCL_SUCCESS);
}

class Contexts : public SetupTest {};

TEST_P(Contexts, CountTheirMemory) {
  const Context context(GetParam());
  EXPECT_EQ(context.memory(SCL_MEMORY_LIMIT), SCL_NO_MEMORY_LIMIT);
  {
    const Array a(context, SCL_U8, {1 << 20});
    const Array b(context, SCL_U8, {1 << 16});
    EXPECT_EQ(context.memory(SCL_MEMORY_IN_USE), (1U << 20) + (1U << 16));
  }
  const Array again(context, SCL_F32, {(1 << 18) - 100});
  EXPECT_EQ(context.memory(SCL_MEMORY_ALLOCATIONS), 2U);
  EXPECT_EQ(context.memory(SCL_MEMORY_CACHED), 1U << 16);
  EXPECT_EQ(context.memory(SCL_MEMORY_PEAK), (1U << 20) + (1U << 16));
  ok(scl_context_trim(context));
  EXPECT_EQ(context.memory(SCL_MEMORY_CACHED), 0U);
  EXPECT_EQ(context.memory(SCL_MEMORY_PEAK), 1U << 20);
}

TEST_P(Contexts, KeepUnderTheirLimit) {
  const Context context(GetParam());
  ok(scl_context_set_memory_limit(context, 1 << 20));
  for (int64_t size = 1000; size < 1 << 20; size = size * 3 / 2) {
    const Array array(context, SCL_U8, {size});
    EXPECT_LE(context.memory(SCL_MEMORY_IN_USE) + context.memory(SCL_MEMORY_CACHED), 1U << 20);
  }
  Array array;
  const int64_t too_many = (1 << 20) + 1;
  EXPECT_TRUE(refused(scl_array_create(array.out(), context, nullptr, 1, &too_many, SCL_U8),
                      SCL_ERR_NO_MEMORY, "memory limit of 1048576"));

  array = Array(context, SCL_U8, {1 << 20});
  ok(scl_context_set_memory_limit(context, 0));
  array = Array();
  EXPECT_EQ(context.memory(SCL_MEMORY_IN_USE) + context.memory(SCL_MEMORY_CACHED), 0U);
}

TEST_P(Contexts, AWarmPoolAllocatesNothing) {
  const Data keys = generate(SCL_U32, {50000}, Fill::kUniformBits);
  check_sort(context(), keys);
  const uint64_t allocations = context().memory(SCL_MEMORY_ALLOCATIONS);
  check_sort(context(), keys);
  EXPECT_EQ(context().memory(SCL_MEMORY_ALLOCATIONS), allocations);
}

TEST_P(Contexts, ServeManyThreads) {
  std::vector<std::thread> threads;
  threads.reserve(8);
  for (int t = 0; t < 8; ++t) {
    threads.emplace_back([&, t] {
      for (int64_t length : {900, 70000, 900}) {
        EXPECT_NO_THROW(check_sort(context(), generate(SCL_U32, {length}, Fill::kUniformBits, t)));
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
}

TEST_P(Contexts, LetTheirLogCallTheLibrary) {
  struct Listener {
    scl_context context;
    int calls = 0;
  } listener{context()};
  const auto sync = [](const char*, void* user) {
    auto* self = static_cast<Listener*>(user);
    self->calls += scl_context_sync(self->context) == SCL_SUCCESS ? 1 : 0;
  };
  ok(scl_context_set_log(context(), sync, &listener));
  check_sort(context(), generate(SCL_U32, {900}, Fill::kUniformBits));
  ok(scl_context_set_log(context(), nullptr, nullptr));
  EXPECT_GT(listener.calls, 0);
}

RUN_ON(Contexts, ENGINES);

TEST(Fork, AChildIsRefusedOpenCl) {
  REQUIRE_ENGINE(Setup::kKernels);
  const Context context(kKernels);
  const pid_t child = fork();
  if (child == 0) {
    alarm(30);
    const bool right = scl_context_sync(context) == SCL_ERR_NOT_SUPPORTED &&
                       scl_context_release(context) == SCL_SUCCESS;
    _exit(right ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

}  // namespace
}  // namespace test
