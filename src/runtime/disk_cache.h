// Compiled programs on disk. Any fault here only costs a compilation, so nothing is reported.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace scl {

class DiskCache {
 public:
  using Binary = std::vector<unsigned char>;

  // Takes its folder from the environment.
  DiskCache();

  bool enabled() const { return !folder_.empty(); }

  // `key` is all that the binary depends on. Empty if there is no intact entry.
  Binary load(const std::string& key) const;
  void store(const std::string& key, const Binary& binary) const;

 private:
  std::filesystem::path path_for(const std::string& key) const;
  void evict_oldest() const;

  std::filesystem::path folder_;
};

}  // namespace scl
