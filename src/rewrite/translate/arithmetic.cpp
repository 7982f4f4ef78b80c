// Vector arithmetic that one CDNA generation has and another lacks.
#include "rewrite/translate/alu.h"
#include "rewrite/translate/rules.h"

namespace drywave::rewrite {
namespace {

using numerics::Element;

/// The function with this truth table, whose first input chooses between the table's halves.
Value fromTruthTable(Expansion& x, unsigned table, std::span<const Value> inputs) {
  if (inputs.empty())
    return table != 0 ? ~0U : 0;
  const unsigned rows = 1U << (inputs.size() - 1), all = (1U << rows) - 1, ifClear = table & all, ifSet = table >> rows;
  const auto rest = [&](unsigned half) { return fromTruthTable(x, half, inputs.subspan(1)); };
  if (ifSet == ifClear)
    return rest(ifClear);
  if (ifSet == (ifClear ^ all))
    return inputs[0] ^ rest(ifClear);
  if (ifClear == 0)
    return inputs[0] & rest(ifSet);
  if (ifSet == all)
    return inputs[0] | rest(ifClear);
  const Value first = rest(ifSet);
  return x.compute("v_bfi_b32", inputs[0], first, rest(ifClear));
}

void bitOperation(Expansion& x) {
  Alu alu(x);
  const unsigned table = x.modifier("bitop3") & 0xff;
  if (x.mnemonic().ends_with("b32"))
    alu.write(fromTruthTable(x, table, {{alu.bits(0), alu.bits(1), alu.bits(2)}}));
  else
    alu.writeHalf(fromTruthTable(x, table, {{alu.half(0), alu.half(1), alu.half(2)}}));
}

void nextRandom(Expansion& x) {
  Alu alu(x);
  alu.write(stepShiftRegister(x, alu.bits(0)));
}

void shiftToBytes(Expansion& x, int least, int most) {
  Alu alu(x);
  const auto byte = [&](unsigned index) {
    return x.compute("v_med3_i32", x.compute("v_ashrrev_i32", alu.bits(2), alu.bits(index)), least, most);
  };
  const Value low = byte(0) & 0xff;
  alu.writeHalf(x.compute("v_lshl_or_b32", byte(1), 8, low));
}

/// Unlike in v_min3 and v_max3, a NaN wins.
Value extremeOfThree(Expansion& x, std::string_view type, const std::array<Value, 3>& of, uint32_t nan) {
  const std::string unordered = fmt::format("u_{}", type);
  const std::string_view extreme = x.mnemonic().contains("min") ? "min" : "max";
  Value result = x.compute(fmt::format("v_{}3_{}", extreme, type), of[0], of[1], of[2]);
  result = x.select({unordered, of[0], of[1]}, nan, std::move(result));
  return x.select({unordered, of[2], of[2]}, nan, std::move(result));
}

void extremeOfSingles(Expansion& x) {
  Alu alu(x);
  alu.writeSingle(extremeOfThree(x, "f32", {alu.single(0), alu.single(1), alu.single(2)}, nanBits));
}

void extremeOfHalves(Expansion& x) {
  Alu alu(x);
  const auto element = [&](bool high) {
    const auto source = [&](unsigned index) { return x.inVgpr(alu.packedHalf(index, high, Element::F16)); };
    return extremeOfThree(x, "f16", {source(0), source(1), source(2)}, 0x7e00);
  };
  const Value low = element(false);
  Value pair = x.packHalves(low, element(true));
  if (x.modifier("clamp") != 0)
    pair = x.compute("v_pk_max_f16 clamp", pair, pair);
  alu.write(std::move(pair));
}

void dotOfBfloats(Expansion& x) {
  Alu alu(x);
  x.require({roundToNearest, keepF32Denormals});
  const auto factors = [&](unsigned index) -> std::array<Value, 2> {
    if (alu.sources() == 3)
      return {alu.packedHalf(index, false, Element::Bf16) << 16, alu.packedHalf(index, true, Element::Bf16) << 16};
    // In the accumulating form, neg and abs stand for neg_lo and neg_hi.
    const isa::Operand& operand = x.operand(index + 1);
    const Value pair = alu.bits(index, Element::Bf16) ^ ((operand.neg ? 0x8000 : 0) | (operand.abs ? signBit : 0));
    return {pair << 16, pair & 0xffff'0000};
  };
  const std::array a = factors(0), b = factors(1);
  Value sum = (alu.bits(2) & (alu.bit("neg_hi", 2) ? ~signBit : ~0U)) ^ (alu.bit("neg_lo", 2) ? signBit : 0);
  for (const unsigned element : {0, 1})
    sum = x.compute("v_fma_f32", a[element], b[element], std::move(sum));
  alu.writeSingle(std::move(sum));
}

/// The odd runs of `distance` lanes in the first register change places with the even runs in the second. So each lane
/// gives its partner one register, and gets the same one back.
void swapRuns(Expansion& x, unsigned distance) {
  const Value first = x.read(x.registers(0)), second = x.read(x.registers(1));
  const bool fetchesInactive = x.modifier("fi") != 0, zeroesInactive = x.modifier("bound_ctrl", -1) != -1;
  const isa::Registers odd = x.patch().laneMask();
  x.emit("s_mov_b32 {}, {:#x}\ns_mov_b32 {}, {:#x}", part(odd, 0), distance == 16 ? 0xffff'0000 : 0, part(odd, 1),
         distance == 16 ? 0xffff'0000 : ~0U);
  Value received;
  const auto exchange = [&](isa::Registers /*exec*/) {
    const Value partner = (x.lane() ^ distance) << 2, given = x.select(odd, first, second);
    received = x.fetch(partner, given);
    if (!fetchesInactive && !zeroesInactive)
      received = x.select({"ne_u32", x.fetch(partner, 1), 0}, received, given);
  };
  fetchesInactive ? x.inAllLanes(exchange) : exchange({});
  x.write(first.place, x.select(odd, received, first));
  x.write(second.place, x.select(odd, second, received));
}

/// It rounds twice, and flushes denormals whatever MODE says.
void multiplyThenAdd(Expansion& x) {
  Alu alu(x);
  x.require({flushF32Denormals});
  const Value a = alu.single(0);
  const Value product = x.compute(x.mnemonic().contains("legacy") ? "v_mul_legacy_f32" : "v_mul_f32", a, alu.single(1));
  alu.write(x.compute("v_add_f32" + alu.outputModifiers(), product, alu.single(2)));
}

} // namespace

Value stepShiftRegister(Expansion& x, const Value& state) {
  const Value taps = x.compute("v_ashrrev_i32", 31, state) & 197;
  return (state << 1) ^ taps;
}

void addArithmetic(Rules& rules) {
  if (rules.loses(target::MatrixUnit::Cdna4)) {
    rules.add("v_bitop3_{b16,b32}", bitOperation);
    rules.add("v_prng_b32", nextRandom);
    rules.add("v_ashr_pk_i8_i32", [](Expansion& x) { shiftToBytes(x, -128, 127); });
    rules.add("v_ashr_pk_u8_i32", [](Expansion& x) { shiftToBytes(x, 0, 255); });
    rules.add("v_{minimum3,maximum3}_f32", extremeOfSingles);
    rules.add("v_pk_{minimum3,maximum3}_f16", extremeOfHalves);
    rules.add("v_dot2{,c}_f32_bf16", dotOfBfloats);
    rules.add("v_permlane16_swap_b32", [](Expansion& x) { swapRuns(x, 16); });
    rules.add("v_permlane32_swap_b32", [](Expansion& x) { swapRuns(x, 32); });
  }
  if (rules.loses(target::MatrixUnit::Cdna2))
    rules.add("v_{mad,mac,madak,madmk,mad_legacy}_f32", multiplyThenAdd);
}

} // namespace drywave::rewrite
