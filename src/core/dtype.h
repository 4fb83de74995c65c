// The table of element types.
#pragma once

#include <sortcl/sortcl.h>

#include <cstdint>

namespace scl {

enum class Kind { kUnsigned, kSigned, kFloat, kComplex };

struct DType {
  scl_dtype id;
  const char* name;
  int bytes;
  Kind kind;
  uint64_t infinity;  // the bits of +inf in a float type
};

// Null for a value that names no type.
const DType* find_dtype(scl_dtype id);

inline const DType& dtype(scl_dtype id) { return *find_dtype(id); }

// The type of a complex type's parts, or else the type itself.
inline const DType& real_type_of(const DType& type) {
  return type.kind != Kind::kComplex ? type : dtype(type.id == SCL_C32 ? SCL_F32 : SCL_F64);
}

inline bool is_integer(const DType& type) {
  return type.kind == Kind::kSigned || type.kind == Kind::kUnsigned;
}

}  // namespace scl
