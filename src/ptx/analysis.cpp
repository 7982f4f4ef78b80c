#include "ptx/analysis.h"

#include <algorithm>
#include <unordered_map>

namespace drywave::ptx {
namespace {

using Names = std::vector<std::string_view>;

void collectNames(const Operand& operand, Names& names) {
  if (!operand.name.empty())
    names.push_back(operand.name);
  for (const Operand& element : operand.elements)
    collectNames(element, names);
}

bool isAddress(const Operand& operand) {
  return operand.kind == Operand::Kind::Address || operand.kind == Operand::Kind::Element;
}

/// The host cannot know an address within a block's shared memory or a thread's own.
bool readsKernelParameter(const Function& function, const Instruction& instruction, const Names& sources) {
  return function.isKernel && instruction.opcode == "ld" && sources.size() == 1 &&
         std::ranges::count(function.signature.parameters, sources.front(), &Variable::name) != 0;
}

bool conversionNeedsDenormals(const Instruction& instruction) {
  const std::string_view from = instruction.modifiers.back();
  if (from == "f64")
    return instruction.has("f32");
  const bool losesDenormalsAnyway =
      instruction.has("rni|rzi") || (instruction.has("rn|rz") && instruction.has("f16|f16x2|e4m3x2|e5m2x2"));
  return from == "f32" && !losesDenormalsAnyway;
}

} // namespace

bool opensWindow(const Instruction& instruction) {
  return instruction.opcode == "cvta" && !instruction.has("to|global|const");
}

// The order of instructions is ignored: a register is suspect if any instruction may give it such an address.
std::unordered_set<std::string_view> registersIntoWindows(const Function& function) {
  std::unordered_map<std::string_view, Names> flowsInto;
  Names waiting;
  for (const Variable& parameter : function.signature.parameters)
    if (!function.isKernel)
      waiting.push_back(parameter.name);

  for (const Instruction& instruction : function.instructions) {
    if (instruction.operands.empty() || isAddress(instruction.operands.front()) || instruction.opcode == "mul")
      continue;
    Names results, sources;
    for (const Operand& operand : instruction.operands)
      collectNames(operand, &operand == instruction.operands.data() ? results : sources);

    const bool isFromOutside = instruction.opcode == "call" || std::ranges::any_of(instruction.operands, isAddress);
    if (opensWindow(instruction) || (isFromOutside && !readsKernelParameter(function, instruction, sources)))
      waiting.insert(waiting.end(), results.begin(), results.end());
    else if (instruction.opcode != "cvta")
      for (const std::string_view source : sources)
        std::ranges::copy(results, std::back_inserter(flowsInto[source]));
  }

  std::unordered_set<std::string_view> suspects;
  while (!waiting.empty()) {
    const std::string_view name = waiting.back();
    waiting.pop_back();
    if (suspects.insert(name).second)
      std::ranges::copy(flowsInto[name], std::back_inserter(waiting));
  }
  return suspects;
}

bool flushesDenormals(const Instruction& instruction) { return instruction.has("ftz") && instruction.has("f32"); }

bool needsDenormals(const Instruction& instruction) {
  const std::string_view opcode = instruction.opcode;
  if (!instruction.has("f32|bf16|bf16x2") || isOneOf(opcode, "mov|ld|ldu|st|selp|abs|neg|copysign|testp|tex|tld4"))
    return false;
  // These correct the nearest result by a step, which may lead from a denormal to a normal number.
  if (instruction.has("rm|rp") && isOneOf(opcode, "div|rcp|cvt"))
    return true;
  if (instruction.has("ftz") || (isOneOf(opcode, "atom|red") && instruction.has("global")))
    return false;
  return opcode != "cvt" || conversionNeedsDenormals(instruction);
}

} // namespace drywave::ptx
