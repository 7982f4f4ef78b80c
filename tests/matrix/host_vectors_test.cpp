// The vectorised product must give the bits of the scalar one, whatever vectors the host has.
#include "matrix/reference.h"
#include "numerics/matrix.h"
#include "numerics/scalar_product.h"

#include <gtest/gtest.h>

namespace drywave::test {
namespace {

using namespace numerics;

/// Random bits with some of them cleared. The results replace the accumulators, as they may in an engine.
struct Registers {
  explicit Registers(uint32_t keep) {
    for (unsigned number = 0; number < lanes.size(); ++number) {
      pointers[number] = lanes[number].data();
      for (unsigned lane = 0; lane < 64; ++lane)
        lanes[number][lane] = randomWord(number, lane) & keep;
    }
  }

  alignas(64) std::array<std::array<uint32_t, 64>, 64> lanes;
  std::array<uint32_t*, 64> pointers;
};

ProductForm formOf(unsigned waveSize, unsigned size, Element element, bool sparse) {
  const unsigned groups = waveSize / size, perLane = std::bit_ceil(128 / encodingOf(element).bits);
  const unsigned terms = std::min(groups * perLane, sparse ? 1024 / size : 2048 / size);
  return {.waveSize = waveSize,
          .size = size,
          .depth = sparse ? 2 * terms : terms,
          .a = {element, Layout::dealt(2, groups)},
          .b = {element, Layout::dealt(4, groups)},
          .c = {encodingOf(element).isFloat() ? Element::F32 : Element::I32, Layout::dealt(4, groups)},
          .sparse = sparse};
}

void expectTheScalarBits(const ProductForm& form) {
  // All bits give NaNs and infinities; the other masks give moderate numbers and denormals.
  for (const uint32_t keep : {~0U, 0xbfbf'bfbfU, 0x8383'8383U}) {
    Registers expected(keep);
    runScalarProduct(form, expected.pointers.data(), expected.pointers.data());
    for (int vectors = 0; vectors <= static_cast<int>(widestHostVectors()); ++vectors) {
      const MatrixProduct product(form, static_cast<HostVectors>(vectors));
      Registers actual(keep);
      product.run(actual.pointers.data(), actual.pointers.data());
      EXPECT_TRUE(actual.lanes == expected.lanes) << product.describe() << " on vectors " << vectors;
    }
  }
}

TEST(HostVectors, GiveTheBitsOfTheScalarProduct) {
  using enum Element;
  for (const Element element : {F32, Xf32, F16, Bf16, Fp8, Bf8, Fp8Fnuz, Bf8Fnuz, Fp6, Bf6, Fp4, I8, U8, I4, U4})
    for (const auto& [waveSize, size] : {std::pair(32, 16), {64, 16}, {64, 32}})
      for (const bool sparse : {false, true})
        if (!sparse || encodingOf(element).bits != 6)
          expectTheScalarBits(formOf(waveSize, size, element, sparse));
}

TEST(HostVectors, FlushAsTheScalarProductDoes) {
  for (const Element element : {Element::F32, Element::F16, Element::Bf16}) {
    ProductForm form = formOf(64, 16, element, false);
    form.flushFactors = true;
    expectTheScalarBits(form);
  }
}

TEST(HostVectors, DecodeEveryNarrowPatternAsLlvmDoes) {
  using enum Element;
  for (const Element element : {F16, Bf16, Fp8, Bf8, Fp8Fnuz, Bf8Fnuz, Fp6, Bf6, Fp4, E8m0}) {
    const std::string_view name = encodingOf(element).name;
    const Format format(name.substr(0, name.find("fnuz")), name.ends_with("fnuz"));
    for (uint32_t pattern = 0; pattern < 1U << format.bits(); ++pattern)
      ASSERT_PRED2(isSameNumber, decode(element, pattern), format.decode(pattern)) << name << ' ' << pattern;
  }
}

} // namespace
} // namespace drywave::test
