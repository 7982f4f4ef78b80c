// Conversions between floats and integers, and packing. A float that becomes an integer saturates, and a NaN is zero.
#include "lift/vector/families.h"

namespace drywave::lift {
namespace {

U16 saturateU16(U32 x) { return min(x, UINT16_MAX); }
U16 saturateI16(I32 x) { return as<U32>(clamp(x, INT16_MIN, INT16_MAX)); }

/// The integer nearest to `x * steps`, in the low half. Adding 1.5 * 2^23 leaves it there with a single rounding.
U16 nearestStep(F32 x, double steps) {
  ir::ModeScope mode(*x.builder);
  mode.round(ir::Rounding::NearestEven);
  return fma(x, steps, 0x1.8p23).bits() & 0xffff;
}

U16 toUnorm(F32 x) { return nearestStep(clamp(x, 0, 1), UINT16_MAX); }
U16 toSnorm(F32 x) { return nearestStep(select(isNan(x), 0, clamp(x, -1, 1)), INT16_MAX); }

U32 insertAsByte(F32 x, U32 position, U32 bytes) {
  U32 offset = position * 8;
  return (bytes & ~(0xff << offset)) | (min(toU32(roundEven(x)), 0xff) << offset);
}

/// The `count` fields of `x`, each saturated to half its width, side by side.
template <typename T>
U16 narrowFields(T x, unsigned count, int least, int most) {
  unsigned width = 32 / count;
  T result = ir::constant<T>(*x.builder, 0);
  for (unsigned i = 0; i < count; ++i)
    result = result | (clamp(field(x, i * width, width), least, most) & ((1 << width / 2) - 1)) << i * width / 2;
  return as<U32>(result);
}

template <int Least, int Most>
U16 shiftToBytes(I32 a, I32 b, U32 count) {
  auto toByte = [&](I32 x) { return as<U32>(clamp(x >> count, Least, Most)) & 0xff; };
  return toByte(a) | toByte(b) << 8;
}

template <ir::Rounding Rounding>
void convertToHalves(Lifter& lifter) {
  VectorAlu alu(lifter);
  alu.mode().round(Rounding);
  auto half = [&](unsigned i) { return withOverflowMode(lifter, [&] { return convert<F16>(alu.source<F32>(i)); }); };
  alu.writePair(half(0), half(1));
}

template <unsigned Byte>
F32 fromByte(U32 a) {
  return convert<F32>(as<I32>(field(a, Byte * 8, 8)));
}

void addBetweenFloats(VectorTable& table) {
  table.vector("v_cvt_f16_f32", [](F32 a) { return convert<F16>(a); });
  table.vector("v_cvt_f32_f16", [](F16 a) { return convert<F32>(a); });
  table.vector("v_cvt_f32_f64", [](F64 a) { return convert<F32>(a); });
  table.vector("v_cvt_f64_f32", [](F32 a) { return convert<F64>(a); });
  table.vector("v_cvt_f32_bf16", [](Bf16 a) -> F32 { return a; });
  table.add("v_cvt_pkrtz_f16_f32 v_cvt_pk_rtz_f16_f32", convertToHalves<ir::Rounding::Zero>);
  table.add("v_cvt_pk_f16_f32", convertToHalves<ir::Rounding::NearestEven>);
  table.add("v_cvt_pk_bf16_f32", [](Lifter& lifter) {
    VectorAlu alu(lifter);
    alu.useNearestWithDenormals();
    alu.writePair<Bf16>(alu.source<F32>(0), alu.source<F32>(1));
  });
  table.vector("v_pack_b32_f16",
               [](F16 a, F16 b) { return packHalves(flushedByMode(a).bits(), flushedByMode(b).bits()); });
}

void addFromIntegers(VectorTable& table) {
  table.vector("v_cvt_f16_u16", [](U16 a) { return convert<F16>(convert<F32>(as<I32>(a))); });
  table.vector("v_cvt_f16_i16", [](I16 a) { return convert<F16>(convert<F32>(a)); });
  table.vector("v_cvt_f32_u32", [](U32 a) { return convert<F32>(a); });
  table.vector("v_cvt_f32_i32", [](I32 a) { return convert<F32>(a); });
  table.vector("v_cvt_f64_u32", [](U32 a) { return convert<F64>(a); });
  table.vector("v_cvt_f64_i32", [](I32 a) { return convert<F64>(a); });
  table.vector("v_cvt_f32_ubyte0", fromByte<0>);
  table.vector("v_cvt_f32_ubyte1", fromByte<1>);
  table.vector("v_cvt_f32_ubyte2", fromByte<2>);
  table.vector("v_cvt_f32_ubyte3", fromByte<3>);
  table.vector("v_cvt_off_f32_i4", [](I32 a) { return convert<F32>(field(a, 0, 4)) * 0.0625; });
}

void addToIntegers(VectorTable& table) {
  table.vector("v_cvt_u16_f16", [](F16 a) { return saturateU16(toU32(convert<F32>(a))); });
  table.vector("v_cvt_i16_f16", [](F16 a) -> I16 { return as<I32>(saturateI16(toI32(convert<F32>(a)))); });
  table.vector("v_cvt_u32_f32", [](F32 a) { return toU32(a); });
  table.vector("v_cvt_i32_f32", [](F32 a) { return toI32(a); });
  table.vector("v_cvt_u32_f64", [](F64 a) { return toU32(a); });
  table.vector("v_cvt_i32_f64", [](F64 a) { return toI32(a); });
  table.vector("v_cvt_flr_i32_f32 v_cvt_floor_i32_f32", [](F32 a) { return toI32(floor(a)); });
  table.vector("v_cvt_rpi_i32_f32 v_cvt_nearest_i32_f32", [](F32 a) { return toI32(floor(a + 0.5)); });
  table.vector("v_cvt_pk_u16_f32",
               [](F32 a, F32 b) { return packHalves(saturateU16(toU32(a)), saturateU16(toU32(b))); });
  table.vector("v_cvt_pk_i16_f32",
               [](F32 a, F32 b) { return packHalves(saturateI16(toI32(a)), saturateI16(toI32(b))); });
  table.vector("v_cvt_pk_u8_f32 v_cvt_pkaccum_u8_f32", insertAsByte, Fidelity::Approximate);
}

template <U16 (*Normalise)(F32)>
void addNormalised(VectorTable& table, std::string_view type) {
  table.vector(spell("v_cvt_norm_*_f16", type), [](F16 a) { return Normalise(convert<F32>(a)); });
  table.vector(spell("v_cvt_pknorm_*_f16 v_cvt_pk_norm_*_f16", type),
               [](F16 a, F16 b) { return packHalves(Normalise(convert<F32>(a)), Normalise(convert<F32>(b))); });
  table.vector(spell("v_cvt_pknorm_*_f32 v_cvt_pk_norm_*_f32", type),
               [](F32 a, F32 b) { return packHalves(Normalise(a), Normalise(b)); });
}

void addBetweenIntegers(VectorTable& table) {
  table.vector("v_cvt_u32_u16", [](U16 a) -> U32 { return a; });
  table.vector("v_cvt_i32_i16", [](I16 a) -> I32 { return a; });
  table.vector("v_cvt_pk_u16_u32", [](U32 a, U32 b) { return packHalves(saturateU16(a), saturateU16(b)); });
  table.vector("v_cvt_pk_i16_i32", [](I32 a, I32 b) { return packHalves(saturateI16(a), saturateI16(b)); });
  table.vector("v_sat_pk_u8_i16", [](I32 a) { return narrowFields(a, 2, 0, 255); });
  table.vector("v_sat_pk4_u4_u8", [](U32 a) { return narrowFields(a, 4, 0, 15); });
  table.vector("v_sat_pk4_i4_i8", [](I32 a) { return narrowFields(a, 4, -8, 7); });
  table.vector("v_ashr_pk_u8_i32", shiftToBytes<0, 255>);
  table.vector("v_ashr_pk_i8_i32", shiftToBytes<-128, 127>);
}

} // namespace

void addConversions(VectorTable& table) {
  addBetweenFloats(table);
  addFromIntegers(table);
  addToIntegers(table);
  addNormalised<toUnorm>(table, "u16");
  addNormalised<toSnorm>(table, "i16");
  addBetweenIntegers(table);
}

} // namespace drywave::lift
