// Moves, logic, shifts and bit fields. Counts and selectors are nearly always constants, so the general formulas fold.
#include "ir/elements.h"
#include "lift/vector/families.h"

namespace drywave::lift {
namespace {

/// The function whose truth table is `table`, with the first input as the top bit of the row number.
U32 fromTruthTable(ir::Builder& builder, unsigned table, std::span<const U32> inputs) {
  if (inputs.empty())
    return ir::constant<U32>(builder, table != 0 ? -1 : 0);
  unsigned rows = 1U << (inputs.size() - 1), always = (1U << rows) - 1;
  unsigned whenClear = table & always, whenSet = table >> rows;
  auto ofTheRest = [&](unsigned part) { return fromTruthTable(builder, part, inputs.subspan(1)); };
  U32 first = inputs.front();
  if (whenSet == whenClear)
    return ofTheRest(whenSet);
  if (whenSet == always)
    return first | ofTheRest(whenClear);
  if (whenSet == 0)
    return ~first & ofTheRest(whenClear);
  return ofTheRest(whenClear) ^ (first & ofTheRest(whenClear ^ whenSet));
}

template <typename T>
T bitOperation(VectorAlu& alu, T a, T b, T c) {
  return fromTruthTable(*a.builder, alu.lifter().modifier("bitop3", 0) & 0xff, {{a, b, c}});
}

/// The low dword of a 64-bit value shifted right by up to 31 places.
U32 funnelShift(U32 highHalf, U32 lowHalf, U32 count) {
  return select((count & 31) == 0, lowHalf, (lowHalf >> count) | (highHalf << -count));
}

/// Selectors 0 to 7 name a byte, 8 to 11 the sign of a half-word, 12 a zero, and the rest all ones.
U32 permutedByte(U32 highHalf, U32 lowHalf, U32 selector) {
  U32 byte = select(selector < 4, lowHalf, highHalf) >> selector * 8;
  U32 sign = as<U32>(as<I32>(select(selector < 10, lowHalf, highHalf) << (~selector & 1) * 16) >> 31);
  return select(selector < 8, byte, select(selector < 12, sign, select<U32>(selector == 12, 0, 0xff))) & 0xff;
}

/// Compilers mostly move whole half-words, which takes a third of the operations.
U32 permutedHalfWord(U32 highHalf, U32 lowHalf, U32 selectors) {
  U32 first = selectors & 0xff;
  U32 whole = select(first < 4, lowHalf, highHalf) >> first * 8;
  U32 pieced = permutedByte(highHalf, lowHalf, first) | permutedByte(highHalf, lowHalf, selectors >> 8) << 8;
  return select(selectors == (first & 6) * 0x101 + 0x100, whole, pieced);
}

U32 permuteBytes(U32 highHalf, U32 lowHalf, U32 selectors) {
  return packHalves(permutedHalfWord(highHalf, lowHalf, selectors & 0xffff),
                    permutedHalfWord(highHalf, lowHalf, selectors >> 16));
}

/// Looks up the sixteen 4-bit indexes of the third source in a table of `Width`-bit entries, which the first two hold.
template <unsigned Width>
void lookUpSixteen(Lifter& lifter) {
  VectorAlu alu(lifter);
  U64 upper = Width == 8 ? alu.source<U64>(0) : widen(alu.source<U32>(0));
  U64 lower = Width == 4 ? pack(alu.source<U32>(1), low(upper)) : alu.source<U64>(1);
  U64 indexes = alu.source<U64>(2);
  Dwords entries;
  for (unsigned i = 0; i < 16; ++i) {
    U32 from = (low(indexes >> i * 4) & 15) * Width;
    entries.push_back(field(low(select(from < 64, (lower >> from) | (upper << 1 << ~from), upper >> from)), 0, Width));
  }
  alu.writeDwords(ir::packElements(entries, Width));
}

/// A count of bits before the first set one, or -1 when there is none.
U32 countOrNone(U32 x, U32 count) { return select(x == 0, -1, count); }

void addMoves(VectorTable& table) {
  table.vector("v_mov_b16", [](U16 a) { return a; });
  table.vector("v_mov_b32", [](U32 a) { return a; });
  table.vector("v_mov_b64", [](U64 a) { return a; });
  table.vector("v_cndmask_b16", [](U16 a, U16 b, Bool second) { return select(second, b, a); });
  table.vector("v_cndmask_b32", [](U32 a, U32 b, Bool second) { return select(second, b, a); });
  // Each source gives one dword, which op_sel picks.
  table.add("v_pk_mov_b32", [](Lifter& lifter) {
    VectorAlu alu(lifter);
    lifter.modifier("op_sel_hi");
    alu.selectElement(VectorAlu::Element::Low);
    alu.writeDwords({{alu.source<U32>(0), alu.source<U32>(1)}});
  });
}

template <typename T>
void addLogic(VectorTable& table, std::string_view type) {
  table.vector(spell("v_not_*", type), [](T a) -> T { return ~a; });
  table.vector(spell("v_and_*", type), [](T a, T b) -> T { return a & b; });
  table.vector(spell("v_or_*", type), [](T a, T b) -> T { return a | b; });
  table.vector(spell("v_xor_*", type), [](T a, T b) -> T { return a ^ b; });
  table.vector(spell("v_bitop3_*", type), bitOperation<T>);
}

void addCompoundLogic(VectorTable& table) {
  table.vector("v_xnor_b32", [](U32 a, U32 b) { return ~(a ^ b); });
  table.vector("v_or3_b32", [](U32 a, U32 b, U32 c) { return a | b | c; });
  table.vector("v_xor3_b32", [](U32 a, U32 b, U32 c) { return a ^ b ^ c; });
  table.vector("v_and_or_b32", [](U32 a, U32 b, U32 c) { return (a & b) | c; });
  table.vector("v_lshl_or_b32", [](U32 a, U32 n, U32 c) { return (a << n) | c; });
  table.vector("v_dual_bitop2_b32",
               [](VectorAlu& alu, U32 a, U32 b) { return bitOperation(alu, a, b, alu.lifter().constant(0)); });
  // One step of a linear-feedback shift register.
  table.vector("v_prng_b32", [](I32 a) { return (a << 1) ^ ((a >> 31) & 197); });
}

void addShifts(VectorTable& table) {
  table.both("v_lshlrev_b16", "v_pk_lshlrev_b16", [](U16 n, U16 a) -> U16 { return (a << (n & 15)) & 0xffff; });
  table.both("v_lshrrev_b16", "v_pk_lshrrev_b16", [](U16 n, U16 a) -> U16 { return a >> (n & 15); });
  table.both("v_ashrrev_i16", "v_pk_ashrrev_i16", [](U16 n, I16 a) -> I16 { return a >> (n & 15); });
  table.vector("v_lshlrev_b32", [](U32 n, U32 a) { return a << n; });
  table.vector("v_lshrrev_b32", [](U32 n, U32 a) { return a >> n; });
  table.vector("v_ashrrev_i32", [](U32 n, I32 a) { return a >> n; });
  table.vector("v_lshlrev_b64", [](U32 n, U64 a) { return a << n; });
  table.vector("v_lshrrev_b64", [](U32 n, U64 a) { return a >> n; });
  table.vector("v_ashrrev_i64", [](U32 n, I64 a) { return a >> n; });
  table.vector("v_alignbit_b32", [](U32 a, U32 b, U16 n) { return funnelShift(a, b, n); });
  table.vector("v_alignbyte_b32", [](U32 a, U32 b, U16 n) { return funnelShift(a, b, n * 8); });
}

void addFields(VectorTable& table) {
  table.vector("v_bfe_u32", [](U32 a, U32 offset, U32 width) { return (a >> offset) & ((1 << width) - 1); });
  table.vector("v_bfe_i32", [](I32 a, U32 offset, U32 width) {
    return select((width & 31) == 0, 0, (a >> offset) << -width >> -width);
  });
  table.vector("v_bfi_b32", [](U32 mask, U32 a, U32 b) { return (mask & a) | (~mask & b); });
  table.vector("v_bfm_b32", [](U32 width, U32 offset) { return ((1 << width) - 1) << offset; });
  table.vector("v_bfrev_b32", [](U32 a) { return reverseBits(a); });
  table.vector("v_perm_b32", permuteBytes);
  table.add("v_perm_pk16_b4_u4", lookUpSixteen<4>);
  table.add("v_perm_pk16_b6_u4", lookUpSixteen<6>);
  table.add("v_perm_pk16_b8_u4", lookUpSixteen<8>);

  table.vector("v_bcnt_u32_b32", [](U32 a, U32 b) { return popCount(a) + b; });
  table.vector("v_ffbl_b32 v_ctz_i32_b32", [](U32 a) { return countOrNone(a, trailingZeros(a)); });
  table.vector("v_ffbh_u32 v_clz_i32_u32", [](U32 a) { return countOrNone(a, leadingZeros(a)); });
  table.vector("v_ffbh_i32 v_cls_i32", [](I32 a) {
    U32 unlikeSign = as<U32>(a ^ (a >> 31));
    return countOrNone(unlikeSign, leadingZeros(unlikeSign));
  });
}

} // namespace

void addBitOperations(VectorTable& table) {
  addMoves(table);
  addLogic<U16>(table, "b16");
  addLogic<U32>(table, "b32");
  addCompoundLogic(table);
  addShifts(table);
  addFields(table);
}

} // namespace drywave::lift
