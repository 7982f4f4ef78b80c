// Every atomic in every address space.
#include "fixture.h"

#include <cmath>

namespace drywave::test {
namespace {

/// Values are zero-extended from the atomic's width, and the result is cut to it.
struct In {
  uint64_t old, data, second;
  unsigned bytes;

  int64_t asSigned(uint64_t x) const { return bytes == 4 ? static_cast<int32_t>(x) : static_cast<int64_t>(x); }
  double asFloat(uint64_t x) const {
    return bytes == 4 ? std::bit_cast<float>(static_cast<uint32_t>(x)) : std::bit_cast<double>(x);
  }
  uint64_t bitsOf(double x) const {
    x = std::isnan(x) ? NAN : x;
    return bytes == 4 ? std::bit_cast<uint32_t>(static_cast<float>(x)) : std::bit_cast<uint64_t>(x);
  }
};

using Reference = uint64_t (*)(const In&);

double lesser(double a, double b) { return a == b ? (std::signbit(a) ? a : b) : std::fmin(a, b); }

template <typename Narrow>
uint64_t addPairs(const In& in) {
  const auto sum = [&](unsigned shift) {
    const auto part = [&](uint64_t x) {
      return static_cast<float>(std::bit_cast<Narrow>(static_cast<uint16_t>(x >> shift)));
    };
    const float exact = part(in.old) + part(in.data);
    const uint32_t bits = std::bit_cast<uint32_t>(std::isnan(exact) ? NAN : exact);
    if constexpr (std::same_as<Narrow, _Float16>)
      return uint64_t{std::bit_cast<uint16_t>(static_cast<Narrow>(std::bit_cast<float>(bits)))} << shift;
    else
      return uint64_t{(bits + 0x7fff + (bits >> 16 & 1)) >> 16} << shift;
  };
  return sum(0) | sum(16);
}

uint64_t swapFlagged(const In& in) {
  const auto half = [&](unsigned shift) {
    const uint32_t data = in.data >> shift;
    return uint64_t{data >= 0x80000000 ? data - 0x80000000 : static_cast<uint32_t>(in.old >> shift)} << shift;
  };
  return half(0) | half(32);
}

struct Atomic {
  std::string older, newer, lds; ///< A # in the last two is the width. An empty one does not exist.
  Reference reference;
  bool takesSecond = false;
};

const Atomic integerAtomics[] = {
    {"swap", "swap_b#", "", [](const In& in) { return in.data; }},
    {"cmpswap", "cmpswap_b#", "cmpstore_b#", [](const In& in) { return in.old == in.second ? in.data : in.old; }, true},
    {"add", "add_u#", "add_u#", [](const In& in) { return in.old + in.data; }},
    {"sub", "sub_u#", "sub_u#", [](const In& in) { return in.old - in.data; }},
    {"smin", "min_i#", "min_i#",
     [](const In& in) -> uint64_t { return std::min(in.asSigned(in.old), in.asSigned(in.data)); }},
    {"smax", "max_i#", "max_i#",
     [](const In& in) -> uint64_t { return std::max(in.asSigned(in.old), in.asSigned(in.data)); }},
    {"umin", "min_u#", "min_u#", [](const In& in) { return std::min(in.old, in.data); }},
    {"umax", "max_u#", "max_u#", [](const In& in) { return std::max(in.old, in.data); }},
    {"and", "and_b#", "and_b#", [](const In& in) { return in.old & in.data; }},
    {"or", "or_b#", "or_b#", [](const In& in) { return in.old | in.data; }},
    {"xor", "xor_b#", "xor_b#", [](const In& in) { return in.old ^ in.data; }},
    {"inc", "inc_u#", "inc_u#", [](const In& in) { return in.old < in.data ? in.old + 1 : 0; }},
    {"dec", "dec_u#", "dec_u#", [](const In& in) { return in.old == 0 || in.old > in.data ? in.data : in.old - 1; }},
};

const Atomic floatAtomics[] = {
    {"", "add_f#", "add_f#", [](const In& in) { return in.bitsOf(in.asFloat(in.old) + in.asFloat(in.data)); }},
    {"fmin", "min_f#", "min_f#",
     [](const In& in) { return in.bitsOf(lesser(in.asFloat(in.old), in.asFloat(in.data))); }},
    {"fmax", "max_f#", "max_f#",
     [](const In& in) { return in.bitsOf(-lesser(-in.asFloat(in.old), -in.asFloat(in.data))); }},
    {"fcmpswap", "cmpswap_f#", "cmpstore_f#",
     [](const In& in) { return in.asFloat(in.old) == in.asFloat(in.second) ? in.data : in.old; }, true},
};

const Atomic dwordAtomics[] = {
    {"", "sub_clamp_u32", "sub_clamp_u32", [](const In& in) { return in.old < in.data ? 0 : in.old - in.data; }},
    {"", "cond_sub_u32", "cond_sub_u32", [](const In& in) { return in.old < in.data ? in.old : in.old - in.data; }},
    {"", "pk_add_f16", "pk_add_f16", addPairs<_Float16>},
    {"", "pk_add_bf16", "pk_add_bf16", addPairs<__bf16>},
};

/// Eight values, so that 64 lanes hold every pair. Floats have no denormals here, and only quiet NaNs.
uint64_t sample(unsigned index, unsigned bytes, bool isFloat) {
  constexpr double floats[] = {0.0, -0.0, 1.5, -2.25, 1e-9, INFINITY, -INFINITY, NAN};
  constexpr uint64_t integers[] = {0,          1, ~0ULL, 0x7bff'fbff, 0x8000'0001'8001'3c01, 0x7c00'0003, 0x1'3f81'1000,
                                   0x3b80'3c00};
  return isFloat ? In{.bytes = bytes}.bitsOf(floats[index % 8]) : integers[index % 8] & (~0ULL >> (64 - (8 * bytes)));
}

/// Each lane has a place of its own, 8 bytes past v[0:1] or v2. The data is at v10, followed by the second data; an old
/// value goes to `result`.
void check(const std::vector<std::string>& spellings, const Atomic& atomic, unsigned bytes,
           std::optional<unsigned> result) {
  onMachinesWith(spellings, [&](TestWave& wave, const std::string& text) {
    const bool isFloat = atomic.newer.contains("_f#") || atomic.lds.contains("_f#");
    const std::span memory = text.starts_with("ds") ? noisyLds(wave, 1024) : noisyMemory(wave, 1024);
    const auto inputsOf = [&](unsigned lane) {
      const unsigned pair = wave.waveSize() == 64 ? lane : (2 * lane) + (lane / 4 % 2);
      return In{sample(pair / 8, bytes, isFloat), sample(pair, bytes, isFloat), sample(pair / 2, bytes, isFloat),
                bytes};
    };
    describeRaw(wave, addressOf(memory), 1024);
    wave.setS64(2, addressOf(memory));
    wave.setV(2, [](unsigned lane) { return 8 * lane; });
    wave.setV64(0, [&](unsigned lane) { return addressOf(memory) + (8 * lane); });
    wave.setV64(10, [&](unsigned lane) { return inputsOf(lane).data; });
    wave.setV64(10 + (bytes / 4), [&](unsigned lane) { return inputsOf(lane).second; });
    for (unsigned lane = 0; lane < wave.waveSize(); ++lane)
      poke(memory, 8 + (8 * lane), inputsOf(lane).old, bytes);
    Bytes expected = copyOf(memory);
    activate(wave, ~(uint64_t{1} << 13));
    wave.run(text);

    for (unsigned lane = 0; lane < wave.waveSize(); ++lane) {
      if (isActive(wave, lane))
        poke(expected, 8 + (8 * lane), atomic.reference(inputsOf(lane)), bytes);
      ASSERT_EQ(peek(memory, 8 + (8 * lane), 8), peek(expected, 8 + (8 * lane), 8)) << "lane " << lane;
      if (result && isActive(wave, lane))
        ASSERT_EQ(bytes == 8 ? wave.v64(*result, lane) : wave.v(*result)[lane], inputsOf(lane).old) << "lane " << lane;
    }
  });
}

void checkInMemory(const Atomic& atomic, unsigned bytes,
                   const std::vector<std::string>& spaces = {"flat", "global", "buffer"}) {
  const std::string data = registers('v', 10, atomic.takesSecond ? 2 * bytes : bytes), old = registers('v', 20, bytes);
  const auto spell = [&](const std::string& space, const std::string& operands) {
    const std::string prefix = space + "_atomic_";
    return std::vector{prefix + replaced(atomic.newer, "#", std::to_string(8 * bytes)) + " " + operands,
                       prefix + atomic.older + (bytes == 8 ? "_x2 " : " ") + operands};
  };
  for (const std::string& space : spaces) {
    if (space == "buffer")
      check(spell(space, data + ", v2, s[8:11], s4 offen offset:8 $return"), atomic, bytes, 10);
    else
      check(spell(space, replaced(old + (space == "flat" ? ", v[0:1], @" : ", v2, @, s[2:3]"), "@", data) +
                             " offset:8 $return"),
            atomic, bytes, 20);
  }
}

void checkInLds(const Atomic& atomic, unsigned bytes, bool alwaysReturns = false) {
  const std::string name = replaced(atomic.lds, "#", std::to_string(8 * bytes));
  const std::string first = registers('v', 10, bytes), second = registers('v', 10 + (bytes / 4), bytes);
  const auto spell = [&](const std::string& mnemonic, const std::string& start) {
    const std::string data = atomic.takesSecond ? first + ", " + second : first;
    return std::vector{
        fmt::format("ds_{} {}, {} offset:8", mnemonic, start, data),
        fmt::format("ds_{} {}, {}, {} offset:8", replaced(mnemonic, "cmpstore", "cmpst"), start, second, first)};
  };
  check(spell(std::string(name).insert(name.rfind('_'), "_rtn"), registers('v', 20, bytes) + ", v2"), atomic, bytes,
        20);
  if (!alwaysReturns)
    check(spell(name, "v2"), atomic, bytes, {});
}

/// gfx908's form, with its operand 1024 bytes further on.
void checkWithinLds(const std::string& name, Reference reference, unsigned bytes) {
  const std::string mnemonic = replaced(name, "#", std::to_string(8 * bytes));
  SCOPED_TRACE(mnemonic);
  TestWave wave("gfx908");
  noisyLds(wave, 2048);
  const auto inputsOf = [&](unsigned lane) {
    return In{sample(lane / 8, bytes, name.contains("_f#")), sample(lane, bytes, name.contains("_f#")), 0, bytes};
  };
  for (const bool perLane : {false, true}) {
    for (unsigned lane = 0; lane < 64; ++lane) {
      poke(wave.lds, 1024 + (8 * lane), inputsOf(lane).old, bytes),
          poke(wave.lds, 8 * lane, inputsOf(lane).data, bytes);
      wave.v(0)[lane] = 1024 + (8 * lane) + (perLane ? -256U << 17 : 0);
    }
    Bytes expected = wave.lds;
    for (unsigned lane = 0; lane < 64; ++lane)
      poke(expected, 1024 + (8 * lane), reference(inputsOf(lane)), bytes);
    wave.run(fmt::format("ds_{} v0 offset:{}", std::string(mnemonic).insert(mnemonic.rfind('_'), "_src2"),
                         perLane ? 0x8000 : 0x8000 - 256));
    EXPECT_EQ(wave.lds, expected);
  }
}

TEST(Atomics, InMemory) {
  for (const unsigned bytes : {4, 8}) {
    for (const Atomic& atomic : integerAtomics)
      checkInMemory(atomic, bytes);
    for (const Atomic& atomic : floatAtomics)
      checkInMemory(atomic, bytes);
  }
  for (const Atomic& atomic : dwordAtomics)
    checkInMemory(atomic, 4);
  checkInMemory({"csub", "csub_u32", "", dwordAtomics[0].reference}, 4, {"global", "buffer"});
  checkInMemory({"", "ordered_add_b64", "",
                 [](const In& in) {
                   const uint32_t ticket = in.old;
                   return ticket != static_cast<uint32_t>(in.data)
                              ? in.old
                              : (in.old - ticket) + (in.data - ticket) + (ticket + 1U);
                 }},
                8, {"global"});
  check({"global_atomic_add v[0:1], v10, off offset:8"}, integerAtomics[2], 4, {});
}

TEST(Atomics, InLds) {
  const Atomic reverseSubtract{.lds = "rsub_u#", .reference = [](const In& in) { return in.data - in.old; }};
  for (const unsigned bytes : {4, 8}) {
    std::vector<Atomic> atomics(std::begin(integerAtomics) + 1, std::end(integerAtomics));
    atomics.insert(atomics.end(), std::begin(floatAtomics), std::end(floatAtomics));
    atomics.push_back(reverseSubtract);
    atomics.push_back({"", "", "mskor_b#", [](const In& in) { return (in.old & ~in.data) | in.second; }, true});
    for (const Atomic& atomic : atomics) {
      checkInLds(atomic, bytes);
      if (!atomic.takesSecond && (atomic.lds != "add_f#" || bytes == 4))
        checkWithinLds(atomic.lds, atomic.reference, bytes);
    }
    checkInLds({"", "", "wrxchg_b#", integerAtomics[0].reference}, bytes, true);
    checkWithinLds("write_b#", integerAtomics[0].reference, bytes);
  }
  for (const Atomic& atomic : dwordAtomics)
    checkInLds(atomic, 4);
  checkInLds(
      {"", "", "wrap_b32", [](const In& in) { return in.old + (in.old < in.data ? in.second : -in.data); }, true}, 4,
      true);
  checkInLds({"", "", "condxchg32_b64", swapFlagged}, 8, true);
}

TEST(Atomics, OfTheScalarUnit) {
  for (const Atomic& atomic : integerAtomics) {
    for (const unsigned bytes : {4, 8}) {
      for (const bool inBuffer : {false, true}) {
        TestWave wave("gfx942");
        const std::span memory = noisyMemory(wave, 16);
        const std::string text = fmt::format(
            "s_{}atomic_{}{} {}, s[8:{}], 8 glc", inBuffer ? "buffer_" : "", atomic.older, bytes == 8 ? "_x2" : "",
            registers('s', 0, atomic.takesSecond ? 2 * bytes : bytes), inBuffer ? 11 : 9);
        describeRaw(wave, addressOf(memory), 16);
        for (unsigned pair = 0; pair < 64; ++pair) {
          const In in{sample(pair / 8, bytes, false), sample(pair, bytes, false), sample(pair / 2, bytes, false),
                      bytes};
          Bytes expected = copyOf(memory);
          poke(memory, 8, in.old, bytes), poke(expected, 8, atomic.reference(in), bytes);
          wave.setS64(0, in.data), wave.setS64(bytes / 4, in.second);
          wave.exec = pair % 2 == 0 ? 0 : ~0ULL;
          wave.run(text);
          ASSERT_EQ(copyOf(memory), expected) << text << ", pair " << pair;
          ASSERT_EQ(bytes == 8 ? wave.s64(0) : wave.s[0], in.old) << text << ", pair " << pair;
        }
      }
    }
  }
}

TEST(Atomics, LanesThatShareAnAddressEachCount) {
  onMachinesWith("global_atomic_add v1, v0, v2, s[2:3] $return", [](TestWave& wave, const std::string& text) {
    const std::span memory = noisyMemory(wave, 8);
    poke(memory, 0, 0);
    wave.setS64(2, addressOf(memory));
    wave.setV(2, [](unsigned) { return 1; });
    wave.run(text);
    EXPECT_EQ(peek(memory, 0), wave.waveSize());
    EXPECT_EQ(std::set(wave.v(1).begin(), wave.v(1).end()).size(), wave.waveSize());

    wave.v(0)[5] = 2;
    EXPECT_TRUE(stopsWith(wave, text, ErrorKind::KernelFault));
  });
}

TEST(Atomics, DenormalSums) {
  // LLVM uses the instruction for an IEEE sum from gfx942 on. LDS follows MODE.
  onMachinesWith("global_atomic_add_f32 v0, v1, s[2:3]\n ds_add_f32 v0, v1",
                 [](TestWave& wave, const std::string& text) {
                   for (const uint32_t mode : {0xf0, 0xc0}) {
                     const std::span memory = noisyMemory(wave, 4), lds = noisyLds(wave, 4);
                     poke(memory, 0, 3), poke(lds, 0, 3);
                     wave.setS64(2, addressOf(memory));
                     wave.v(1)[0] = 4, wave.exec = 1, wave.mode = mode;
                     wave.run(text);
                     EXPECT_EQ(peek(memory, 0), wave.target().name.starts_with("gfx90") ? 0 : 7);
                     EXPECT_EQ(peek(lds, 0), mode == 0xc0 ? 0 : 7);
                   }
                 });
}

TEST(Atomics, AppendAndConsume) {
  onMachinesWith("ds_append v0 offset:4\n ds_consume v1 offset:8", [](TestWave& wave, const std::string& text) {
    for (const uint64_t exec : {uint64_t{0}, someLanes}) {
      const std::span lds = noisyLds(wave, 32);
      poke(lds, 20, 1000), poke(lds, 24, 2000);
      activate(wave, exec);
      wave.m0 = 16;
      wave.run(text);
      EXPECT_EQ(peek(lds, 20), 1000 + std::popcount(wave.exec));
      EXPECT_EQ(peek(lds, 24), 2000 - std::popcount(wave.exec));
      for (unsigned lane = 0; lane < wave.waveSize(); ++lane)
        EXPECT_EQ(wave.v64(0, lane), isActive(wave, lane) ? 1000 + (2000ULL << 32) : 0);
    }
  });
}

TEST(Atomics, BarriersInLdsChangePhaseAfterTheLastArrival) {
  TestWave wave("gfx1250");
  const std::span lds = noisyLds(wave, 16);
  poke(lds, 8, 0x4'0000'0004, 8);
  wave.exec = 1, wave.v(2)[0] = 3;
  wave.run("ds_atomic_barrier_arrive_rtn_b64 v[4:5], v0, v[2:3] offset:8");
  EXPECT_EQ(wave.v64(4, 0), 0x4'0000'0004);
  EXPECT_EQ(peek(lds, 8, 8), 0x4'0000'0001);
  wave.exec = 0b110;
  wave.run("ds_atomic_async_barrier_arrive_b64 v0 offset:8");
  EXPECT_EQ(peek(lds, 8, 8), 0x4'e000'0004);
}

} // namespace
} // namespace drywave::test
