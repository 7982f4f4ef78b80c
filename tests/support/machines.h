// Runs a test of some instructions on every kind of machine that has them. Newer targets assemble the older spellings
// of an instruction too, so one text reaches all of its mnemonics.
#pragma once

#include "isa/assembler.h"
#include "support/test_wave.h"

#include <gtest/gtest.h>

namespace drywave::test {

/// EXEC with gaps in both halves and in every row, and lane 0 off.
inline constexpr uint64_t someLanes = 0xb7d3'6ef5'9bed'f7b6;

inline bool isActive(const TestWave& wave, unsigned lane) { return (wave.exec >> lane & 1) != 0; }

inline void activate(TestWave& wave, uint64_t lanes) { wave.exec = lanes & (~0ULL >> (64 - wave.waveSize())); }

/// Bits that look random, and depend on nothing but the arguments.
inline uint32_t noise(uint64_t a, uint64_t b = 0) {
  const uint64_t mixed = ((a + 1) * 0x9e37'79b9'7f4a'7c15) ^ ((b + 1) * 0xc2b2'ae3d'27d4'eb4f);
  return static_cast<uint32_t>(((mixed ^ (mixed >> 29)) * 0xbf58'476d'1ce4'e5b9) >> 32);
}

inline std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return text;
}

using MachineTest = std::function<void(TestWave& wave, const std::string& text)>;

/// Calls `test` with a new wave of each machine on which one of `spellings` assembles, and fails if there is none.
/// In them, $return stands for the modifier with which an atomic asks for the old value.
inline void onMachinesWith(const std::vector<std::string>& spellings, const MachineTest& test) {
  struct Machine {
    const char* target;
    unsigned waveSize;
    const char* returning;
  };
  constexpr Machine machines[] = {
      {"gfx908", 64, "glc"},
      {"gfx90a", 64, "glc"},
      {"gfx950", 64, "sc0"},
      {"gfx1030", 64, "glc"},
      {"gfx1151", 32, "glc"},
      {"gfx1201", 64, "th:TH_ATOMIC_RETURN"},
      {"gfx1250", 32, "th:TH_ATOMIC_RETURN"},
  };
  bool ran = false;
  for (const Machine& machine : machines) {
    for (const std::string& spelling : spellings) {
      const std::string text = replaced(spelling, "$return", machine.returning);
      try {
        isa::assemble(text, *target::findTarget(machine.target), machine.waveSize);
      } catch (const Error&) {
        continue;
      }
      SCOPED_TRACE(fmt::format("{}: {}", machine.target, text));
      TestWave wave(machine.target, machine.waveSize);
      test(wave, text);
      ran = true;
      break;
    }
  }
  EXPECT_TRUE(ran) << "no target has " << spellings.front();
}

inline void onMachinesWith(const std::string& text, const MachineTest& test) {
  onMachinesWith(std::vector{text}, test);
}

/// Whether `text` stops with an error of this kind whose message holds `words`.
inline testing::AssertionResult stopsWith(TestWave& wave, std::string_view text, ErrorKind kind,
                                          std::string_view words = "") {
  const std::optional<Error> error = wave.tryRun(text);
  if (error && error->kind() == kind && std::string_view(error->what()).contains(words))
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << (error ? error->what() : "it ran to its end");
}

} // namespace drywave::test
