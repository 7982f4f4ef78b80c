// Matrix instructions against results that were computed with published tools. A line of the files in expected/ is
//
//     TARGET WAVE-SIZE A B C REGISTERS DIGEST INSTRUCTION
//
// Registers start as `randomWord`, with the copies that gfx11 needs. A, B and C are masks, as KEEP/SET, that shape
// those bits in the registers from 0, from 32, and from 64 and 128 on. DIGEST is the FNV-1a hash of that many REGISTERS
// of the result, from 128 on.
#include "harness/workspace.h"
#include "matrix/reference.h"
#include "support/text.h"
#include "support/witness.h"

#include <gtest/gtest.h>

#include <sstream>

namespace drywave::test {
namespace {

struct Masks {
  uint32_t keep = ~0U, set = 0;
};

std::istream& operator>>(std::istream& stream, Masks& masks) {
  char slash = 0;
  return stream >> std::hex >> masks.keep >> slash >> masks.set >> std::dec;
}

void check(const std::string& line, lift::Numerics numerics) {
  std::string target, instruction;
  unsigned waveSize = 0, results = 0;
  uint64_t expected = 0;
  Masks a, b, c;
  std::istringstream stream(line);
  stream >> target >> waveSize >> a >> b >> c >> results >> std::hex >> expected >> std::ws;
  ASSERT_TRUE(std::getline(stream, instruction)) << line;

  TestWave wave(target, waveSize);
  wave.machine.numerics = numerics;
  const bool accumulatesApart = wave.target().has(target::Feature::AccVgprs);
  const auto lanesOf = [&](unsigned number) {
    return accumulatesApart && number / 32 % 2 == 0 && number >= 64 ? wave.a(number) : wave.v(number);
  };
  const std::array<Masks, 5> masks{a, b, c, {}, c};
  for (unsigned number = 0; number < 160; ++number) {
    const unsigned period = wave.target().matrixUnit == target::MatrixUnit::Rdna3 && number < 64 ? 16 : 64;
    for (unsigned lane = 0; lane < waveSize; ++lane)
      lanesOf(number)[lane] = (randomWord(number, lane % period) & masks[number / 32].keep) | masks[number / 32].set;
  }
  wave.run(instruction);

  uint64_t digest = 0xcbf2'9ce4'8422'2325;
  for (unsigned number = 128; number < 128 + results; ++number)
    for (const std::byte byte : std::as_bytes(lanesOf(number)))
      digest = (digest ^ static_cast<uint8_t>(byte)) * 0x100'0000'01b3;
  ASSERT_EQ(digest, expected) << line;
  recordChecked(instruction.substr(0, instruction.find(' ')), Witness::Model);
}

void checkFile(const std::string& name, lift::Numerics numerics) {
  unsigned cases = 0;
  for (const std::string& line : split(readTextFile(harness::projectFile("tests/matrix/expected/" + name)), '\n')) {
    if (line.starts_with("gfx")) {
      check(line, numerics);
      ++cases;
    }
  }
  EXPECT_GT(cases, 100U);
}

TEST(PublishedMatrix, LayoutsMatchTheInstructionCalculator) { checkFile("layouts.txt", lift::Numerics::Fast); }

TEST(PublishedMatrix, ExactNumericsMatchTheHardwareModels) { checkFile("models.txt", lift::Numerics::Exact); }

} // namespace
} // namespace drywave::test
