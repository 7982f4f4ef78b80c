// cvt. Its functions are in share/ptx/conversions.h.
#include "ptx/table.h"

namespace drywave::ptx {
namespace {

void addPlain(Table& table) {
  table.add("cvt u8|s8|INT u8|s8|INT", "T+ = S+", "$T($a)");
  table.add("cvt sat u8|s8|INT u8|s8|INT", "T+ = S+", "saturate<$T>($a)");

  // The result is clamped with or without .sat, and no integer becomes a denormal.
  table.add("cvt rni|rzi|rmi|rpi ftz? sat? u8|s8|INT f32", "T+ = S+", "floatToInteger<$T, $M>($a)");
  table.add("cvt rni|rzi|rmi|rpi sat? u8|s8|INT f16|f64", "T+ = S+", "floatToInteger<$T, $M>($a)");
  table.add("cvt ROUND ftz? sat? f32 u8|s8|INT", "T+ = S+", "integerToFloat<$T, $M>($a)");
  table.add("cvt ROUND sat? f16|f64 u8|s8|INT", "T+ = S+", "integerToFloat<$T, $M>($a)");

  table.add("cvt rni|rzi|rmi|rpi ftz? sat? f32 f32", "T+ = S+", "roundToWhole<$M>($a)");
  table.add("cvt rni|rzi|rmi|rpi sat? f16 f16", "T+ = S+", "roundToWhole<$M>($a)");
  table.add("cvt rni|rzi|rmi|rpi sat? f64 f64", "T+ = S+", "roundToWhole<$M>($a)");
}

void addBetweenFloats(Table& table) {
  table.add("cvt f16|f32|f64 f16", "T+ = S+", "$T($a)");
  table.add("cvt f32|f64 f32", "T+ = S+", "$T($a)");
  table.add("cvt f64 f64", "T+ = S+", "$a");
  for (const std::string_view modifiers :
       {"sat? f16|f64 f16", "ftz? sat? f32 f16", "ftz? sat? f32|f64 f32", "sat? f64 f64", "ROUND ftz? sat? f16 f32",
        "rn|rz relu? satfinite? f16 f32", "ROUND sat? f16 f64", "ROUND ftz? sat? f32 f64"})
    table.add(fmt::format("cvt {}", modifiers), "T+ = S+", "floatToFloat<$T, $M>($a)");
}

void addSmallFloats(Table& table) {
  table.add("cvt rn|rz relu? satfinite? f16x2 f32", "T = S S", "toF16x2<$M>($a, $b)");
  table.add("cvt rn|rz relu? satfinite? bf16 f32", "T = S", "toBf16<$M>($a)");
  table.add("cvt rn|rz relu? satfinite? bf16x2 f32", "T = S S", "toBf16x2<$M>($a, $b)");
  table.add("cvt ROUND ftz? bf16 f32", "T = S", "toBf16<$M>($a)");
  table.add("cvt ROUND? f32 bf16", "T = S", "fromBf16($a)");
  table.add("cvt rna satfinite? tf32 f32", "T = S", "toTf32<$M>($a)");

  table.add("cvt rn satfinite relu? e4m3x2 f32", "T = S S", "toFp8x2<4, $M>($a, $b)");
  table.add("cvt rn satfinite relu? e5m2x2 f32", "T = S S", "toFp8x2<5, $M>($a, $b)");
  table.add("cvt rn satfinite relu? e4m3x2 f16x2", "T = S", "toFp8x2<4, $M>($a[1], $a[0])");
  table.add("cvt rn satfinite relu? e5m2x2 f16x2", "T = S", "toFp8x2<5, $M>($a[1], $a[0])");
  table.add("cvt rn relu? f16x2 e4m3x2", "T = S", "fromFp8x2<4, $M>($a)");
  table.add("cvt rn relu? f16x2 e5m2x2", "T = S", "fromFp8x2<5, $M>($a)");
}

void addPacking(Table& table) {
  table.add("cvt pack sat u16 s32", "u32 = s32 s32", "packSaturated<U32, 16>($a, $b, 0)");
  table.add("cvt pack sat s16 s32", "u32 = s32 s32", "packSaturated<S32, 16>($a, $b, 0)");
  for (const char sign : {'u', 's'})
    for (const int width : {2, 4, 8})
      table.add(fmt::format("cvt pack sat {}{} s32 b32", sign, width), "u32 = s32 s32 b32",
                fmt::format("packSaturated<{}, {}>($a, $b, $c)", sign == 'u' ? "U32" : "S32", width));
}

} // namespace

void addConversions(Table& table) {
  addPlain(table);
  addBetweenFloats(table);
  addSmallFloats(table);
  addPacking(table);
}

} // namespace drywave::ptx
