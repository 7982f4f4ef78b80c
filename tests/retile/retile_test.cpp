// Matrix products must give what numerics::MatrixProduct gives once they are expanded, or fitted to another unit. The
// units here are AMD's own, since the interpreter can run those. tests/cuda has NVIDIA's.
#include "engine/lane/matrices.h"
#include "ir/analysis.h"
#include "ir/float_expression.h"
#include "ir/passes.h"
#include "isa/assembler.h"
#include "isa/catalog.h"
#include "lift/matrix/wmma.h"
#include "numerics/matrix.h"
#include "rewrite/cross/wmma.h"
#include "support/snippet.h"
#include "support/test_wave.h"

#include <gtest/gtest.h>

#include <random>

namespace drywave::test {
namespace {

using ir::Op, ir::U32, numerics::Element, numerics::encodingOf, numerics::MatrixProduct, numerics::ProductForm;

/// Lane l of register r is at r * waveSize + l.
struct alignas(64) Registers : std::array<uint32_t, 128 * 64> {};

ProductForm formOf(const TestWave& wave, std::string_view assembly) {
  Snippet snippet(isa::assemble(assembly, wave.target(), wave.waveSize()), wave.machine);
  return snippet.regionAt(Snippet::entry, wave.mode).plan().region.matrices.at(0)->form();
}

/// Those of the target's instructions that differ in more than the kind of their 8-bit floats, in each wave size.
std::vector<ProductForm> formsOf(std::string_view name) {
  const TestWave wave(name);
  std::vector<ProductForm> forms;
  for (const isa::CatalogEntry& entry : isa::catalogOf(wave.target())) {
    const auto has = [&](std::string_view part) { return entry.mnemonic.contains(part); };
    if (!(has("mfma") || has("wmma") || has("swmmac")) || has("ld_scale") || has("bf8_bf8") || has("fp8_fp8"))
      continue;
    ProductForm form = formOf(wave, entry.sample.text);
    if (std::ranges::find(forms, form) != forms.end())
      continue;
    forms.push_back(form);
    if (form.waveSize == 32 && wave.target().hasWaveSize(64)) {
      form.waveSize = 64;
      lift::layOutWmma(form, wave.target().matrixUnit);
      forms.push_back(form);
    }
  }
  return forms;
}

/// A region that works on the first vector registers, which hold C and then the other operands.
class Program {
public:
  explicit Program(const ProductForm& form)
      : product_(MatrixProduct::shared(form)), region_{.waveSize = form.waveSize} {
    region_.matrices = {product_};
    region_.blocks.resize(1);
    nextBlock();
  }

  void multiply() {
    ir::Operands operands;
    const ProductForm& form = product_->form();
    const unsigned extras = form.sparse    ? form.indices().registers(form.terms())
                            : form.scaling ? 2 * form.registersOfScales()
                                           : 0;
    while (operands.size() < form.registersOfC() + form.registersOfA() + form.registersOfB() + extras)
      operands.push_back(get(operands.size()).value);
    const ir::Value node = builder_.add(Op::Matrix, ir::Type::None, operands);
    for (unsigned part = 0; part < product_->results(); ++part)
      set(part, make<U32>(&builder_, Op::Part, {node}, part));
  }

  /// Three times, scales each lane's part of C by its own factor and adds two products.
  void multiplyInLoop() {
    set(counter, ir::constant<U32>(builder_, 3));
    nextBlock();
    const ir::BlockId loop = builder_.block;
    const auto factor = convert<ir::F32>((laneId(builder_) + get(counter)) & 3);
    for (unsigned part = 0; part < product_->results(); ++part)
      set(part, (as<ir::F32>(get(part)) * factor).bits());
    multiply();
    multiply();
    set(counter, get(counter) - 1);
    builder_.add(Op::Branch, ir::Type::None, {(readLane(get(counter), 0) != 0).value});
    region_.addEdge(loop, loop);
    enterBlock();
  }

  /// Adds a product on one side of a branch, which the loop's counter decides.
  void multiplyPerhaps() {
    const ir::BlockId before = builder_.block;
    builder_.add(Op::Branch, ir::Type::None, {(readLane(get(counter), 0) == 0).value});
    enterBlock();
    multiply();
    nextBlock();
    region_.addEdge(before, builder_.block);
  }

  ir::Region finish() {
    builder_.add(Op::Exit, ir::Type::None, {builder_.constant(ir::Type::B64, 0)});
    return simplify(promoteRegisters(rebuild(region_)));
  }

private:
  static constexpr unsigned counter = 100;

  static uint64_t placeOf(unsigned number) {
    return immediateOf(ir::Register{ir::Register::File::Vector, static_cast<uint16_t>(number)});
  }
  U32 get(unsigned number) { return make<U32>(&builder_, Op::GetRegister, {}, placeOf(number)); }
  void set(unsigned number, U32 value) {
    builder_.add(Op::SetRegister, ir::Type::None, {value.value}, placeOf(number));
  }

  void enterBlock() {
    region_.blocks.emplace_back();
    region_.addEdge(builder_.block, builder_.block + 1);
    ++builder_.block;
  }
  void nextBlock() {
    builder_.add(Op::Jump, ir::Type::None);
    enterBlock();
  }

  std::shared_ptr<const MatrixProduct> product_;
  ir::Region region_;
  ir::Builder builder_{region_};
};

ir::Region oneProduct(const ProductForm& form) {
  Program program(form);
  program.multiply();
  return program.finish();
}

Registers run(ir::Region region, Registers registers) {
  engine::jit::TieredRegion code(optimise(std::move(region)));
  std::vector<Registers> frame(code.plan().frameBytes / sizeof(Registers) + 1);
  engine::Wave wave{
      .frame = reinterpret_cast<uint8_t*>(frame.data()), .budget = INT32_MAX, .vectors = registers.data()};
  EXPECT_EQ(code.interpret(wave), engine::Status::Exited);
  return registers;
}

Registers randomBits(uint32_t keep) {
  Registers registers;
  std::generate(registers.begin(), registers.end(),
                [&, random = std::mt19937(keep)] mutable { return random() & keep; });
  return registers;
}

/// A number so simple that sums of products are exact in any order. Denormals come only if `flushed`.
uint32_t simpleNumber(Element element, bool flushed, std::mt19937& random) {
  const numerics::Encoding& encoding = encodingOf(element);
  if (!encoding.isFloat())
    return random() >> (32 - encoding.bits);
  if (element == Element::E8m0)
    return encoding.bias + random() % 4;
  if (flushed && random() % 4 == 0)
    return 1U << (encoding.fractionBits - 1);
  const uint32_t magnitude = (2 * encoding.bias + random() % 4) << (encoding.fractionBits - 1);
  return magnitude | random() % 2 * encoding.signBit();
}

Registers simpleNumbers(const ProductForm& form) {
  Registers registers{};
  std::mt19937 random(1);
  uint32_t* first = registers.data();
  const auto fill = [&](Element element, unsigned count, bool isFactor) {
    const unsigned width = encodingOf(element).bits, copy = isFactor && form.copied ? 16 : form.waveSize;
    for (unsigned lane = 0; lane < copy; ++lane) {
      for (unsigned offset = 0; offset < 32 * count; offset += width) {
        const uint32_t bits = simpleNumber(element, isFactor && form.flushFactors, random);
        for (unsigned bit = 0; bit < width; ++bit)
          for (unsigned holder = lane; holder < form.waveSize; holder += copy)
            first[(offset + bit) / 32 * form.waveSize + holder] |= (bits >> bit & 1) << (offset + bit) % 32;
      }
    }
    first += count * form.waveSize;
  };
  fill(form.c.element, form.registersOfC(), false);
  fill(form.a.element, form.registersOfA(), true);
  fill(form.b.element, form.registersOfB(), true);
  if (form.scaling)
    fill(Element::E8m0, 2 * form.registersOfScales(), false);
  return registers;
}

size_t countOf(const ir::Region& region, Op op) {
  return std::ranges::count(liveNodes(region), op, [&](ir::Value value) { return region[value].op; });
}

std::string describe(const ProductForm& form) {
  return fmt::format("{} in wave{}", MatrixProduct::shared(form)->describe(), form.waveSize);
}

void expectExactExpansion(const ProductForm& form) {
  const ir::Region original = oneProduct(form), expanded = engine::lane::retileMatrices(original, {});
  EXPECT_EQ(countOf(expanded, Op::Matrix), 0U);
  // All bits give NaNs and infinities; the other masks give moderate numbers and denormals.
  for (const uint32_t keep : {~0U, 0xbfbf'bfbfU, 0x8383'8383U})
    EXPECT_TRUE(run(expanded, randomBits(keep)) == run(original, randomBits(keep))) << describe(form);
}

void expectSameOnWmma(const ProductForm& form) {
  const ir::Region original = oneProduct(form);
  for (const char* destination : {"gfx1100", "gfx1201"}) {
    const ir::Region fitted = rewrite::fitToWmma(original, *target::findTarget(destination));
    EXPECT_NE(countOf(fitted, Op::Matrix), 0U) << describe(form);
    EXPECT_TRUE(run(fitted, simpleNumbers(form)) == run(original, simpleNumbers(form)))
        << describe(form) << " on " << destination;
  }
}

class EveryProduct : public testing::TestWithParam<const char*> {};

TEST_P(EveryProduct, ExpandsToTheSameBitsAndRunsOnWmmaIfNarrowAndDense) {
  std::vector<ProductForm> forms = formsOf(GetParam());
  std::ranges::for_each(forms, expectExactExpansion);
  std::erase_if(forms, [](const ProductForm& form) {
    return form.size < 16 || form.sparse || encodingOf(form.a.element).bits > 16;
  });
  EXPECT_GE(forms.size(), 8U);
  std::ranges::for_each(forms, expectSameOnWmma);
}

INSTANTIATE_TEST_SUITE_P(Retile, EveryProduct,
                         testing::Values("gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1201", "gfx1250"),
                         [](const auto& info) { return std::string(info.param); });

TEST(Retile, FollowsModifiers) {
  const TestWave gfx950("gfx950"), gfx1100("gfx1100"), gfx1201("gfx1201");
  for (const ProductForm& form : {
           formOf(gfx950, "v_mfma_f32_16x16x128_f8f6f4 v[32:35], v[0:7], v[16:19], 0 blgp:4"),
           formOf(gfx950, "v_mfma_f32_32x32x64_f8f6f4 v[32:47], v[0:5], v[16:21], 0 cbsz:2 blgp:3"),
           formOf(gfx950, "v_mfma_scale_f32_32x32x64_f8f6f4 v[32:47], v[0:7], v[16:19], 0, v50, v51 blgp:4"),
           formOf(gfx1100, "v_wmma_i32_16x16x16_iu8 v[32:39], v[0:3], v[16:19], 0 neg_lo:[1,0,0]"),
           formOf(gfx1201, "v_wmma_i32_16x16x32_iu4 v[32:39], v[0:1], v[16:17], 0 neg_lo:[0,1,0]"),
       }) {
    expectExactExpansion(form);
    expectSameOnWmma(form);
  }
}

TEST(Retile, ClampsEachStep) {
  const ProductForm form =
      formOf(TestWave("gfx1201"), "v_wmma_i32_16x16x16_iu8 v[32:39], v[0:1], v[16:17], 0 neg_lo:[1,1,0] clamp");
  Registers registers = randomBits(~0U);
  for (unsigned index = 0; index < form.registersOfC() * form.waveSize; ++index)
    registers[index] = INT32_MAX + index % 2;
  const ir::Region original = oneProduct(form);
  EXPECT_TRUE(run(rewrite::fitToWmma(original, *target::findTarget("gfx1201")), registers) == run(original, registers));
}

TEST(Retile, LeavesAProductOfTheDestinationAsItIs) {
  const TestWave wave("gfx1201");
  const ProductForm form = formOf(wave, "v_wmma_f32_16x16x16_f16 v[32:39], v[0:3], v[16:19], 0");
  EXPECT_EQ(countOf(rewrite::fitToWmma(oneProduct(form), wave.target()), Op::Shuffle), 0U);
}

TEST(Retile, KeepsAccumulatorsPermutedRoundALoop) {
  const ProductForm form = formOf(TestWave("gfx942"), "v_mfma_f32_32x32x8_f16 v[32:47], v[0:1], v[16:17], 0");
  Program program(form);
  program.multiplyInLoop();
  const ir::Region original = program.finish(), fitted = rewrite::fitToWmma(original, *target::findTarget("gfx1201"));
  EXPECT_TRUE(run(fitted, simpleNumbers(form)) == run(original, simpleNumbers(form)));

  // What remains in the loop are the shuffles of the factor by which C is scaled.
  const engine::Plan plan(optimise(fitted));
  const ir::ControlFlow flow(plan.region);
  size_t shuffles = 0;
  for (ir::BlockId block = 0; block < plan.blocks.size(); ++block)
    for (const engine::Phase& phase : plan.blocks[block].phases)
      for (const ir::Value value : phase.serial)
        shuffles += flow.loopDepth(block) > 0 && plan.region[value].op == Op::Shuffle ? 1 : 0;
  EXPECT_GT(shuffles, 0U);
  EXPECT_LT(shuffles, form.registersOfC() / 2);
}

TEST(Retile, PermutesAnAccumulatorBackOnlyOnceWherePathsJoin) {
  const ProductForm form = formOf(TestWave("gfx942"), "v_mfma_f32_32x32x8_f16 v[32:47], v[0:1], v[16:17], 0");
  const target::Target& destination = *target::findTarget("gfx1201");
  Program program(form);
  program.multiply();
  program.multiplyPerhaps();
  const ir::Region original = program.finish(), fitted = rewrite::fitToWmma(original, destination);
  EXPECT_TRUE(run(fitted, simpleNumbers(form)) == run(original, simpleNumbers(form)));
  EXPECT_EQ(countOf(fitted, Op::Shuffle), countOf(rewrite::fitToWmma(oneProduct(form), destination), Op::Shuffle));
}

TEST(Retile, RefusesExactNumerics) {
  TestWave wave("gfx942");
  wave.machine.numerics = lift::Numerics::Exact;
  const ProductForm form = formOf(wave, "v_mfma_f32_16x16x16_f16 v[32:35], v[0:1], v[16:17], 0");
  EXPECT_THROW(engine::lane::retileMatrices(oneProduct(form), {}), Error);
}

} // namespace
} // namespace drywave::test
