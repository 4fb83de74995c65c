#include "core/dtype.h"

namespace scl {
namespace {

constexpr DType kTypes[] = {
    {SCL_F32, "f32", 4, Kind::kFloat, 0x7F800000},
    {SCL_C32, "c32", 8, Kind::kComplex, 0},
    {SCL_F64, "f64", 8, Kind::kFloat, 0x7FF0000000000000},
    {SCL_C64, "c64", 16, Kind::kComplex, 0},
    {SCL_B8, "b8", 1, Kind::kUnsigned, 0},
    {SCL_S32, "s32", 4, Kind::kSigned, 0},
    {SCL_U32, "u32", 4, Kind::kUnsigned, 0},
    {SCL_U8, "u8", 1, Kind::kUnsigned, 0},
    {SCL_S64, "s64", 8, Kind::kSigned, 0},
    {SCL_U64, "u64", 8, Kind::kUnsigned, 0},
    {SCL_S16, "s16", 2, Kind::kSigned, 0},
    {SCL_U16, "u16", 2, Kind::kUnsigned, 0},
    {SCL_F16, "f16", 2, Kind::kFloat, 0x7C00},
    {SCL_S8, "s8", 1, Kind::kSigned, 0},
    {SCL_BF16, "bf16", 2, Kind::kFloat, 0x7F80},
};

}  // namespace

const DType* find_dtype(scl_dtype id) {
  for (const DType& type : kTypes) {
    if (type.id == id) return &type;
  }
  return nullptr;
}

}  // namespace scl
