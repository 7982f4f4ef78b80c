#include "ir/evaluate.h"
#include "ir/expression.h"

#include <gtest/gtest.h>

#include <random>

namespace drywave::ir {
namespace {

class BuilderTest : public testing::Test {
protected:
  U64 wide(unsigned which) { return input(builder, static_cast<Input>(which)); }

  /// What the simplified nodes compute from the inputs.
  std::vector<uint64_t> run(const std::array<uint64_t, 4>& inputs) const {
    std::vector<uint64_t> values;
    for (const Node& node : region.nodes) {
      std::vector<uint64_t> operands;
      for (Value operand : node.operands)
        operands.push_back(values[operand]);
      values.push_back(node.op == Op::Constant ? node.immediate
                       : node.op == Op::Input  ? inputs.at(node.immediate)
                                               : evaluate(region, node, operands));
    }
    return values;
  }

  Region region;
  Builder builder{region};
};

TEST_F(BuilderTest, SharesEqualNodes) { EXPECT_EQ((wide(0) + wide(1)).value, (wide(1) + wide(0)).value); }

TEST_F(BuilderTest, RecoversWideSumsAndDifferences) {
  const U64 a = wide(0), b = wide(1);
  const Sum sum = addWithCarry(low(a), low(b)), difference = subtractWithBorrow(low(a), low(b));
  EXPECT_EQ(pack(sum.value, addWithCarry(high(b), high(a), sum.carry).value).value, (a + b).value);
  EXPECT_EQ(pack(difference.value, subtractWithBorrow(high(a), high(b), difference.carry).value).value, (a - b).value);
}

TEST_F(BuilderTest, UnpacksFields) {
  const U32 x = low(wide(0)) & 15, y = low(wide(1)) & 15, packed = x | y << 10;
  EXPECT_EQ(field(packed, 0, 10).value, x.value);
  EXPECT_EQ(field(packed, 10, 10).value, y.value);
}

TEST_F(BuilderTest, RestoresExecAfterBothBranches) {
  const U64 exec = wide(0), then = exec & wide(1), otherwise = exec ^ then;
  EXPECT_EQ((otherwise | then).value, exec.value);
}

TEST_F(BuilderTest, ReadsASpilledLaneWithoutTheVector) {
  const U32 lane = laneId(builder), first = low(wide(0)), second = low(wide(1));
  const U32 spills = select(lane == 7, second, select(lane == 3, first, lane));
  EXPECT_EQ(readLane(spills, 3).value, readLane(first, 3).value);
}

/// An expression, and what C++ makes of it.
struct Both {
  U32 handle;
  uint32_t number;
};

TEST_F(BuilderTest, SimplifyingKeepsTheValueOfRandomExpressions) {
  std::mt19937_64 random(1);
  constexpr std::array<uint32_t, 10> numbers{0, 1, 2, 10, 31, 32, 0x3ff, 0xffff, 0x8000'0000, 0xffff'ffff};
  for (int round = 0; round < 400; ++round) {
    region = {};
    builder = Builder(region);
    const std::array<uint64_t, 4> inputs{random(), random(), random() | 0xffff'fff0, random() % 16};
    std::vector<Both> pool;
    auto addHalves = [&](U64 handle, uint64_t number) {
      pool.push_back({low(handle), static_cast<uint32_t>(number)});
      pool.push_back({high(handle), static_cast<uint32_t>(number >> 32)});
    };
    for (unsigned i = 0; i < inputs.size(); ++i)
      addHalves(wide(i), inputs[i]);
    auto pick = [&]() -> Both {
      if (const uint32_t number = numbers[random() % numbers.size()]; random() % 3 == 0)
        return {constant<U32>(builder, number), number};
      return pool[pool.size() - 1 - random() % (random() % 2 == 0 ? 4 : pool.size())];
    };

    for (int step = 0; step < 60; ++step) {
      const auto [a, x] = pick();
      const auto [b, y] = pick();
      const auto [c, z] = pick();
      const auto [d, w] = pick();
      const uint64_t first = uint64_t{z} << 32 | x, second = uint64_t{w} << 32 | y;
      const Sum sum = addWithCarry(a, b), difference = subtractWithBorrow(a, b);
      const std::array<Both, 12> choices{
          {{a + b, x + y},
           {a - b, x - y},
           {a * b, x * y},
           {a & b, x & y},
           {a | b, x | y},
           {a ^ b, x ^ y},
           {a << b, x << y % 32},
           {a >> b, x >> y % 32},
           {as<U32>(as<I32>(a) >> b), static_cast<uint32_t>(static_cast<int32_t>(x) >> y % 32)},
           {min(a, b), std::min(x, y)},
           {select(a >= b, c, d), x >= y ? z : w},
           {select(a != b, c, d), x != y ? z : w}}};
      switch (const size_t choice = random() % (choices.size() + 4); choice) {
      case choices.size():
        addHalves(pack(sum.value, addWithCarry(c, d, sum.carry).value), first + second);
        break;
      case choices.size() + 1:
        addHalves(pack(difference.value, subtractWithBorrow(c, d, difference.carry).value), first - second);
        break;
      case choices.size() + 2:
        addHalves(as<U64>(as<I64>(pack(a, c)) >> b), static_cast<int64_t>(first) >> y % 64);
        break;
      case choices.size() + 3:
        addHalves(pack(a, c) >> b, first >> y % 64);
        break;
      default:
        pool.push_back(choices[choice]);
      }
    }
    const std::vector<uint64_t> values = run(inputs);
    for (const Both& each : pool)
      ASSERT_EQ(values[each.handle.value], each.number)
          << "round " << round << ": " << print(region, each.handle.value);
  }
}

} // namespace
} // namespace drywave::ir
