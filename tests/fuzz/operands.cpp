// An instruction's text, and the words from which LLVM prints it. The first byte chooses the target and the encoding.
#include "fuzz.h"
#include "isa/decoder.h"
#include "isa/syntax.h"

#include <map>
#include <utility>

namespace drywave {

void fuzz::parse(ByteView input) {
  if (input.empty())
    throw invalidInput("there is no instruction");
  const uint8_t choice = input.front();
  const ByteView rest = input.subspan(1);
  const target::Target& target = target::allTargets()[choice % target::allTargets().size()];

  static std::map<const target::Target*, isa::Decoder> decoders;
  isa::Decoder& decoder = decoders.try_emplace(&target, target, target.defaultWaveSize()).first->second;
  if (const std::optional<isa::Instruction> decoded = decoder.tryDecode(rest, 0))
    require(decoded->size != 0 && decoded->size <= rest.size() && !decoded->mnemonic.empty(),
            "an instruction has a name, and lies within the code");

  constexpr unsigned encodings = std::to_underlying(isa::Encoding::Export) + 1;
  isa::Instruction instruction{.encoding = static_cast<isa::Encoding>(choice % encodings)};
  const isa::Operand literal{.kind = isa::Operand::Kind::Literal, .value = 0x12345678};
  if (!isa::parseSyntax(std::string(asText(rest)), choice < 128 ? std::optional(literal) : std::nullopt,
                        target.generation, instruction))
    throw invalidInput("the text is no instruction");
}

} // namespace drywave
