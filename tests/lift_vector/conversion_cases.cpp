#include "lift_vector/cases.h"

#include <algorithm>

namespace drywave::test {
namespace {

using In = const Inputs&;

/// MPFR gives zero for a NaN, and saturates.
Integer toInteger(double x, Type type, mpfr_rnd_t direction) { return type.saturate(mpfr_get_si(Real(x), direction)); }
Integer truncated(In in) { return toInteger(in.x, in.round.type, MPFR_RNDZ); }

Integer normalised(In in) {
  const Type type = in.round.type;
  const double clamped = std::clamp(in.x, type.kind == Type::Kind::Signed ? -1.0 : 0.0, 1.0);
  return toInteger(clamped * double(type.saturate(1 << 20)), type, MPFR_RNDN);
}

Integer insertByte(In in) {
  const Integer shift = in.b % 4 * 8;
  return (in.c & ~(Integer{0xff} << shift)) | toInteger(in.x, Type::named("u8"), MPFR_RNDN) << shift;
}

Integer narrowFields(Integer fields, std::string_view fromName, std::string_view toName) {
  const Type from = Type::named(fromName), to = Type::named(toName);
  Integer result = 0;
  for (int i = 0; i < 32 / from.width; ++i)
    result |= to.truncate(to.saturate(from.wrap(fields >> i * from.width))) << i * to.width;
  return result;
}

Integer shiftToBytes(In in, std::string_view name) {
  const Type byte = Type::named(name);
  return byte.truncate(byte.saturate(in.a >> in.c % 32)) | byte.truncate(byte.saturate(in.b >> in.c % 32)) << 8;
}

} // namespace

Cases conversionCases() {
  auto fromFloat = [](In in) { return in.round(in.x); };
  auto fromInteger = [](In in) { return in.round(double(in.a)); };
  auto saturated = [](In in) { return in.round.type.saturate(in.a); };
  Cases cases = {
      {"v_cvt_f16_f32", "f16 f32", fromFloat, ByMpfr},
      {"v_cvt_f32_f16", "f32 f16", fromFloat, ByMpfr},
      {"v_cvt_f32_f64", "f32 f64", fromFloat, ByMpfr},
      {"v_cvt_f64_f32", "f64 f32", fromFloat, ByMpfr},
      {"v_cvt_f32_bf16", "f32 bf16", fromFloat, ByMpfr | KeepsDenormals},
      {"v_cvt_pk_f16_f32", "2xf16 f32", fromFloat, ByMpfr | RoundsToNearest},
      {"v_cvt_pk_bf16_f32", "2xbf16 f32", fromFloat, ByMpfr | KeepsDenormals},
      {"v_cvt_pkrtz_f16_f32 v_cvt_pk_rtz_f16_f32", "2xf16 f32",
       [](In in) { return Rounder{in.round.type, MPFR_RNDZ}(in.x); }, ByMpfr},
      {"v_pack_b32_f16", "2xf16 f16", [](In in) { return in.x; }},
      {"v_cvt_off_f32_i4", "f32 u32", [](In in) { return double(Type::named("i4").wrap(in.a)) / 16; }},
      {"v_cvt_flr_i32_f32 v_cvt_floor_i32_f32", "i32 f32",
       [](In in) { return toInteger(in.x, in.round.type, MPFR_RNDD); }, ByMpfr},
      {"v_cvt_rpi_i32_f32 v_cvt_nearest_i32_f32", "i32 f32",
       [](In in) {
         return toInteger(Rounder{Type::named("f32"), in.round.direction}(mpfr_add, in.x, 0.5), in.round.type,
                          MPFR_RNDD);
       }},
      {"v_cvt_pk_u8_f32 v_cvt_pkaccum_u8_f32", "u32 f32 u32 u32", insertByte},
      {"v_sat_pk_u8_i16", "u16 u32", [](In in) { return narrowFields(in.a, "i16", "u8"); }},
      {"v_sat_pk4_u4_u8", "u16 u32", [](In in) { return narrowFields(in.a, "u8", "u4"); }},
      {"v_sat_pk4_i4_i8", "u16 u32", [](In in) { return narrowFields(in.a, "i8", "i4"); }},
      {"v_ashr_pk_u8_i32", "u16 i32 i32 u32", [](In in) { return shiftToBytes(in, "u8"); }},
      {"v_ashr_pk_i8_i32", "u16 i32 i32 u32", [](In in) { return shiftToBytes(in, "i8"); }},
  };
  for (const Case& pattern : Cases{{"v_cvt_f16_*16", "f16 *16", fromInteger, ByMpfr},
                                   {"v_cvt_f32_*32", "f32 *32", fromInteger, ByMpfr},
                                   {"v_cvt_f64_*32", "f64 *32", fromInteger, ByMpfr},
                                   {"v_cvt_*16_f16", "*16 f16", truncated, ByMpfr},
                                   {"v_cvt_*32_f32", "*32 f32", truncated, ByMpfr},
                                   {"v_cvt_*32_f64", "*32 f64", truncated, ByMpfr},
                                   {"v_cvt_pk_*16_f32", "2x*16 f32", truncated, ByMpfr},
                                   {"v_cvt_norm_*16_f16", "*16 f16", normalised},
                                   {"v_cvt_pknorm_*16_f16 v_cvt_pk_norm_*16_f16", "2x*16 f16", normalised},
                                   {"v_cvt_pknorm_*16_f32 v_cvt_pk_norm_*16_f32", "2x*16 f32", normalised},
                                   {"v_cvt_*32_*16", "*32 *16", saturated},
                                   {"v_cvt_pk_*16_*32", "2x*16 *32", saturated}})
    addForEach(cases, "u i", pattern);
  for (int byte = 0; byte < 4; ++byte)
    cases.push_back(
        {"v_cvt_f32_ubyte" + std::to_string(byte), "f32 u32", [=](In in) { return double(in.a >> 8 * byte & 0xff); }});
  return cases;
}

} // namespace drywave::test
