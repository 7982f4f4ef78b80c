// Runs a few lines of assembly on one wave, with no compiler and no other process:
//
//     TestWave wave("gfx942");
//     wave.setV(0, [](unsigned lane) { return lane; });
//     wave.s[4] = 10;
//     wave.run("v_add_u32 v1, s4, v0");
//     EXPECT_EQ(wave.v(1)[3], 13);
//
// The state stays from one run to the next, and running the same text again costs microseconds.
#pragma once

#include "device/memory.h"
#include "lift/region.h"

#include <cstring>
#include <functional>
#include <set>
#include <span>

namespace drywave::test {

class Snippet;

enum class Engines : uint8_t {
  Default, ///< The interpreter, or Both when DRYWAVE_TEST_JIT=1.
  Interpreter,
  Jit,
  Both, ///< Runs each from the same state, and throws std::logic_error unless they leave the same bits.
};

class TestWave {
public:
  /// Registers start as zero and EXEC as full. A `waveSize` of zero is the target's default.
  explicit TestWave(std::string_view target, unsigned waveSize = 0);
  ~TestWave();

  /// The snippet may have labels and branches, and ends by falling off its last line. After an `s_endpgm` only memory
  /// has changed. Barriers and sleeps return at once. Throws an Error when the text does not assemble or the wave
  /// stops: of kind KernelFault for a bad access or an endless loop, else of the kind that the lifter chose.
  void run(std::string_view assembly, Engines engines = Engines::Default);
  /// The same for machine code, which may be invalid.
  void runCode(ByteView code, Engines engines = Engines::Default);
  /// The error that `run` throws, if any.
  std::optional<Error> tryRun(std::string_view assembly, Engines engines = Engines::Default);

  const target::Target& target() const { return *machine.target; }
  unsigned waveSize() const { return machine.descriptor.waveSize; }

  /// The lanes of a VGPR, and of an AccVGPR.
  std::span<uint32_t> v(unsigned number);
  std::span<uint32_t> a(unsigned number);
  void setV(unsigned number, const std::function<uint32_t(unsigned lane)>& value);
  /// The pair of registers from `number` on.
  void setV64(unsigned number, const std::function<uint64_t(unsigned lane)>& value);
  uint64_t v64(unsigned number, unsigned lane);
  void setS64(unsigned number, uint64_t value);
  uint64_t s64(unsigned number) const;

  /// The address of new, zeroed device memory. It is a host pointer too.
  uint64_t allocate(uint64_t bytes);
  template <typename T>
  uint64_t upload(const std::vector<T>& values) {
    const uint64_t address = allocate(values.size() * sizeof(T));
    std::memcpy(reinterpret_cast<void*>(address), values.data(), values.size() * sizeof(T));
    return address;
  }
  template <typename T = uint32_t>
  static std::vector<T> download(uint64_t address, size_t count) {
    const auto* first = reinterpret_cast<const T*>(address);
    return {first, first + count};
  }
  device::Memory& memory() { return memory_; }

  /// Gives each lane this many zeroed bytes of scratch, and points FLAT_SCRATCH at them.
  void setScratchBytes(uint32_t bytes);
  uint32_t& scratchDword(unsigned lane, unsigned index);
  uint64_t scratchAddress() const { return reinterpret_cast<uint64_t>(scratch_); }

  /// Where the snippet's first instruction lies, as s_getpc sees it.
  static uint64_t codeAddress();

  std::array<uint32_t, 106> s{};
  std::array<uint32_t, 16> ttmp{}; ///< The last two are the rig's own.
  uint64_t exec = 0, vcc = 0, flatScratch = 0;
  bool scc = false;
  uint32_t m0 = 0;
  /// As for HIP: round to nearest, keep denormals, and DX10_CLAMP and IEEE on where the target has them.
  uint32_t mode = 0;
  Bytes lds; ///< Resize it to give the wave some.
  /// The wave has every register that the target offers, unless a test lowers the descriptor's counts.
  lift::Machine machine;

  /// What the last run left.
  bool ended = false;
  engine::Stop stop;
  std::vector<std::pair<uint32_t, uint32_t>> messages; ///< Each with its payload.

private:
  class Run;
  class Snapshot;
  struct alignas(64) Line {
    std::array<uint32_t, 16> lanes;
  };

  void run(Snippet& snippet, Engines engines);
  std::optional<Error> runBoth(Snippet& snippet);

  device::Memory memory_;
  std::vector<Line> vectors_;
  uint32_t* scratch_ = nullptr;
  uint32_t scratchBytes_ = 0;
};

/// The mnemonics of every snippet that has run to its end in this process. When DRYWAVE_TEST_MNEMONICS names a file,
/// each is also appended to that, so that the list can be gathered over many processes.
const std::set<std::string>& mnemonicsRun();

} // namespace drywave::test
