// What is sorted, and the data for it.
#pragma once

#include <sortcl/sortcl.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace bench {

struct KeyType {
  const char* name;
  scl_dtype id;
  int bytes;
  bool is_signed;
  uint64_t infinity;  // its bits; 0 for integers
};

// Throws if there is none.
const KeyType& key_type(const std::string& name);

// Values are u32, and hold each key's position so that they can be verified as indices are.
enum class Payload { kNone, kIndices, kValues };

// Gigabytes that are not cleared first.
class Bytes {
 public:
  explicit Bytes(int64_t size = 0) : size_(size), data_(new std::byte[size_t(size)]) {}
  int64_t size() const { return size_; }
  template <class T = std::byte>
  T* data() const {
    return reinterpret_cast<T*>(data_.get());
  }

 private:
  int64_t size_;
  std::unique_ptr<std::byte[]> data_;
};

struct Workload {
  std::string name;
  const KeyType* type = nullptr;
  Bytes keys;
  int64_t length = 0;  // of a line
  Payload payload = Payload::kNone;

  int64_t count() const { return keys.size() / type->bytes; }
  bool is_batch() const { return length < count(); }
  Bytes positions() const;
};

// Calls `use` with an unsigned integer of this size.
template <class Use>
void with_bits(int bytes, const Use& use) {
  switch (bytes) {
    case 1: return use(uint8_t());
    case 2: return use(uint16_t());
    case 4: return use(uint32_t());
    default: return use(uint64_t());
  }
}

// Calls `use` with a number of this type, if it has 32 or 64 bits, which is what the peers take.
template <class Use>
void with_wide_number(const KeyType& type, const Use& use) {
  switch (type.id) {
    case SCL_F32: return use(float());
    case SCL_F64: return use(double());
    case SCL_S32: return use(int32_t());
    case SCL_U32: return use(uint32_t());
    case SCL_S64: return use(int64_t());
    case SCL_U64: return use(uint64_t());
    default: return;
  }
}

inline uint64_t mix(uint64_t x) {
  x = (x + 1) * 0x9E3779B97F4A7C15;
  x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9;
  x = (x ^ x >> 27) * 0x94D049BB133111EB;
  return x ^ x >> 31;
}

extern const std::vector<std::string> kDistributions;

// Normal and log-normal keys are floats, except at 8 bits, and all others are unsigned.
Workload generate(const std::string& distribution, int bits, int64_t count);

// The file holds keys of this type and nothing else, in the machine's byte order.
Workload read_raw_file(const std::string& path, const KeyType& type);

// The f32 keys of `weights` as floats of 16, 32 or 64 bits.
Workload convert_weights(const Workload& weights, int bits);

}  // namespace bench
