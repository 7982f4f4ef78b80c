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

/// The index of the word where a literal would lie, if the instruction can have one.
std::optional<unsigned> literalPosition(Generation generation, Encoding encoding, const Words& words) {
  switch (encoding) {
  case Encoding::Sop1:
  case Encoding::Sop2:
  case Encoding::Sopc:
  case Encoding::Sopk:
    return 1;
  case Encoding::Vop1:
  case Encoding::Vop2:
  case Encoding::Vopc:
    return announcesControls(Field{0, 9}.read(words)) ? std::nullopt : std::optional(1);
  case Encoding::Vop3:
  case Encoding::Vop3p:
    if (announcesControls(Field{32, 9}.read(words)) || isScalePrefix(generation, words[0]))
      return std::nullopt;
    return 2;
  case Encoding::Vopd:
    return 2;
  default:
    return std::nullopt;
  }
}

Operand literalFrom(std::span<const uint32_t> words) {
  if (words.size() == 1)
    return {.kind = Operand::Kind::Literal, .value = words[0]};
  return {.kind = Operand::Kind::Literal64, .value = static_cast<int64_t>(uint64_t{words[1]} << 32 | words[0])};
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
  if (code.size() < 4 || tryDecode(bytesOf(padded), address))
    throw invalidInput("the code ends inside the instruction at {:#x} ({})", address, describeWords(code));
  throw invalidInput("the words at {:#x} ({}) are no instruction of {}", address, describeWords(code), target_.name);
}

std::optional<Instruction> Decoder::tryDecode(ByteView code, uint64_t address, uint8_t vgprMsbs) {
  const Generation generation = target_.generation;
  Words words = leadingWords(code);
  const Format* format = findFormat(generation, words[0]);
  if (format == nullptr || !isSafeToDisassemble(generation, *format, words) || isDecodedByMistake(generation, words))
    return std::nullopt;
  fillUnusedFields(generation, *format, words);

  const std::optional<unsigned> literalAt = literalPosition(generation, format->encoding, words);
  if (literalAt)
    std::fill_n(&words[*literalAt], 2, literalMarker);
  disassembler_->setVgprMsbs(vgprMsbs);
  std::optional<Disassembly> disassembly = disassembler_->disassemble(words);
  if (!disassembly || disassembly->size > code.size())
    return std::nullopt;

  Instruction instruction{.address = address,
                          .size = disassembly->size,
                          .encoding = format->encoding,
                          .words = leadingWords(code.first(disassembly->size))};
  std::optional<Operand> literal;
  if (const unsigned literalWords = literalAt ? instruction.size / 4 - *literalAt : 0; literalWords != 0) {
    // Only the formats of one word have room for a literal of two.
    if (instruction.size > 12)
      return std::nullopt;
    literal = literalFrom(std::span(instruction.words).subspan(*literalAt, literalWords));
  }
  if (!parseSyntax(std::move(disassembly->text), literal, generation, instruction))
    return std::nullopt;
  return instruction;
}

} // namespace drywave::isa
