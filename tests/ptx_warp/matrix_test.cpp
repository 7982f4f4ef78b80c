// mma on every kind of matrix unit. The numbers are small integers, so any order of summing gives the same bits.
#include "inspect/listing.h"
#include "kernels.h"
#include "numerics/element.h"

#include <random>

namespace drywave::test {
namespace {

using numerics::Element;

struct Product {
  std::string_view name, instruction;
  Element a, b;

  bool isFloat() const { return numerics::encodingOf(a).isFloat(); }
  unsigned bits() const { return numerics::encodingOf(a).bits; }
};

// Each has four registers of A and two of B.
constexpr auto products = std::to_array<Product>({
    {"halves", "m16n8k16.row.col.f32.f16.f16.f32", Element::F16, Element::F16},
    {"bfloats", "m16n8k16.row.col.f32.bf16.bf16.f32", Element::Bf16, Element::Bf16},
    {"tensorFloats", "m16n8k8.row.col.f32.tf32.tf32.f32", Element::F32, Element::F32},
    {"eightBitFloats", "m16n8k32.row.col.f32.e4m3.e5m2.f32", Element::Fp8, Element::Bf8},
    {"bytes", "m16n8k32.row.col.s32.s8.u8.s32", Element::I8, Element::U8},
});

constexpr uint32_t matrixThreads = 96, wordsOfThread = 8;

/// Warp w adds the product w + 1 times, or twice if the warps stay together.
std::string kernelFor(const Product& product, bool together) {
  return ptxKernel(fmt::format("{}{}", product.name, together ? "Together" : ""),
                   fmt::format(R"(
       mad.wide.u32 %a0, %t, 32, %in;
       ld.global.v4.u32 {{%r1, %r2, %r3, %r4}}, [%a0];
       ld.global.v2.u32 {{%r5, %r6}}, [%a0+16];
     LOOP:
       mma.sync.aligned.{} {{%r8, %r9, %r10, %r11}}, {{%r1, %r2, %r3, %r4}}, {{%r5, %r6}}, {{%r8, %r9, %r10, %r11}};
       add.u32 %r7, %r7, 1;
       setp.le.u32 %p0, %r7, {};
       @%p0 bra LOOP;
       st.global.v4.u32 [%a0], {{%r8, %r9, %r10, %r11}};)",
                               product.instruction, together ? "1" : "%warp"));
}

uint32_t randomWord(Element element, std::mt19937& random) {
  const numerics::Encoding& encoding = numerics::encodingOf(element);
  if (!encoding.isFloat())
    return random();
  uint32_t word = 0;
  for (unsigned shift = 0; shift < 32; shift += encoding.bits) {
    // From 4 to 14, with either sign.
    const uint32_t magnitude = ((encoding.bias + 2) * 4 + random() % 8) << (encoding.fractionBits - 2);
    word |= (magnitude | (random() % 2 == 0 ? encoding.signBit() : 0)) << shift;
  }
  return word;
}

/// By the layouts in PTX's specification.
double sumAt(const Product& product, const uint32_t* warp, unsigned row, unsigned column) {
  const unsigned perWord = 32 / product.bits();
  double sum = 0;
  for (unsigned k = 0; k < 8 * perWord; ++k) {
    const unsigned half = k / (4 * perWord), inGroup = k / perWord % 4, shift = k % perWord * product.bits();
    const uint32_t a = warp[(row % 8 * 4 + inGroup) * wordsOfThread + 2 * half + row / 8];
    const uint32_t b = warp[(column * 4 + inGroup) * wordsOfThread + 4 + half];
    sum += numerics::decode(product.a, a >> shift) * numerics::decode(product.b, b >> shift);
  }
  return sum;
}

void checkProduct(TestDevice& gpu, const Product& product, bool together) {
  std::mt19937 random(7);
  std::vector<uint32_t> given(matrixThreads * wordsOfThread);
  for (size_t i = 0; i < given.size(); ++i)
    given[i] = randomWord(i % wordsOfThread < 4 ? product.a : product.b, random);
  uint32_t* data = gpu.upload(given);
  gpu.launch(fmt::format("{}{}", product.name, together ? "Together" : ""), {1}, {matrixThreads}, data,
             gpu.allocate<uint32_t>(matrixThreads));
  for (uint32_t i = 0; i < matrixThreads * 4; ++i) {
    const uint32_t thread = i / 4, warp = thread / 32, row = thread % 32 / 4 + (i & 2) * 4;
    const double sum = sumAt(product, &given[warp * 32 * wordsOfThread], row, thread % 4 * 2 + i % 2);
    ASSERT_EQ(numerics::decode(product.isFloat() ? Element::F32 : Element::I32, data[thread * wordsOfThread + i % 4]),
              sum * (together ? 2 : warp + 1))
        << product.name << ", thread " << thread;
  }
}

/// The kernels that have a matrix instruction.
std::string usersOfMatrixUnit(const object::CodeObject& code) {
  std::string names;
  for (const object::Function& function : object::functionsOf(code)) {
    bool uses = false;
    inspect::forEachInstruction(code, function, [&](const inspect::ListedInstruction& instruction) {
      uses |= instruction.text.starts_with("v_mfma") || instruction.text.starts_with("v_wmma");
    });
    names += uses ? fmt::format("{} ", function.name) : "";
  }
  return names;
}

class MatrixUnits : public testing::TestWithParam<std::pair<const char*, const char*>> {};

TEST_P(MatrixUnits, GiveTheProductAlsoWhenWarpsPart) {
  std::string module = std::string(ptxHeader) + kernelFor(products.front(), true);
  for (const Product& product : products)
    module += kernelFor(product, false);
  TestDevice gpu(GetParam().first);
  gpu.compile("products.ptx", module);
  checkProduct(gpu, products.front(), true);
  for (const Product& product : products)
    checkProduct(gpu, product, false);
  EXPECT_EQ(usersOfMatrixUnit(gpu.module->code()), GetParam().second);
}

constexpr const char* all = "halvesTogether halves bfloats tensorFloats eightBitFloats bytes ";
constexpr const char* allButTf32 = "halvesTogether halves bfloats eightBitFloats bytes ";

INSTANTIATE_TEST_SUITE_P(On, MatrixUnits,
                         testing::Values(std::pair{"gfx90a", all}, std::pair{"gfx942", all}, std::pair{"gfx1030", ""},
                                         std::pair{"gfx1100", allButTf32}, std::pair{"gfx1201", allButTf32},
                                         std::pair{"gfx1250", all}),
                         [](const auto& info) { return info.param.first; });

TEST(MatrixForms, NewerOnesAreRefusedByName) {
  for (const char* instruction :
       {"mma.sync.aligned.m16n8k16.row.col.f64.f64.f64.f64", "stmatrix.sync.aligned.m8n8.x1.b16",
        "ldmatrix.sync.aligned.m16n16.x1.trans.b8", "cp.async.bulk.commit_group"})
    EXPECT_THAT(refusalOf(ptxKernel("k", fmt::format("{};", instruction)), "gfx942"),
                testing::AllOf(HasSubstr("k.ptx:5"), HasSubstr(instruction), HasSubstr("not supported")));
}

} // namespace
} // namespace drywave::test
