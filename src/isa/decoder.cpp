#include "isa/decoder.h"

#include "isa/disassembler.h"
#include "isa/format.h"
#include "isa/screen.h"
#include "isa/syntax.h"
#include "support/error.h"

#include <algorithm>
#include <cstring>

namespace drywave::isa {
namespace {

using target::Generation;

/// The start of `code`, padded with zeros.
Words leadingWords(ByteView code) {
  Words words{};
  std::ranges::copy(code.first(std::min(code.size(), sizeof(words))), reinterpret_cast<uint8_t*>(words.data()));
  return words;
}

/// Whether a first source says that a word of DPP or SDWA controls follows.
bool announcesControls(uint32_t source0) {
  return source0 == source::dpp || source0 == source::sdwa || source0 == source::dpp8 ||
         source0 == source::dpp8FetchInactive;
}

/// How much of an instruction's end is a literal. Zero too where hardware allows none, so that one is refused.
unsigned literalBytesOf(const Instruction& instruction, Generation generation) {
  switch (instruction.encoding) {
  case Encoding::Sop1:
  case Encoding::Sop2:
  case Encoding::Sopc:
  case Encoding::Sopk:
    return instruction.size - 4;
  case Encoding::Vop1:
  case Encoding::Vop2:
  case Encoding::Vopc:
    return announcesControls(Field{0, 9}.read(instruction.words)) ? 0 : instruction.size - 4;
  case Encoding::Vop3:
  case Encoding::Vop3p:
    if (generation == Generation::Gfx9 || announcesControls(Field{32, 9}.read(instruction.words)))
      return 0;
    [[fallthrough]];
  case Encoding::Vopd:
    return instruction.size == 12 ? 4 : 0;
  default:
    return 0;
  }
}

std::string describeWords(ByteView code) {
  const Words words = leadingWords(code);
  return code.size() >= 8 ? fmt::format("{:08x} {:08x}", words[0], words[1]) : fmt::format("{:08x}", words[0]);
}

} // namespace

Decoder::Decoder(const target::Target& target, unsigned waveSize)
    : target_(target), disassembler_(std::make_unique<Disassembler>(target, waveSize)) {}

Decoder::~Decoder() = default;

Instruction Decoder::decode(ByteView code, uint64_t address, uint8_t vgprMsbs) {
  if (std::optional<Instruction> instruction = tryDecode(code, address, vgprMsbs))
    return std::move(*instruction);
  if (code.empty())
    throw invalidInput("there is no code at {:#x}", address);
  const Words padded = leadingWords(code);
  if (code.size() < 4 || tryDecode({reinterpret_cast<const uint8_t*>(padded.data()), sizeof(padded)}, address))
    throw invalidInput("the code ends inside the instruction at {:#x} ({})", address, describeWords(code));
  throw invalidInput("the words at {:#x} ({}) are no instruction of {}", address, describeWords(code), target_.name);
}

std::optional<Instruction> Decoder::tryDecode(ByteView code, uint64_t address, uint8_t vgprMsbs) {
  Words words = leadingWords(code);
  const Format* format = findFormat(target_.generation, words[0]);
  if (format == nullptr || !isSafeToDisassemble(target_, *format, words))
    return std::nullopt;
  disassembler_->setVgprMsbs(vgprMsbs);
  std::optional<Disassembly> disassembly = disassembler_->disassemble(words);
  if (!disassembly || disassembly->size > code.size())
    return std::nullopt;

  Instruction instruction{.address = address,
                          .size = disassembly->size,
                          .encoding = format->encoding,
                          .words = leadingWords(code.first(disassembly->size)),
                          .text = std::move(disassembly->text)};
  std::string_view text = instruction.text;
  const unsigned literalBytes = literalBytesOf(instruction, target_.generation);
  if (literalBytes != 0) {
    std::fill_n(&words[(instruction.size - literalBytes) / 4], literalBytes / 4, literalMarker);
    disassembly = disassembler_->disassemble(words);
    if (!disassembly)
      return std::nullopt;
    text = disassembly->text;
  }
  if (!parseSyntax(text, literalBytes, target_.generation, instruction))
    return std::nullopt;
  return instruction;
}

} // namespace drywave::isa
