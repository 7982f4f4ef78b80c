#include "lift_vector/cases.h"

#include <bit>

namespace drywave::test {
namespace {

using In = const Inputs&;

bool bitOf(Integer value, Integer index) { return (value >> index & 1) != 0; }
Integer ones(Integer count) { return (Integer{1} << count) - 1; }

/// A dword whose bit i is `bit(i)`.
Integer fromBits(const std::function<bool(int)>& bit) {
  Integer result = 0;
  for (int i = 0; i < 32; ++i)
    result |= Integer{bit(i)} << i;
  return result;
}

/// The first of 32 positions at which `found` holds, or -1.
int search(const std::function<bool(int)>& found) {
  for (int i = 0; i < 32; ++i)
    if (found(i))
      return i;
  return -1;
}

bool permutedBit(In in, int position) {
  const Integer bytes = in.a << 32 | in.b, selector = in.c >> position / 8 * 8 & 0xff;
  if (selector >= 12)
    return selector > 12;
  return bitOf(bytes, selector < 8 ? selector * 8 + position % 8 : (selector - 8) * 16 + 15);
}

Integer lookUp(Integer table, Integer indexes, int width) {
  Integer result = 0;
  for (int i = 0; i < 16; ++i)
    result |= (table >> (indexes >> 4 * i & 15) * width & ones(width)) << i * width;
  return result;
}

void addTruthTables(Cases& cases) {
  auto add = [&](const char* mnemonic, const char* types, int table) {
    auto reference = [table](In in) {
      return fromBits([&](int i) { return bitOf(table, 4 * bitOf(in.a, i) + 2 * bitOf(in.b, i) + bitOf(in.c, i)); });
    };
    cases.push_back({mnemonic, types, reference, 0, "bitop3:" + std::to_string(table)});
  };
  for (int table : {0x00, 0x01, 0x0f, 0x1a, 0x54, 0x6c, 0x80, 0x96, 0xc8, 0xca, 0xe8, 0xf3, 0xff})
    add("v_bitop3_b32", "u32 u32 u32 u32", table);
  add("v_bitop3_b16", "u16 u16 u16 u16", 0xca);
  add("v_dual_bitop2_b32", "u32 u32 u32", 0x16);
}

} // namespace

Cases bitCases() {
  Cases cases = {
      {"v_xnor_b32", "u32 u32 u32", [](In in) { return ~(in.a ^ in.b); }},
      {"v_or3_b32", "u32 u32 u32 u32", [](In in) { return in.a | in.b | in.c; }},
      {"v_xor3_b32", "u32 u32 u32 u32", [](In in) { return in.a ^ in.b ^ in.c; }},
      {"v_and_or_b32", "u32 u32 u32 u32", [](In in) { return (in.a & in.b) | in.c; }},
      {"v_lshl_or_b32", "u32 u32 u32 u32", [](In in) { return in.a << in.b % 32 | in.c; }},
      {"v_prng_b32", "u32 u32", [](In in) { return bitOf(in.a, 31) ? in.a * 2 ^ 0xc5 : in.a * 2; }},
      {"v_lshlrev_b16 v_pk_lshlrev_b16", "u16 u16 u16", [](In in) { return in.b << in.a % 16; }},
      {"v_lshrrev_b16 v_pk_lshrrev_b16", "u16 u16 u16", [](In in) { return in.b >> in.a % 16; }},
      {"v_ashrrev_i16 v_pk_ashrrev_i16", "i16 u16 i16", [](In in) { return in.b >> in.a % 16; }},
      {"v_alignbit_b32", "u32 u32 u32 u16", [](In in) { return (in.a << 32 | in.b) >> in.c % 32; }},
      {"v_alignbyte_b32", "u32 u32 u32 u16", [](In in) { return (in.a << 32 | in.b) >> in.c % 4 * 8; }},
      {"v_bfe_u32", "u32 u32 u32 u32", [](In in) { return in.a >> in.b % 32 & ones(in.c % 32); }},
      {"v_bfe_i32", "i32 i32 u32 u32",
       [](In in) { return in.c % 32 == 0 ? 0 : Type{Type::Kind::Signed, int(in.c % 32)}.wrap(in.a >> in.b % 32); }},
      {"v_bfi_b32", "u32 u32 u32 u32",
       [](In in) { return fromBits([&](int i) { return bitOf(bitOf(in.a, i) ? in.b : in.c, i); }); }},
      {"v_bfm_b32", "u32 u32 u32", [](In in) { return ones(in.a % 32) << in.b % 32; }},
      {"v_bfrev_b32", "u32 u32", [](In in) { return fromBits([&](int i) { return bitOf(in.a, 31 - i); }); }},
      {"v_perm_b32", "u32 u32 u32 u32", [](In in) { return fromBits([&](int i) { return permutedBit(in, i); }); }},
      {"v_perm_pk16_b4_u4", "u64 u32 u32 u64", [](In in) { return lookUp(in.a << 32 | in.b, in.c, 4); }},
      {"v_perm_pk16_b6_u4", "u96 u32 u64 u64", [](In in) { return lookUp(in.a << 64 | in.b, in.c, 6); }},
      {"v_perm_pk16_b8_u4", "u128 u64 u64 u64", [](In in) { return lookUp(in.a << 64 | in.b, in.c, 8); }},
      {"v_bcnt_u32_b32", "u32 u32 u32", [](In in) { return std::popcount(uint32_t(in.a)) + in.b; }},
      {"v_ffbl_b32 v_ctz_i32_b32", "i32 u32", [](In in) { return search([&](int i) { return bitOf(in.a, i); }); }},
      {"v_ffbh_u32 v_clz_i32_u32", "i32 u32", [](In in) { return search([&](int i) { return bitOf(in.a, 31 - i); }); }},
      {"v_ffbh_i32 v_cls_i32", "i32 i32",
       [](In in) { return search([&](int i) { return bitOf(in.a, 31 - i) != (in.a < 0); }); }},
  };
  addForEach(cases, "16 32 64", {"v_mov_b*", "u* u*", [](In in) { return in.a; }});
  addForEach(cases, "16 32", {"v_cndmask_b*", "u* u* u* mask", [](In in) { return in.flag ? in.b : in.a; }});
  addForEach(cases, "16 32", {"v_not_b*", "u* u*", [](In in) { return ~in.a; }});
  addForEach(cases, "16 32", {"v_and_b*", "u* u* u*", [](In in) { return in.a & in.b; }});
  addForEach(cases, "16 32", {"v_or_b*", "u* u* u*", [](In in) { return in.a | in.b; }});
  addForEach(cases, "16 32", {"v_xor_b*", "u* u* u*", [](In in) { return in.a ^ in.b; }});
  for (int width : {32, 64}) {
    auto right = [=](In in) { return in.b >> in.a % width; };
    addForEach(cases, std::to_string(width),
               {"v_lshlrev_b*", "u* u32 u*", [=](In in) { return in.b << in.a % width; }});
    addForEach(cases, std::to_string(width), {"v_lshrrev_b*", "u* u32 u*", right});
    addForEach(cases, std::to_string(width), {"v_ashrrev_i*", "i* u32 i*", right});
  }
  addTruthTables(cases);
  return cases;
}

} // namespace drywave::test
