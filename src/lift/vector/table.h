// Turns a plain function on typed handles into an entry of the instruction table:
//
//     table.vector("v_and_or_b32", [](U32 a, U32 b, U32 c) { return (a & b) | c; });
//
// The parameters say how the sources are read and the result says how the destination is written. A function that
// needs more takes the VectorAlu as its first parameter.
#pragma once

#include "lift/table.h"
#include "lift/vector/alu.h"
#include "lift/vector/formulas.h"

namespace drywave::lift {

/// The F16 that `compute` gives, under MODE's option to make an overflow the largest number. Rounding towards zero
/// does just that, and leaves a true infinity alone.
F16 withOverflowMode(Lifter& lifter, const auto& compute) {
  F16 result = compute();
  if (!lifter.state().fp16Overflow())
    return result;
  ir::ModeScope mode(lifter.builder());
  mode.round(ir::Rounding::Zero);
  return select(isFinite(result), result, compute());
}

class VectorTable {
public:
  explicit VectorTable(Table& table) : table_(&table) {}

  /// `function` captures nothing, so there is one adapter for each signature and not for each instruction.
  void vector(std::string_view mnemonics, auto function, Fidelity fidelity = Fidelity::Exact) {
    addVector(mnemonics, +function, fidelity);
  }
  /// An instruction that applies `function` to both elements of pairs.
  void packed(std::string_view mnemonics, auto function, Fidelity fidelity = Fidelity::Exact) {
    addPacked(mnemonics, +function, fidelity);
  }
  /// An instruction and its packed form.
  void both(std::string_view mnemonics, std::string_view packedMnemonics, auto function) {
    vector(mnemonics, function);
    packed(packedMnemonics, function);
  }
  /// An instruction that reads and writes for itself.
  void add(std::string_view mnemonics, const Semantics& semantics, Fidelity fidelity = Fidelity::Exact) {
    table_->add(mnemonics, semantics, fidelity);
  }

private:
  template <typename Parameter>
  static Parameter argument(VectorAlu& alu, unsigned index) {
    if constexpr (std::is_reference_v<Parameter>)
      return alu;
    else
      return alu.source<Parameter>(index);
  }

  template <typename Result, typename... Parameters>
  static Result evaluate(VectorAlu& alu, Result (*function)(Parameters...)) {
    auto call = [&]<unsigned... Position>(std::integer_sequence<unsigned, Position...>) {
      constexpr unsigned firstSource = (std::is_reference_v<Parameters> || ...) ? 1 : 0;
      return function(argument<Parameters>(alu, Position - firstSource)...);
    };
    constexpr std::make_integer_sequence<unsigned, sizeof...(Parameters)> positions;
    if constexpr (std::same_as<Result, F16>)
      return withOverflowMode(alu.lifter(), [&] { return call(positions); });
    else
      return call(positions);
  }

  template <typename Result, typename... Parameters>
  void addVector(std::string_view mnemonics, Result (*function)(Parameters...), Fidelity fidelity) {
    auto semantics = [function](Lifter& lifter) {
      VectorAlu alu(lifter, ir::Typed<Result> ? 1 : 2);
      alu.write(evaluate(alu, function));
    };
    add(mnemonics, semantics, fidelity);
  }

  template <typename Result, typename... Parameters>
  void addPacked(std::string_view mnemonics, Result (*function)(Parameters...), Fidelity fidelity) {
    auto semantics = [function](Lifter& lifter) {
      VectorAlu alu(lifter);
      alu.selectElement(VectorAlu::Element::Low);
      Result lowResult = evaluate(alu, function);
      alu.selectElement(VectorAlu::Element::High);
      alu.writePair(lowResult, evaluate(alu, function));
    };
    add(mnemonics, semantics, fidelity);
  }

  Table* table_;
};

} // namespace drywave::lift
