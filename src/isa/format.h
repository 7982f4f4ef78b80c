// Where each generation keeps an instruction's encoding and opcode. One table serves the decoder and the catalog.
#pragma once

#include "isa/instruction.h"
#include "support/bytes.h"
#include "target/target.h"

#include <span>

namespace drywave::isa {

inline ByteView bytesOf(std::span<const uint32_t> words) {
  return {reinterpret_cast<const uint8_t*>(words.data()), words.size_bytes()};
}

/// A run of bits, numbered across an instruction's words. No field straddles two words.
struct Field {
  uint8_t first = 0, width = 0;

  constexpr uint32_t mask() const { return static_cast<uint32_t>((uint64_t{1} << width) - 1); }
  constexpr uint32_t read(const Words& words) const { return words[first / 32] >> first % 32 & mask(); }
  constexpr void write(Words& words, uint32_t value) const {
    uint32_t& word = words[first / 32];
    word = (word & ~(mask() << first % 32)) | (value & mask()) << first % 32;
  }
};

struct Format {
  Encoding encoding;
  uint32_t match, mask; ///< What the first word must hold.
  Field opcode;
  Field opcodeExtension; ///< More bits that choose the instruction, where they lie apart.
};

/// Narrower patterns come before the wider ones that contain them.
std::span<const Format> formatsOf(target::Generation generation);

/// Null when the word starts no instruction.
const Format* findFormat(target::Generation generation, uint32_t firstWord);

/// Whether the word starts a load of matrix scales, which forms one instruction with a product that follows it.
bool isScalePrefix(target::Generation generation, uint32_t firstWord);

/// Values of a 9-bit source field that have a meaning of their own.
namespace source {
constexpr uint32_t dpp8 = 0xe9, dpp8FetchInactive = 0xea, sdwa = 0xf9, dpp = 0xfa, literal64 = 0xfe, literal = 0xff,
                   firstVgpr = 0x100;
} // namespace source

} // namespace drywave::isa
