// The files of the kernel cache. ../kernel_cache_test.cpp has it with real kernels.
#include "runtime/disk_cache.h"

#include <sys/resource.h>
#include <sys/stat.h>

#include <fstream>

#include "robustness/children.h"
#include "support/api.h"

namespace test {
namespace {

namespace fs = std::filesystem;
using Binary = scl::DiskCache::Binary;

constexpr uid_t kNobody = 65534;

class CacheFiles : public testing::Test {
 protected:
  void TearDown() override { fs::remove_all(root); }

  static fs::path make_folder() {
    std::string name = testing::TempDir() + "sort-cl-XXXXXX";
    return mkdtemp(name.data());
  }

  fs::path stored_entry() const {
    cache.store("key", binary);
    EXPECT_EQ(cache.load("key"), binary);
    return *fs::directory_iterator(folder);
  }

  const fs::path root = make_folder(), folder = root / "cache";
  const ScopedVariable chosen{"SORTCL_CACHE_DIR", folder.string()};
  const scl::DiskCache cache;
  const Binary binary = Binary(100, 7);
};

TEST_F(CacheFiles, EveryTruncationAndEveryChangedByteIsAMiss) {
  for (uintmax_t at = 0; at < fs::file_size(stored_entry()); ++at) {
    fs::resize_file(stored_entry(), at);
    EXPECT_TRUE(cache.load("key").empty()) << at;
    std::fstream(stored_entry()).seekp(std::streamoff(at)) << '!';
    EXPECT_TRUE(cache.load("key").empty()) << at;
  }
}

TEST_F(CacheFiles, WhatIsNoEntryIsAMiss) {
  const fs::path entry = stored_entry();
  fs::resize_file(entry, uintmax_t{1} << 36);
  EXPECT_TRUE(cache.load("key").empty());
  fs::rename(stored_entry(), root / "elsewhere");
  fs::create_symlink(root / "elsewhere", entry);
  EXPECT_TRUE(cache.load("key").empty());
  fs::remove(entry);
  ASSERT_EQ(mkfifo(entry.c_str(), 0600), 0);
  EXPECT_TRUE(cache.load("key").empty());
  stored_entry();
}

TEST_F(CacheFiles, ArePrivate) {
  const mode_t mask = umask(0);
  const fs::path entry = stored_entry();
  umask(mask);
  EXPECT_EQ(fs::status(folder).permissions(), fs::perms::owner_all);
  EXPECT_EQ(fs::status(entry).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  fs::permissions(entry, fs::perms::group_write, fs::perm_options::add);
  EXPECT_TRUE(cache.load("key").empty());
  if (chown(stored_entry().c_str(), kNobody, kNobody) == 0) {
    EXPECT_TRUE(cache.load("key").empty());
  }
}

TEST_F(CacheFiles, AReadOnlyFolderStillServes) {
  const fs::path entry = stored_entry();
  fs::permissions(folder, fs::perms::owner_write, fs::perm_options::remove);
  EXPECT_TRUE(succeeds(start_child([&] {
    // Nothing is read-only to root.
    for (const fs::path& path : {root, folder, entry}) {
      if (geteuid() == 0 && chown(path.c_str(), kNobody, kNobody) != 0) return false;
    }
    if (geteuid() == 0 && setuid(kNobody) != 0) return false;
    cache.store("other", binary);
    return cache.load("other").empty() && cache.load("key") == binary;
  })));
  fs::permissions(folder, fs::perms::owner_all);
}

TEST_F(CacheFiles, ALimitOnTheSizeOfFilesOnlyStopsTheStoring) {
  EXPECT_TRUE(succeeds(start_child([&] {
    const rlimit none{0, 0};
    if (setrlimit(RLIMIT_FSIZE, &none) != 0) return false;
    cache.store("key", binary);
    return cache.load("key").empty();
  })));
}

TEST_F(CacheFiles, ProcessesThatWriteAtOnceEachReadAWholeEntry) {
  stored_entry();
  std::vector<pid_t> children;
  for (unsigned char writer = 1; writer <= 4; ++writer) {
    children.push_back(start_child([&] {
      for (int round = 0; round < 100; ++round) {
        cache.store("key", Binary(size_t{writer} * 20000, writer));
        const Binary read = cache.load("key");
        if (read.empty() || read != Binary(size_t{read[0]} * 20000, read[0])) return false;
      }
      return true;
    }));
  }
  for (const pid_t child : children) EXPECT_TRUE(succeeds(child));
  EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), 1);
}

TEST_F(CacheFiles, TheOldestGoBeyond256MiB) {
  const fs::path entry = stored_entry();
  const char* names[] = {"sortcl-newer", "sortcl-new", "sortcl-old", "the user's"};
  for (int age = 0; age < 4; ++age) {
    std::ofstream(folder / names[age]).close();
    fs::resize_file(folder / names[age], 100 << 20);
    fs::last_write_time(folder / names[age],
                        fs::last_write_time(entry) - std::chrono::hours(age + 1));
  }
  cache.store("key", binary);
  for (int age = 0; age < 4; ++age)
    EXPECT_EQ(fs::exists(folder / names[age]), age != 2) << names[age];
  EXPECT_EQ(cache.load("key"), binary);
}

}  // namespace
}  // namespace test
