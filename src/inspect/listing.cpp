#include "inspect/listing.h"

#include "isa/control_flow.h"
#include "isa/decoder.h"

#include <fmt/format.h>

#include <cstring>

namespace drywave::inspect {

void forEachInstruction(const object::CodeObject& code, const object::Function& function,
                        const std::function<void(const ListedInstruction&)>& visit) {
  isa::Decoder decoder(*code.target().target, function.waveSize);
  const size_t end = function.usedBytes();
  size_t offset = 0;
  while (offset < end) {
    const uint64_t address = function.address + offset;
    const std::optional<isa::Instruction> instruction = decoder.tryDecode(function.code.subspan(offset), address);
    if (!instruction)
      break;
    const std::span words(instruction->words.data(), instruction->size / 4);
    visit({address, fmt::format("{:08x}", fmt::join(words, " ")), instruction->text,
           isa::relativeTargetOf(*instruction), code.sourceLines(address)});
    offset += instruction->size;
  }
  for (uint32_t word = 0; offset < end; offset += sizeof(word), word = 0) {
    std::memcpy(&word, &function.code[offset], std::min(sizeof(word), function.code.size() - offset));
    visit({function.address + offset, fmt::format("{:08x}", word), fmt::format(".long {:#010x}", word)});
  }
}

} // namespace drywave::inspect
