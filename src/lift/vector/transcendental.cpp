// Reciprocals, roots and elementary functions. Hardware promises one unit in the last place, and its bits are not
// published, so all of them are approximate.
#include "lift/vector/families.h"

namespace drywave::lift {
namespace {

/// The first 1,201 bits of 2/pi.
constexpr uint64_t twoOverPi[] = {0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
                                  0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
                                  0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
                                  0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
                                  0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b0000};

/// 53 bits of 2/pi, in their place value. Those that would only add whole turns to `x` are skipped.
F64 segmentOfTwoOverPi(F64 x, U32 segment) {
  I32 exponent = exponentField(x);
  U32 skipped = (segment & 31) * 53 + as<U32>(max(exponent - 1077, 0));
  U64 first = ir::constant<U64>(*x.builder, 0), second = first;
  for (unsigned i = 0; i < std::size(twoOverPi); ++i) {
    Bool startsHere = (skipped >> 6) == i;
    first = select(startsHere, twoOverPi[i], first);
    second = select(startsHere, i + 1 < std::size(twoOverPi) ? twoOverPi[i + 1] : 0, second);
  }
  U64 bits = ((first << skipped) | (second >> 1 >> ~skipped)) >> 11;
  F64 whole = fma(convert<F64>(high(bits)), powerOfTwo(32), convert<F64>(low(bits)));
  // For the largest arguments the result is scaled up, and the caller scales the argument down.
  return scale(whole, select<I32>(exponent >= 1968, 128 - 53, -53) - as<I32>(skipped));
}

/// Lambert's continued fraction, x / (1 + x^2 / (3 + x^2 / (5 + ...))), up to where the result rounds to one.
F32 hyperbolicTangent(F32 argument) {
  F64 x = convert<F64>(select(abs(argument) > 10, clamp(argument, -10, 10), argument)), square = x * x;
  F64 numerator = ir::constant<F64>(*x.builder, 1), denominator = ir::constant<F64>(*x.builder, 0);
  for (int odd = 39; odd > 0; odd -= 2)
    denominator = std::exchange(numerator, fma(numerator, odd, square * denominator));
  return convert<F32>(x * denominator / numerator);
}

/// Where the F32 form of a function flushes denormals, whatever MODE says.
enum class Flushes : uint8_t { ByMode, Input, Result, Both };

void addFunction(VectorTable& table, std::string_view mnemonics, Flushes flushes, F32 (*function)(F32)) {
  auto semantics = [=](Lifter& lifter) {
    VectorAlu alu(lifter);
    alu.mode().round(ir::Rounding::NearestEven);
    if (flushes != Flushes::ByMode) {
      ir::FloatMode& mode = lifter.builder().mode(ir::Format::F32);
      mode.flushInputs = flushes != Flushes::Result;
      mode.flushResult = flushes != Flushes::Input;
    }
    alu.write(function(alu.source<F32>(0)));
  };
  table.add(mnemonics, semantics, Fidelity::Approximate);
}

/// The 16-bit forms compute in F32.
void addHalfFunction(VectorTable& table, std::string_view mnemonics, F32 (*function)(F32)) {
  auto semantics = [=](Lifter& lifter) {
    VectorAlu alu(lifter);
    alu.useNearestWithDenormals();
    F32 result = function(convert<F32>(alu.source<F16>(0)));
    alu.write(withOverflowMode(lifter, [&] { return convert<F16>(result); }));
  };
  table.add(mnemonics, semantics, Fidelity::Approximate);
}

void addBf16Function(VectorTable& table, std::string_view mnemonics, F32 (*function)(F32)) {
  auto semantics = [=](Lifter& lifter) {
    VectorAlu alu(lifter);
    alu.useNearestWithDenormals();
    alu.write<Bf16>(function(alu.source<Bf16>(0)));
  };
  table.add(mnemonics, semantics, Fidelity::Approximate);
}

struct Function {
  std::string_view mnemonics; ///< With a `*` for the type. The v_s_ forms work on scalar registers.
  std::string_view onlyF32;   ///< Older spellings.
  Flushes flushes;
  F32 (*compute)(F32);
};

// A root or a logarithm is never denormal, and the power of a denormal is one.
constexpr Function functions[] = {
    {"v_rcp_* v_s_rcp_*", " v_rcp_iflag_f32", Flushes::Both, [](F32 x) { return 1 / x; }},
    {"v_sqrt_* v_s_sqrt_*", "", Flushes::Input, [](F32 x) { return sqrt(x); }},
    {"v_rsq_* v_s_rsq_*", "", Flushes::Input, [](F32 x) { return rsqrt(x); }},
    {"v_exp_* v_s_exp_*", " v_exp_legacy_f32", Flushes::Result, [](F32 x) { return exp2(x); }},
    {"v_log_* v_s_log_*", " v_log_legacy_f32", Flushes::Input, [](F32 x) { return log2(x); }},
    {"v_sin_*", "", Flushes::ByMode, [](F32 x) { return sinOfTurns(x); }},
    {"v_cos_*", "", Flushes::ByMode, [](F32 x) { return cosOfTurns(x); }},
    {"v_tanh_*", "", Flushes::ByMode, hyperbolicTangent},
};

} // namespace

void addTranscendentals(VectorTable& table) {
  for (const auto& [mnemonics, onlyF32, flushes, compute] : functions) {
    addFunction(table, spell(mnemonics, "f32").append(onlyF32), flushes, compute);
    addHalfFunction(table, spell(mnemonics, "f16"), compute);
    addBf16Function(table, spell(mnemonics.substr(0, mnemonics.find(' ')), "bf16"), compute);
  }
  table.vector("v_rcp_f64", [](F64 x) { return 1 / x; }, Fidelity::Approximate);
  table.vector("v_sqrt_f64", [](F64 x) { return sqrt(x); }, Fidelity::Approximate);
  table.vector("v_rsq_f64", [](F64 x) { return rsqrt(x); }, Fidelity::Approximate);
  table.vector("v_trig_preop_f64", segmentOfTwoOverPi);
}

} // namespace drywave::lift
