#include "backend/cuda/module.h"

#include <mutex>

namespace scl::cuda {
namespace {

constexpr std::string_view kEntry = ".entry ";

// With a dependent launch, the GPU prepares a kernel while the one before still runs. Each kernel
// then begins by waiting for that one's end.
void make_dependent(std::string& ptx) {
  for (size_t at = 0; (at = ptx.find(kEntry, at)) != std::string::npos;) {
    at = ptx.find('{', at) + 1;
    ptx.insert(at, "\ngriddepcontrol.wait;");
  }
}

// Graphs can hold such launches from CUDA 12.3. The assembler may move a read of constant data
// above the wait.
bool can_be_dependent(const Device& device, const std::string& ptx) {
  return std::stoi(device.driver) >= 12030 && ptx.find("ld.global.nc") == std::string::npos;
}

// It is never destroyed, as CUDA may end before it would be.
struct KeptCode {
  std::mutex mutex;
  std::multimap<LoadedCode::Identity, std::shared_ptr<LoadedCode>> by_identity;
};
KeptCode* const kept_code = new KeptCode;

}  // namespace

// Resetting a GPU unloads its code, and gives its context a new id.
std::shared_ptr<LoadedCode> LoadedCode::of(CUcontext context, std::string ptx, int64_t registers) {
  Identity identity{0, registers, std::move(ptx)};
  driver().context_id(context, &std::get<uint64_t>(identity));
  {
    const std::lock_guard lock(kept_code->mutex);
    const auto kept = kept_code->by_identity.find(identity);
    if (kept != kept_code->by_identity.end()) return kept->second;
  }
  return std::make_shared<LoadedCode>(context, std::move(identity));
}

LoadedCode::LoadedCode(CUcontext context, Identity identity)
    : context_(context), identity_(std::move(identity)) {
  constexpr int kMostRegisters = 0;
  const auto limit = uintptr_t(std::get<int64_t>(identity_));
  driver().load_module(&module, std::get<std::string>(identity_).c_str(), limit > 0 ? 1 : 0,
                       &kMostRegisters, &limit);
}

LoadedCode::~LoadedCode() {
  const ContextScope scope(context_);
  driver().unload_module.unchecked(module);
}

void LoadedCode::keep_for_good() {
  const std::lock_guard lock(kept_code->mutex);
  if (is_kept_) return;
  kept_code->by_identity.emplace(identity_, shared_from_this());
  is_kept_ = true;
}

// OpenCL passes a launch's shape in environment registers: the first group in 0 to 2, the global
// offset in 3 to 5, and the number of groups along the first dimension in 6.
Module::Binary adapt_ptx(std::string ptx) {
  constexpr std::string_view kRegister = "%envreg";
  for (size_t at = 0; (at = ptx.find(kRegister, at)) != std::string::npos;) {
    size_t digits = 0;
    const int number = std::stoi(ptx.substr(at + kRegister.size(), 2), &digits);
    if (number > 6) {
      fail(SCL_ERR_NOT_SUPPORTED, "this driver's OpenCL compiler reads %envreg", number,
           ", which a CUDA launch does not set");
    }
    ptx.replace(at, kRegister.size() + digits, number == 6 ? "%nctaid.x" : "0");
  }
  return {ptx.c_str(), ptx.c_str() + ptx.size() + 1};
}

CudaModule::CudaModule(CUcontext context, const Device& device, Binary ptx,
                       const KernelSource& source)
    : ptx_(std::move(ptx)), largest_group_(device.largest_group) {
  const ContextScope scope(context);

  std::string text(ptx_.begin(), ptx_.end());
  const bool is_dependent = source.is_dependent && can_be_dependent(device, text);
  if (is_dependent) make_dependent(text);
  const std::shared_ptr<LoadedCode> code = LoadedCode::of(context, text, source.registers);

  // CUDA may load a kernel only when it is asked for, which must not be halfway through a call.
  for (size_t at = 0; (at = text.find(kEntry, at)) != std::string_view::npos;) {
    at += kEntry.size();
    const std::string name(text.substr(at, text.find('(', at) - at));
    kernels_[name].code = code;
    kernels_[name].is_dependent = is_dependent;
    driver().function(&kernels_[name].function, code->module, name.c_str());
  }
}

const Kernel& CudaModule::kernel(std::string_view name) const {
  const auto found = kernels_.find(name);
  if (found == kernels_.end()) fail(SCL_ERR_INTERNAL, "there is no kernel ", name);
  return found->second;
}

}  // namespace scl::cuda
