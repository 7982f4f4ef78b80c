// Floating-point arithmetic. Its functions are in share/ptx/floats.h.
#include "ptx/table.h"

namespace drywave::ptx {
namespace {

void addExact(Table& table) {
  // Without a rounding modifier, PTX lets these fuse. They do so only under PTX_FAST; see share/ptx/base.h.
  table.add("add f16|f16x2|f32|f64", "T = T T", "$a + $b");
  table.add("sub f16|f16x2|f32|f64", "T = T T", "$a - $b");
  table.add("mul f16|f16x2|f32|f64", "T = T T", "$a * $b");

  for (const std::string_view modifiers : {"rn? ftz? sat? f16|f16x2", "ROUND? ftz? sat? f32", "ROUND f64"}) {
    table.add(fmt::format("add {}", modifiers), "T = T T", "add<$M>($a, $b)");
    table.add(fmt::format("sub {}", modifiers), "T = T T", "add<$M>($a, -$b)");
    table.add(fmt::format("mul {}", modifiers), "T = T T", "multiply<$M>($a, $b)");
  }
  for (const std::string_view form : {"fma rn ftz? sat|relu? f16|f16x2", "fma ROUND ftz? sat? f32", "fma ROUND f64",
                                      "mad ROUND ftz? sat? f32", "mad ROUND f64"})
    table.add(form, "T = T T T", "fusedMultiplyAdd<$M>($a, $b, $c)");
  table.add("fma rn relu? bf16|bf16x2", "T = T T T", "fusedMultiplyAddBf16<$M>($a, $b, $c)");

  for (const std::string_view modifiers : {"ROUND ftz? f32", "ROUND f64"}) {
    table.add(fmt::format("div {}", modifiers), "T = T T", "divide<$M>($a, $b)");
    table.add(fmt::format("rcp {}", modifiers), "T = T", "divide<$M>($T(1), $a)");
    table.add(fmt::format("sqrt {}", modifiers), "T = T", "squareRoot<$M>($a)");
  }
  table.add("div full ftz? f32", "T = T T", "divide<Rn | $M>($a, $b)");
}

void addSignsAndOrder(Table& table) {
  table.add("neg f16|f16x2|f32|f64", "T = T", "-$a");
  table.add("neg ftz f16|f16x2|f32", "T = T", "-flush<Ftz>($a)");
  table.add("neg bf16", "T = T", "$a ^ 0x8000");
  table.add("neg bf16x2", "T = T", "$a ^ 0x80008000");
  table.add("abs f16|f16x2|f32|f64", "T = T", "absolute($a)");
  table.add("abs ftz f16|f16x2|f32", "T = T", "absolute(flush<Ftz>($a))");
  table.add("abs bf16", "T = T", "$a & 0x7fff");
  table.add("abs bf16x2", "T = T", "$a & 0x7fff7fff");
  table.add("copysign f32|f64", "T = T T", "withSignOf($b, $a)");

  for (const auto& [opcode, end] : {std::pair{"min", "Least"}, std::pair{"max", "Greatest"}}) {
    const auto add = [&](std::string_view modifiers, std::string_view function, std::string_view more = {}) {
      table.add(fmt::format("{} {}", opcode, modifiers), "T = T T",
                fmt::format("{}<{}{} | $M>($a, $b)", function, end, more));
    };
    add("f64", "extreme");
    add("ftz? NaN? f16|f16x2|f32", "extreme");
    add("ftz? NaN? xorsign abs f16|f16x2|f32", "extreme", " | Xorsign");
    add("NaN? bf16|bf16x2", "extremeBf16");
    add("NaN? xorsign abs bf16|bf16x2", "extremeBf16", " | Xorsign");
  }

  table.add("testp finite f32|f64", "pred = T", "__builtin_isfinite($a)");
  table.add("testp infinite f32|f64", "pred = T", "__builtin_isinf($a)");
  table.add("testp number f32|f64", "pred = T", "!__builtin_isnan($a)");
  table.add("testp notanumber f32|f64", "pred = T", "__builtin_isnan($a)");
  table.add("testp normal f32|f64", "pred = T", "__builtin_isfinite($a) && !__builtin_issubnormal($a)");
  table.add("testp subnormal f32|f64", "pred = T", "__builtin_issubnormal($a)");
}

void addApproximate(Table& table) {
  table.add("div approx ftz? f32", "T = T T", "approximateQuotient<$M>($a, $b)");
  table.add("rcp approx ftz? f32", "T = T", "approximateReciprocal<$M>($a)");
  table.add("sqrt approx ftz? f32", "T = T", "approximateRoot<$M>($a)");
  table.add("rsqrt approx ftz? f32", "T = T", "approximateReciprocalRoot<$M>($a)");
  table.add("rcp approx ftz f64", "T = T", "upperWord(__builtin_amdgcn_rcp(upperWord($a)))");
  table.add("rsqrt approx ftz f64", "T = T", "upperWord(__builtin_amdgcn_rsq(upperWord($a)))");
  table.add("rsqrt approx f64", "T = T", "1 / __builtin_sqrt($a)");
  table.add("sin approx ftz? f32", "T = T", "approximateSine<$M>($a)");
  table.add("cos approx ftz? f32", "T = T", "__builtin_amdgcn_cosf(turnsOf($a))");
  // The hardware's own instructions flush denormals. LLVM scales their operands for the others.
  table.add("lg2 approx ftz f32", "T = T", "__builtin_amdgcn_logf($a)");
  table.add("lg2 approx f32", "T = T", "__builtin_log2f($a)");
  table.add("ex2 approx ftz f32", "T = T", "__builtin_amdgcn_exp2f($a)");
  table.add("ex2 approx f16|f16x2|f32", "T = T", "__builtin_elementwise_exp2($a)");
  table.add("tanh approx f16|f16x2|f32", "T = T", "approximateTanh($a)");
}

} // namespace

void addFloatInstructions(Table& table) {
  addExact(table);
  addSignsAndOrder(table);
  addApproximate(table);
}

} // namespace drywave::ptx
