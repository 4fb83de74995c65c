// An entry is a file of: a checksum of the binary, the whole key, the binary. So a clash of file
// names, a damaged file and a stale one are all found before a driver sees the binary.
#include "runtime/disk_cache.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <functional>
#include <iomanip>
#include <memory>
#include <string_view>

#include "core/error.h"
#include "runtime/environment.h"

namespace scl {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kPrefix = "sortcl-";
constexpr size_t kDigestLength = 16;
constexpr uintmax_t kMostBytes = 256 << 20;

std::string digest(std::string_view bytes) {
  return concat(std::hex, std::setfill('0'), std::setw(kDigestLength),
                std::hash<std::string_view>()(bytes));
}

fs::path choose_folder() {
  if (const auto chosen = environment("SORTCL_CACHE_DIR")) return *chosen;
  const fs::path xdg = environment("XDG_CACHE_HOME").value_or("");
  if (xdg.is_absolute()) return xdg / "sort-cl";
  const fs::path home = environment("HOME").value_or("");
  return home.is_absolute() ? home / ".cache" / "sort-cl" : fs::path();
}

// A binary is code, so only the user's own file, which nobody else can change, is read. The open
// file is what is checked, as another user might swap the name in a shared folder.
std::string read_own_file(const fs::path& path) {
  const int file = open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  if (file < 0) return {};
  const std::unique_ptr<const int, void (*)(const int*)> closer(
      &file, [](const int* opened) { close(*opened); });
  struct stat status {};
  if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode) || status.st_uid != geteuid() ||
      (status.st_mode & (S_IWGRP | S_IWOTH)) != 0 || uintmax_t(status.st_size) > kMostBytes) {
    return {};
  }
  std::string bytes(size_t(status.st_size), '\0');
  return read(file, bytes.data(), bytes.size()) == status.st_size ? bytes : std::string();
}

// Writing more than this would end the process with SIGXFSZ.
rlim_t largest_file() {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 ? limit.rlim_cur : 0;
}

}  // namespace

DiskCache::DiskCache() : folder_(choose_folder()) {}

fs::path DiskCache::path_for(const std::string& key) const {
  return folder_ / concat(kPrefix, digest(key));
}

DiskCache::Binary DiskCache::load(const std::string& key) const {
  if (!enabled()) return {};
  const std::string entry = read_own_file(path_for(key));
  if (entry.size() < kDigestLength + key.size()) return {};
  const std::string_view binary = std::string_view(entry).substr(kDigestLength + key.size());
  if (entry.compare(0, kDigestLength + key.size(), digest(binary) + key) != 0) return {};
  return {binary.begin(), binary.end()};
}

void DiskCache::store(const std::string& key, const Binary& binary) const {
  if (!enabled() || binary.empty()) return;
  const std::string body(binary.begin(), binary.end());
  const std::string entry = digest(body) + key + body;
  if (entry.size() > largest_file()) return;
  std::error_code ignored;
  if (fs::create_directories(folder_, ignored)) {
    fs::permissions(folder_, fs::perms::owner_all, ignored);
  }

  // Written under another name and renamed, so that other processes see all of it or none.
  const fs::path path = path_for(key);
  std::string draft = path.string() + ".XXXXXX";
  const int file = mkostemp(draft.data(), O_CLOEXEC);
  if (file < 0) return;
  const bool written = write(file, entry.data(), entry.size()) == ssize_t(entry.size());
  if (close(file) != 0 || !written || std::rename(draft.c_str(), path.c_str()) != 0) {
    fs::remove(draft, ignored);
  }
  evict_oldest();
}

void DiskCache::evict_oldest() const {
  struct File {
    fs::file_time_type written;
    uintmax_t bytes;
    fs::path path;
  };
  std::vector<File> files;
  std::error_code error;
  for (fs::directory_iterator it(folder_, error), end; !error && it != end; it.increment(error)) {
    if (it->path().filename().string().rfind(kPrefix, 0) != 0) continue;
    std::error_code gone;
    const uintmax_t bytes = it->file_size(gone);
    if (!gone) files.push_back({it->last_write_time(gone), bytes, it->path()});
  }
  std::sort(files.begin(), files.end(),
            [](const File& a, const File& b) { return a.written > b.written; });
  uintmax_t kept = 0;
  for (const File& file : files) {
    kept += file.bytes;
    if (kept > kMostBytes) fs::remove(file.path, error);
  }
}

}  // namespace scl
