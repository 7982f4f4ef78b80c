#include "lift/survey.h"

#include "lift/coverage.h"

namespace drywave::lift {

void Surveyor::survey(const target::Target& target, const object::Function& function,
                      const std::function<void(const Verdict&)>& visit) {
  Judge& judge = judges_.try_emplace({target.name, function.waveSize}, target, function.waveSize).first->second;
  for (uint64_t offset = 0, end = function.usedBytes(); offset < end;) {
    const Verdict verdict = judge.judge(function.code.subspan(offset), function.address + offset);
    visit(verdict);
    if (verdict.size == 0)
      break;
    offset += verdict.size;
  }
}

Surveyor::Verdict Surveyor::Judge::judge(ByteView code, uint64_t address) {
  for (size_t size = 4; size <= std::min(code.size(), sizeof(isa::Words)); size += 4)
    if (const auto known = lifted.find(asText(code.first(size))); known != lifted.end())
      return {known->second, static_cast<uint8_t>(size)};
  try {
    const isa::Instruction instruction = decoder.decode(code, address);
    Verdict verdict{instruction.mnemonic, instruction.size, refusalOf(instruction, target, waveSize)};
    if (!verdict.refusal) // A refusal names its address, so it cannot serve twice.
      lifted.emplace(asText(code.first(instruction.size)), instruction.mnemonic);
    return verdict;
  } catch (const Error& error) {
    return {.refusal = error};
  }
}

} // namespace drywave::lift
