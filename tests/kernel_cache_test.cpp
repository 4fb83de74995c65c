// Kernels are compiled once, and a bad cache only costs a compilation.
#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>

#include "support/setups.h"
#include "support/sort_checks.h"

namespace test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class KernelCache : public testing::Test {
 protected:
  void SetUp() override { REQUIRE_ENGINE(Setup::kKernels); }
  void TearDown() override { fs::remove_all(root); }

  static fs::path make_folder() {
    std::string name = testing::TempDir() + "sort-cl-XXXXXX";
    return mkdtemp(name.data());
  }

  static std::string log_of_sort(const Context& context = Context(kKernels)) {
    return context.log_of(
        [&] { check_sort(context, generate(SCL_U32, {100}, Fill::kUniformBits)); });
  }

  std::vector<fs::path> entries() const { return {fs::directory_iterator(folder), {}}; }

  const fs::path root = make_folder();
  const fs::path folder = root / "sort-cl";
  const ScopedVariable chosen{"SORTCL_CACHE_DIR", folder.string()};
};

TEST_F(KernelCache, IsInMemoryAndOnDisk) {
  const Context context(kKernels);
  EXPECT_THAT(log_of_sort(context), HasSubstr("compiled"));
  EXPECT_THAT(log_of_sort(context), Not(HasSubstr(".cl")));
  const std::string later = log_of_sort();
  EXPECT_THAT(later, HasSubstr("from the disk cache"));
  EXPECT_THAT(later, Not(HasSubstr("compiled")));
  EXPECT_EQ(fs::status(folder).permissions(), fs::perms::owner_all);
}

TEST_F(KernelCache, ALaterLevelIsCompiledOnlyWhenASortHasOne) {
  const Context context(kSampleSort);
  const auto log_for = [&](int64_t length) {
    return context.log_of(
        [&] { check_sort(context, generate(SCL_U32, {length}, Fill::kUniformBits)); });
  };
  EXPECT_THAT(log_for(1000), AllOf(HasSubstr("split_lines.cl"), Not(HasSubstr("_buckets.cl"))));
  EXPECT_THAT(log_for(10000),
              AllOf(HasSubstr("split_buckets.cl"), Not(HasSubstr("split_lines.cl"))));
}

TEST_F(KernelCache, DefaultsToXdgCacheHome) {
  const ScopedVariable unset("SORTCL_CACHE_DIR", {});
  const ScopedVariable xdg("XDG_CACHE_HOME", root.string());
  log_of_sort();
  EXPECT_FALSE(entries().empty());
}

TEST_F(KernelCache, IsOffWhenItsNameIsEmpty) {
  const ScopedVariable empty("SORTCL_CACHE_DIR", "");
  const ScopedVariable xdg("XDG_CACHE_HOME", root.string());
  log_of_sort();
  EXPECT_THAT(log_of_sort(), HasSubstr("compiled"));
  EXPECT_FALSE(fs::exists(folder));
}

TEST_F(KernelCache, ABadEntryIsRebuilt) {
  using Damage = void (*)(const fs::path&);
  const Damage damages[] = {
      [](const fs::path& file) { fs::resize_file(file, 0); },
      [](const fs::path& file) { fs::resize_file(file, fs::file_size(file) - 100); },
      [](const fs::path& file) { std::fstream(file).seekp(-100, std::ios::end) << "rubbish"; },
      [](const fs::path& file) { fs::permissions(file, fs::perms::all); }};
  log_of_sort();
  for (const Damage damage : damages) {
    for (const fs::path& file : entries()) damage(file);
    EXPECT_THAT(log_of_sort(), HasSubstr("compiled"));
    EXPECT_THAT(log_of_sort(), Not(HasSubstr("compiled")));
  }
}

TEST_F(KernelCache, AFolderThatCannotBeMadeIsPassedOver) {
  std::ofstream(folder) << "a file";
  EXPECT_THAT(log_of_sort(), HasSubstr("compiled"));
}

}  // namespace
}  // namespace test
