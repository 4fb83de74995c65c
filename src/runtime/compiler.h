// Specialises kernel files, compiles them on demand, and keeps the results in memory and on disk.
#pragma once

#include <array>
#include <charconv>
#include <future>
#include <list>
#include <map>
#include <string>
#include <unordered_map>

#include "backend/backend.h"
#include "runtime/disk_cache.h"
#include "runtime/log.h"
#include "runtime/tuning.h"

namespace scl {

// The macros that specialise a kernel file.
class Defines {
 public:
  template <class Value>
  Defines with(std::string_view name, const Value& value) const& {
    Defines copy;
    copy.text_.reserve(kUsualBytes);
    copy.text_ = text_;
    return std::move(copy).with(name, value);
  }

  template <class Value>
  Defines with(std::string_view name, const Value& value) && {
    if constexpr (std::is_integral_v<Value>) {
      std::array<char, 20> digits;
      const char* const end = std::to_chars(digits.begin(), digits.end(), int64_t(value)).ptr;
      add(name, {digits.data(), size_t(end - digits.data())});
    } else {
      add(name, value);
    }
    return std::move(*this);
  }

  const std::string& text() const { return text_; }

 private:
  static constexpr size_t kUsualBytes = 384;

  // Every call makes its macros before it launches anything, so this grows the text only once.
  void add(std::string_view name, std::string_view value) {
    constexpr std::string_view kDefine = "#define ";
    if (text_.capacity() < kUsualBytes) text_.reserve(kUsualBytes);
    const size_t line = text_.size();
    text_.append(kDefine.size() + name.size() + value.size() + 2, ' ');
    char* const start = text_.data() + line;
    kDefine.copy(start, kDefine.size());
    name.copy(start + kDefine.size(), name.size());
    value.copy(start + kDefine.size() + name.size() + 1, value.size());
    text_.back() = '\n';
  }

  std::string text_;
};

// All kernels of one file. They share one work-group size, THREADS.
struct Program {
  std::unique_ptr<Module> module;  // null until Compiler::finish()
  int64_t threads = 0;
  const char* file = nullptr;

  // Whether each kernel that has had its known-answer test passed, and where that is on disk.
  mutable std::map<std::string, bool, std::less<>> verdicts{};
  std::string verdicts_key{};
};

// Is told what a primitive is about to do, and may throw to stop it.
class Watcher {
 public:
  virtual ~Watcher() = default;

  virtual void before_build() = 0;
  virtual void before_launch(const Program& program, const char* kernel) = 0;
};

class Compiler {
 public:
  Compiler(Backend* backend, const Device& device, const Tuning& tuning, Log& log)
      : backend_(backend), device_(device), tuning_(tuning), log_(log) {}

  // THREADS is the largest power of two, up to `threads`, that all of the file's kernels can run.
  // On NVIDIA, a limit on `registers` lets more groups run at once; 0 leaves it to the compiler.
  // The watcher may be null.
  Program& program(const char* file, const Defines& defines, int64_t threads, int64_t registers,
                   Watcher* watcher);

  // Keeps a program's verdicts with it in the disk cache.
  void store_verdicts(const Program& program) const;

  // On NVIDIA, program() only starts a build, so that those of one call run side by side. This
  // waits for them. A program that fails is forgotten, and the first failure is thrown.
  void finish() {
    if (!pending_.empty()) finish_down_to(0);
  }

 private:
  struct Built {
    std::unique_ptr<Module> module;
    std::vector<std::string> notes;  // for the log, which belongs to the calling thread
  };
  struct Pending {
    std::string key;
    std::future<Built> built;
  };

  KernelSource source_of(const char* file, const Defines& defines, int64_t threads,
                         int64_t registers) const;
  std::string key_of(const KernelSource& source) const;
  Program program_for(const KernelSource& source, int64_t threads) const;
  Built load_or_compile(const KernelSource& source) const;
  std::unique_ptr<Module> accept(Built built);
  void finish_down_to(size_t count);

  Backend* backend_;  // null for the host, which compiles nothing
  const Device& device_;
  const Tuning& tuning_;
  Log& log_;
  DiskCache disk_;
  std::unordered_map<std::string, Program> programs_;
  std::list<Pending> pending_;
};

}  // namespace scl
