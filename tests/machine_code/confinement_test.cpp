// Whatever its machine code, a launch ends in a result, a fault, a refusal or the timeout, and writes only what it may.
// docs/limits.md says how to run this for longer.
#include "programs.h"
#include "support/file.h"
#include "support/number.h"
#include "support/process.h"
#include "support/test_device.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace drywave::test {
namespace {

constexpr size_t bufferBytes = 4000, marginBytes = 64 << 10;
constexpr uint8_t untouched = 0xa5;

uint64_t setting(const char* name, uint64_t fallback) {
  const std::optional<std::string> text = environmentVariable(name);
  return text ? parseNumber(*text) : fallback;
}

struct Ending {
  std::string kind;
  std::optional<uint64_t> instruction; ///< The one that stopped the kernel.
};

/// A device with memory that kernels may write, and right beside it memory that they may not.
class Yard {
public:
  Yard(const target::Target& target, device::Engine engine)
      : device_({.target = {&target}, .engine = engine, .threads = 1, .timeoutSeconds = 0.1, .showProgress = false}) {
    device_.memory().registerRange(registered_, bufferBytes);
    std::fill_n(readOnly_, bufferBytes, untouched);
  }

  /// The memory's contents depend on `random` alone. Any error but those that a kernel may cause gets out.
  Ending run(const Program& program, Random random) {
    device::Launch launch{.grid = {2}, .block = {96}, .stackBytes = 64};
    try {
      launch.module = std::make_shared<device::Module>(device_, object::CodeObject(program.file, nullptr));
      launch.kernel = launch.module->code().findKernel(program.kernel);
      device_.validate(launch);
    } catch (const Error&) {
      return {"refusal"};
    }
    fillMemory(random);
    const std::array<uint64_t, 3> arguments{addressOf(table_), addressOf(registered_), bufferBytes / sizeof(float)};
    launch.setArgument(0, {reinterpret_cast<const uint8_t*>(arguments.data()), sizeof arguments});
    try {
      device_.run(launch);
      return {"result"};
    } catch (const device::KernelFault& error) {
      const device::Fault& fault = error.fault();
      if (fault.cause == device::Fault::Cause::Timeout)
        return {"timeout"};
      return {fault.kind == ErrorKind::KernelFault ? "fault" : "refusal", fault.address};
    }
  }

  bool isIntact() const {
    static const Bytes pattern(marginBytes, untouched), zeros(marginBytes / 2);
    const auto holds = [](const uint8_t* place, ByteView expected) {
      return std::memcmp(place, expected.data(), expected.size()) == 0;
    };
    return holds(host_.data(), pattern) && holds(registered_ + bufferBytes, pattern) &&
           holds(readOnly_, ByteView(pattern).first(bufferBytes)) && holds(buffer_ - zeros.size(), zeros) &&
           holds(buffer_ + bufferBytes, zeros);
  }

private:
  static uint64_t addressOf(const void* pointer) { return reinterpret_cast<uint64_t>(pointer); }

  uint8_t* allocate(size_t bytes, bool writable = true) {
    return static_cast<uint8_t*>(device_.memory().allocate(bytes, {.writable = writable}));
  }

  /// Mostly an address near one end of a buffer, or else a number that would serve as an offset or as flags.
  uint64_t randomValue(Random& random) const {
    const std::array buffers{buffer_, registered_, registered_, readOnly_};
    const uint64_t start = addressOf(buffers[random() % buffers.size()]);
    const std::array<uint64_t, 8> values{start,
                                         start + random() % 64 * 8,
                                         start + bufferBytes - random() % 80 * 4,
                                         start + bufferBytes + 8 - random() % 24,
                                         start - random() % 16,
                                         random() % 2 * (random() % 1100),
                                         -(random() % 64),
                                         random()};
    return values[random() % values.size()];
  }

  void fillMemory(Random& random) {
    std::fill_n(buffer_, bufferBytes, 0);
    std::fill_n(registered_, bufferBytes, 0);
    constexpr unsigned pairs = tableColumns / 2;
    auto* table = reinterpret_cast<uint64_t*>(table_);
    for (unsigned pair = 0; pair < pairs; ++pair) {
      table[pair] = randomValue(random);
      const uint64_t first = randomValue(random), stride = std::array{0, 4, 8, 16, -4, 68}[random() % 6];
      const bool isScattered = random() % 8 == 0;
      for (unsigned lane = 0; lane + 1 < tableRows; ++lane)
        table[(1 + lane) * pairs + pair] = isScattered ? randomValue(random) : first + lane * stride;
    }
    // Some become descriptors of buffers and images, whose sizes and formats are left to chance.
    for (unsigned pair = 0; pair < pairs; pair += 2) {
      const uint64_t form = random() % 4;
      if (form == 0)
        table[pair] = table[pair] >> 8 | (random() % 128) << 52 | random() << 62;
      if (form < 3)
        table[pair + 1] = form == 0 ? random() % 64 | (8 + random() % 8) << 60 | 0xfacULL << 32
                                    : random() % (1ULL << 62) | (form == 1 ? UINT32_MAX : 0);
    }
  }

  Bytes host_ = Bytes(2 * marginBytes + bufferBytes, untouched);
  uint8_t* registered_ = host_.data() + marginBytes;
  device::Device device_;
  uint8_t* table_ = allocate(sizeof(uint32_t) * tableRows * tableColumns);
  uint8_t* buffer_ = allocate(bufferBytes);
  uint8_t* readOnly_ = allocate(bufferBytes, false);
};

class MachineCode : public testing::TestWithParam<const char*> {};

TEST_P(MachineCode, EndsWellAndWritesOnlyDeviceMemory) {
  static const TemporaryFolder cache; // Nothing that is cached here would ever be used again.
  setenv("DRYWAVE_CACHE_DIR", cache.path().c_str(), 1);
  const target::Target& target = *target::findTarget(GetParam());
  Programs programs(target);
  Yard interpreted(target, device::Engine::Interpreter), compiled(target, device::Engine::Jit);
  std::map<std::string, unsigned> endings;

  const uint64_t first = setting("DRYWAVE_TEST_SEED", 0), rounds = setting("DRYWAVE_TEST_ROUNDS", 40);
  for (uint64_t seed = first; seed < first + rounds; ++seed) {
    fmt::print(stderr, "\rseed {} ", seed); // For a crash, which no trace would outlive.
    Random random(seed);
    Program program = seed % 4 == 3 ? programs.makeDamaged(random) : programs.makeRandom(random);
    // Most programs stop early. Taking out what stopped them lets the rest run too.
    for (unsigned removals = 0; removals < 12; ++removals) {
      const Ending ending = interpreted.run(program, random);
      ++endings["interpreter " + ending.kind];
      ASSERT_TRUE(interpreted.isIntact());
      // Compiling costs as much as a hundred runs.
      if (seed % 5 == 0 && (!ending.instruction || (seed + removals) % 3 == 0)) {
        ++endings["JIT " + compiled.run(program, random).kind];
        ASSERT_TRUE(compiled.isIntact());
      }
      if (!ending.instruction || !programs.removeInstruction(program, *ending.instruction))
        break;
    }
  }
  for (const auto& [ending, count] : endings)
    fmt::print("\n{} {}: {}", target.name, ending, count);
  fmt::print("\n");
  for (const char* ending : {"interpreter result", "interpreter fault", "interpreter refusal", "JIT result"})
    EXPECT_TRUE(endings.contains(ending) || rounds < 40) << ending;
}

INSTANTIATE_TEST_SUITE_P(Families, MachineCode,
                         testing::Values("gfx908", "gfx90a", "gfx942", "gfx950", "gfx1030", "gfx1100", "gfx1151",
                                         "gfx1201", "gfx1250"),
                         [](const auto& info) { return std::string(info.param); });

} // namespace
} // namespace drywave::test
