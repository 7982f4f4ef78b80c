#include "lift_vector/cases.h"

#include <algorithm>

namespace drywave::test {
namespace {

using In = const Inputs&;

Integer low24(Integer value, std::string_view type) { return Type::named(type).wrap(value); }
Integer byteOf(Integer value, int index) { return value >> 8 * index & 0xff; }
Integer distance(Integer a, Integer b) { return a > b ? a - b : b - a; }

Expected withCarry(Integer exact) { return {exact, exact < 0 || exact > UINT32_MAX}; }

Integer byteDistances(Integer a, Integer reference, bool masked) {
  Integer sum = 0;
  for (int i = 0; i < 4; ++i)
    if (!masked || byteOf(reference, i) != 0)
      sum += distance(byteOf(a, i), byteOf(reference, i));
  return sum;
}

Integer quadDistances(In in, std::string_view totalType, bool masked) {
  const Type total = Type::named(totalType);
  Integer result = 0;
  for (int i = 0; i < 4; ++i)
    result |= total.truncate(byteDistances(in.a >> 8 * i, in.b, masked) + total.truncate(in.c >> total.width * i))
              << total.width * i;
  return result;
}

Integer averageBytes(In in) {
  Integer result = 0;
  for (int i = 0; i < 4; ++i)
    result |= (byteOf(in.a, i) + byteOf(in.b, i) + byteOf(in.c, i) % 2) / 2 << 8 * i;
  return result;
}

void addSums(Cases& cases) {
  auto sum = [](In in) { return in.a + in.b; };
  auto difference = [](In in) { return in.a - in.b; };
  addForEach(cases, "u16 i16 u32 i32", {"v_add_* v_add_nc_*", "* * *", sum, Saturates});
  addForEach(cases, "u16 i16 u32 i32", {"v_sub_* v_sub_nc_*", "* * *", difference, Saturates});
  addForEach(cases, "u16 i16", {"v_pk_add_*", "* * *", sum, Saturates});
  addForEach(cases, "u16 i16", {"v_pk_sub_*", "* * *", difference, Saturates});
  cases.insert(
      cases.end(),
      {{"v_add_nc_u64", "u64 u64 u64", sum, Saturates},
       {"v_sub_nc_u64", "u64 u64 u64", difference, Saturates},
       {"v_subrev_u16", "u16 u16 u16", [](In in) { return in.b - in.a; }, Saturates},
       {"v_subrev_u32 v_subrev_nc_u32", "u32 u32 u32", [](In in) { return in.b - in.a; }, Saturates},
       {"v_add3_u32", "u32 u32 u32 u32", [](In in) { return in.a + in.b + in.c; }},
       {"v_xad_u32", "u32 u32 u32 u32", [](In in) { return (in.a ^ in.b) + in.c; }},
       {"v_add_lshl_u32", "u32 u32 u32 u32", [](In in) { return (in.a + in.b) << in.c % 32; }},
       {"v_lshl_add_u32", "u32 u32 u32 u32", [](In in) { return (in.a << in.b % 32) + in.c; }},
       {"v_lshl_add_u64", "u64 u64 u32 u64", [](In in) { return (in.b % 8 <= 4 ? in.a << in.b % 8 : in.a) + in.c; }},
       {"v_add_co_u32", "u32+mask u32 u32", [](In in) { return withCarry(in.a + in.b); }, Saturates},
       {"v_sub_co_u32", "u32+mask u32 u32", [](In in) { return withCarry(in.a - in.b); }, Saturates},
       {"v_subrev_co_u32", "u32+mask u32 u32", [](In in) { return withCarry(in.b - in.a); }, Saturates},
       {"v_addc_co_u32 v_add_co_ci_u32", "u32+mask u32 u32 mask",
        [](In in) { return withCarry(in.a + in.b + in.flag); }, Saturates},
       {"v_subb_co_u32 v_sub_co_ci_u32", "u32+mask u32 u32 mask",
        [](In in) { return withCarry(in.a - in.b - in.flag); }, Saturates},
       {"v_subbrev_co_u32 v_subrev_co_ci_u32", "u32+mask u32 u32 mask",
        [](In in) { return withCarry(in.b - in.a - in.flag); }, Saturates}});
}

void addProducts(Cases& cases) {
  auto product = [](In in) { return Integer(static_cast<unsigned __int128>(in.a) * in.b); };
  auto multiplyAdd = [](In in) { return in.a * in.b + in.c; };
  auto withBit64 = [](In in) { return Expected(in.a * in.b + in.c, ((in.a * in.b + in.c) >> 64 & 1) != 0); };
  cases.insert(cases.end(), {{"v_mul_lo_u16 v_pk_mul_lo_u16", "u16 u16 u16", product},
                             {"v_mul_lo_u32", "u32 u32 u32", product},
                             {"v_mul_u64", "u64 u64 u64", product},
                             {"v_mad_u32", "u32 u32 u32 u32", multiplyAdd}});
  for (const char* sign : {"u", "i"}) {
    auto product24 = [type = std::string(sign) + "24"](In in) { return low24(in.a, type) * low24(in.b, type); };
    for (const Case& pattern :
         Cases{{"v_mad_*16 v_mad_legacy_*16 v_pk_mad_*16", "*16 *16 *16 *16", multiplyAdd, Saturates},
               {"v_mad_*32_*16", "*32 *16 *16 *32", multiplyAdd, Saturates},
               {"v_mad_*64_*32 v_mad_co_*64_*32", "*64+mask *32 *32 *64", withBit64, Saturates},
               {"v_mad_nc_*64_*32", "*64 *32 *32 *64", multiplyAdd, Saturates},
               {"v_mul_hi_*32", "*32 *32 *32", [](In in) { return in.a * in.b >> 32; }},
               {"v_mul_*32_*24", "*32 *32 *32", product24, Saturates},
               {"v_mul_hi_*32_*24", "*32 *32 *32", [=](In in) { return product24(in) >> 32; }},
               {"v_mad_*32_*24", "*32 *32 *32 *32", [=](In in) { return product24(in) + in.c; }, Saturates}})
      addForEach(cases, sign, pattern);
  }
}

void addOrder(Cases& cases) {
  auto lesser = [](In in) { return std::min(in.a, in.b); };
  auto greater = [](In in) { return std::max(in.a, in.b); };
  auto least = [](In in) { return std::min({in.a, in.b, in.c}); };
  auto greatest = [](In in) { return std::max({in.a, in.b, in.c}); };
  addForEach(cases, "u16 i16 u32 i32 u64 i64", {"v_min_*", "* * *", lesser});
  addForEach(cases, "u16 i16 u32 i32 u64 i64", {"v_max_*", "* * *", greater});
  addForEach(cases, "u16 i16 u32 i32", {"v_min3_*", "* * * *", least});
  addForEach(cases, "u16 i16 u32 i32", {"v_max3_*", "* * * *", greatest});
  addForEach(cases, "u16 i16 u32 i32",
             {"v_med3_*", "* * * *", [=](In in) { return in.a + in.b + in.c - least(in) - greatest(in); }});
  addForEach(cases, "u32 i32", {"v_minmax_*", "* * * *", [=](In in) { return std::max(lesser(in), in.c); }});
  addForEach(cases, "u32 i32", {"v_maxmin_*", "* * * *", [=](In in) { return std::min(greater(in), in.c); }});
  addForEach(cases, "u16 i16", {"v_pk_min_*", "* * *", lesser});
  addForEach(cases, "u16 i16", {"v_pk_max_*", "* * *", greater});

  for (std::string type : {"u16", "i16", "u32", "i32"})
    for (bool cutsNegatives : {false, true}) {
      const std::string stem = type.ends_with("16") ? "v_pk_add_" : "v_add_", clamp = cutsNegatives ? "clamp" : "";
      auto sum = [type = Type::named(type)](In in) { return type.saturate(in.a + in.b); };
      auto cut = [=](Integer value) { return cutsNegatives && value < 0 ? 0 : value; };
      if (type.ends_with("16")) {
        addForEach(cases, type, {"v_pk_min3_*", "* * * *", [=](In in) { return cut(least(in)); }, 0, clamp});
        addForEach(cases, type, {"v_pk_max3_*", "* * * *", [=](In in) { return cut(greatest(in)); }, 0, clamp});
      }
      addForEach(cases, type,
                 {stem + "min_*", "* * * *", [=](In in) { return cut(std::min(sum(in), in.c)); }, 0, clamp});
      addForEach(cases, type,
                 {stem + "max_*", "* * * *", [=](In in) { return cut(std::max(sum(in), in.c)); }, 0, clamp});
    }
}

} // namespace

Cases integerCases() {
  Cases cases = {
      {"v_sad_u8", "u32 u32 u32 u32", [](In in) { return byteDistances(in.a, in.b, false) + in.c; }, Saturates},
      {"v_msad_u8", "u32 u32 u32 u32", [](In in) { return byteDistances(in.a, in.b, true) + in.c; }, Saturates},
      {"v_sad_hi_u8", "u32 u32 u32 u32", [](In in) { return byteDistances(in.a, in.b, false) * 65536 + in.c; },
       Saturates},
      {"v_sad_u16", "u32 u32 u32 u32",
       [](In in) { return distance(in.a % 65536, in.b % 65536) + distance(in.a / 65536, in.b / 65536) + in.c; },
       Saturates},
      {"v_sad_u32", "u32 u32 u32 u32", [](In in) { return distance(in.a, in.b) + in.c; }, Saturates},
      {"v_qsad_pk_u16_u8", "u64 u64 u32 u64", [](In in) { return quadDistances(in, "u16", false); }},
      {"v_mqsad_pk_u16_u8", "u64 u64 u32 u64", [](In in) { return quadDistances(in, "u16", true); }},
      {"v_mqsad_u32_u8", "u128 u64 u32 u128", [](In in) { return quadDistances(in, "u32", true); }},
      {"v_lerp_u8", "u32 u32 u32 u32", averageBytes},
  };
  addSums(cases);
  addProducts(cases);
  addOrder(cases);
  return cases;
}

} // namespace drywave::test
