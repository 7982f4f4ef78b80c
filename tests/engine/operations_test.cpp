// Every lane-wise operation of the IR, in every mode, must give the same bits in both engines.

#include "engine/jit/tiered_region.h"
#include "ir/evaluate.h"
#include "ir/float_expression.h"
#include "ir/passes.h"

#include <gtest/gtest.h>

#include <numbers>
#include <random>

namespace drywave::ir {
namespace {

constexpr unsigned lanes = 32;

/// A region that reads its operands from the first registers and leaves its results in later ones.
class Bench {
public:
  Bench() {
    region_.blocks.resize(2);
    region_.addEdge(0, 1);
    builder.add(Op::Jump, Type::None);
    builder.block = 1;
  }

  U64 operand(unsigned index, bool varying = true) {
    auto dword = [&](unsigned number) {
      const U32 lanes = make<U32>(&builder, Op::GetRegister, {}, placeOf(number));
      return varying ? lanes : readLane(lanes, 0);
    };
    return pack(dword(2 * index), dword(2 * index + 1));
  }

  void result(Value value) {
    const Type type = builder[value].type;
    const Handle handle{&builder, value};
    const U64 bits =
        type == Type::B64 ? U64{handle} : widen(type == Type::B32 ? U32{handle} : select<U32>(Bool{handle}, 1, 0));
    for (U32 half : {low(bits), high(bits)})
      builder.add(Op::SetRegister, Type::None, {half.value}, placeOf(registers_++));
    descriptions.push_back(print(region_, value));
  }

  /// Returns each result's lanes.
  std::vector<std::array<uint64_t, lanes>> run(const std::array<std::array<uint64_t, lanes>, 3>& operands, bool jit) {
    if (!code_) {
      builder.add(Op::Exit, Type::None, {builder.constant(Type::B64, 0)});
      code_.emplace(optimise(region_));
    }
    if (jit && code_->entry() == nullptr)
      code_->compileNow([] { return false; });
    std::vector<Register> file(registers_), frame(code_->plan().frameBytes / sizeof(Register) + 1);
    for (unsigned number = 0; number < 6; ++number)
      for (unsigned lane = 0; lane < lanes; ++lane)
        file[number].lanes[lane] = static_cast<uint32_t>(operands[number / 2][lane] >> 32 * (number % 2));
    engine::Wave wave{.frame = reinterpret_cast<uint8_t*>(frame.data()), .vectors = file[0].lanes.data()};
    EXPECT_EQ(jit ? code_->entry()(&wave, code_->plan().calls.data()) : code_->interpret(wave), engine::Status::Exited);

    std::vector<std::array<uint64_t, lanes>> results(descriptions.size());
    for (unsigned i = 0; i < results.size(); ++i)
      for (unsigned lane = 0; lane < lanes; ++lane)
        results[i][lane] = uint64_t{file[7 + 2 * i].lanes[lane]} << 32 | file[6 + 2 * i].lanes[lane];
    return results;
  }

private:
  struct alignas(64) Register {
    std::array<uint32_t, ir::lanes> lanes;
  };
  static uint64_t placeOf(unsigned number) {
    return immediateOf(ir::Register{ir::Register::File::Vector, static_cast<uint16_t>(number)});
  }

  Region region_{.waveSize = lanes};
  unsigned registers_ = 6;
  std::optional<engine::jit::TieredRegion> code_;

public:
  Builder builder{region_};
  std::vector<std::string> descriptions;
};

uint64_t awkwardBits(std::mt19937_64& random) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  constexpr std::array numbers{0.0,    0.5,     1.0,      1.5,       2.5,  65504.0, 0x1p31,
                               0x1p32, 0x1p-24, 0x1p-127, 0x1p-1030, 1e38, infinity};
  const double number = numbers[random() % numbers.size()] * (random() % 2 == 0 ? 1 : -1);
  switch (random() % 6) {
  case 0:
    return random();
  case 1:
    return random() % 140 - 70;
  default:
    return encodeFloat(number, static_cast<Format>(random() % 3)) + (random() % 2 == 0 ? 0 : random() % 3 - 1);
  }
}

void expectEnginesAgree(Bench& bench) {
  std::mt19937_64 random(7);
  for (int round = 0; round < 400; ++round) {
    std::array<std::array<uint64_t, lanes>, 3> operands{};
    for (auto& operand : operands)
      std::generate(operand.begin(), operand.end(), [&] { return awkwardBits(random); });
    const auto interpreted = bench.run(operands, false), compiled = bench.run(operands, true);
    for (unsigned i = 0; i < interpreted.size(); ++i)
      for (unsigned lane = 0; interpreted[i] != compiled[i] && lane < lanes; ++lane)
        ASSERT_EQ(interpreted[i][lane], compiled[i][lane])
            << bench.descriptions[i]
            << fmt::format(" on {:#x} {:#x} {:#x}", operands[0][lane], operands[1][lane], operands[2][lane]);
  }
}

Op after(Op op) { return static_cast<Op>(static_cast<unsigned>(op) + 1); }

TEST(Operations, EnginesAgreeOnIntegers) {
  Bench bench;
  Builder& builder = bench.builder;
  for (bool varying : {true, false}) {
    const U64 a = bench.operand(0, varying), b = bench.operand(1, varying);
    for (auto [type, x, y] : {std::tuple{Type::B64, a.value, b.value}, {Type::B32, low(a).value, low(b).value}}) {
      for (Op op = Op::Add; op <= Op::LessS; op = after(op))
        bench.result(
            builder.add(op, op >= Op::Eq ? Type::B1 : type, {x, isBetween(op, Op::Shl, Op::ShrS) ? low(b).value : y}));
      for (Op op = Op::PopCount; op <= Op::ReverseBits; op = after(op))
        bench.result(builder.add(op, op == Op::ReverseBits ? type : Type::B32, {x}));
      bench.result(builder.add(Op::Select, type, {((a < b) ^ (low(a) == 0)).value, x, y}));
    }
    bench.result((widen(as<I32>(low(a))) + as<I64>(widen(high(b)))).value);
  }
  expectEnginesAgree(bench);
}

void addFloatOperations(Bench& bench, FloatMode mode, bool varying) {
  auto operand = [&](unsigned index, Format format) {
    return format == Format::F64 ? bench.operand(index, varying).value : low(bench.operand(index, varying)).value;
  };
  for (Op op = Op::FNeg; op <= Op::FCos; op = after(op)) {
    if (mode.format == Format::F64 && op > Op::FScale && op != Op::FRsqrt)
      continue;
    Node node{.op = op, .type = typeOf(mode.format), .mode = mode, .operands = {operand(0, mode.format)}};
    if (op == Op::FFromU32 || op == Op::FFromS32)
      node.operands = {operand(0, Format::F32)};
    if (isBetween(op, Op::FAdd, Op::FDiv) || op == Op::FMin || op == Op::FMax || isBetween(op, Op::FEq, Op::FLessEq) ||
        op == Op::FScale)
      node.operands.push_back(operand(1, op == Op::FScale ? Format::F32 : mode.format));
    if (op == Op::FFma)
      node.operands.push_back(operand(2, mode.format));
    if (isBetween(op, Op::FToU32, Op::FLessEq))
      node.type = op >= Op::FEq ? Type::B1 : Type::B32;
    if (op != Op::FConvert) {
      bench.result(bench.builder.add(node));
      continue;
    }
    for (Format from : {Format::F16, Format::F32, Format::F64}) {
      node.immediate = std::bit_cast<uint32_t>(FloatMode{from, mode.rounding, mode.flushInputs});
      node.operands = {operand(0, from)};
      bench.result(bench.builder.add(node));
    }
  }
}

TEST(Operations, EnginesAgreeOnFloats) {
  Bench bench;
  for (Format format : {Format::F16, Format::F32, Format::F64}) {
    addFloatOperations(bench, {format}, true);
    addFloatOperations(bench, {format}, false);
    addFloatOperations(bench, {format, Rounding::Up, true, true}, true);
  }
  expectEnginesAgree(bench);
}

TEST(Operations, ComputedNansAreCanonicalAndOthersKeepTheirPayload) {
  Bench bench;
  const F32 a = as<F32>(low(bench.operand(0))), b = as<F32>(low(bench.operand(1)));
  for (F32 result : {a + b, -(a + b), -a, select(b == 1, a, a * b)})
    bench.result(result.value);
  for (bool jit : {false, true}) {
    const auto results = bench.run({{{0xffc1'2345}, {0x3f80'0000}}}, jit);
    EXPECT_EQ(results[0][0], 0x7fc0'0000);
    EXPECT_EQ(results[1][0], 0xffc0'0000);
    EXPECT_EQ(results[2][0], 0x7fc1'2345);
    EXPECT_EQ(results[3][0], 0xffc1'2345);
  }
}

TEST(Operations, ElementaryFunctionsAreWithinOneUnitOfTheHostsLongDouble) {
  constexpr long double turn = 2 * std::numbers::pi_v<long double>;
  Bench bench;
  const F32 x = as<F32>(low(bench.operand(0)));
  for (F32 result : {exp2(x), log2(x), rsqrt(x), sinOfTurns(x), cosOfTurns(x)})
    bench.result(result.value);
  std::mt19937 random(3);
  for (int round = 0; round < 3000; ++round) {
    std::array<std::array<uint64_t, lanes>, 3> operands{};
    for (uint64_t& bits : operands[0])
      bits = round % 2 == 0 ? random()
                            : toBits(std::uniform_real_distribution(-150.0F, 150.0F)(random) / float(round % 200));
    const auto results = bench.run(operands, false);
    for (unsigned lane = 0; lane < lanes; ++lane) {
      const long double in = fromBits<float>(operands[0][lane]), angle = turn * std::remainder(in, 1.0L);
      const std::array exact{std::exp2(in), std::log2(in), 1 / std::sqrt(in), std::sin(angle), std::cos(angle)};
      for (unsigned i = 0; i < exact.size(); ++i) {
        const float got = fromBits<float>(results[i][lane]), nearest = std::abs(static_cast<float>(exact[i]));
        // The reference's pi is rounded, so it misses the zeros of sine and cosine by a little.
        const long double unit =
            std::nextafter(nearest, INFINITY) - nearest + (i >= 3 && std::abs(angle) > 1 ? 1e-18L : 0);
        const bool close = std::isnan(exact[i])
                               ? std::isnan(got)
                               : got == static_cast<float>(exact[i]) || std::abs(got - exact[i]) <= unit;
        ASSERT_TRUE(close) << bench.descriptions[i] << fmt::format(" of {} is {}, not {}", in, got, exact[i]);
      }
    }
  }
}

} // namespace
} // namespace drywave::ir
