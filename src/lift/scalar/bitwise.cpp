// Scalar moves, logic and bit fields, and the forms of the logic that change EXEC.
#include "lift/scalar/formula.h"
#include "lift/scalar/scalar.h"

namespace drywave::lift::scalar {
namespace {

template <typename T>
constexpr unsigned widthOf = ir::bitsOf(T::type);

template <typename T>
T bitAt(U32 position) {
  return ir::constant<T>(*position.builder, 1) << position;
}

/// `layout` has the field's offset in its low bits and its width in bits 16 to 22.
template <typename T>
WithScc<T> extractField(T a, U32 layout) {
  const U32 width = min(field(layout, 16, 7), widthOf<T>);
  const U32 spare = widthOf<T> - width;
  if constexpr (T::isSigned)
    return testNonZero(select(width == 0, 0, ((a >> layout) << spare) >> spare));
  else
    return testNonZero((a >> layout) & select(spare == 0, -1, bitAt<T>(width) - 1));
}

template <typename T>
U32 firstFromBelow(T a) {
  return select(a == 0, -1, trailingZeros(a));
}
template <typename T>
U32 firstFromAbove(T a) {
  return select(a == 0, -1, leadingZeros(a));
}

/// The lowest bit of each group of four in which any is set.
template <typename T>
T busyQuads(T a) {
  const T pairs = a | (a >> 1);
  return (pairs | (pairs >> 2)) & 0x1111'1111'1111'1111;
}

template <typename T>
WithScc<T> quadMask(T a) {
  T mask = ir::constant<T>(*a.builder, 0);
  for (unsigned quad = 0; quad < widthOf<T> / 4; ++quad)
    mask = mask | ((busyQuads(a) >> (3 * quad)) & (1U << quad));
  return testNonZero(mask);
}

U64 doubleEachBit(U32 a) {
  U64 spread = widen(a);
  // The masks are 0x0000ffff..., 0x00ff..., and so on down to 0x55...
  for (unsigned distance = 16; distance > 0; distance /= 2)
    spread = (spread | (spread << distance)) & (~uint64_t{0} / ((uint64_t{1} << distance) + 1));
  return spread * 3;
}

/// Copies an operand whose registers lie `from` further on to registers that lie `to` further on.
void moveIndexedSgprs(Lifter& lifter, std::optional<U32> to, std::optional<U32> from) {
  const isa::Operand &destination = lifter.operand(0), &source = lifter.operand(1);
  Dwords dwords;
  if (from) {
    for (unsigned dword = 0; dword < destination.dwords; ++dword)
      dwords.push_back(lifter.readIndexed(source, *from, dword));
  } else if (destination.dwords == 2) {
    dwords = {low(lifter.read64(source)), high(lifter.read64(source))};
  } else {
    dwords = {lifter.read(source)};
  }
  if (!to)
    return lifter.write(destination, dwords);
  for (unsigned dword = 0; dword < destination.dwords; ++dword)
    lifter.writeIndexed(destination, *to, dwords[dword], dword);
}

enum class Saves : uint8_t { OldExec, NewExec };

/// EXEC becomes `logic(source, EXEC)`.
template <typename T>
Semantics onExec(T (*logic)(T, T), Saves saves) {
  return [=](Lifter& lifter) {
    const isa::Operand exec = Lifter::special(isa::Special::Exec, widthOf<T> / 32);
    T old;
    if constexpr (std::same_as<T, U64>)
      old = lifter.read64(exec);
    else
      old = lifter.read(exec);
    const T result = logic(read<T>(lifter, 1), old);
    lifter.write(lifter.operand(0), saves == Saves::OldExec ? old : result);
    lifter.write(exec, result);
    lifter.setScc(result != 0);
  };
}

template <typename T>
void addLogic(Table& table, std::string_view width) {
  struct Logic {
    T (*formula)(T, T);
    std::string_view plain, savingExec, writingExec;
  };
  const Logic logics[] = {
      {[](T a, T b) { return a & b; }, "s_and_b*", "s_and_saveexec_b*"},
      {[](T a, T b) { return a | b; }, "s_or_b*", "s_or_saveexec_b*"},
      {[](T a, T b) { return a ^ b; }, "s_xor_b*", "s_xor_saveexec_b*"},
      {[](T a, T b) { return ~(a & b); }, "s_nand_b*", "s_nand_saveexec_b*"},
      {[](T a, T b) { return ~(a | b); }, "s_nor_b*", "s_nor_saveexec_b*"},
      {[](T a, T b) { return ~(a ^ b); }, "s_xnor_b*", "s_xnor_saveexec_b*"},
      {[](T a, T b) { return a & ~b; }, "s_andn2_b* s_and_not1_b*", "s_andn2_saveexec_b* s_and_not1_saveexec_b*",
       "s_andn2_wrexec_b* s_and_not1_wrexec_b*"},
      {[](T a, T b) { return ~a & b; }, "", "s_andn1_saveexec_b* s_and_not0_saveexec_b*",
       "s_andn1_wrexec_b* s_and_not0_wrexec_b*"},
      {[](T a, T b) { return a | ~b; }, "s_orn2_b* s_or_not1_b*", "s_orn2_saveexec_b* s_or_not1_saveexec_b*"},
      {[](T a, T b) { return ~a | b; }, "", "s_orn1_saveexec_b* s_or_not0_saveexec_b*"},
  };
  for (const Logic& logic : logics) {
    table.add(spell(logic.plain, width), [formula = logic.formula](Lifter& lifter) {
      const T a = read<T>(lifter, 1);
      writeResult(lifter, testNonZero(formula(a, read<T>(lifter, 2))));
    });
    table.add(spell(logic.savingExec, width), onExec(logic.formula, Saves::OldExec));
    table.add(spell(logic.writingExec, width), onExec(logic.formula, Saves::NewExec));
  }
}

template <typename T>
void addOfWidth(Table& table, std::string_view width) {
  using Signed = ir::Int<T::type, true>;
  const auto sized = [&](std::string_view pattern, auto formula) { add(table, spell(pattern, width), formula); };

  sized("s_mov_b*", [](T a) { return a; });
  sized("s_cmov_b*", [](T a, Old<T> old, Scc scc) { return select(scc, a, T{old}); });
  sized("s_cselect_b*", [](T a, T b, Scc scc) { return select(scc, a, b); });
  sized("s_not_b*", [](T a) { return testNonZero(~a); });
  addLogic<T>(table, width);

  sized("s_lshl_b*", [](T a, U32 count) { return testNonZero(a << count); });
  sized("s_lshr_b*", [](T a, U32 count) { return testNonZero(a >> count); });
  sized("s_ashr_i*", [](Signed a, U32 count) { return testNonZero(a >> count); });
  sized("s_bfm_b*", [](U32 size, U32 offset) { return (bitAt<T>(size) - 1) << offset; });
  sized("s_bfe_u*", extractField<T>);
  sized("s_bfe_i*", extractField<Signed>);
  sized("s_brev_b*", [](T a) { return reverseBits(a); });

  sized("s_bitset0_b*", [](Old<T> old, U32 position) { return T{old} & ~bitAt<T>(position); });
  sized("s_bitset1_b*", [](Old<T> old, U32 position) { return T{old} | bitAt<T>(position); });
  sized("s_bitcmp0_b*", [](T a, U32 position) { return (a & bitAt<T>(position)) == 0; });
  sized("s_bitcmp1_b*", [](T a, U32 position) { return (a & bitAt<T>(position)) != 0; });

  sized("s_bcnt0_i32_b*", [](T a) { return testNonZero(popCount(~a)); });
  sized("s_bcnt1_i32_b*", [](T a) { return testNonZero(popCount(a)); });
  sized("s_ff0_i32_b*", [](T a) { return firstFromBelow(~a); });
  sized("s_ff1_i32_b* s_ctz_i32_b*", firstFromBelow<T>);
  sized("s_flbit_i32_b* s_clz_i32_u*", firstFromAbove<T>);
  sized("s_wqm_b*", [](T a) { return testNonZero(busyQuads(a) * 15); });
  sized("s_quadmask_b*", quadMask<T>);
}

} // namespace

void addBitwise(Table& table) {
  addOfWidth<U32>(table, "32");
  addOfWidth<U64>(table, "64");

  add(table, "s_flbit_i32 s_cls_i32", [](I32 a) { return firstFromAbove(a ^ (a >> 31)); });
  add(table, "s_flbit_i32_i64 s_cls_i32_i64", [](I64 a) { return firstFromAbove(a ^ (a >> 63)); });
  add(table, "s_sext_i32_i8", [](I32 a) { return field(a, 0, 8); });
  add(table, "s_sext_i32_i16", [](I32 a) { return field(a, 0, 16); });
  add(table, "s_bitreplicate_b64_b32", doubleEachBit);
  add(table, "s_pack_ll_b32_b16", [](U32 a, U32 b) { return (a & 0xffff) | (b << 16); });
  add(table, "s_pack_lh_b32_b16", [](U32 a, U32 b) { return (a & 0xffff) | (b & 0xffff0000); });
  add(table, "s_pack_hl_b32_b16", [](U32 a, U32 b) { return (a >> 16) | (b << 16); });
  add(table, "s_pack_hh_b32_b16", [](U32 a, U32 b) { return (a >> 16) | (b & 0xffff0000); });

  table.add("s_movrels_b32 s_movrels_b64", [](Lifter& lifter) { moveIndexedSgprs(lifter, {}, lifter.m0()); });
  table.add("s_movreld_b32 s_movreld_b64", [](Lifter& lifter) { moveIndexedSgprs(lifter, lifter.m0(), {}); });
  table.add("s_movrelsd_2_b32",
            [](Lifter& lifter) { moveIndexedSgprs(lifter, field(lifter.m0(), 16, 10), field(lifter.m0(), 0, 10)); });
}

} // namespace drywave::lift::scalar
